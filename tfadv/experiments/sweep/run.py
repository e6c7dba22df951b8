"""A whole sweep: check, run, and say how each point ended."""

import contextlib
import json
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tfadv.core.config import RunConfig
from tfadv.core.console import format_number, print_line
from tfadv.core.driver import deferred_signals
from tfadv.core.errors import warn
from tfadv.core.run_dir import SUMMARY
from tfadv.core.systems import SYSTEMS
from tfadv.experiments.sweep.check import check_jobs
from tfadv.experiments.sweep.cluster import checked_address, cluster_pool
from tfadv.experiments.sweep.config import SweepConfig
from tfadv.experiments.sweep.grid import Point
from tfadv.experiments.sweep.local import local_pool
from tfadv.experiments.sweep.outcome import Outcome
from tfadv.experiments.sweep.plan import Job, Plan
from tfadv.experiments.sweep.schedule import run_points


class Ending(NamedTuple):
    failures: int = 0
    signal_number: int | None = None


def run_sweep(config: SweepConfig, configs: Sequence[RunConfig]) -> Ending:
    """`configs` are of one command, and agree on `gpu` and `threads`."""
    if config.ray_address is not None:
        checked_address(config, configs[0])
    plan = Plan(Path(config.run_dir), configs)
    jobs = [plan.job(point) for point in plan.points]
    with _each_warning_once():
        check_jobs(jobs)
        if others := plan.other_runs():
            warn(f"{plan.folder} also holds runs outside this grid: {len(others)}, such as {others[0]}.")
        if config.dry_run:
            _print_table([("run", "action"), *((job.point.folder.name, job.action) for job in jobs)])
            print_line(f"Runs: {len(jobs)}, in {plan.folder}. Nothing was started.")
            return Ending()
        outcomes = {
            job.point.folder: Outcome("skipped" if job.action == "skip" else "waiting") for job in jobs
        }
        signals = _run_jobs(config, plan, jobs, outcomes)
    rows = [_row(point, outcomes[point.folder]) for point in plan.points]
    _print_table([("run", "state", "result"), *rows])
    states = [outcome.state for outcome in outcomes.values()]
    counts = ", ".join(f"{states.count(state)} {state}" for state in sorted(set(states)))
    print_line(f"Runs: {counts}. Files are in {plan.folder}")
    unfinished = "stopped" in states or "waiting" in states
    return Ending(states.count("failed"), signals[0] if unfinished else None)


def _run_jobs(config: SweepConfig, plan: Plan, jobs: list[Job], outcomes: dict[Path, Outcome]) -> list[int]:
    """Fills in `outcomes`, and returns the signals that came."""
    points = [job.point for job in jobs if job.action != "skip"]
    if not points:
        return []
    with contextlib.ExitStack() as stack:
        if config.ray_address is None:
            pool = local_pool(config.workers, points[0].config, len(jobs))
        else:
            pool = stack.enter_context(cluster_pool(config, points[0].config))
        stack.enter_context(plan.claimed())
        # After connecting, since Ray sets a SIGTERM handler of its own.
        signals = stack.enter_context(deferred_signals())
        print_line(f"Runs to do: {len(points)} of {len(jobs)}, in {plan.folder}\n{pool.description}")
        ended = stack.enter_context(contextlib.closing(run_points(plan, points, pool, lambda: bool(signals))))
        for number, (point, outcome) in enumerate(ended, 1):
            outcomes[point.folder] = outcome
            for warning in outcome.warnings:
                warn(warning)
            print_line(f"[{number}/{len(points)}] {'  '.join(_row(point, outcome))}".rstrip())
    print_line("")
    return signals


@contextlib.contextmanager
def _each_warning_once() -> Iterator[None]:
    """The check and every seed of a setting give the same warnings."""
    shown, show = set(), warnings.showwarning

    def show_if_new(message: Warning | str, *details: Any, **named: Any) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            show(message, *details, **named)

    with warnings.catch_warnings():
        warnings.showwarning = show_if_new
        yield


def _row(point: Point, outcome: Outcome) -> tuple[str, str, str]:
    result = " ".join(outcome.message.split())
    if outcome.state in ("finished", "skipped"):
        with contextlib.suppress(OSError, ValueError, StopIteration):
            summary = json.loads((point.folder / SUMMARY).read_bytes())
            key = next(each.key for each in SYSTEMS[point.config.command].metrics if each.key in summary)
            result = f"{key} {format_number(summary[key])}"
    return point.folder.name, outcome.state, result


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print_line("  ".join(map(str.ljust, row, widths)).rstrip())
