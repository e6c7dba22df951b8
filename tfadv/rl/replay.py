"""A replay of transitions, held in NumPy and handed to compiled code a round at a time."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf


class Batch(NamedTuple):
    """Normalised states and encoded actions. `terminated` is 1 only where the task itself ended."""

    states: tf.Tensor
    actions: tf.Tensor
    next_states: tf.Tensor
    terminated: tf.Tensor


class Replay:
    """A ring of rows. Memory is taken only as they fill, and only filled rows are saved."""

    stored = ("added", "rows")

    def __init__(self, capacity: int, state_size: int, action_size: int) -> None:
        self._widths = (state_size, action_size, state_size, 1)
        self._ring = np.zeros((capacity, sum(self._widths)), np.float32)
        self.added = 0

    @property
    def rows(self) -> np.ndarray:
        return self._ring[: self.added]

    @rows.setter
    def rows(self, rows: np.ndarray) -> None:
        self._ring[: len(rows)] = rows

    def add(
        self, states: np.ndarray, actions: np.ndarray, next_states: np.ndarray, terminated: np.ndarray
    ) -> None:
        places = np.arange(self.added, self.added + len(states)) % len(self._ring)
        self._ring[places] = np.concatenate([states, actions, next_states, terminated[:, None]], 1)
        self.added += len(states)

    def sample(self, generator: np.random.Generator, batches: int, batch_size: int) -> np.ndarray:
        """Rows drawn with replacement, as [batches, batch_size, width]."""
        return self._ring.take(generator.integers(max(1, len(self.rows)), size=(batches, batch_size)), 0)

    def unpack(self, rows: tf.Tensor) -> Batch:
        states, actions, next_states, terminated = tf.split(rows, self._widths, -1)
        return Batch(states, actions, next_states, terminated[:, 0])
