"""Makes every check that a run would make of its input, without starting it."""

import contextlib
import io
import json
import os
import sys
from collections.abc import Iterator, Sequence

from tfadv.core.errors import InputError, TrainingError
from tfadv.experiments.sweep.grid import system_of
from tfadv.experiments.sweep.plan import Job


def check_jobs(jobs: Sequence[Job]) -> None:
    checked = set()
    for job in jobs:
        # Reading the data can be slow, so one seed stands for the others, unless its folder has contents.
        ignored = {} if job.point.folder.exists() else {"seed": None, "run_dir": None}
        key = json.dumps(job.settings | ignored, sort_keys=True)
        if job.action != "skip" and key not in checked:
            checked.add(key)
            try:
                _check(job)
            except (InputError, TrainingError) as error:
                raise InputError(f"{job.point.folder.name}: {error}") from error


def _check(job: Job) -> None:
    for name, path in job.point.inputs.items():
        if job.action == "start" and not (os.path.isfile(path) or os.path.isdir(path)):
            raise InputError(f"--{name}={path} is not a file or a folder. Check the path.")
    system = system_of(job.point.config.command)
    with _until_tensorflow(), contextlib.redirect_stdout(io.StringIO()):
        system.train(system.Config(**job.settings))


@contextlib.contextmanager
def _until_tensorflow() -> Iterator[None]:
    """Ends the block where it imports TensorFlow: every `train` has then checked all, and written nothing."""
    imported = sys.modules.get("tensorflow")
    sys.modules["tensorflow"] = None  # type: ignore[assignment]
    try:
        yield
    except Exception as error:
        if not _wanted_tensorflow(error):
            raise
    finally:
        del sys.modules["tensorflow"]
        if imported is not None:
            sys.modules["tensorflow"] = imported


def _wanted_tensorflow(error: BaseException | None) -> bool:
    """A user's environment may import it too, and that failure comes wrapped in another."""
    if isinstance(error, ImportError) and str(error.name).partition(".")[0] == "tensorflow":
        return True
    return error is not None and _wanted_tensorflow(error.__cause__ or error.__context__)
