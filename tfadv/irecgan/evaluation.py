"""Scores a recommender on every next click of held-out visits."""

from typing import NamedTuple, Protocol

import numpy as np

from tfadv.core.logs import Row
from tfadv.irecgan.visits import Visits

_CUTOFF = 10


class Ranker(Protocol):
    """Both methods use only the clicks before each of `steps`."""

    def top(self, visits: Visits, steps: np.ndarray, k: int) -> np.ndarray:
        """The k best items for each step, best first."""

    def ranks(self, visits: Visits, steps: np.ndarray) -> np.ndarray:
        """For each step, its click's rank among all items and in its slate. A tie takes the worst rank."""


class HeldOut(NamedTuple):
    """`steps` are the clicks to predict: all but a visit's first. `visits` lacks unknown items."""

    visits: Visits
    steps: np.ndarray
    missed_slates: np.ndarray  # For each of those on an unknown item, the size of its slate.


def accuracy(ranker: Ranker, held_out: HeldOut) -> Row:
    """A click on an unknown item is a miss, and comes last in its slate."""
    visits, steps, missed_slates = held_out
    known = ranker.ranks(visits, steps) if len(steps) else np.zeros((0, 2))
    ranks = np.append(known[:, 0], np.full(len(missed_slates), np.inf))
    slate_ranks = np.append(known[:, 1], missed_slates)
    figures = {"precision_at_1": ranks == 1, "hit_at_10": ranks <= _CUTOFF, "mrr": 1 / ranks}
    # A rank of 0 means no slate. From a few slates the figures would be too noisy to choose a model by.
    slate_ranks = slate_ranks[slate_ranks > 0]
    if 2 * len(slate_ranks) >= len(ranks):
        figures |= {"slate_rank": slate_ranks, "slate_mrr": 1 / slate_ranks}
    return {key: float(np.mean(values)) for key, values in figures.items()}


def coverage(ranker: Ranker, held_out: HeldOut, items: int) -> float:
    """The share of the catalogue that is ever among the best ten."""
    visits, steps, _ = held_out
    return len(np.unique(ranker.top(visits, steps, min(_CUTOFF, items)))) / items if len(steps) else 0.0
