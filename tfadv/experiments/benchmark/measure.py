"""Times the contenders of one case."""

import contextlib
import itertools
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tfadv.core.devices import use_device
from tfadv.experiments.benchmark.config import BenchmarkConfig

_LEAST_REPEATS, _MOST_REPEATS, _CASE_SECONDS = 3, 15, 20.0


class Timing(NamedTuple):
    """A row of the output. Times in µs are for one `unit`; `time_ratio` is against the case's first row."""

    case: str
    loop: str
    arms: int | None
    batch_size: int | None
    device: str
    q1_us: float
    median_us: float
    q3_us: float
    time_ratio: float
    unit: str
    iter_interval: int
    interval_seconds: float
    startup_seconds: float | None
    compile_seconds: float
    peak_memory_mb: int | None


def measure(name: str, config: BenchmarkConfig) -> list[Timing]:
    started = time.perf_counter()
    with contextlib.ExitStack() as stack:
        device = stack.enter_context(use_device(config, chains=2 if name == "sac" else 1))
        from tfadv.experiments.benchmark.cases import make_case

        startup, case = time.perf_counter() - started, make_case(name, config)
        runs, compile_times, memory = [], [], None
        for contender in case.contenders:
            started = time.perf_counter()
            runs.append(stack.enter_context(contender.build))
            runs[-1]()
            compile_times.append(time.perf_counter() - started)
            # Ours comes first, so this is its peak before any rival is built.
            memory = memory or _peak_megabytes()

        timings = []
        for interval in config.iter_interval:
            readings = _take_turns(runs, interval, config.repeats)
            spreads = [
                statistics.quantiles([1e6 * seconds / units for seconds, units in each], method="inclusive")
                for each in readings
            ]
            for number, (contender, (q1, median, q3)) in enumerate(
                zip(case.contenders, spreads, strict=True)
            ):
                timings.append(
                    Timing(
                        *(case.name, contender.name, contender.arms, case.batch_size, device),
                        *(round(q1, 2), round(median, 2), round(q3, 2), round(median / spreads[0][1], 2)),
                        unit=case.unit,
                        iter_interval=interval,
                        interval_seconds=round(
                            statistics.median(seconds for seconds, _ in readings[number]), 6
                        ),
                        startup_seconds=None if number else round(startup, 2),
                        compile_seconds=round(compile_times[number], 2),
                        peak_memory_mb=None if number else memory,
                    )
                )
    return timings


def _take_turns(
    runs: Sequence[Callable[[], int]], interval: int, repeats: int | None
) -> list[list[tuple[float, int]]]:
    """For each of `runs`, the seconds and the units of work of each timing."""
    readings: list[list[tuple[float, int]]] = [[] for _ in runs]
    deadline = time.perf_counter() + _CASE_SECONDS
    for turn in itertools.count(1):
        for run, own in zip(runs, readings, strict=True):
            started = time.perf_counter()
            units = sum(run() for _ in range(interval))
            own.append((time.perf_counter() - started, units))
        out_of_time = repeats is None and turn >= _LEAST_REPEATS and time.perf_counter() > deadline
        if out_of_time or turn == (repeats or _MOST_REPEATS):
            break
    return readings


def _peak_megabytes() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return round(peak * (1 if sys.platform == "darwin" else 1024) / 1e6)
