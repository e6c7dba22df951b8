"""Recommenders that only count: popularity, and a first-order Markov chain."""

import numpy as np
from scipy import sparse

from tfadv.irecgan.visits import NONE, Visits


class CountRanker:
    """Ranks by how often an item followed the latest click (if `markov`), and then by popularity."""

    def __init__(self, visits: Visits, items: int, markov: bool) -> None:
        steps = np.flatnonzero(visits.clicks != NONE)
        clicks = visits.clicks[steps]
        # Below 1, so that it only breaks ties between counts.
        self._popularity = np.bincount(clicks, minlength=items) / (len(clicks) + 1)
        self._rising = np.sort(self._popularity)
        self._popular = np.argsort(-self._popularity, kind="stable")
        pairs = visits.recent(steps, 1)[:, 0] - NONE, clicks
        shape = items + 1, items
        self._counts = sparse.csr_array((np.ones(len(steps)), pairs) if markov else shape, shape)

    def top(self, visits: Visits, steps: np.ndarray, k: int) -> np.ndarray:
        latest, groups = np.unique(visits.recent(steps, 1)[:, 0], return_inverse=True)
        tops = []
        for item in latest:
            followers, scores = self._followers(item)
            best = followers[np.argsort(-scores, kind="stable")[:k]]
            tops.append(list(dict.fromkeys([*best, *self._popular[:k]]))[:k])
        return np.array(tops)[groups]

    def ranks(self, visits: Visits, steps: np.ndarray) -> np.ndarray:
        latest, clicks = visits.recent(steps, 1)[:, 0], visits.clicks[steps]
        own = self._scores(latest, clicks)
        ranks, order = _count_from(self._rising, own), np.argsort(latest)
        for group in np.split(order, np.flatnonzero(np.diff(latest[order])) + 1):
            # Only the followers' scores differ from their popularity.
            followers, scores = self._followers(latest[group[0]])
            ranks[group] += _count_from(np.sort(scores), own[group])
            ranks[group] -= _count_from(np.sort(self._popularity[followers]), own[group])
        slates = visits.slates.take(steps)
        shown = self._scores(np.repeat(latest, slates.lengths), slates.values)
        return np.stack([ranks, slates.where(shown >= np.repeat(own, slates.lengths)).lengths], 1)

    def _scores(self, latest: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self._counts[latest - NONE, items] + self._popularity[items] if len(items) else np.zeros(0)

    def _followers(self, latest: int) -> tuple[np.ndarray, np.ndarray]:
        row = slice(*self._counts.indptr[latest - NONE :][:2])
        followers = self._counts.indices[row]
        return followers, self._counts.data[row] + self._popularity[followers]


def _count_from(rising: np.ndarray, least: np.ndarray) -> np.ndarray:
    return len(rising) - np.searchsorted(rising, least)
