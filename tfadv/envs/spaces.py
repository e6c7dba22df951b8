"""Converts between an environment's units and the vectors that networks take and give."""

import math
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from tfadv.core.errors import InputError

MAX_SIZE = 10_000


class Choices:
    """The whole numbers from `start`, as one-hot vectors."""

    shape: tuple[int, ...] = ()

    def __init__(self, size: int, start: int) -> None:
        self.size, self.start = size, start

    def __str__(self) -> str:
        return f"whole numbers from {self.start} to {self.start + self.size - 1}"

    def outside(self, values: np.ndarray) -> np.ndarray:
        return (values < self.start) | (values >= self.start + self.size) | (values != np.floor(values))

    def encode(self, values: np.ndarray) -> np.ndarray:
        return (values[:, None] == np.arange(self.start, self.start + self.size)).astype(np.float32)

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

    def encode(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(len(values), self.size).astype(np.float32, copy=False)

    def describe(self) -> dict[str, Any]:
        return {"kind": "vectors", "low": self.low, "high": self.high}


class BoundedVectors(Vectors):
    """Arrays within finite bounds, as flat vectors in [−1, 1]. Values past a bound are clipped."""

    def __init__(self, low: np.ndarray, high: np.ndarray) -> None:
        super().__init__(low, high)
        self._centre, self._radius = low / 2 + high / 2, high / 2 - low / 2

    def encode(self, values: np.ndarray) -> np.ndarray:
        scaled = (values - self._centre) / np.where(self._radius > 0, self._radius, 1)
        return super().encode(np.clip(scaled, -1, 1))

    def decode(self, vectors: np.ndarray) -> np.ndarray:
        values = self._centre + self._radius * vectors.reshape(len(vectors), *self.shape)
        return np.clip(values, self.low, self.high).astype(self.low.dtype)

    def uniform(self, generator: np.random.Generator, count: int) -> np.ndarray:
        return self.decode(generator.uniform(-1, 1, (count, self.size)))

    def native(self, value: np.ndarray) -> np.ndarray:
        return np.array(value, self.low.dtype)

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "kind": "bounded_vectors"}


ObservationCodec = Choices | Vectors
ActionCodec = Choices | BoundedVectors


def observation_codec(space: gymnasium.Space) -> ObservationCodec:
    _refuse_large(space, "observations")
    if isinstance(space, gymnasium.spaces.Discrete):
        return Choices(int(space.n), int(space.start))
    if isinstance(space, gymnasium.spaces.Box):
        return Vectors(space.low, space.high)
    raise InputError(f"its observations are {type(space).__name__}. Wrap it to give Box or Discrete ones.")


def action_codec(space: gymnasium.Space) -> ActionCodec:
    _refuse_large(space, "actions")
    if isinstance(space, gymnasium.spaces.Discrete):
        return Choices(int(space.n), int(space.start))
    if isinstance(space, gymnasium.spaces.Box) and space.is_bounded() and space.low.dtype.kind == "f":
        return BoundedVectors(space.low, space.high)
    raise InputError(f"its actions are {space}. Wrap it to take Discrete ones, or a bounded Box of floats.")


def codec_from(description: dict[str, Any]) -> Any:
    """The inverse of a codec's `describe`."""
    kinds = {"choices": Choices, "vectors": Vectors, "bounded_vectors": BoundedVectors}
    return kinds[description["kind"]](**{key: value for key, value in description.items() if key != "kind"})


def as_batch(values: ArrayLike, codec: ObservationCodec, name: str) -> tuple[np.ndarray, bool]:
    """A caller's one value or batch of them, checked, as a batch; and whether it was one."""
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` must be numbers: {error}") from None
    single = array.shape == codec.shape or (array.ndim == 0 and codec.shape == (1,))
    # One number a step may come as a column or as a flat array.
    is_column = math.prod(codec.shape) == 1 and array.shape[1:] in ((), (1,))
    if not (single or is_column or (array.ndim > 0 and array.shape[1:] == codec.shape)):
        raise InputError(
            f"`{name}` has shape {array.shape}. Give one of shape {codec.shape}, or a batch of them."
        )
    if not np.isfinite(array).all():
        raise InputError(f"`{name}` holds NaN or infinity.")
    if isinstance(codec, Choices) and codec.outside(array).any():
        raise InputError(f"`{name}` must be {codec}.")
    return array.reshape(-1, *codec.shape), single


def _refuse_large(space: gymnasium.Space, role: str) -> None:
    size = int(space.n) if isinstance(space, gymnasium.spaces.Discrete) else math.prod(space.shape or ())
    if size > MAX_SIZE:
        raise InputError(
            f"its {role} have {size} values, and the limit is {MAX_SIZE}. Wrap it to give fewer."
        )
