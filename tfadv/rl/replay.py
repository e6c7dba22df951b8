"""A replay of transitions, held in NumPy and handed to compiled code a round at a time."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

_REWARD, _ENDED = -2, -1


class Batch(NamedTuple):
    """Normalised states and encoded actions. `terminated` is 1 only where the task itself ended."""

    states: tf.Tensor
    actions: tf.Tensor
    next_states: tf.Tensor
    terminated: tf.Tensor
    # Only from a `RewardReplay`: the discounted sum over the steps to the next state, and the discount there.
    rewards: tf.Tensor = None
    discounts: tf.Tensor = None


class Replay:
    """A ring of rows. Memory is taken only as they fill, and only filled rows are saved."""

    stored = ("added", "rows")

    def __init__(self, capacity: int, state_size: int, action_size: int, scalars: int = 1) -> None:
        self._widths = (state_size, action_size, state_size, scalars)
        self._ring = np.zeros((capacity, sum(self._widths)), np.float32)
        self.added = 0

    @property
    def rows(self) -> np.ndarray:
        return self._ring[: self.added]

    @rows.setter
    def rows(self, rows: np.ndarray) -> None:
        self._ring[: len(rows)] = rows

    def add(
        self, states: np.ndarray, actions: np.ndarray, next_states: np.ndarray, *scalars: np.ndarray
    ) -> None:
        """The first of `scalars` is `terminated`."""
        for row in np.concatenate([states, actions, next_states, np.array(scalars).T], 1):
            self._ring[self.added % len(self._ring)] = row
            self.added += 1

    def sample(self, generator: np.random.Generator, batches: int, batch_size: int) -> np.ndarray:
        """Rows drawn with replacement, as [batches, batch_size, width]."""
        return self._ring.take(generator.integers(max(1, len(self.rows)), size=(batches, batch_size)), 0)

    def unpack(self, rows: tf.Tensor) -> Batch:
        *vectors, scalars = tf.split(rows, self._widths, -1)
        return Batch(*vectors, *tf.unstack(scalars, axis=-1))


class RewardReplay(Replay):
    """A replay with rewards, whose samples span up to `n_step` steps of one episode.

    A row's scalars are `terminated`, the reward, and whether the episode ended in either way. Each of
    `copies` environments adds a row in turn, so an episode's next row lies `copies` further on.
    """

    def __init__(
        self, capacity: int, state_size: int, action_size: int, *, copies: int, n_step: int, gamma: float
    ) -> None:
        super().__init__(capacity, state_size, action_size, scalars=3)
        self._copies, self._n_step, self._gamma = copies, n_step, gamma

    def since(self, start: int) -> Batch:
        """The rows, as arrays, that were added after the first `start` and are still here."""
        rows = self._ring[self._places_since(start)]
        states, actions, next_states, scalars = np.split(rows, np.cumsum(self._widths[:-1]), 1)
        return Batch(states, actions, next_states, scalars[:, 0])

    def set_rewards_since(self, start: int, rewards: np.ndarray) -> None:
        self._ring[self._places_since(start), _REWARD] = rewards

    def sample(self, generator: np.random.Generator, batches: int, batch_size: int) -> np.ndarray:
        """In a sample, the last scalar is the discount at its next state."""
        ring, oldest = self._ring, self.added - len(self.rows)
        last = oldest + generator.integers(max(1, len(self.rows)), size=(batches, batch_size))
        rows = latest = ring.take(last % len(ring), 0)
        discounts = np.full(last.shape, self._gamma, np.float32)
        for _ in range(self._n_step - 1):
            goes_on = (latest[..., _ENDED] == 0) & (last + self._copies < self.added)
            last += goes_on * self._copies
            latest = ring.take(last % len(ring), 0)
            rows[..., _REWARD] += goes_on * discounts * latest[..., _REWARD]
            discounts *= np.where(goes_on, self._gamma, 1)
        outcome = slice(sum(self._widths[:2]), _REWARD)
        rows[..., outcome], rows[..., _ENDED] = latest[..., outcome], discounts
        return rows

    def _places_since(self, start: int) -> np.ndarray:
        return np.arange(max(start, self.added - len(self._ring)), self.added) % len(self._ring)
