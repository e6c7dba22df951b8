"""Hands the runs to the workers, and tries again those whose worker is lost."""

import collections
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import NamedTuple, Protocol

from tfadv.core.errors import InputError, warn
from tfadv.experiments.sweep.backlog import Backlog
from tfadv.experiments.sweep.grid import Point
from tfadv.experiments.sweep.outcome import Outcome
from tfadv.experiments.sweep.plan import Job, Plan

ATTEMPTS = 3
_POLL_SECONDS = 0.05


class Worker(Protocol):
    def ready(self) -> bool:
        """Whether it has been given its CPUs and GPUs."""

    def start(self, job: Job) -> None: ...

    def poll(self) -> Outcome | None:
        """Never waits. With the outcome, the run's files are in its folder."""

    def stop(self) -> None:
        """Asks the run to save a checkpoint and end."""

    def close(self) -> None: ...


class Pool(NamedTuple):
    size: int
    description: str
    # From the number of a place in the pool.
    new_worker: Callable[[int], Worker]


def run_points(
    plan: Plan, points: Sequence[Point], pool: Pool, stopping: Callable[[], bool]
) -> Generator[tuple[Point, Outcome], None, None]:
    """Yields each run as it ends for good. Once `stopping`, that is only those that have started."""
    waiting = Backlog(points)
    attempts: collections.Counter[str] = collections.Counter()
    workers: dict[int, Worker] = {}
    running: dict[int, Point] = {}

    def collect(place: int) -> Iterator[tuple[Point, Outcome]]:
        if (outcome := workers[place].poll()) is None:
            return
        point = running.pop(place)
        if outcome.state in ("finished", "failed"):
            yield point, outcome
            return
        workers.pop(place).close()
        if stopping():
            yield point, Outcome("stopped")
        elif attempts[point.folder.name] < ATTEMPTS:
            warn(f"{point.folder.name}: {outcome.message} It will go on from its last checkpoint.")
            waiting.add(point)
        else:
            yield point, Outcome("failed", f"{outcome.message} It was tried {ATTEMPTS} times.")

    def dispatch(place: int) -> Iterator[tuple[Point, Outcome]]:
        point = waiting.take(place)
        attempts[point.folder.name] += 1
        try:
            workers[place].start(plan.job(point))
            running[place] = point
        except (InputError, OSError) as error:
            yield point, Outcome("failed", str(error))

    try:
        while running or (waiting and not stopping()):
            for place in range(pool.size):
                if place in running:
                    if stopping():
                        workers[place].stop()
                    yield from collect(place)
                if place in running:
                    continue
                if waiting and not stopping():
                    if place not in workers and len(workers) < len(running) + len(waiting):
                        workers[place] = pool.new_worker(place)
                    if place in workers and workers[place].ready():
                        yield from dispatch(place)
                elif place in workers:
                    workers.pop(place).close()
            time.sleep(_POLL_SECONDS)
    finally:
        for worker in workers.values():
            worker.close()
