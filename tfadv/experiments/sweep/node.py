"""A worker's side on a cluster's node. It trains in a temporary folder, and reports what changes there."""

import contextlib
import shutil
import tempfile
from pathlib import Path
from typing import Any

from tfadv.core.fingerprint import fingerprint
from tfadv.core.run_dir import CHECKPOINT, CONFIG, SUMMARY
from tfadv.core.version import VERSION
from tfadv.experiments.sweep.outcome import Outcome
from tfadv.experiments.sweep.process import WorkerProcess
from tfadv.experiments.sweep.transfer import Files, list_files, read_files, with_paths, write_files

_POLL_SECONDS = 0.5


class NodeWorker:
    """The run has a process of its own, so that this one can answer while it trains."""

    def __init__(self, threads: int, has_gpu: bool) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="tfadv-")
        self._run_dir = Path(self._scratch.name, "run")
        # Ray makes the reserved GPU the only visible one, but need not hide any when none is reserved.
        self._process = WorkerProcess(threads, None if has_gpu else "")

    def version(self) -> str:
        return VERSION

    def start(
        self,
        command: str,
        settings: dict[str, Any],
        files: Files,
        inputs: dict[str, str],
        new_inputs: dict[str, Files],
    ) -> None:
        """`inputs` are the user's paths by setting, and `new_inputs` what is at those not yet sent."""
        for path, contents in new_inputs.items():
            write_files(self._copy_of(path).parent, contents)
        self._user_paths = {**inputs, "run_dir": settings["run_dir"]}
        self._own_paths = {name: str(self._copy_of(path)) for name, path in inputs.items()}
        self._own_paths["run_dir"] = str(self._run_dir)
        shutil.rmtree(self._run_dir, ignore_errors=True)
        write_files(self._run_dir, with_paths(files, self._own_paths))
        self._reported = self._stamps()
        self._process.start(command, settings | self._own_paths)

    def poll(self) -> tuple[Outcome | None, Files]:
        """The outcome, if the run has ended, and the files that have changed, if it has saved since."""
        outcome = self._process.poll(_POLL_SECONDS)
        stamps = self._stamps()
        if outcome is None:
            if all(stamps.get(name) == self._reported.get(name) for name in (CONFIG, CHECKPOINT)):
                return None, {}
            stamps.pop(SUMMARY, None)
        else:
            outcome = outcome._replace(
                message=self._in_user_terms(outcome.message),
                warnings=[self._in_user_terms(warning) for warning in outcome.warnings],
            )
        changed = [name for name in stamps if stamps[name] != self._reported.get(name)]
        try:
            files = read_files(self._run_dir, changed) | dict.fromkeys(self._reported.keys() - stamps.keys())
        except FileNotFoundError:
            # The run is replacing its TensorBoard files. The next call will see the new ones.
            return None, {}
        self._reported = stamps
        return outcome, with_paths(files, self._user_paths)

    def stop(self) -> None:
        self._process.stop()

    def close(self) -> None:
        self._process.close()
        self._scratch.cleanup()

    def _copy_of(self, path: str) -> Path:
        return Path(self._scratch.name, fingerprint(path)[:16], Path(path).name)

    def _stamps(self) -> dict[str, tuple[int, ...]]:
        stamps: dict[str, tuple[int, ...]] = {}
        for name in list_files(self._run_dir):
            with contextlib.suppress(FileNotFoundError):
                status = (self._run_dir / name).stat()
                stamps[name] = (status.st_ino, status.st_mtime_ns, status.st_size)
        return stamps

    def _in_user_terms(self, text: str) -> str:
        for name, path in self._own_paths.items():
            text = text.replace(path, self._user_paths[name])
        return text
