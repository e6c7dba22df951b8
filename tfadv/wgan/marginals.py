"""The distribution of one column on its own."""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np

MOST_SLOTS = 256

_MOST_DECIMALS = 12
# Closer together in the tails, where values lie further apart.
LEVELS = (1 - np.cos(np.linspace(0, np.pi, 1025))) / 2


@dataclasses.dataclass(frozen=True)
class Quantiles:
    """The inverse CDF of a column of numbers, in straight pieces.

    A value that occurs again and again, such as a zero or a rating, comes back exactly. One that occurs
    once stands for its neighbourhood, so that samples hold new values about as often as new rows would.
    """

    levels: Sequence[float]
    values: Sequence[float]
    step: float  # Whole numbers lie so far apart. Otherwise 0.
    decimals: int | None

    @classmethod
    def fit(cls, numbers: np.ndarray, whole: bool) -> Self:
        distinct, counts = np.unique(numbers, return_counts=True)
        gaps = np.diff(distinct / 2)
        reach = np.minimum(np.r_[gaps[:1], gaps], np.r_[gaps, gaps[-1:]]) if len(gaps) else np.zeros(1)
        reach *= counts == 1
        ends = np.cumsum(counts)
        levels = np.stack([ends - counts, ends], 1) / len(numbers)
        values = np.clip(np.stack([distinct - reach, distinct + reach], 1), distinct[0], distinct[-1])
        kept = np.unique(np.searchsorted(levels[:, 1], LEVELS)) if len(distinct) > len(LEVELS) else ...
        step = max(1, int(np.gcd.reduce(np.diff(distinct).astype(np.int64)))) if whole else 0
        return cls(levels[kept].ravel().tolist(), values[kept].ravel().tolist(), step, _decimals(distinct))

    def __call__(self, levels: np.ndarray) -> np.ndarray:
        numbers, least = np.interp(levels, self.levels, self.values), self.values[0]
        if self.step:
            return least + np.round((numbers - least) / self.step) * self.step
        return numbers if self.decimals is None else np.round(numbers, self.decimals) + 0.0


@dataclasses.dataclass(frozen=True)
class Choice:
    """The shares of a column's categories, or of its filled and empty cells.

    The networks have a slot for each outcome, but the last slot stands for all that are rarer still.
    """

    shares: Sequence[float]

    @classmethod
    def fit(cls, outcomes: np.ndarray) -> Self:
        return cls((np.bincount(outcomes.astype(int)) / len(outcomes)).tolist())

    @property
    def size(self) -> int:
        return min(len(self.shares), MOST_SLOTS)

    @property
    def slot_shares(self) -> np.ndarray:
        return np.r_[self.shares[: self.size - 1], sum(self.shares[self.size - 1 :])]

    def slots(self, outcomes: np.ndarray) -> np.ndarray:
        return np.minimum(outcomes, self.size - 1).astype(np.int32)

    def outcomes(self, slots: np.ndarray, random: np.random.Generator) -> np.ndarray:
        if len(self.shares) == self.size:
            return slots
        rare = np.array(self.shares[self.size - 1 :])
        return slots + (slots == self.size - 1) * random.choice(len(rare), len(slots), p=rare / rare.sum())


def rank_intervals(numbers: np.ndarray) -> np.ndarray:
    """The share of a column below each cell, and the share equal to it. An empty cell spans the whole."""
    ordered, empty = np.sort(numbers[~np.isnan(numbers)]), np.isnan(numbers)
    below, up_to = (
        np.searchsorted(ordered, numbers, side) / max(1, len(ordered)) for side in ("left", "right")
    )
    return np.stack([np.where(empty, 0, below), np.where(empty, 1, up_to - below)])


def _decimals(distinct: np.ndarray) -> int | None:
    """How many the column is written with, if it was rounded to a fraction."""
    if np.abs(distinct).max() > 2**53:
        return None
    fitting = (places for places in range(1, _MOST_DECIMALS) if np.all(distinct.round(places) == distinct))
    return next(fitting, None)
