"""Layers, and copies of whole networks' weights."""

from typing import Any

import numpy as np
import tensorflow as tf

from tfadv.core.state import variables_of


def normal_variable(generator: np.random.Generator, deviation: float, *shape: int) -> tf.Variable:
    return tf.Variable(generator.normal(0, deviation, shape), dtype=tf.float32)


def product(features: tf.Tensor, kernel: tf.Tensor, transpose: bool = False) -> tf.Tensor:
    """One matrix product over any leading axes. A batched one would have a far slower gradient."""
    rows = tf.matmul(tf.reshape(features, [-1, features.shape[-1]]), kernel, transpose_b=transpose)
    return tf.reshape(rows, [*features.shape[:-1], rows.shape[-1]])


class Dense(tf.Module):
    stored = ("kernel", "bias")

    def __init__(self, inputs: int, outputs: int, generator: np.random.Generator, gain: float = 1.0) -> None:
        super().__init__()
        self.kernel = normal_variable(generator, gain / np.sqrt(inputs), inputs, outputs)
        self.bias = tf.Variable(tf.zeros(outputs))

    def __call__(self, features: tf.Tensor) -> tf.Tensor:
        return product(features, self.kernel) + self.bias


def follow(follower: Any, leader: Any, rate: tf.Tensor = 1.0) -> None:
    """follower += rate · (leader − follower), over the stored weights of two networks of one shape."""
    for own, other in zip(variables_of(follower), variables_of(leader), strict=True):
        own.assign((1 - rate) * own + rate * other)


def average_rate(steps: tf.Tensor, share: float) -> tf.Tensor:
    """The rate of `follow` that averages over about the last `share` of a run's `steps` updates."""
    return 1 / tf.maximum(1.0, share * tf.cast(steps, tf.float32))


class Best:
    """Keeps in `network` the weights that have had the highest validation score."""

    stored: tuple[str, ...] = ("network", "score", "number")

    def __init__(self, network: Any) -> None:
        self.network = network
        self.score: float | None = None
        self.number = -1

    def offer(self, network: Any, score: float, number: int) -> None:
        if self.score is None or score > self.score:
            follow(self.network, network)
            self.score, self.number = score, number
