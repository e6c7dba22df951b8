"""What a report says, in order."""

import collections
import itertools
import os
from collections.abc import Iterator, Mapping, Sequence

from tfadv.data.runs import Run
from tfadv.experiments.report import estimates, figures, labels, tables
from tfadv.experiments.report.document import Block, Cell, Folded, Heading, Paragraph, Picture, Table
from tfadv.experiments.report.groups import Group, Section, Study

_MOST_FOR_EVERY_PAIR = 10
_MOST_FOR_FOLDED_PAIRS = 40

_METHOD = (
    "IQM is the interquartile mean: the mean without the best and worst quarter of the runs. Intervals are "
    f"95% percentile bootstraps over runs, and need {estimates.FEWEST_FOR_INTERVAL} runs that are not all "
    "equal. With fewer than ten runs they are too narrow."
)
_TIES = "Ties count as half. A star marks p < 0.05 in a Mann-Whitney test of that pair alone."
_CURVES = (
    "The mean of the counted runs as far as all of them go, with its 95% interval; with two runs, the band "
    "spans both. A thin line is the rest of a longer run, and a dashed one is an unfinished run. "
    "Each panel has its own scale."
)


def whole_report(studies: Sequence[Study], runs: Sequence[Run]) -> Iterator[Block]:
    yield Heading(1, "Report")
    yield _census(studies, runs)
    yield Paragraph(_METHOD)
    names, pictures = _short_names(runs), itertools.count(1)
    for study in studies:
        yield from _opening(study)
        for section in study.sections:
            yield from _results(section)
            yield from _comparisons(section)
            yield from _learning_curves(section, pictures)
        yield from _returns_against_epsilon(study.sections[0], pictures)
        yield from _details(study, names)
    yield from _marked_runs(studies, runs)


def short_report(studies: Sequence[Study], runs: Sequence[Run]) -> Iterator[Heading | Paragraph | Table]:
    for study in studies:
        yield from _opening(study)
        if len(study.sections) == 1:
            yield from _results(study.sections[0])
    yield from _marked_runs(studies, runs)
    yield _census(studies, runs)


def _census(studies: Sequence[Study], runs: Sequence[Run]) -> Paragraph:
    groups = _all_groups(studies)
    counted = len({run for group in groups for run in group.counted})
    text = f"{_count(counted, 'run')} counted in {_count(groups[-1].number, 'group')}"
    return Paragraph(f"{text}, and {len(runs) - counted} left out." if counted < len(runs) else f"{text}.")


def _opening(study: Study) -> Iterator[Heading | Paragraph | Table]:
    groups = study.sections[0].groups
    yield Heading(2, " on ".join([study.command, *map(labels.text_of, study.task.values())]))
    tag, *other_tags = {group.settings.get("tag") for group in groups}
    if tag and not other_tags:
        yield Paragraph(f"Tag: {tag}")
    if len({tuple(group.lengths) for group in groups if group.lengths}) > 1:
        yield Paragraph("These groups ran for different numbers of steps. Each is judged at its own end.")
    if len(study.sections) > 1:
        yield Paragraph("Means, with their 95% intervals.")
        yield tables.means(study)


def _results(section: Section) -> Iterator[Heading | Table]:
    yield Heading(3, f"{section.metric.key} ({labels.direction(section.metric)} is better)")
    yield tables.results(section)


def _comparisons(section: Section) -> Iterator[Block]:
    if sum(bool(group.scores) for group in section.groups) < 2:
        return
    yield Heading(4, "Which beats which")
    every_pair = Paragraph(f"The probability that a run of the row beats a run of the column. {_TIES}")
    if len(section.groups) <= _MOST_FOR_EVERY_PAIR or len(section.names) == 1:
        yield from (every_pair, tables.every_pair(section))
        return
    yield Paragraph(
        "The probability that a run of the row beats a run with one setting changed to the column's. "
        f"{_TIES} report.csv has every pair."
    )
    yield tables.one_change(section)
    if len(section.groups) <= _MOST_FOR_FOLDED_PAIRS:
        yield Folded("Every pair", [every_pair, tables.every_pair(section)])


def _learning_curves(section: Section, numbers: Iterator[int]) -> Iterator[Block]:
    key = section.metric.key
    if any(run.curve(key) is not None for group in section.groups for run in group.runs):
        yield Heading(4, "Learning curves")
        yield Paragraph(_CURVES)
        yield Picture(f"report_{next(numbers)}.svg", f"{key} against steps", figures.learning_curves(section))
    else:
        yield Paragraph(f"There are no learning curves: no CSV log of these runs follows {key}.")


def _returns_against_epsilon(section: Section, numbers: Iterator[int]) -> Iterator[Block]:
    if any(len(group.mean_returns) > 1 for group in section.groups):
        title = "Return against evaluation epsilon"
        yield Heading(3, title)
        yield Paragraph(
            "The final policy's mean return and its 95% interval, by the chance of a random action."
        )
        yield Picture(f"report_{next(numbers)}.svg", title, figures.returns_against_epsilon(section))
        yield Folded("The same as a table", [tables.returns(section)])


def _details(study: Study, names: Mapping[Run, str]) -> Iterator[Block]:
    section = study.sections[0]
    yield Heading(3, "Details")
    if implied := tables.implied_settings(section):
        yield Folded("Other settings that differ", [implied])
    differing = labels.differing([group.settings for group in section.groups])
    shared = {
        name: labels.text_of(value)
        for name, value in section.groups[0].settings.items()
        if name not in differing and value not in (None, "")
    }
    yield Folded("Settings that all share", [Paragraph(labels.label(shared))])
    yield Folded("Every run", [tables.runs(study, names)])


def _marked_runs(studies: Sequence[Study], runs: Sequence[Run]) -> Iterator[Heading | Table]:
    groups_of = collections.defaultdict(list)
    for group in _all_groups(studies):
        for run in group.runs:
            groups_of[run].append(group)
    rows = []
    for run, name in _short_names(runs).items():
        if groups := groups_of[run]:
            status = tables.status(run, groups)
        else:
            status = run.status if run.problems else f"of an unknown command, {run.command}"
        if status != tables.COUNTED or run.problems:
            problems = " ".join(run.problems).replace(f"{run.path}{os.sep}", "").replace(str(run.path), name)
            reached = f"Reached step {run.length:,}." if run.length is not None and not run.summary else ""
            cells = name, status, problems or reached
            rows.append([Cell(str(groups[0].number) if groups else "", True), *map(Cell, cells)])
    if rows:
        yield Heading(2, "Runs left out or damaged")
        yield Table(["#", "run", "status", "detail"], rows)


def _all_groups(studies: Sequence[Study]) -> list[Group]:
    return [group for study in studies for section in study.sections for group in section.groups]


def _short_names(runs: Sequence[Run]) -> dict[Run, str]:
    return dict(zip(runs, labels.short_values([str(run.path) for run in runs]), strict=True))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
