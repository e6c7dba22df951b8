"""Sequences of token ids, and the batches that are made of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from tfadv.core.seeds import generator
from tfadv.data.packing import pack

_BATCH_TOKENS = 1280
# Rows up to this wide hold two of the longest sequence, which leaves fewer gaps.
_SHORT_ROW = 128


class Batch(NamedTuple):
    """Rows of sequences end to end. `firsts` marks where each begins."""

    tokens: np.ndarray
    firsts: np.ndarray


class Sequences:
    """`blank` is the id of padding, and of any token outside the vocabulary."""

    def __init__(self, tokens: np.ndarray, lengths: np.ndarray, blank: int) -> None:
        self.tokens, self.lengths, self.blank = tokens, lengths, blank
        self._offsets = np.cumsum(lengths) - lengths

    @classmethod
    def of(cls, rows: Sequence[np.ndarray], blank: int) -> Self:
        return cls(np.concatenate(rows), np.array([len(row) for row in rows]), blank)

    def __len__(self) -> int:
        return len(self.lengths)

    def shuffled(self, seed: int, purpose: str, number: int, count: int) -> np.ndarray:
        """The `number`th run of `count` rows, in an endless order that is shuffled anew for each pass."""
        first, skipped = divmod(number * count, len(self))
        passes = range(first, first + -(-(skipped + count) // len(self)))
        order = np.concatenate([generator(seed, purpose, each).permutation(len(self)) for each in passes])
        return order[skipped : skipped + count]

    def padded(self, rows: np.ndarray, width: int) -> np.ndarray:
        """Longer sequences are cut."""
        positions = np.arange(width)
        tokens = self.tokens.take(self._offsets[rows, None] + positions, mode="clip")
        return np.where(positions < self.lengths[rows, None], tokens, np.int32(self.blank))

    def batches(self, rows: np.ndarray, shape: tuple[int, int]) -> Iterator[Batch]:
        for sequences, positions, empty in zip(*pack(self.lengths, rows, *shape), strict=True):
            tokens = self.tokens[self._offsets[sequences] + positions]
            yield Batch(np.where(empty, np.int32(self.blank), tokens), positions == 0)


def batch_shape(*parts: Sequences) -> tuple[int, int]:
    lengths = np.concatenate([part.lengths for part in parts])
    width = int(lengths.max())
    if lengths.min() < width <= _SHORT_ROW // 2:
        width *= 2
    return max(1, _BATCH_TOKENS // width), width
