"""The three recurrent models. Each reads one click a step, beginning with none."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tfadv.core.config import settled
from tfadv.irecgan.catalogue import Pool, Traits
from tfadv.irecgan.config import Config
from tfadv.irecgan.visits import NONE
from tfadv.nets.layers import Dense, normal_variable
from tfadv.nets.lstm import LSTM
from tfadv.ops.sampling import IMPOSSIBLE

Dropout = Callable[[tf.Tensor], tf.Tensor]

# Embeddings start small, for the softmax's sake, and the LSTM needs larger inputs.
_INPUT_SCALE = 4.0
# Before training, a click's share of the query falls by this factor with each later click.
_FIRST_DECAY = 0.6


class Taste(NamedTuple):
    """What a visit's clicks so far say of its next. Each part has one row a step."""

    query: tf.Tensor
    recent: tf.Tensor
    pointers: tf.Tensor  # A logit for clicking each of `recent` again.


class ClickModel(tf.Module):
    """Scores items as the next click. The agent is one, and the user model has one.

    An item's score is query · embedding + bias; or, if it was clicked lately, ln Σ exp(pointer) over the
    pointers to it. So items and pointers share one softmax.
    """

    stored = ("embedding", "bias", "lstm", "head")

    def __init__(self, popularity: np.ndarray, config: Config, random: np.random.Generator) -> None:
        super().__init__()
        size, span = config.embedding_size, settled(config.recent_clicks)
        self.embedding = normal_variable(random, 0.1, len(popularity), size)
        self.bias = tf.Variable(np.log((popularity + 1) / np.sum(popularity + 1)) / 2, dtype=tf.float32)
        self.lstm = LSTM(size + span, config.hidden_size, random)
        self._head_sizes = [size, size, span, span]
        self.head = Dense(config.hidden_size, sum(self._head_sizes), random, gain=0.5)

    def inputs(self, recent: tf.Tensor, dropout: Dropout = tf.identity) -> tf.Tensor:
        """The latest click, and which clicks it repeats. From embeddings alone that is hard to see."""
        repeats = tf.cast((recent == recent[..., :1]) & (recent != NONE), tf.float32)
        return _INPUT_SCALE * tf.concat([dropout(embed(self.embedding, recent[..., 0])), repeats], -1)

    def taste(self, hidden: tf.Tensor, recent: tf.Tensor, dropout: Dropout = tf.identity) -> Taste:
        query, again, shares, pointers = tf.split(self.head(dropout(hidden)), self._head_sizes, 1)
        embedded = embed(self.embedding, recent)
        # Items that are clicked together come to lie together, with no detour through the LSTM.
        shares += _FIRST_DECAY ** np.arange(recent.shape[1], dtype=np.float32)
        query += dropout(tf.reduce_sum(shares[..., None] * embedded, 1))
        return Taste(query, recent, tf.where(recent == NONE, IMPOSSIBLE, pointers + _dots(again, embedded)))

    def scores(self, taste: Taste, items: tf.Tensor) -> tf.Tensor:
        """`items` is [steps, any number]."""
        own = _dots(taste.query, embed(self.embedding, items)) + tf.gather(self.bias, tf.maximum(items, 0))
        matches = items[..., None] == taste.recent[:, None]
        pointed = tf.reduce_logsumexp(tf.where(matches, taste.pointers[:, None], IMPOSSIBLE), 2)
        return tf.where(items == NONE, IMPOSSIBLE, tf.where(tf.reduce_any(matches, 2), pointed, own))

    def all_scores(self, taste: Taste) -> tf.Tensor:
        own = tf.matmul(taste.query, self.embedding, transpose_b=True) + self.bias
        # Padding stands for item 0, and so writes that item's score again.
        recent = tf.maximum(taste.recent, 0)
        return tf.tensor_scatter_nd_update(own, _in_each_row(recent), self.scores(taste, recent))

    def pool_logits(self, taste: Taste, pool: Pool, without: tf.Tensor) -> tf.Tensor:
        """For each step, all the pool's items but those in its row of `without`."""
        logits = tf.matmul(taste.query, tf.gather(self.embedding, pool.items), transpose_b=True)
        logits += tf.gather(self.bias, pool.items) + pool.log_weights
        counted_from_1 = tf.scatter_nd(
            pool.items[:, None] + 1, tf.range(logits.shape[1]) + 1, [self.bias.shape[0] + 1]
        )
        places = tf.gather(counted_from_1, without + 1) - 1
        penalties = tf.where(places < 0, 0.0, IMPOSSIBLE)
        return tf.tensor_scatter_nd_add(logits, _in_each_row(tf.maximum(places, 0)), penalties)

    def log_probabilities(self, taste: Taste, clicks: tf.Tensor, pool: Pool) -> tf.Tensor:
        """Of each click among all items, or among those that the pool stands for."""
        clicks = clicks[:, None]
        scores = self.scores(taste, clicks)
        others = self.pool_logits(taste, pool, tf.concat([clicks, taste.recent], 1))
        pointers = tf.where(taste.recent == clicks, IMPOSSIBLE, taste.pointers)
        masses = [scores, tf.reduce_logsumexp(others, 1, keepdims=True), pointers]
        return scores[:, 0] - tf.reduce_logsumexp(tf.concat(masses, 1), 1)


class UserModel(tf.Module):
    """Leaves, or picks from the slate by the softmax of its scores, and then may buy."""

    stored = ("clicks", "leaving", "appeal", "buying")

    def __init__(
        self, popularity: np.ndarray, traits: Traits, config: Config, random: np.random.Generator
    ) -> None:
        super().__init__()
        self.traits = traits
        self.clicks = ClickModel(popularity, config, random)
        self.leaving = Dense(config.hidden_size, 1, random, gain=0.1)
        self.appeal = tf.Variable(1.0)
        self.buying = Dense(config.hidden_size + config.embedding_size, 1, random, gain=0.1)

    def leave_logits(self, hidden: tf.Tensor, slate_scores: tf.Tensor) -> tf.Tensor:
        """A good slate keeps the user, but only logs that show the slates which did not can teach that."""
        logits = self.leaving(hidden)[:, 0]
        if not self.traits.last_slates:
            return logits
        return logits - self.appeal * tf.reduce_logsumexp(slate_scores, 1)

    def purchase_logits(self, hidden: tf.Tensor, clicks: tf.Tensor) -> tf.Tensor:
        if not self.traits.purchases:
            return tf.fill(clicks.shape, IMPOSSIBLE)
        return self.buying(tf.concat([hidden, embed(self.clicks.embedding, clicks)], 1))[:, 0]


class Discriminator(tf.Module):
    """Reads clicks and purchases. At a visit's last step, `verdict` is the logit that it was logged."""

    stored = ("embedding", "purchase", "lstm", "verdict")

    def __init__(self, items: int, random: np.random.Generator, size: int = 32) -> None:
        super().__init__()
        self.embedding = normal_variable(random, 0.3, items, size)
        self.purchase = normal_variable(random, 0.3, size)
        self.lstm = LSTM(size, size, random)
        self.verdict = Dense(size, 1, random, gain=0.1)

    def inputs(self, items: tf.Tensor, purchases: tf.Tensor) -> tf.Tensor:
        return embed(self.embedding, items) + purchases[..., None] * self.purchase


def embed(embedding: tf.Variable, items: tf.Tensor) -> tf.Tensor:
    return tf.gather(embedding, tf.maximum(items, 0)) * tf.cast(items != NONE, tf.float32)[..., None]


def _in_each_row(columns: tf.Tensor) -> tf.Tensor:
    return tf.stack([tf.broadcast_to(tf.range(columns.shape[0])[:, None], columns.shape), columns], 2)


def _dots(queries: tf.Tensor, embedded: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(queries[:, None] * embedded, 2)
