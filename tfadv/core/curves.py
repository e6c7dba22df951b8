"""Draws the learning curves."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tfadv.core.files import replacing
from tfadv.core.logs import Log

Line = tuple[Sequence[float], Sequence[float]]

_PANELS_ACROSS = 3


class Panel(NamedTuple):
    title: str
    lines: dict[str, Line]
    log_scale: bool = False


def panel_of(log: Log, title: str, keys: Sequence[str], log_scale: bool = False) -> Panel:
    """A panel with one line for each of `keys` that the log has."""
    rows = list(log)
    lines: dict[str, Line] = {}
    for key in keys:
        if present := [row for row in rows if key in row]:
            lines[key] = [row[log.step_key] for row in present], [row[key] for row in present]
    return Panel(title, lines, log_scale)


def draw_curves(path: Path, panels: Sequence[Panel]) -> None:
    # Imported late: it is slow, and needed once. A bare Figure needs no display.
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    panels = [panel for panel in panels if panel.lines] or [Panel("Nothing was logged", {})]
    across = 2 if len(panels) == 4 else min(len(panels), _PANELS_ACROSS)
    down = math.ceil(len(panels) / across)
    figure = Figure(figsize=(4.6 * across, 3.2 * down), layout="constrained")
    for number, panel in enumerate(panels, 1):
        axes = figure.add_subplot(down, across, number, title=panel.title, xlabel="steps")
        for label, (steps, values) in panel.lines.items():
            axes.plot(steps, values, label=label, linewidth=1.2, marker="." if len(steps) < 20 else None)
        if panel.log_scale and all(min(values) > 0 for _, values in panel.lines.values()):
            axes.set_yscale("log")
        if panel.lines:
            axes.legend(fontsize="small")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.3)
    with replacing(path) as file:
        figure.savefig(file, format="png", dpi=100)
