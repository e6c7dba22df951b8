"""Draws a section's groups as small multiples, in SVG."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Sequence

import matplotlib.style
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tfadv.data.runs import UNFINISHED, Curve
from tfadv.experiments.report import estimates, labels
from tfadv.experiments.report.document import printable
from tfadv.experiments.report.groups import Group, Section, sorted_into

# Under its title, the label of each line and its group.
Panel = tuple[str, dict[str, Group]]

# Okabe and Ito's, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_LOG_SCALE_RATIO = 30
_STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.h_pad": 0.08,
    "legend.frameon": False,
    # A tag such as $x$ is not mathematics.
    "text.parse_math": False,
    # The reader's fonts draw the text, so any script shows.
    "svg.fonttype": "none",
    "svg.hashsalt": "tfadv",
}


def learning_curves(section: Section) -> str:
    key = section.groups[0].runs[0].curve_key(section.metric.key)
    return _small_multiples(section, _draw_curves, "steps", key)


def returns_against_epsilon(section: Section) -> str:
    return _small_multiples(section, _draw_returns, "evaluation epsilon", "final return")


def _draw_curves(axes: Axes, group: Group, colour: str) -> None:
    curves = {run: curve for run in group.runs if (curve := run.curve(group.metric.key)) is not None}
    counted = [curves[run] for run in group.counted if run in curves]
    if band := estimates.mean_curve(counted):
        _plot(axes, Curve(band.steps, band.mean), color=colour, linewidth=1.4)
        if len(band.steps) > 1:
            axes.fill_between(band.steps, band.low, band.high, color=colour, alpha=0.2, linewidth=0)
        else:
            axes.vlines(band.steps, band.low, band.high, color=colour, alpha=0.2, linewidth=6)
    for steps, values in counted:
        if band is None or steps[-1] > band.steps[-1]:
            start = 0 if band is None else np.searchsorted(steps, band.steps[-1])
            _plot(axes, Curve(steps[start:], values[start:]), color=colour, linewidth=0.5)
    for run, curve in curves.items():
        if run.status == UNFINISHED:
            _plot(axes, curve, color=colour, linewidth=0.8, linestyle="--")
    axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))


def _draw_returns(axes: Axes, group: Group, colour: str) -> None:
    epsilons = list(group.mean_returns)
    # As floats, an absent interval is NaN, which is not drawn.
    mean, low, high = np.array(list(group.mean_returns.values()), float).reshape(-1, 3).T
    axes.plot(epsilons, mean, color=colour, linewidth=1.4, marker="o", markersize=3.5)
    axes.vlines(epsilons, low, high, color=colour, alpha=0.3, linewidth=4)


def _plot(axes: Axes, curve: Curve, **style: object) -> None:
    marker = "." if len(curve.steps) < 15 else None
    axes.add_line(Line2D(*map(estimates.thinned, curve), marker=marker, **style))  # type: ignore[arg-type]


def _small_multiples(section: Section, draw: Callable[[Axes, Group, str], None], x: str, y: str) -> str:
    panels, across = _arranged(section)
    down = math.ceil(len(panels) / across)
    every_label = list(dict.fromkeys(label for _, lines in panels for label in lines))
    has_one_legend = len(every_label) <= len(_COLOURS)
    size = (8, 4.2) if len(panels) == 1 else (min(4.8 * across, 12), 0.6 + 2.3 * down)
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=size, layout="constrained")
        for place, (title, lines) in enumerate(panels):
            axes = figure.add_subplot(down, across, place + 1)
            colours = dict(zip(every_label if has_one_legend else lines, _COLOURS, strict=False))
            for label, group in lines.items():
                draw(axes, group, colours[label])
            axes.set_title(_wrapped(title, 130 // across), y=1)
            axes.set_xlabel(x if place >= len(panels) - across else "")
            axes.set_ylabel(_wrapped(y, 30) if place % across == 0 else "")
            _scale(axes)
            if not has_one_legend:
                axes.legend(handles=_keys(colours, 110 // across), fontsize=7).set_in_layout(False)
        if has_one_legend and section.names:
            columns = max(1, min(len(colours), 80 // (8 + max(map(len, colours)))))
            figure.legend(handles=_keys(colours, 90), loc="outside upper center", ncols=columns)
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return text.getvalue()


def _arranged(section: Section) -> tuple[list[Panel], int]:
    """The panels, and how many go in a row. One setting makes the lines, and the others make the panels."""
    counts = {name: len({group.values[name] for group in section.groups}) for name in section.names}
    line_name = next((name for name, count in counts.items() if count <= len(_COLOURS)), None)
    panel_names = [name for name in counts if name != line_name]
    by_title = sorted_into(section.groups, lambda group: _label(group, panel_names))
    is_grid = len(section.groups) > 4 and len(by_title) < len(section.groups)
    if line_name is None or not is_grid:
        lines = [(_label(group, section.names), group) for group in section.groups]
        size = math.ceil(len(lines) / math.ceil(len(lines) / len(_COLOURS)))
        panels = [("", dict(lines[start : start + size])) for start in range(0, len(lines), size)]
        return panels, min(len(panels), 2)
    panels = [(title, {_label(g, [line_name]): g for g in groups}) for title, groups in by_title.items()]
    fits_a_row = len(panel_names) > 1 and counts[panel_names[-1]] <= 5
    return panels, counts[panel_names[-1]] if fits_a_row else 2 if len(panels) == 4 else min(len(panels), 3)


def _scale(axes: Axes) -> None:
    low, high = axes.dataLim.intervaly
    if not math.isfinite(low):
        axes.text(0.5, 0.5, "Nothing to draw", ha="center", color="grey", transform=axes.transAxes)
        axes.set(xticks=[], yticks=[])
        return
    if low > 0 and high / low >= _LOG_SCALE_RATIO:
        axes.set_yscale("log")
        axes.yaxis.set_minor_locator(ticker.NullLocator())
        if high / low < 1000:
            axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
        axes.yaxis.set_major_formatter("{x:g}")
    else:
        axes.ticklabel_format(axis="y", useOffset=False)
    axes.autoscale_view()
    axes.locator_params(axis="x", nbins=6)
    axes.grid(alpha=0.25)


def _keys(colours: dict[str, str], width: int) -> list[Line2D]:
    return [Line2D([], [], color=colour, label=_wrapped(label, width)) for label, colour in colours.items()]


def _label(group: Group, names: Sequence[str]) -> str:
    return labels.label({name: group.values[name] for name in names})


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width, max_lines=4)
