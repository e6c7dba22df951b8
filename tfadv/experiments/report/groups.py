"""Sorts runs into groups that share their settings, and groups into studies that can be compared."""

import collections
import dataclasses
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, partial
from typing import TypeVar

from tfadv.core.errors import InputError
from tfadv.core.systems import Metric
from tfadv.data.runs import FINISHED, Run, Setting
from tfadv.experiments.report import estimates, labels
from tfadv.experiments.report.config import ReportConfig
from tfadv.experiments.report.metrics import chosen_metrics, main_metric

ItemT = TypeVar("ItemT")
KeyT = TypeVar("KeyT", bound=Hashable)


@dataclasses.dataclass(eq=False)
class Group:
    """`values` are the settings that name it in its study, as text."""

    number: int
    runs: list[Run]
    settings: dict[str, Setting]
    values: dict[str, str]
    metric: Metric

    @cached_property
    def left_out(self) -> dict[Run, str]:
        """The runs that the statistics do not use, and why."""
        reasons, seen = {}, set()
        for run in self.runs:
            score = run.value(self.metric.key)
            identity = (_identity(run, labels.INCIDENTAL), score)
            if run.status != FINISHED:
                reasons[run] = run.status
            elif score is None:
                reasons[run] = f"without {self.metric.key}"
            elif identity in seen:
                reasons[run] = "duplicate"
            else:
                seen.add(identity)
        return reasons

    @cached_property
    def counted(self) -> list[Run]:
        return [run for run in self.runs if run not in self.left_out]

    @cached_property
    def scores(self) -> list[float]:
        return [score for run in self.counted if (score := run.value(self.metric.key)) is not None]

    @cached_property
    def mean(self) -> estimates.Estimate | None:
        return estimates.mean(self.scores) if self.scores else None

    @cached_property
    def interquartile_mean(self) -> estimates.Estimate | None:
        return estimates.interquartile_mean(self.scores) if self.scores else None

    @cached_property
    def lengths(self) -> list[int]:
        return sorted({run.length for run in self.counted if run.length is not None})

    @cached_property
    def mean_returns(self) -> dict[float, estimates.Estimate]:
        """The final return, at each epsilon that all of the runs were evaluated at."""
        tables = [run.returns_by_epsilon for run in self.counted]
        shared = set.intersection(*map(set, tables)) if tables else set()
        return {epsilon: estimates.mean([table[epsilon] for table in tables]) for epsilon in sorted(shared)}

    @cached_property
    def caveats(self) -> list[str]:
        """The notes that bear on which runs the mean stands for."""
        reasons = collections.Counter(self.left_out.values())
        notes = [f"{count} {reason} left out" for reason, count in reasons.items()]
        if len(self.lengths) > 1:
            notes.append("lengths differ")
        if len({run.settings.get("seed") for run in self.counted}) < len(self.counted):
            notes.append("a seed repeats")
        return notes

    @cached_property
    def notes(self) -> list[str]:
        notes = self.caveats.copy()
        if 0 < len(self.scores) < estimates.FEWEST_FOR_INTERVAL:
            notes.append("too few runs for an interval")
        elif len(set(self.scores)) == 1:
            notes.append("all values equal")
        uncharted = sum(run.curve(self.metric.key) is None for run in self.counted)
        if 0 < uncharted < len(self.counted):
            notes.append(f"{uncharted} with no curve")
        if any(len(run.returns_by_epsilon) > len(self.mean_returns) for run in self.counted):
            notes.append("epsilons differ")
        if damaged := sum(bool(run.problems) for run in self.counted):
            notes.append(f"{damaged} with a damaged log")
        return notes

    def beats(self, other: "Group") -> float | None:
        """The probability that one of its runs is better than one of the other's."""
        if other is self or not (self.scores and other.scores):
            return None
        higher, lower = (self, other) if self.metric.higher_is_better else (other, self)
        return estimates.probability_above(higher.scores, lower.scores)


@dataclasses.dataclass(frozen=True)
class Section:
    """A study's groups, judged by one metric."""

    metric: Metric
    groups: list[Group]

    @property
    def names(self) -> list[str]:
        """The settings that tell its groups apart."""
        return list(self.groups[0].values)


@dataclasses.dataclass(frozen=True)
class Study:
    """The runs of one command on one task. Its sections have the same groups, in the same order."""

    command: str
    task: dict[str, Setting]
    sections: list[Section]


def studies_of(runs: Sequence[Run], config: ReportConfig) -> list[Study]:
    """A run is in none if its settings cannot be read, or if no metric is known for it."""
    runs = [run for run in runs if run.command is not None]
    known = {name for run in runs for name in run.settings}
    if unknown := [name for name in config.ignore if name not in known]:
        raise InputError(f"--ignore={unknown[0]} is not a setting. Choose from {', '.join(sorted(known))}.")
    chosen = chosen_metrics(config, runs)

    def task_of(run: Run) -> tuple[str, tuple[tuple[str, Setting], ...]]:
        names = (n for n in labels.TASK if n not in config.ignore and run.settings.get(n) is not None)
        return str(run.command), tuple((name, run.settings[name]) for name in names)

    studies, first_number = [], 1
    for (command, task), peers in sorted(sorted_into(runs, task_of).items(), key=lambda item: str(item[0])):
        ignored = _ignored_settings(peers, config.ignore)
        # A metric of another system would only add empty tables.
        measured = [m for m in chosen if any(run.value(m.key) is not None for run in peers)] or chosen[:1]
        by_metrics = collections.defaultdict(list)
        for alike in sorted_into(peers, partial(_identity, ignored=ignored)).values():
            by_metrics[tuple(measured or filter(None, [main_metric(alike, peers)]))].append(alike)
        for metrics, members in by_metrics.items():
            if sections := [Section(m, _groups(members, m, ignored, first_number)) for m in metrics]:
                studies.append(Study(command, dict(task), sections))
                first_number += len(members)
    return studies


def sorted_into(items: Iterable[ItemT], key: Callable[[ItemT], KeyT]) -> dict[KeyT, list[ItemT]]:
    piles = collections.defaultdict(list)
    for item in items:
        piles[key(item)].append(item)
    return dict(piles)


def _groups(members: list[list[Run]], metric: Metric, ignored: set[str], first_number: int) -> list[Group]:
    groups = []
    for runs in members:
        runs.sort(key=lambda run: labels.natural_order(run.settings.get("seed")))
        settings = {name: value for name, value in runs[0].settings.items() if name not in ignored}
        groups.append(Group(0, runs, settings, {}, metric))
    names = labels.telling_apart([group.settings for group in groups])
    # The first setting changes fastest, so that rival algorithms stand side by side.
    order = [*names[1:], *names[:1]]
    groups.sort(key=lambda group: [labels.natural_order(group.settings.get(name)) for name in order])
    texts = {name: labels.short_values([group.settings.get(name) for group in groups]) for name in names}
    for place, group in enumerate(groups):
        group.number, group.values = first_number + place, {name: texts[name][place] for name in names}
    return groups


def _ignored_settings(runs: Sequence[Run], asked: Sequence[str]) -> set[str]:
    """An incidental setting counts after all if a seed was run with two values of it, as to time them."""
    repeats = sorted_into(runs, partial(_identity, ignored=labels.INCIDENTAL)).values()
    varied = {name for alike in repeats for name in labels.differing([run.settings for run in alike])}
    return (labels.INCIDENTAL - varied) | {"seed", *asked}


def _identity(run: Run, ignored: set[str]) -> frozenset[tuple[str, Setting]]:
    return frozenset(item for item in run.settings.items() if item[0] not in ignored and item[1] is not None)
