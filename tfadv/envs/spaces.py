"""Converts between an environment's units and the vectors that networks take and give."""

from typing import Any

import numpy as np


class Choices:
    """The whole numbers from `start`, as one-hot vectors."""

    shape: tuple[int, ...] = ()

    def __init__(self, size: int, start: int) -> None:
        self.size, self.start = size, start
        self.continuous = np.zeros(size, bool)
        self._values = np.arange(start, start + size)

    def __str__(self) -> str:
        return f"whole numbers from {self.start} to {self.start + self.size - 1}"

    def outside(self, values: np.ndarray) -> np.ndarray:
        return (values < self.start) | (values >= self.start + self.size) | (values != np.floor(values))

    def encode(self, values: np.ndarray) -> np.ndarray:
        return (values[:, None] == self._values).astype(np.float32)

    def decode(self, scores: np.ndarray) -> np.ndarray:
        return scores.argmax(-1) + self.start

    def uniform(self, generator: np.random.Generator, count: int) -> np.ndarray:
        return generator.integers(self.size, size=count) + self.start

    def native(self, value: np.ndarray) -> int:
        return int(value)

    def describe(self) -> dict[str, Any]:
        return {"kind": "choices", "size": self.size, "start": self.start}


class Vectors:
    """Arrays of numbers within bounds, which may be infinite, as flat vectors."""

    def __init__(self, low: np.ndarray, high: np.ndarray) -> None:
        self.low, self.high = low, high
        self.shape, self.size = low.shape, low.size
        self.continuous = np.ones(self.size, bool)

    def encode(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(len(values), self.size).astype(np.float32, copy=False)

    def describe(self) -> dict[str, Any]:
        return {"kind": "vectors", "low": self.low, "high": self.high}


class BoundedVectors(Vectors):
    """Arrays within finite bounds, as flat vectors in [−1, 1]. Values past a bound are clipped."""

    def __init__(self, low: np.ndarray, high: np.ndarray) -> None:
        super().__init__(low, high)
        self._centre, self._radius = low / 2 + high / 2, high / 2 - low / 2
        self._divisor = np.where(self._radius > 0, self._radius, 1)

    def encode(self, values: np.ndarray) -> np.ndarray:
        scaled = (values - self._centre) / self._divisor
        return super().encode(np.minimum(np.maximum(scaled, -1), 1))

    def decode(self, vectors: np.ndarray) -> np.ndarray:
        values = self._centre + self._radius * vectors.reshape(len(vectors), *self.shape)
        return np.minimum(np.maximum(values, self.low), self.high).astype(self.low.dtype)

    def uniform(self, generator: np.random.Generator, count: int) -> np.ndarray:
        return self.decode(generator.uniform(-1, 1, (count, self.size)))

    def native(self, value: np.ndarray) -> np.ndarray:
        return np.array(value, self.low.dtype)

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "kind": "bounded_vectors"}


ObservationCodec = Choices | Vectors
ActionCodec = Choices | BoundedVectors
