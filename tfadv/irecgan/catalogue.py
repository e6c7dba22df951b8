"""What the logs say of the items, and samples of a catalogue that is too large to score whole."""

from typing import Any, NamedTuple

import numpy as np


class Traits(NamedTuple):
    """What the logs record, and so what the user model can learn."""

    slates: bool  # The slate of every click.
    last_slates: bool  # The slate at which the user left.
    purchases: bool


class Pool(NamedTuple):
    """Distinct items, and the logarithm of how many of the catalogue's each stands for."""

    items: Any
    log_weights: Any


class PoolSampler:
    """Draws popular items more often. A weighted sum over a pool is an unbiased one over the catalogue."""

    def __init__(self, popularity: np.ndarray, size: int) -> None:
        self._size = min(size, len(popularity))
        shares = np.sqrt(popularity + 1.0)
        # The most popular are certain, and the others divide the places that are left.
        falling = np.sort(shares)[::-1]
        scales = (self._size - np.arange(self._size)) / np.cumsum(falling[::-1])[::-1][: self._size]
        self._chances = np.minimum(1.0, shares * scales.max())

    def draw(self, random: np.random.Generator) -> Pool:
        items = np.arange(len(self._chances))
        if self._size < len(items):
            # Systematic sampling: evenly spaced points on the chances, laid end to end in a random order.
            items = random.permutation(items)
            edges = np.cumsum(self._chances[items])[:-1]
            items = items[np.searchsorted(edges, random.random() + np.arange(self._size), "right")]
        return Pool(items.astype(np.int32), -np.log(self._chances[items], dtype=np.float32))
