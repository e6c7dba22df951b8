"""Workers on this machine, which share its cores and GPUs."""

import itertools
import os
import subprocess

from tfadv.core.config import DeviceConfig
from tfadv.core.devices import usable_cores
from tfadv.core.errors import InputError
from tfadv.experiments.sweep.outcome import Outcome
from tfadv.experiments.sweep.plan import Job
from tfadv.experiments.sweep.process import WorkerProcess
from tfadv.experiments.sweep.schedule import Pool


def local_pool(workers: int | None, devices: DeviceConfig, points: int) -> Pool:
    """`points` counts finished runs too, so that a repeated sweep keeps its number of threads."""
    gpus = [] if devices.gpu == -1 else _gpus()
    if devices.gpu is not None and devices.gpu >= len(gpus):
        raise InputError(f"--gpu={devices.gpu}: there is no such GPU among {len(gpus)}. Leave it out.")
    # With --gpu, the run picks its device from all of them.
    shared = gpus if devices.gpu is None else []
    fitting = max(1, usable_cores() // (devices.threads or 1))
    size = min(points, workers or min(fitting, len(shared) or (1 if gpus else fitting)))
    threads = devices.threads or max(1, usable_cores() // size)
    where = f"GPUs: {min(size, len(shared)) or 1}" if gpus else "no GPU"
    return Pool(
        size,
        f"Workers: {size}, each with --threads={threads}; {where}.",
        lambda place: _LocalWorker(threads, shared[place % len(shared)] if shared else None),
    )


def _gpus() -> list[str]:
    """As CUDA_VISIBLE_DEVICES names them. Asking TensorFlow would take seconds."""
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return list(itertools.takewhile(lambda name: name not in ("", "-1"), visible.split(",")))
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    try:
        return subprocess.run(query, capture_output=True, text=True, check=True, timeout=60).stdout.split()
    except (OSError, subprocess.SubprocessError):
        return []


class _LocalWorker:
    def __init__(self, threads: int, gpu: str | None) -> None:
        self._process = WorkerProcess(threads, gpu)

    def ready(self) -> bool:
        return True

    def start(self, job: Job) -> None:
        self._process.start(job.point.config.command, job.settings)

    def poll(self) -> Outcome | None:
        return self._process.poll()

    def stop(self) -> None:
        self._process.stop()

    def close(self) -> None:
        self._process.close()
