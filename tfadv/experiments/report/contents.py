"""What a report says, in order."""

import os
from collections.abc import Iterator, Mapping, Sequence

from tfadv.data.runs import Run
from tfadv.experiments.report import estimates, figures, labels, tables
from tfadv.experiments.report.document import Block, Cell, Folded, Heading, Paragraph, Picture, Table
from tfadv.experiments.report.groups import Section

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


def whole_report(sections: Sequence[Section], runs: Sequence[Run]) -> Iterator[Block]:
    yield Heading(1, "Report")
    yield _census(sections, runs)
    yield Paragraph(_METHOD)
    names = _short_names(runs)
    for number, section in enumerate(sections, 1):
        yield from _results(section)
        yield from _comparisons(section)
        yield from _pictures(section, number)
        yield from _details(section, names)
    yield from _marked_runs(sections, runs)


def short_report(sections: Sequence[Section], runs: Sequence[Run]) -> Iterator[Heading | Paragraph | Table]:
    for section in sections:
        yield from _results(section)
    yield from _marked_runs(sections, runs)
    yield _census(sections, runs)


def _census(sections: Sequence[Section], runs: Sequence[Run]) -> Paragraph:
    groups = [group for section in sections for group in section.groups]
    counted = sum(len(group.counted) for group in groups)
    text = f"{_count(counted, 'run')} counted in {_count(len(groups), 'group')}"
    return Paragraph(f"{text}, and {len(runs) - counted} left out." if counted < len(runs) else f"{text}.")


def _results(section: Section) -> Iterator[Heading | Paragraph | Table]:
    task = "".join(f" on {labels.text_of(value)}" for value in section.task.values())
    better = "higher" if section.metric.higher_is_better else "lower"
    yield Heading(2, f"{section.command}{task}: {section.metric.key} ({better} is better)")
    if "tag" not in section.names and (tag := section.groups[0].settings.get("tag")):
        if all(group.settings.get("tag") == tag for group in section.groups):
            yield Paragraph(f"Tag: {tag}")
    yield tables.results(section)
    if len({tuple(group.lengths) for group in section.groups if group.lengths}) > 1:
        yield Paragraph("These groups ran for different numbers of steps. Each is judged at its own end.")


def _comparisons(section: Section) -> Iterator[Block]:
    if sum(bool(group.scores) for group in section.groups) < 2:
        return
    yield Heading(3, "Which beats which")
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


def _pictures(section: Section, number: int) -> Iterator[Block]:
    key = section.metric.key
    yield Heading(3, "Learning curves")
    if any(run.curve(key) is not None for group in section.groups for run in group.runs):
        yield Paragraph(_CURVES)
        yield Picture(f"report_curves_{number}.svg", f"{key} against steps", figures.learning_curves(section))
    else:
        yield Paragraph(f"No CSV log of these runs follows {key}.")
    if any(len(group.mean_returns) > 1 for group in section.groups):
        title = "Return against evaluation epsilon"
        yield Heading(3, title)
        yield Paragraph(
            "The final policy's mean return and its 95% interval, by the chance of a random action."
        )
        yield Picture(f"report_epsilon_{number}.svg", title, figures.returns_against_epsilon(section))
        yield Folded("The same as a table", [tables.returns(section)])


def _details(section: Section, names: Mapping[Run, str]) -> Iterator[Block]:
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
    yield Folded("Every run", [tables.runs(section, names)])


def _marked_runs(sections: Sequence[Section], runs: Sequence[Run]) -> Iterator[Heading | Table]:
    groups = {run: group for section in sections for group in section.groups for run in group.runs}
    rows = []
    for run, name in _short_names(runs).items():
        group = groups.get(run)
        if group is None:
            status = run.status if run.problems else f"of an unknown command, {run.command}"
        else:
            status = group.left_out.get(run, "counted")
        if status != "counted" or run.problems:
            problems = " ".join(run.problems).replace(f"{run.path}{os.sep}", "").replace(str(run.path), name)
            reached = f"Reached step {run.length:,}." if run.length is not None and not run.summary else ""
            cells = name, status, problems or reached
            rows.append([Cell(str(group.number) if group else "", True), *map(Cell, cells)])
    if rows:
        yield Heading(2, "Runs left out or damaged")
        yield Table(["#", "run", "status", "detail"], rows)


def _short_names(runs: Sequence[Run]) -> dict[Run, str]:
    return dict(zip(runs, labels.short_values([str(run.path) for run in runs]), strict=True))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
