"""Draws batches of real examples inside compiled code."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf
from scipy.spatial import KDTree

from tfadv.wgan.layout import Layout, Ranks

# An example for each row of uniform numbers: one to choose it, then one for each of its numbers.
Draw = Callable[[tf.Tensor], tf.Tensor]

_EDGE = 1e-6


def batches_of(examples: np.ndarray | Ranks, layout: Layout) -> Draw:
    """The examples are put in an order that keeps neighbours together, for stratified draws to cover them.

    They are held in variables, since XLA would compile constants into the program.
    """
    if isinstance(examples, np.ndarray):
        points = tf.Variable(examples[KDTree(examples).indices], dtype=tf.float32)
        return lambda uniforms: tf.gather(points, _indices(uniforms, len(examples)))
    order = KDTree(np.hstack([examples.below, examples.slots])).indices
    below, equal, slots = (tf.Variable(part[order].astype(np.float32)) for part in examples)

    def draw(uniforms: tf.Tensor) -> tf.Tensor:
        rows = _indices(uniforms, len(examples.slots))
        parts = []
        if layout.numbers:
            # Ties are broken anew each time, so the critic cannot learn how they fell.
            levels = tf.gather(below, rows) + tf.gather(equal, rows) * uniforms[:, 1:]
            parts.append(tf.math.ndtri(tf.clip_by_value(levels, _EDGE, 1 - _EDGE)))
        if layout.groups:
            runs = tf.split(tf.gather(slots, rows), [groups for groups, _ in layout.runs], 1)
            for run, (_, size) in zip(runs, layout.runs, strict=True):
                parts.append(tf.reshape(tf.one_hot(tf.cast(run, tf.int32), size), [rows.shape[0], -1]))
        return tf.concat(parts, 1)

    return draw


def _indices(uniforms: tf.Tensor, examples: int) -> tf.Tensor:
    return tf.minimum(tf.cast(uniforms[:, 0] * examples, tf.int32), examples - 1)
