"""The vectors that the networks work on, and the training examples in that form."""

import itertools
from typing import NamedTuple

import numpy as np


class Layout(NamedTuple):
    """So many numbers, then a one-hot group of each of these sizes."""

    numbers: int
    groups: tuple[int, ...] = ()

    @property
    def width(self) -> int:
        return self.numbers + sum(self.groups)

    @property
    def runs(self) -> list[tuple[int, int]]:
        """The count and the size of neighbouring groups of one size, which one operation can serve."""
        return [(len(list(run)), size) for size, run in itertools.groupby(self.groups)]


class Ranks(NamedTuple):
    """A table's rows. Each number lies at a level from `below` to `below + equal` of its column."""

    below: np.ndarray
    equal: np.ndarray
    slots: np.ndarray
