"""Categorical sampling by the inverse CDF, from uniform noise that the caller draws."""

import tensorflow as tf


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
