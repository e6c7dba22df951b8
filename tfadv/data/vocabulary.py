"""Numbers a set of words, or of any other names."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np


class Vocabulary:
    """A word's id is its place in `words`. Every other word has the id `len(vocabulary)`."""

    stored = ("words",)

    def __init__(self, words: Sequence[str] = ()) -> None:
        self.words = list(words)
        self.restored()

    @classmethod
    def counted(
        cls, words: Iterable[str], most: int | None = None, least_count: int = 1, first: Sequence[str] = ()
    ) -> Self:
        """The words in `first`, then the `most` commonest of `words`. Their order does not matter."""
        counts = Counter(words)
        common = (word for word, count in counts.items() if count >= least_count and word not in first)
        return cls([*first, *sorted(common, key=lambda word: (-counts[word], word))[:most]])

    def restored(self) -> None:
        self._ids = {word: number for number, word in enumerate(self.words)}

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self._ids

    def ids(self, words: Iterable[str]) -> np.ndarray:
        unknown = len(self.words)
        return np.array([self._ids.get(word, unknown) for word in words], np.int32)
