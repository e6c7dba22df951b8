"""`launch.benchmark`: times contenders in turns within one run, so that their ratios mean something."""

import contextlib
import dataclasses
import shutil
import statistics
import sys
import time
from collections.abc import Callable, Mapping

from tfadv.core.config import DeviceConfig, setting
from tfadv.core.devices import usable_cores, use_device
from tfadv.core.errors import InputError
from tfadv.core.logs import csv_text
from tfadv.experiments.whole_loops import CASES, our_loop, peer_loop
from tfadv.rl.config import Config

# Runs some updates, waits for them, and returns how many they were.
Contender = Callable[[], int]
# Under each contender's case, loop, arms and batch size, the quartiles of its time for one update.
Times = dict[tuple, list[float]]

_HEADER = ("case", "loop", "arms", "batch_size", "device", "q1_us", "median_us", "q3_us", "time_ratio")


@dataclasses.dataclass(frozen=True, kw_only=True)
class BenchmarkConfig(DeviceConfig):
    cases: tuple[str, ...] | None = setting(
        None,
        "The bandit's updates, or the whole loop of SAC at 256x256 or DQN at 64x64. "
        "Default: bandit; with --peer_python, sac,dqn.",
        choices=("bandit", *CASES),
    )
    peer_python: str | None = setting(
        None, "The Python of a virtual environment that has the peers, to time beside ours.", path=True
    )
    peers: tuple[str, ...] = setting(
        ("stable_baselines3", "sbx"),
        "The peers that it has. SBX is timed on SAC.",
        choices=("stable_baselines3", "sbx"),
    )
    num_action: int = setting(
        100, "The bandit's arms. Ten times as many are timed too.", at_least=2, at_most=10**5
    )
    batch_size: int = setting(16, "Samples in the bandit's batch.", at_least=1, at_most=2**20)
    repeats: int = setting(15, "Timings of each contender.", at_least=2)
    output: str | None = setting(None, "The CSV file to write. Default: standard output.", path=True)


def run_benchmark(config: BenchmarkConfig) -> str:
    """The times as CSV. Their ratios also go to standard error, in words."""
    if config.peer_python is not None and shutil.which(config.peer_python) is None:
        raise InputError(
            f"--peer_python={config.peer_python} is not a program. Give a path such as peers/bin/python."
        )
    rows = []
    cases = config.cases or (tuple(CASES) if config.peer_python else ("bandit",))
    with use_device(config, chains=2 if "sac" in cases else 1) as device:
        for case in cases:
            times = _time_bandit(config) if case == "bandit" else _time_whole_loop(case, config)
            _, ours, _ = next(iter(times.values()))
            for name, quartiles in times.items():
                rows.append([*name, device, *(round(each, 2) for each in (*quartiles, quartiles[1] / ours))])
    return csv_text([_HEADER, *rows])


def _time_bandit(config: BenchmarkConfig) -> Times:
    from tfadv.experiments.bandit_updates import fused_updates, separate_updates

    arms, batch_size = config.num_action, config.batch_size
    contenders = {
        ("bandit_update", "fused", arms, batch_size): fused_updates(arms, batch_size),
        ("bandit_update", "separate_calls", arms, batch_size): separate_updates(arms, batch_size),
        ("bandit_update", "fused", 10 * arms, batch_size): fused_updates(10 * arms, batch_size),
    }
    times = _microseconds(contenders, config.repeats)
    fused, separate, larger = (median for _, median, _ in times.values())
    print(f"Fused updates are {separate / fused:.0f} times as fast as separate calls.", file=sys.stderr)
    print(f"Ten times the arms costs {larger / fused:.1f} times the time.", file=sys.stderr)
    return times


def _time_whole_loop(alg: str, config: BenchmarkConfig) -> Times:
    """Each peer is timed as it comes, with an update after every step, and with our rounds."""
    loops = {"tfadv": our_loop(alg, config)}
    for library in config.peers:
        if config.peer_python and (library, alg) != ("sbx", "dqn"):
            for name, steps in ((library, 1), (f"{library}_in_rounds", Config.round_updates)):
                loops[name] = peer_loop(
                    config.peer_python, library, alg, steps, config.threads or usable_cores()
                )
    with contextlib.ExitStack() as stack:
        contenders = {
            (alg, name, None, CASES[alg]["batch_size"]): stack.enter_context(loop)
            for name, loop in loops.items()
        }
        times = _microseconds(contenders, config.repeats)
    ours, *others = (median for _, median, _ in times.values())
    ratios = (f"{other / ours:.2f} times {name}" for name, other in zip(list(loops)[1:], others, strict=True))
    print(f"{alg}: {', '.join([f'{1e6 / ours:.0f} updates a second', *ratios])}.", file=sys.stderr)
    return times


def _microseconds(contenders: Mapping[tuple, Contender], repeats: int) -> Times:
    """Each contender has a call to warm it up first."""
    times: dict[tuple, list[float]] = {name: [] for name in contenders}
    for _ in range(repeats + 1):
        for name, contender in contenders.items():
            started = time.perf_counter()
            updates = contender()
            times[name].append(1e6 * (time.perf_counter() - started) / updates)
    return {name: statistics.quantiles(values[1:], method="inclusive") for name, values in times.items()}
