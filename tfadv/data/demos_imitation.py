"""Demonstrations in the .npz layout of the `imitation` library."""

import numpy as np

from tfadv.core.errors import InputError, warn
from tfadv.data.episode import Episode, describe_unusable, first_unusable
from tfadv.data.npz import read_arrays
from tfadv.data.table import list_names

_REQUIRED = ("obs", "acts", "indices")
_OPTIONAL = ("rews", "terminal")


def read_imitation_demos(path: str, names: list[str]) -> list[Episode]:
    """Reads an archive whose arrays have these names."""
    if missing := [name for name in _REQUIRED if name not in names]:
        raise InputError(
            f"{path} has no array {list_names(missing)}. Save it with obs, acts and indices, "
            "as imitation does."
        )
    arrays = read_arrays(path, _REQUIRED + _OPTIONAL)
    bounds = _episode_bounds(path, arrays)
    _check_shapes(path, arrays, steps=bounds[-1], episodes=len(bounds) - 1)
    _check_values(path, arrays, bounds)
    if unknown := [name for name in names if name not in (*arrays, "infos")]:
        warn(f"{path}: ignored the unknown arrays {list_names(unknown)}.")
    return [_episode(arrays, number, *bounds[number : number + 2]) for number in range(len(bounds) - 1)]


def _episode(arrays: dict[str, np.ndarray], number: int, start: int, stop: int) -> Episode:
    # Each earlier episode has one more observation than it has actions.
    observations = arrays["obs"][start + number : stop + number + 1]
    return Episode(
        observations=observations[:-1],
        actions=arrays["acts"][start:stop],
        rewards=arrays["rews"][start:stop].astype(np.float64).ravel() if "rews" in arrays else None,
        final_observation=observations[-1, ...],
        terminated=bool(arrays["terminal"][number].item()) if "terminal" in arrays else None,
    )


def _episode_bounds(path: str, arrays: dict[str, np.ndarray]) -> np.ndarray:
    """The step at which each episode starts, and then the number of steps."""
    for name in ("obs", "acts"):
        if arrays[name].ndim == 0 or arrays[name].size == 0:
            raise InputError(f"{path}: the array {name!r} is empty of steps. Record at least one episode.")
    indices, steps = arrays["indices"], len(arrays["acts"])
    # Whole floats pass: NumPy makes the empty `indices` of a single episode float64.
    if indices.ndim == 1 and np.all((indices >= 0) & (indices <= steps) & (indices == np.floor(indices))):
        bounds = np.concatenate([[0], indices.astype(np.int64), [steps]])
        lengths = np.diff(bounds)
        if lengths.min() > 0:
            return bounds
        if lengths.min() == 0:
            raise InputError(
                f"{path}: by 'indices', episode {lengths.argmin()} has no steps. Remove it; "
                "'indices' lists where episodes meet, without 0 and without the total."
            )
    raise InputError(
        f"{path}: 'indices' does not fit the {steps} steps in 'acts'. "
        "Save it as the cumulative lengths of all episodes but the last."
    )


def _check_shapes(path: str, arrays: dict[str, np.ndarray], steps: int, episodes: int) -> None:
    needs = {
        "obs": (steps + episodes, "one for each step and one after each episode"),
        "rews": (steps, "one number for each step"),
        "terminal": (episodes, "one flag for each episode"),
    }
    for name, (rows, rule) in needs.items():
        if name not in arrays:
            continue
        shape = arrays[name].shape
        if shape[:1] != (rows,) or (name != "obs" and arrays[name].size != rows):
            raise InputError(
                f"{path}: {name!r} has shape {shape}, but {steps} steps in {episodes} episodes need "
                f"{rows} rows. Save it with {rule}."
            )


def _check_values(path: str, arrays: dict[str, np.ndarray], bounds: np.ndarray) -> None:
    for name, starts in (("obs", bounds + np.arange(len(bounds))), ("acts", bounds), ("rews", bounds)):
        if name in arrays and (index := first_unusable(arrays[name])):
            episode = np.searchsorted(starts, index[0], side="right") - 1
            column = f", column {', '.join(map(str, index[1:]))}" if index[1:] else ""
            raise InputError(
                f"{path}, episode {episode}, step {index[0] - starts[episode]}, array {name!r}{column}: "
                + describe_unusable(arrays[name][index])
            )
    if "terminal" in arrays and not np.isin(arrays["terminal"], (0, 1)).all():
        raise InputError(f"{path}: 'terminal' holds values other than 0 and 1. Save it as booleans.")
