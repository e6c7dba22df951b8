"""The program of a worker process: for each line of JSON that it reads, one run and one line back."""

import contextlib
import gc
import json
import os
import queue
import signal
import sys
import threading
import traceback
import warnings
from typing import Any

from tfadv.core.console import discard_output
from tfadv.core.devices import import_tensorflow
from tfadv.core.errors import InputError, InputWarning, TrainingError
from tfadv.experiments.sweep.grid import system_of
from tfadv.experiments.sweep.outcome import Outcome


def serve() -> None:
    replies = os.dup(sys.stdout.fileno())
    discard_output()
    requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    # Each run traces its own functions, which TensorFlow would take for a mistake.
    import_tensorflow().get_logger().addFilter(lambda record: "retracing" not in record.getMessage())
    # The collector need not walk through TensorFlow's million objects again.
    gc.freeze()
    with contextlib.suppress(BrokenPipeError), open(replies, "w", buffering=1) as sweep:
        for line in iter(requests.get, None):
            print(json.dumps(_train(*json.loads(line))), file=sweep)
            # A trainer is full of cycles, and its replay should be gone before the next one fills.
            gc.collect()


def _listen(requests: queue.SimpleQueue[bytes | None]) -> None:
    """The input ends when the sweep stops, or is killed. A run then saves a checkpoint, as at any SIGTERM."""
    with open(os.dup(sys.stdin.fileno()), "rb") as lines:
        for line in lines:
            requests.put(line)
    requests.put(None)
    signal.raise_signal(signal.SIGTERM)


def _train(command: str, settings: dict[str, Any]) -> Outcome:
    system = system_of(command)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", InputWarning)
        try:
            system.train(system.Config(**settings))
            outcome = Outcome("finished")
        except KeyboardInterrupt:
            outcome = Outcome("stopped", "A signal stopped its worker.")
        except (InputError, TrainingError) as error:
            outcome = Outcome("failed", str(error))
        except Exception as error:
            traceback.print_exc()
            outcome = Outcome("failed", f"{type(error).__name__}: {error}")
    return outcome._replace(warnings=list(dict.fromkeys(str(each.message) for each in caught)))
