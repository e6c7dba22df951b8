"""Observations that have parts: Dict, Tuple, MultiDiscrete and MultiBinary."""

import functools
import math
import operator
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from tfadv.core.errors import InputError
from tfadv.envs.spaces import Vectors

# The keys and indices that lead from an observation to one of its arrays.
Path = list[str | int]


class Fields(Vectors):
    """An observation is a row: its parts' own values, end to end in the space's order.

    That is what recordings hold. `encode` then spreads each discrete column into a one-hot vector.
    """

    def __init__(
        self, low: np.ndarray, high: np.ndarray, discrete: np.ndarray, paths: list[Path], shapes: list[list]
    ) -> None:
        super().__init__(low, high)
        self.discrete, self._paths, self._shapes = discrete, paths, shapes
        widths = np.where(discrete, high - low + 1, 1).astype(int)
        # For each feature, the column that it comes from and, if that is discrete, the value that it marks.
        self.columns = np.repeat(np.arange(len(widths)), widths)
        self.marked = low[self.columns] + np.concatenate([np.arange(width) for width in widths])
        self.size, self.continuous = len(self.columns), ~discrete[self.columns]

    def encode(self, values: np.ndarray) -> np.ndarray:
        spread = values[:, self.columns]
        return np.where(self.continuous, spread, spread == self.marked).astype(np.float32)

    def outside(self, rows: np.ndarray) -> np.ndarray:
        """Which rows have a discrete value that the space lacks."""
        wrong = (rows < self.low) | (rows > self.high) | (rows != np.floor(rows))
        return (wrong & self.discrete).any(-1)

    def row(self, observation: Any) -> np.ndarray:
        """One observation as the environment gives it. If each of its parts is a batch, a row for each."""
        parts = []
        for path, shape in zip(self._paths, self._shapes, strict=True):
            part = np.asarray(functools.reduce(operator.getitem, path, observation), np.float64)
            is_batch = part.ndim > len(shape) and list(part.shape[1:]) == shape
            parts.append(part.reshape(*part.shape[:is_batch], math.prod(shape)))
        return np.concatenate(parts, -1)

    def rows(self, values: Any) -> Any:
        """A caller's observation, or a batch of them, as rows. What is already rows is left so."""
        if isinstance(values, Mapping | tuple) or (self._paths == [[]] and len(self._shapes[0]) > 1):
            return self.row(values)
        if isinstance(values, list) and values and isinstance(values[0], Mapping | tuple):
            return [self.row(each) for each in values]
        return values

    def describe(self) -> dict[str, Any]:
        parts = {"discrete": self.discrete, "paths": self._paths, "shapes": self._shapes}
        return {**super().describe(), **parts, "kind": "fields"}


def fields_layout(space: spaces.Space) -> dict[str, Any]:
    """The arguments of `Fields` for a space."""
    leaves = list(_leaves(space, []))
    if not leaves:
        raise InputError(f"its observations are an empty {type(space).__name__}.")
    paths, lows, highs, kinds = zip(*leaves, strict=True)
    return {
        "low": np.concatenate([np.ravel(low) for low in lows], dtype=np.float64),
        "high": np.concatenate([np.ravel(high) for high in highs], dtype=np.float64),
        "discrete": np.repeat(kinds, [np.size(low) for low in lows]),
        "paths": list(paths),
        "shapes": [list(np.shape(low)) for low in lows],
    }


def _leaves(space: spaces.Space, path: Path) -> Iterator[tuple[Path, Any, Any, bool]]:
    """Each array's path, its bounds, and whether it is discrete."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for key, part in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
            yield from _leaves(part, [*path, key])
    elif isinstance(space, spaces.Box):
        yield path, space.low, space.high, False
    elif isinstance(space, spaces.MultiBinary):
        yield path, np.zeros(space.shape), np.ones(space.shape), True
    elif isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        count = space.n if isinstance(space, spaces.Discrete) else space.nvec
        yield path, space.start, space.start + count - 1, True
    else:
        subject = (
            f"its observation{''.join(f'[{key!r}]' for key in path)} is" if path else "its observations are"
        )
        raise InputError(
            f"{subject} {type(space).__name__}. Wrap it to give Box, Discrete, MultiDiscrete or MultiBinary "
            "ones, or a Tuple or Dict of those."
        )
