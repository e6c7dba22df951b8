"""Categorical sampling by the inverse CDF."""

import functools

import numpy as np
import tensorflow as tf

from tfadv.core.noise import NoiseStream

# A logit whose outcome never happens. Unlike −∞, it can be multiplied by zero.
IMPOSSIBLE = -1e9
GROUP = 32

_MOST_AT_ONCE = 256


def sample_frequencies(logits: tf.Tensor, uniforms: tf.Tensor) -> tf.Tensor:
    """How often each outcome is drawn, as a share of the last axis of `uniforms`.

    `logits` is [..., outcomes] and `uniforms` is [..., draws]. With one draw the result is one-hot.
    Counting needs no gather and no scatter, which keeps an XLA loop small and fast.
    """
    # The last edge is left out, so that rounding cannot put a draw beyond it.
    edges = tf.cumsum(tf.nn.softmax(logits), -1)[..., :-1]
    below = tf.reduce_mean(tf.cast(uniforms[..., None, :] < edges[..., :, None], logits.dtype), -1)
    rows = [[0, 0]] * (below.shape.rank - 1)
    return tf.pad(below, [*rows, [0, 1]], constant_values=1) - tf.pad(below, [*rows, [1, 0]])


def sample_categorical(logits: tf.Tensor, noise: NoiseStream) -> tf.Tensor:
    """One outcome for each row of `logits`. It is quickest if the columns are a multiple of `GROUP`.

    Among many outcomes, a group is drawn first and then a member, so that no running sum is long.
    """
    rows, outcomes = logits.shape
    if outcomes <= _MOST_AT_ONCE:
        # A product with a triangle of ones is XLA's quickest running sum.
        edges = tf.nn.softmax(logits) @ np.triu(np.ones((outcomes, outcomes), np.float32))
        return tf.reduce_sum(tf.cast(edges < noise.uniform([rows, 1]) * edges[:, -1:], tf.int32), 1)
    logits = tf.pad(logits, [[0, 0], [0, -outcomes % GROUP]], constant_values=IMPOSSIBLE)
    # XLA fuses and vectorises sums of slices, where a reduction would store every exponential.
    members = tf.split(logits, GROUP, 1)
    peaks = tf.reduce_max(functools.reduce(tf.maximum, members), 1, keepdims=True)
    masses = functools.reduce(tf.add, [tf.exp(member - peaks) for member in members])
    groups = sample_categorical(tf.math.log(masses), noise)
    chosen = tf.gather(tf.reshape(logits, [rows, GROUP, -1]), groups, axis=2, batch_dims=1)
    return sample_categorical(chosen, noise) * masses.shape[1] + groups
