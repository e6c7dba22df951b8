"""A reward for every token, from a judge of whole sequences."""

from collections.abc import Callable

import tensorflow as tf

from tfadv.core.noise import NoiseStream
from tfadv.ops.sequences import rollout_means, sample_sequences
from tfadv.seqgan.generator import LANES, Generator

# Places in the completions that are held, and judged, at once.
_CHUNK_TOKENS = 2**15


class Rollouts(tf.Module):
    """`drawn` counts the tokens that `generator` has added to prefixes."""

    def __init__(
        self, generator: Generator, judge: Callable[[tf.Tensor], tf.Tensor], repeats: int, noise: NoiseStream
    ) -> None:
        super().__init__()
        self._generator, self._judge, self._repeats, self._noise = generator, judge, repeats, noise
        self.drawn = tf.Variable(0, dtype=tf.int64, trainable=False)

    def rewards(self, tokens: tf.Tensor, lengths: tf.Tensor, openings: tf.Tensor) -> tf.Tensor:
        """Q: the mean score over completions of the prefix up to each token. Padding gets 0."""
        generator, (count, limit) = self._generator, tokens.shape
        positions = tf.range(limit)
        memories, step = generator.memories(tokens, openings), generator.sampling_step(self._noise)

        def score(rows: tf.Tensor, firsts: tf.Tensor) -> tf.Tensor:
            places = tf.stack([rows, tf.minimum(firsts, limit - 1)], 1)
            starts = tf.nest.map_structure(lambda part: tf.gather_nd(part, places), memories)
            prefixes = tf.where(positions < firsts[:, None], tf.gather(tokens, rows), generator.blank)
            completed, ends = sample_sequences(step, starts, prefixes, firsts, LANES)
            self.drawn.assign_add(tf.cast(tf.reduce_sum(ends - firsts), tf.int64))
            return self._judge(completed)

        chunk = min(max(LANES, _CHUNK_TOKENS // limit), count * limit * self._repeats)
        means = rollout_means(score, positions < lengths[:, None] - 1, self._repeats, chunk)
        return tf.where(positions == lengths[:, None] - 1, self._judge(tokens)[:, None], means)


def advantages(rewards: tf.Tensor, present: tf.Tensor) -> tf.Tensor:
    """Q_t − Q_{t−1}, at unit root mean square. The first token's baseline is its mean over the batch.

    Q_{t−1} does not depend on token t, so subtracting it leaves the gradient's direction unbiased.
    """
    opening = tf.broadcast_to(tf.reduce_mean(rewards[:, 0]), [rewards.shape[0], 1])
    gains = (rewards - tf.concat([opening, rewards[:, :-1]], 1)) * present
    return tf.math.divide_no_nan(gains, tf.sqrt(tf.reduce_sum(gains**2) / tf.reduce_sum(present)))
