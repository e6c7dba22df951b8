"""Runs each case in a fresh process, where its start-up time and its memory are its own."""

import concurrent.futures
import multiprocessing
import shutil
import sys

from tfadv.core.errors import InputError
from tfadv.core.logs import csv_text
from tfadv.experiments.benchmark.config import CASES, PEERS, BenchmarkConfig
from tfadv.experiments.benchmark.measure import Timing, measure


def run_benchmark(config: BenchmarkConfig) -> str:
    """The times as CSV. Their ratios also go to standard error, in words."""
    if config.peer_python is not None and shutil.which(config.peer_python) is None:
        raise InputError(
            f"--peer_python={config.peer_python} is not a program. Give a path such as peers/bin/python."
        )
    if not config.iter_interval:
        raise InputError("--iter_interval is empty. Give a number of calls, such as 1.")
    with_peers = [case for case in CASES if any(case in PEERS[peer] for peer in config.peers)]
    rows: list[Timing] = []
    for case in config.cases or (with_peers if config.peer_python else CASES):
        with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            timings = process.submit(measure, case, config).result()
        print(_in_words(timings), file=sys.stderr)
        rows += timings
    return csv_text([Timing._fields, *rows])


def _in_words(timings: list[Timing]) -> str:
    ours, *others = (each for each in timings if each.iter_interval == timings[0].iter_interval)
    parts = [f"{ours.case}: {ours.median_us:,} µs for each {ours.unit}"]
    for other in others:
        size = "" if other.arms == ours.arms else f" at {other.arms} arms"
        parts.append(f"{other.loop}{size} takes {other.time_ratio:g} times that")
    return f"{'; '.join(parts)}."
