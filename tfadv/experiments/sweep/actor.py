"""The sweep's side of a worker on Ray. It sends the inputs, and keeps the run's folder up to date."""

import contextlib
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError

from tfadv.core.version import VERSION
from tfadv.experiments.sweep.node import NodeWorker
from tfadv.experiments.sweep.outcome import Outcome
from tfadv.experiments.sweep.plan import Job
from tfadv.experiments.sweep.transfer import list_files, read_files, read_input, write_files

_NodeActor: Any = ray.remote(NodeWorker)
_CLOSE_SECONDS = 10


class ActorWorker:
    """Ray's own retries are left off: they would repeat a run from its start, not from its checkpoint."""

    def __init__(self, threads: int, gpus: float) -> None:
        self._actor = _NodeActor.options(num_cpus=threads, num_gpus=gpus).remote(threads, gpus > 0)
        self._version = self._actor.version.remote()
        self._sent: set[str] = set()
        self._stopping = False

    def ready(self) -> bool:
        return _is_done(self._version)

    def start(self, job: Job) -> None:
        point = job.point
        # A resumed run may have its data in its checkpoint, and no file.
        sources = {getattr(point.config, name): Path(source) for name, source in point.inputs.items()}
        new_inputs = {
            path: read_input(source)
            for path, source in sources.items()
            if path not in self._sent and source.exists()
        }
        inputs = {name: getattr(point.config, name) for name in point.inputs}
        files = read_files(point.folder, list_files(point.folder))
        self._folder = point.folder
        self._started = self._actor.start.remote(
            point.config.command, job.settings, files, inputs, new_inputs
        )
        self._report = self._actor.poll.remote()
        self._sent |= new_inputs.keys()

    def poll(self) -> Outcome | None:
        if not _is_done(self._report):
            return None
        try:
            version, _, (outcome, files) = ray.get([self._version, self._started, self._report])
        except RayError as error:
            return Outcome("lost", f"Its worker on Ray was lost: {str(error).strip().splitlines()[-1]}")
        if version != VERSION:
            return Outcome("lost", f"Its node has tfadv {version}. Install {VERSION} on every node.")
        try:
            write_files(self._folder, files)
        except OSError as error:
            return Outcome("lost", f"Cannot write the run's files: {error}.")
        if outcome is None:
            self._report = self._actor.poll.remote()
        return outcome

    def stop(self) -> None:
        if not self._stopping:
            self._stopping = True
            self._actor.stop.remote()

    def close(self) -> None:
        if self.ready():
            with contextlib.suppress(RayError):
                ray.get(self._actor.close.remote(), timeout=_CLOSE_SECONDS)
        ray.kill(self._actor)


def _is_done(reference: Any) -> bool:
    return bool(ray.wait([reference], timeout=0)[0])
