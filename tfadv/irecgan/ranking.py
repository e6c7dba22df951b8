"""Ranks the catalogue with a trained network, at any step of any visit."""

import functools
from collections.abc import Callable, Iterator

import numpy as np
import tensorflow as tf

from tfadv.core.compiling import compiled
from tfadv.core.config import settled
from tfadv.data.packing import pack
from tfadv.data.ragged import starts_of
from tfadv.irecgan.config import Config
from tfadv.irecgan.networks import ClickModel
from tfadv.irecgan.visits import NONE, Visits

_ROWS, _STEPS_A_CALL, _STEPS_A_CHUNK = 64, 256, 8192


class NetworkRanker:
    """The LSTM reads a step's last `max_length` clicks, as in training."""

    def __init__(self, model: ClickModel, config: Config) -> None:
        self._model, self._width, self._span = model, config.max_length + 1, settled(config.recent_clicks)
        self._read, self._top, self._ranks = (
            compiled(function, config.jit)
            for function in (self._read_rows, self._top_items, self._count_rivals)
        )

    def top(self, visits: Visits, steps: np.ndarray, k: int) -> np.ndarray:
        return self._at_steps(visits, steps, lambda hidden, recent, _: self._top(hidden, recent, k))

    def ranks(self, visits: Visits, steps: np.ndarray) -> np.ndarray:
        width = max(1, visits.slates.lengths.max())

        def rank(hidden: np.ndarray, recent: np.ndarray, steps: np.ndarray) -> tf.Tensor:
            return self._ranks(
                hidden, recent, visits.clicks[steps], visits.slates.take(steps).padded(width, NONE)
            )

        return self._at_steps(visits, steps, rank)

    def _at_steps(self, visits: Visits, steps: np.ndarray, function: Callable[..., tf.Tensor]) -> np.ndarray:
        # Repeats fill the last call, so that one compiled shape serves.
        padded, results = np.pad(steps, (0, -len(steps) % _STEPS_A_CALL), "edge"), []
        for chunk in _pieces(padded, _STEPS_A_CHUNK):
            for hidden, part in zip(*map(_calls, (self._hidden(visits, chunk), chunk)), strict=True):
                results.append(function(hidden, visits.recent(part, self._span), part).numpy())
        return np.concatenate(results)[: len(steps)]

    def _hidden(self, visits: Visits, steps: np.ndarray) -> np.ndarray:
        """A visit's early steps share one pass. Each later step has a window of its own."""
        depths = np.minimum(visits.positions[steps], self._width - 1)
        firsts, windows = np.unique(steps - depths, return_inverse=True)
        lengths = np.zeros(len(firsts), int)
        np.maximum.at(lengths, windows, depths + 1)
        layout = pack(lengths, np.arange(len(firsts)), _ROWS, self._width)
        recent = visits.recent(firsts[layout.sequences] + layout.positions, self._span)
        hidden = np.concatenate(
            [self._read(*rows) for rows in zip(recent, layout.positions == 0, strict=True)]
        )
        starts, places = starts_of(lengths), np.zeros(lengths.sum(), int)
        places[(starts[layout.sequences] + layout.positions)[~layout.empty]] = np.flatnonzero(~layout.empty)
        return hidden.reshape(-1, hidden.shape[-1])[places[starts[windows] + depths]]

    def _read_rows(self, recent: tf.Tensor, restarts: tf.Tensor) -> tf.Tensor:
        return self._model.lstm(self._model.inputs(recent), restarts).hidden

    def _top_items(self, hidden: tf.Tensor, recent: tf.Tensor, k: int) -> tf.Tensor:
        return tf.math.top_k(self._model.all_scores(self._model.taste(hidden, recent)), k).indices

    def _count_rivals(
        self, hidden: tf.Tensor, recent: tf.Tensor, clicks: tf.Tensor, slates: tf.Tensor
    ) -> tf.Tensor:
        """The items that are not below the click: among all, and in its slate."""
        scores = self._model.all_scores(self._model.taste(hidden, recent))
        own = tf.gather(scores, clicks[:, None], batch_dims=1)
        shown = tf.gather(scores, tf.maximum(slates, 0), batch_dims=1)
        # By subtraction, since the graph optimiser turns "not less" into "at least", which NaN is not.
        in_slate = slates != NONE
        below = _count(scores < own), _count((shown < own) & in_slate)
        return tf.stack([scores.shape[1] - below[0], _count(in_slate) - below[1]], 1)


def _count(marks: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(tf.cast(marks, tf.int32), 1)


def _pieces(array: np.ndarray, size: int) -> Iterator[np.ndarray]:
    return (array[first : first + size] for first in range(0, len(array), size))


_calls = functools.partial(_pieces, size=_STEPS_A_CALL)
