"""`launch.benchmark`: times contenders in turns within one process, so that their ratios mean something."""

import dataclasses
import statistics
import sys
import time
from collections.abc import Callable, Mapping

from tfadv.core.config import DeviceConfig, setting
from tfadv.core.devices import import_tensorflow, select_device
from tfadv.core.logs import csv_text

# Runs some updates, waits for them, and returns how many they were.
Contender = Callable[[], int]


@dataclasses.dataclass(frozen=True, kw_only=True)
class BenchmarkConfig(DeviceConfig):
    num_action: int = setting(100, "Arms. Ten times as many are timed too.", at_least=2, at_most=10**5)
    batch_size: int = setting(16, "Samples in a batch.", at_least=1, at_most=2**20)
    repeats: int = setting(15, "Timings of each contender.", at_least=2)
    output: str | None = setting(None, "The CSV file to write. Default: standard output.", path=True)


def run_benchmark(config: BenchmarkConfig) -> str:
    """The times as CSV. Their ratios also go to standard error, in words."""
    arms, batch_size = config.num_action, config.batch_size
    device = select_device(config)
    with import_tensorflow().device(device):
        from tfadv.experiments.bandit_updates import fused_updates, separate_updates

        contenders = {
            ("fused", arms): fused_updates(arms, batch_size),
            ("separate_calls", arms): separate_updates(arms, batch_size),
            ("fused", 10 * arms): fused_updates(10 * arms, batch_size),
        }
        quartiles = _microseconds(contenders, config.repeats)
    fused, separate, larger = (median for _, median, _ in quartiles.values())
    print(f"Fused updates are {separate / fused:.0f} times as fast as separate calls.", file=sys.stderr)
    print(f"Ten times the arms costs {larger / fused:.1f} times the time.", file=sys.stderr)
    header = ["case", "loop", "arms", "batch_size", "device", "q1_us", "median_us", "q3_us", "time_ratio"]
    rows = [
        [
            "bandit_update",
            *name,
            batch_size,
            device,
            *(round(value, 2) for value in (*times, times[1] / fused)),
        ]
        for name, times in quartiles.items()
    ]
    return csv_text([header, *rows])


def _microseconds(contenders: Mapping[tuple, Contender], repeats: int) -> dict[tuple, list[float]]:
    """The quartiles of each contender's time for one update, after a call to warm it up."""
    times: dict[tuple, list[float]] = {name: [] for name in contenders}
    for _ in range(repeats + 1):
        for name, contender in contenders.items():
            started = time.perf_counter()
            updates = contender()
            times[name].append(1e6 * (time.perf_counter() - started) / updates)
    return {name: statistics.quantiles(values[1:], method="inclusive") for name, values in times.items()}
