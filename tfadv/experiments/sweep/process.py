"""A long-lived process that does one run at a time, here or on a node of a cluster."""

import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
from typing import Any

from tfadv.experiments.sweep.outcome import Outcome

# Outside a run there is nothing to save, so Ctrl-C may end the process without a traceback.
_PROGRAM = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_DFL); "
    "from tfadv.experiments.sweep.serve import serve; serve()"
)


class WorkerProcess:
    """Not one of a `ProcessPoolExecutor`, where one death ends all the work and each GPU is everyone's."""

    def __init__(self, threads: int, visible_gpus: str | None) -> None:
        self._threads = threads
        environment = {} if visible_gpus is None else {"CUDA_VISIBLE_DEVICES": visible_gpus}
        self._process: Any = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | environment,
        )
        self._outcomes: queue.SimpleQueue[Outcome] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def start(self, command: str, settings: dict[str, Any]) -> None:
        # `poll` tells of a process that has died.
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(
                f"{json.dumps([command, settings | {'threads': self._threads}])}\n".encode()
            )
            self._process.stdin.flush()

    def poll(self, seconds: float = 0) -> Outcome | None:
        try:
            return self._outcomes.get(timeout=seconds)
        except queue.Empty:
            return None

    def stop(self) -> None:
        """Asks the run to save a checkpoint and end."""
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self.stop()

    def _listen(self) -> None:
        with self._process.stdout as replies:
            for line in replies:
                # A sitecustomize module may have printed before the worker could prevent it.
                with contextlib.suppress(ValueError, TypeError):
                    self._outcomes.put(Outcome(*json.loads(line)))
        status = self._process.wait()
        cause = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        self._outcomes.put(Outcome("lost", f"Its worker {cause}."))
