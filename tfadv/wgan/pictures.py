"""The pictures of a finished run: a task's samples, and a table's quality report."""

import math
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from tfadv.core.files import replacing
from tfadv.core.logs import Row
from tfadv.wgan import quality
from tfadv.wgan.columns import Column
from tfadv.wgan.toys import Toy

_REAL, _SYNTHETIC = "tab:orange", "tab:blue"
_POINTS, _TICKS = 3000, 160
_ACROSS, _MOST_COLUMNS, _MOST_BARS, _MOST_LABELS = 4, 60, 12, 40


def draw_toy(
    path: Path,
    toy: Toy,
    examples: np.ndarray,
    samples: np.ndarray,
    critic: Callable[[np.ndarray], np.ndarray],
) -> None:
    """The whole plane, and a close view of one mode. The critic takes points in its own units."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 5.2), layout="constrained")
    views = (
        ("Samples, data and the critic's contours", np.zeros(2), 1.25 * np.abs(toy.centres).max()),
        ("A close view", toy.centres[len(toy.centres) // 2], 6 * toy.sigma),
    )
    for axes, (title, centre, reach) in zip(figure.subplots(1, 2), views, strict=True):
        xs, ys = np.linspace(centre - reach, centre + reach, _TICKS).T
        scores = critic(np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2) / toy.scale)
        axes.contour(xs, ys, scores.reshape(_TICKS, _TICKS), 10, cmap="Greys", linewidths=0.6, zorder=0)
        for label, points, colour in (("data", examples, _REAL), ("samples", samples, _SYNTHETIC)):
            axes.scatter(*points[:_POINTS].T, s=5, color=colour, alpha=0.5, linewidths=0, label=label)
        axes.set(title=title, aspect="equal", xlim=xs[[0, -1]], ylim=ys[[0, -1]])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", markerscale=3)
    with replacing(path) as file:
        figure.savefig(file, format="png", dpi=100)


def draw_quality(path: Path, real: quality.RealRows, samples: np.ndarray, figures: Row) -> None:
    """Of a very wide table, it shows the columns that are furthest off."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    distances = quality.column_distances(real, samples)
    shown = np.sort(np.argsort(-distances)[:_MOST_COLUMNS])
    down = math.ceil(len(shown) / _ACROSS)
    # A user's dollar signs are no mathematics, and a letter that the font lacks is no cause for alarm.
    with rc_context({"text.parse_math": False, "font.size": 8}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        # Fixed margins, since a layout engine takes seconds over so many panels.
        figure = Figure(figsize=(15, 5.6 + 2.7 * down))
        top, bottom = figure.subfigures(2, height_ratios=[5.6, 2.7 * down], squeeze=False).flat
        first, second, third = top.subplots(
            1, 3, gridspec_kw={"left": 0.1, "right": 0.98, "bottom": 0.26, "top": 0.88, "wspace": 0.5}
        )
        _draw_correlations(first, "real", real, real.correlations)
        _draw_correlations(second, "synthetic", real, quality.correlations(real, samples))
        _draw_closeness(third, real, samples)
        keys = ("column_distance", "correlation_error", "category_error", "classifier_auc")
        top.suptitle("     ".join(f"{key} {figures[key]:.3f}" for key in keys if key in figures), fontsize=12)
        margins = {"left": 0.04, "right": 0.98, "bottom": 0.3 / down, "top": 1 - 0.1 / down, "hspace": 0.7}
        grid = bottom.add_gridspec(down, _ACROSS, **margins)
        for number, position in enumerate(shown):
            column, axes = real.columns[position], bottom.add_subplot(grid[number])
            _draw_column(axes, column, real.rows[:, position], samples[:, position])
            axes.set_title(f"{_short(column.name)} (distance {distances[position]:.3f})")
        with replacing(path) as file:
            figure.savefig(file, format="png", dpi=90)


def _draw_correlations(axes: Any, name: str, real: quality.RealRows, matrix: np.ndarray) -> None:
    axes.set(title=f"Correlations, {name}: red is 1 and blue is -1", xticks=[], yticks=[])
    if matrix.size:
        axes.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1)
    if len(matrix) <= _MOST_LABELS:
        labels = [_short(variable.label) for variable in real.variables]
        axes.set_xticks(range(len(labels)), labels, rotation=90)
        axes.set_yticks(range(len(labels)), labels)


def _draw_closeness(axes: Any, real: quality.RealRows, samples: np.ndarray) -> None:
    for label, rows, colour in (("held-out rows", real.held_out, _REAL), ("samples", samples, _SYNTHETIC)):
        if len(rows):
            axes.ecdf(quality.nearest_distances(real, rows), label=label, color=colour)
    axes.set(title="Distance to the nearest training row", ylabel="share within that distance")
    axes.legend()


def _draw_column(axes: Any, column: Column, own: np.ndarray, other: np.ndarray) -> None:
    """Bars for a few values, and otherwise a histogram between the 1st and the 99th percentile."""
    pair = [cells[~np.isnan(cells)] for cells in (own, other)]
    values = np.unique(np.concatenate(pair))
    if column.kind == "categorical" or len(values) <= _MOST_BARS:
        values = values[:_MOST_BARS]
        shares = [(cells[:, None] == values).sum(0) / max(1, len(cells)) for cells in pair]
        places, labelled = np.arange(len(values)), values
    else:
        low, high = np.quantile(pair[0], [0.01, 0.99], method="nearest")
        # Edges at values that occur, so that no bin misses the column's steps.
        low, high = (low, high) if low < high else (values[0], values[-1])
        wanted = np.linspace(low, high, 25)[:-1]
        starts = np.unique(values[np.minimum(np.searchsorted(values, wanted), len(values) - 1)])
        bins = (np.maximum(np.searchsorted(starts, cells, "right") - 1, 0) for cells in pair)
        shares = [np.bincount(each, minlength=len(starts)) / max(1, len(each)) for each in bins]
        places = np.arange(len(starts))[::4]
        labelled = starts[places]
    for label, heights, colour in zip(("real", "synthetic"), shares, (_REAL, _SYNTHETIC), strict=True):
        axes.stairs(
            heights,
            np.arange(len(heights) + 1) - 0.5,
            fill=label == "real",
            color=colour,
            label=label,
            lw=1.5,
        )
    texts = [f"{value:.4g}" for value in labelled] if column.kind == "continuous" else column.cells(labelled)
    axes.set_xticks(places, [_short(text or "(empty)") for text in texts], rotation=30, ha="right")
    if axes.get_subplotspec().num1 == 0:
        axes.legend()


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 22 else text[:21] + "…"
