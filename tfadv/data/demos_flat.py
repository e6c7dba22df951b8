"""The layouts that lay all episodes end to end in a few arrays. They differ in how an episode ends."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from tfadv.core.errors import InputError, warn
from tfadv.data.episode import Episode
from tfadv.data.steps import Arrays, Names, Steps
from tfadv.data.table import list_names

IMITATION_NAMES = Names("obs", "acts", "rews")

# The tools' own notes and totals, which nobody expects to be read.
_NOTES = ("infos", "metadata", "episode_returns")


class _Layout(NamedTuple):
    tool: str
    marks: set[str]  # Any one of these arrays gives the layout away.
    names: Names
    divider: str  # The array that says where episodes end.
    optional_flags: str
    cut: Callable[[Steps], list[Episode]]

    @property
    def required(self) -> tuple[str, ...]:
        return self.names.observations, self.names.actions, self.divider


def read_flat_demos(
    path: str, present: list[str], read_arrays: Callable[[str, Collection[str]], Arrays]
) -> list[Episode]:
    """Reads an .npz or an HDF5 file, which has the arrays that are named in `present`."""
    layout = _recognise(path, present)
    arrays = read_arrays(
        path, [name for name in (*layout.names, layout.divider, layout.optional_flags) if name]
    )
    episodes = layout.cut(Steps(path, arrays, layout.names))
    warn_of_unknown_arrays(path, present, arrays)
    return episodes


def warn_of_unknown_arrays(path: str, present: Collection[str], known: Collection[str]) -> None:
    if unknown := [name for name in present if name not in known and name.split("/")[0] not in _NOTES]:
        warn(f"{path}: ignored the unknown arrays {list_names(unknown)}.")


def _recognise(path: str, present: list[str]) -> _Layout:
    candidates = [layout for layout in _LAYOUTS if layout.marks.intersection(present)]
    if not candidates:
        choices = "; ".join(f"{', '.join(layout.required)} ({layout.tool})" for layout in _LAYOUTS)
        raise InputError(
            f"{path} holds {list_names(present) or 'nothing'}, which is no known layout. "
            f"Save it with one of these sets of arrays: {choices}."
        )
    layout = min(candidates, key=lambda each: len(set(each.required).difference(present)))
    if missing := [name for name in layout.required if name not in present]:
        raise InputError(
            f"{path} has no array {list_names(missing)}. "
            f"Save it with {', '.join(layout.required)}, as in the layout of {layout.tool}."
        )
    return layout


def _cut_imitation(steps: Steps) -> list[Episode]:
    stops = _imitation_stops(steps.path, steps.arrays["indices"], len(steps))
    terminated = steps.flags("terminal", len(stops)) if "terminal" in steps.arrays else None
    # imitation saves a discrete action as a scalar, so a column of integers is a vector of one value.
    return steps.cut(stops, terminated, keep_action_shape=True)


def _imitation_stops(path: str, indices: np.ndarray, steps: int) -> np.ndarray:
    # Whole floats pass: NumPy makes the empty `indices` of a single episode float64.
    if indices.ndim == 1 and np.all((indices >= 0) & (indices <= steps) & (indices == np.floor(indices))):
        stops = np.append(indices.astype(np.int64), steps)
        lengths = np.diff(stops, prepend=0)
        if lengths.min() > 0:
            return stops
        if lengths.min() == 0:
            raise InputError(
                f"{path}: by 'indices', episode {lengths.argmin()} has no steps. Remove it; "
                "'indices' lists where episodes meet, without 0 and without the total."
            )
    raise InputError(
        f"{path}: 'indices' does not fit the {steps} steps in 'acts'. "
        "Save it as the cumulative lengths of all episodes but the last."
    )


def _cut_stable_baselines(steps: Steps) -> list[Episode]:
    starts = steps.flags("episode_starts")
    episodes = steps.cut(_stops(np.roll(starts, -1)))
    if not starts[0]:
        warn(
            f"{steps.path}: 'episode_starts' is not set on the first row, which is taken as a start. "
            "Check that it marks the first step of each episode, not the last."
        )
    return episodes


def _cut_d4rl(steps: Steps) -> list[Episode]:
    terminals = steps.flags("terminals")
    flagged = terminals | (steps.flags("timeouts") if "timeouts" in steps.arrays else False)
    breaks = steps.breaks() & ~flagged if "next_observations" in steps.arrays else np.zeros_like(flagged)
    # Cutting at nearly every row would turn a file with sound flags into episodes of one step.
    is_disordered = breaks.sum() > np.sum(~flagged) / 2
    stops = _stops(flagged if is_disordered else flagged | breaks)
    episodes = steps.cut(stops, terminals[stops - 1])
    if is_disordered:
        warn(
            f"{steps.path}: most rows of 'next_observations' are not the next row of 'observations', so "
            "the end flags alone divide the episodes. Check that the rows are in the order of time."
        )
    elif breaks.any():
        warn(
            f"{steps.path}: 'next_observations' breaks off with no end flag after {breaks.sum():,} of the "
            f"rows, first after row {breaks.argmax()}. An episode is taken to be truncated at each."
        )
    if not flagged[-1]:
        warn(
            f"{steps.path}: no end flag on the last episode, of {len(episodes[-1].actions):,} steps, "
            "so it is treated as truncated."
        )
    return episodes


def _cut_authors(steps: Steps) -> list[Episode]:
    return steps.cut(_stops(steps.breaks()))


def _stops(is_last: np.ndarray) -> np.ndarray:
    """The row after each episode. The end of the file ends one too."""
    return np.append(np.flatnonzero(is_last[:-1]) + 1, len(is_last))


_LAYOUTS = (
    _Layout("imitation", {"acts", "indices"}, IMITATION_NAMES, "indices", "terminal", _cut_imitation),
    _Layout(
        "stable-baselines",
        {"episode_starts"},
        Names("obs", "actions", "rewards"),
        "episode_starts",
        "",
        _cut_stable_baselines,
    ),
    _Layout(
        "D4RL",
        {"observations", "terminals"},
        Names("observations", "actions", "rewards", "next_observations"),
        "terminals",
        "timeouts",
        _cut_d4rl,
    ),
    _Layout("the MD-AIRL authors", {"s", "ś"}, Names("s", "a", next_observations="ś"), "ś", "", _cut_authors),
)
