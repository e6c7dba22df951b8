"""The tables of a study and its sections."""

from collections.abc import Iterable, Mapping, Sequence

from tfadv.data.runs import Run
from tfadv.experiments.report import estimates, labels
from tfadv.experiments.report.document import Cell, Table
from tfadv.experiments.report.groups import Group, Section, Study

COUNTED = "counted"


def means(study: Study) -> Table:
    """A column for each metric."""

    def cells(groups: Sequence[Group]) -> dict[str, Cell]:
        return {
            "runs": _number(len({run for group in groups for run in group.counted})),
            **{group.metric.key: _with_interval(group.mean) for group in groups},
            "notes": Cell("; ".join(dict.fromkeys(note for group in groups for note in group.caveats))),
        }

    return _by_group(study.sections[0], map(cells, _across_metrics(study)))


def results(section: Section) -> Table:
    def cells(group: Group) -> dict[str, Cell]:
        return {
            "runs": _number(len(group.counted)),
            "steps": Cell(" to ".join(f"{n:,}" for n in group.lengths[:1] + group.lengths[1:][-1:]), True),
            "mean": _number(group.mean and group.mean.value),
            "95% interval": _interval(group.mean),
            "IQM": _number(group.interquartile_mean and group.interquartile_mean.value),
            "IQM's interval": _interval(group.interquartile_mean),
            "notes": Cell("; ".join(group.notes)),
        }

    return _by_group(section, map(cells, section.groups))


def every_pair(section: Section) -> Table:
    def title(group: Group) -> str:
        return labels.label(group.values) if len(section.names) == 1 else f"#{group.number}"

    rivals = {title(group): group for group in section.groups}
    rows = ({name: _chance(group, rival) for name, rival in rivals.items()} for group in section.groups)
    return _by_group(section, rows)


def one_change(section: Section) -> Table:
    """A column for each value of each setting, so a grid needs the sum of its sides and not their product."""
    by_values = {tuple(group.values.values()): group for group in section.groups}
    changes = {
        labels.label({name: group.values[name]}): {name: group.values[name]}
        for name in section.names
        for group in sorted(section.groups, key=lambda each: labels.natural_order(each.settings.get(name)))
    }

    def cells(group: Group) -> dict[str, Cell]:
        return {
            title: _chance(group, by_values.get(tuple((group.values | change).values()), group))
            for title, change in changes.items()
        }

    return _by_group(section, map(cells, section.groups))


def returns(section: Section) -> Table:
    epsilons = sorted({epsilon for group in section.groups for epsilon in group.mean_returns})
    rows = (
        {f"epsilon={epsilon:g}": _with_interval(group.mean_returns.get(epsilon)) for epsilon in epsilons}
        for group in section.groups
    )
    return _by_group(section, rows)


def implied_settings(section: Section) -> Table | None:
    """Those that differ but are not needed to name the groups."""
    differing = labels.differing([group.settings for group in section.groups])
    names = [name for name in differing if name not in section.names]
    rows = ({name: Cell(labels.text_of(g.settings.get(name))) for name in names} for g in section.groups)
    return _by_group(section, rows) if names else None


def runs(study: Study, names: Mapping[Run, str]) -> Table:
    keys = [section.metric.key for section in study.sections]
    rows = [
        [
            Cell(str(groups[0].number), True),
            Cell(names[run]),
            Cell(labels.text_of(run.settings.get("seed")), True),
            _number(run.length),
            *(_number(run.value(key)) for key in keys),
            Cell(status(run, groups)),
        ]
        for groups in _across_metrics(study)
        for run in groups[0].runs
    ]
    return Table(["#", "run", "seed", "steps", *keys, "status"], rows)


def status(run: Run, groups: Iterable[Group]) -> str:
    """`groups` are the run's, one for each metric."""
    return "; ".join(dict.fromkeys(g.left_out[run] for g in groups if run in g.left_out)) or COUNTED


def _across_metrics(study: Study) -> Iterable[Sequence[Group]]:
    return zip(*(section.groups for section in study.sections), strict=True)


def _by_group(section: Section, rows: Iterable[dict[str, Cell]]) -> Table:
    """Puts each group's name before its row, and leaves out the columns that are empty."""
    named = dict(zip(section.groups, rows, strict=True))
    kept = [title for title in named[section.groups[0]] if any(row[title].text for row in named.values())]
    return Table(
        ["#", *section.names, *kept],
        [
            [
                Cell(str(group.number), True),
                *map(Cell, group.values.values()),
                *(row[title] for title in kept),
            ]
            for group, row in named.items()
        ],
    )


def _chance(group: Group, rival: Group) -> Cell:
    if (probability := group.beats(rival)) is None:
        return Cell("")
    mark = "*" if estimates.differ_clearly(group.scores, rival.scores) else ""
    return Cell(f"{probability:.2f}{mark}", probability=probability)


def _with_interval(estimate: estimates.Estimate | None) -> Cell:
    return Cell(f"{_number(estimate and estimate.value).text} {_interval(estimate).text}".strip(), True)


def _interval(estimate: estimates.Estimate | None) -> Cell:
    if estimate is None or estimate.low is None:
        return Cell("", True)
    return Cell(f"[{_number(estimate.low).text}, {_number(estimate.high).text}]", True)


def _number(value: float | None) -> Cell:
    if value is None:
        return Cell("", True)
    digits = 3 if abs(value) < 0.1 else 4
    return Cell(f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.{digits}g}", True)
