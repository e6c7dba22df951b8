"""Rows of many lengths, stored end to end."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


def starts_of(lengths: np.ndarray) -> np.ndarray:
    return np.cumsum(lengths) - lengths


def spans(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges with these starts and lengths, end to end."""
    return np.repeat(starts - starts_of(lengths), lengths) + np.arange(lengths.sum())


@dataclass(frozen=True, eq=False)
class Ragged:
    values: np.ndarray
    lengths: np.ndarray

    @classmethod
    def unpadded(cls, rows: np.ndarray, filler: int) -> "Ragged":
        return cls(rows[rows != filler], np.sum(rows != filler, 1))

    @cached_property
    def starts(self) -> np.ndarray:
        return starts_of(self.lengths)

    def __add__(self, other: "Ragged") -> "Ragged":
        return Ragged(np.append(self.values, other.values), np.append(self.lengths, other.lengths))

    def take(self, rows: np.ndarray) -> "Ragged":
        return Ragged(self.values[spans(self.starts[rows], self.lengths[rows])], self.lengths[rows])

    def where(self, kept: np.ndarray) -> "Ragged":
        """The same rows, with only the values that `kept` marks."""
        owners = np.repeat(np.arange(len(self.lengths)), self.lengths)
        return Ragged(self.values[kept], np.bincount(owners[kept], minlength=len(self.lengths)))

    def padded(self, width: int, filler: int) -> np.ndarray:
        rows = np.full((len(self.lengths), width), filler, self.values.dtype)
        rows[np.arange(width) < self.lengths[:, None]] = self.values
        return rows
