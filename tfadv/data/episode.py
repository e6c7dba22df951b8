"""One recorded episode, whatever the layout of the file that held it."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Episode:
    """T steps, in which `actions[t]` was taken on seeing `observations[t]`. None means not recorded."""

    observations: np.ndarray  # (T, ...)
    actions: np.ndarray  # (T,) or (T, k)
    rewards: np.ndarray | None = None  # (T,), float64
    final_observation: np.ndarray | None = None  # What followed the last action.
    terminated: bool | None = None  # False if the episode was only cut off.


def first_unusable(values: np.ndarray) -> tuple[int, ...] | None:
    """The index of the first value that is NaN or infinite, or would be so in float32."""
    if values.dtype.kind != "f":
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        usable = np.isfinite(values.astype(np.float32, copy=False))
    return None if usable.all() else tuple(map(int, np.unravel_index(usable.argmin(), values.shape)))


def describe_unusable(value: float) -> str:
    if np.isfinite(value):
        fault = f"{value:g} is too large for float32"
    else:
        fault = "the value is NaN" if np.isnan(value) else "the value is infinite"
    return f"{fault}. Correct it, or remove the episode."
