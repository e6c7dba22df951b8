"""A multilayer perceptron whose weights are one flat vector."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf


class MLP(tf.Module):
    """tanh layers or, with `layer_norm`, normalised ReLU layers; then a linear output.

    With one variable, a copy, a Polyak average and an Adam step are each a single operation.
    """

    stored = ("weights",)

    def __init__(
        self, sizes: Sequence[int], generator: np.random.Generator, layer_norm: bool = False
    ) -> None:
        super().__init__()
        self._layer_norm = layer_norm
        self._shapes = tuple(itertools.pairwise(sizes))
        parts = []
        for number, (inputs, outputs) in enumerate(self._shapes, 1):
            # A small output layer starts policies near uniform, and logits and values near zero.
            gain = 0.1 if number == len(self._shapes) else 1.0
            parts += [generator.normal(0, gain / np.sqrt(inputs), inputs * outputs), np.zeros(outputs)]
        self._part_sizes = tuple(len(part) for part in parts)
        self.weights = tf.Variable(np.concatenate(parts), dtype=tf.float32)

    def __call__(self, inputs: tf.Tensor) -> tf.Tensor:
        *hidden, (last_kernel, last_bias) = self._layers(tf.split(self.weights, self._part_sizes), tf)
        for kernel, bias in hidden:
            inputs = inputs @ kernel + bias
            inputs = tf.nn.relu(_normalised(inputs)) if self._layer_norm else tf.tanh(inputs)
        return inputs @ last_kernel + last_bias

    def follow(self, leader: "MLP", rate: float) -> None:
        """Moves the weights a share `rate` of the way to `leader`'s."""
        self.weights.assign((1 - rate) * self.weights + rate * leader.weights)

    def numpy_copy(self) -> Callable[[np.ndarray], np.ndarray]:
        """A tanh network as it is now. On one state it is far quicker than any call into TensorFlow."""
        if self._layer_norm:
            raise NotImplementedError("Only tanh networks have a NumPy copy.")
        parts = np.split(self.weights.numpy(), np.cumsum(self._part_sizes)[:-1])
        *hidden, (last_kernel, last_bias) = self._layers(parts, np)

        def forward(inputs: np.ndarray) -> np.ndarray:
            for kernel, bias in hidden:
                inputs = np.tanh(inputs @ kernel + bias)
            return inputs @ last_kernel + last_bias

        return forward

    def _layers(self, parts: Sequence[Any], library: Any) -> list[tuple[Any, Any]]:
        layers = zip(parts[::2], parts[1::2], self._shapes, strict=True)
        return [(library.reshape(kernel, tuple(shape)), bias) for kernel, bias, shape in layers]


def _normalised(features: tf.Tensor) -> tf.Tensor:
    centred = features - tf.reduce_mean(features, -1, keepdims=True)
    return centred * tf.math.rsqrt(tf.reduce_mean(tf.square(centred), -1, keepdims=True) + 1e-5)
