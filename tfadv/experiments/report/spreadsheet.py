"""report.csv: a row for each group and metric, at full precision."""

from collections.abc import Sequence

from tfadv.core.logs import csv_text
from tfadv.data.formulas import inert
from tfadv.data.runs import Setting
from tfadv.experiments.report import estimates, labels
from tfadv.experiments.report.document import printable
from tfadv.experiments.report.groups import Group, Study


def as_csv(studies: Sequence[Study]) -> str:
    places = [(study, each, group) for study in studies for each in study.sections for group in each.groups]
    groups = [group for _, _, group in places]
    names = [name for study in studies for name in (*study.task, *study.sections[0].names)]
    if any(group.settings.get("tag") for group in groups):
        names.append("tag")
    parts: list[list[dict[str, Setting]]] = [
        [{"group": group.number, "command": study.command} for study, _, group in places],
        [{name: group.settings.get(name) for name in names} for group in groups],
        list(map(_statistics, groups)),
        list(map(_returns, groups)),
        [{f"beats_{o.number}": group.beats(o) for o in section.groups} for _, section, group in places],
    ]
    columns = [(rows, key) for rows in parts for key in dict.fromkeys(key for row in rows for key in row)]
    own = parts[0][0].keys() | parts[2][0].keys()
    header = [f"config/{key}" if rows is parts[1] and key in own else key for rows, key in columns]
    body = [[rows[place].get(key) for rows, key in columns] for place in range(len(groups))]
    return csv_text([list(map(_inert, header)), *(list(map(_inert, row)) for row in body)])


def _statistics(group: Group) -> dict[str, Setting]:
    return {
        "label": labels.label(group.values),
        "metric": group.metric.key,
        "better": labels.direction(group.metric),
        "runs": len(group.counted),
        "left_out": len(group.left_out),
        "min_length": min(group.lengths, default=None),
        "max_length": max(group.lengths, default=None),
        **_with_interval("mean", group.mean),
        **_with_interval("iqm", group.interquartile_mean),
        "min": min(group.scores, default=None),
        "max": max(group.scores, default=None),
        "notes": "; ".join(group.notes),
    }


def _returns(group: Group) -> dict[str, Setting]:
    row: dict[str, Setting] = {}
    for epsilon, estimate in group.mean_returns.items():
        row |= _with_interval(f"return_eps_{epsilon:g}", estimate)
    return row


def _with_interval(name: str, estimate: estimates.Estimate | None) -> dict[str, Setting]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate or (None,) * 3, strict=True))


def _inert(cell: Setting) -> Setting:
    return inert(printable(cell)) if isinstance(cell, str) else cell
