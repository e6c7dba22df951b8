"""Visits as arrays of steps, and their minibatches."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tfadv.data.packing import pack
from tfadv.data.ragged import Ragged, spans, starts_of

# No item: the click of a visit's last step, and the padding of slates and histories.
NONE = -1


@dataclass(frozen=True, eq=False)
class Visits:
    """A visit has a step for each click, and a last one with none. Arrays hold all steps, end to end."""

    lengths: np.ndarray  # In steps.
    left: np.ndarray  # For each visit, whether its user left. If not, it was cut short.
    clicks: np.ndarray
    purchases: np.ndarray
    slates: Ragged  # Empty where it is not known.

    @classmethod
    def of_clicks(
        cls, clicks: Ragged, purchases: np.ndarray | None = None, slates: Ragged | None = None
    ) -> "Visits":
        """Finished visits, from arrays that have an entry for each click."""
        ends, count = np.cumsum(clicks.lengths), len(clicks.values)
        purchases = np.zeros(count, bool) if purchases is None else purchases
        slates = slates or Ragged(np.zeros(0, np.int32), np.zeros(count, int))
        return cls(
            clicks.lengths + 1,
            np.ones(len(ends), bool),
            np.insert(clicks.values, ends, NONE),
            np.insert(purchases, ends, False),
            Ragged(slates.values, np.insert(slates.lengths, ends, 0)),
        )

    @classmethod
    def of_rows(cls, clicks: np.ndarray, purchases: np.ndarray, slates: np.ndarray) -> "Visits":
        """From padded arrays of [visits, limit, ...]. A visit that fills its row was cut short."""
        lengths, limit = np.sum(clicks != NONE, 1) + 1, clicks.shape[1]
        used = np.arange(limit) < lengths[:, None]
        return cls(
            lengths, lengths < limit, clicks[used], purchases[used], Ragged.unpadded(slates[used], NONE)
        )

    def __len__(self) -> int:
        return len(self.lengths)

    def __add__(self, other: "Visits") -> "Visits":
        arrays = ("lengths", "left", "clicks", "purchases")
        lengths, left, clicks, purchases = (np.append(vars(self)[key], vars(other)[key]) for key in arrays)
        return Visits(lengths, left, clicks, purchases, self.slates + other.slates)

    @cached_property
    def starts(self) -> np.ndarray:
        return starts_of(self.lengths)

    @cached_property
    def lasts(self) -> np.ndarray:
        return self.starts + self.lengths - 1

    @cached_property
    def positions(self) -> np.ndarray:
        return spans(np.zeros_like(self.lengths), self.lengths)

    @property
    def observed(self) -> np.ndarray:
        """The steps at which the user's answer is known."""
        return (self.clicks != NONE) | np.repeat(self.left, self.lengths)

    def take(self, visits: np.ndarray, most_clicks: int | np.ndarray | None = None) -> "Visits":
        """Those visits, each cut short if it reaches `most_clicks`."""
        lengths, left = self.lengths[visits], self.left[visits]
        if most_clicks is not None:
            lengths, left = np.minimum(lengths, most_clicks + 1), left & (lengths <= most_clicks)
        steps = spans(self.starts[visits], lengths)
        taken = Visits(lengths, left, self.clicks[steps], self.purchases[steps], self.slates.take(steps))
        taken.clicks[taken.lasts], taken.purchases[taken.lasts] = NONE, False
        return taken

    def recent(self, steps: np.ndarray, count: int) -> np.ndarray:
        """The `count` clicks before each of `steps`, latest first."""
        ages = np.arange(1, count + 1)
        earlier = self.clicks[np.maximum(steps[..., None] - ages, 0)]
        return np.where(ages <= self.positions[steps][..., None], earlier, NONE)

    def returns(self, weights: np.ndarray, gamma: float) -> np.ndarray:
        """G: from each step on, the discounted sum over clicks of weight · (1 + purchase)."""
        returns = weights * (self.clicks != NONE) * (1.0 + self.purchases)
        remaining, reach = np.repeat(self.lengths, self.lengths) - self.positions, 1
        while reach < self.lengths.max():
            returns = returns + gamma**reach * np.roll(returns, -reach) * (reach < remaining)
            reach *= 2
        return returns


class Shape(NamedTuple):
    rows: int
    width: int
    recent: int
    slate: int


class Batch(NamedTuple):
    """Visits packed into rows: each part is [rows, width, ...]. The loss ignores a step of weight 0."""

    recent: Any
    restarts: Any
    clicks: Any
    purchases: Any
    slates: Any
    weights: Any


def batches(
    visits: Visits, weights: np.ndarray, shape: Shape, random: np.random.Generator
) -> Iterator[Batch]:
    """Shuffles the visits. One that is wider than a row is cut, and its parts keep their recent clicks."""
    starts = np.flatnonzero(visits.positions % shape.width == 0)
    lengths = np.diff(starts, append=len(visits.clicks))
    layout = pack(lengths, random.permutation(len(starts)), shape.rows, shape.width)
    for parts, positions, empty in zip(*layout, strict=True):
        steps = starts[parts] + positions
        yield Batch(
            visits.recent(steps, shape.recent),
            positions == 0,
            visits.clicks[steps],
            visits.purchases[steps].astype(np.float32),
            visits.slates.take(steps.ravel()).padded(shape.slate, NONE).reshape(*steps.shape, shape.slate),
            np.where(empty, 0, weights[steps]).astype(np.float32),
        )
