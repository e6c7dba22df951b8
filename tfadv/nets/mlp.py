"""A multilayer perceptron whose weights are one flat vector."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

# "tanh", "relu", or "normalised_relu", which has layer normalisation before it.
Activation = str


class MLP(tf.Module):
    """Hidden layers, then a linear output.

    With one variable, a copy, a Polyak average and an Adam step are each a single operation.
    """

    stored = ("weights",)

    def __init__(
        self, sizes: Sequence[int], generator: np.random.Generator, activation: Activation = "tanh"
    ) -> None:
        super().__init__()
        self._activation = activation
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
            inputs = _IN_TENSORFLOW[self._activation](inputs @ kernel + bias)
        return inputs @ last_kernel + last_bias

    def follow(self, leader: "MLP", rate: float) -> None:
        """Moves the weights a share `rate` of the way to `leader`'s."""
        self.weights.assign((1 - rate) * self.weights + rate * leader.weights)

    def numpy_copy(self) -> Callable[[np.ndarray], np.ndarray]:
        """The network as it is now. On one state it is far quicker than any call into TensorFlow."""
        parts = np.split(self.weights.numpy(), np.cumsum(self._part_sizes)[:-1])
        *hidden, (last_kernel, last_bias) = self._layers(parts, np)
        activate = _IN_NUMPY[self._activation]

        def forward(inputs: np.ndarray) -> np.ndarray:
            for kernel, bias in hidden:
                inputs = activate(inputs.dot(kernel) + bias)
            return inputs.dot(last_kernel) + last_bias

        return forward

    def _layers(self, parts: Sequence[Any], library: Any) -> list[tuple[Any, Any]]:
        layers = zip(parts[::2], parts[1::2], self._shapes, strict=True)
        return [(library.reshape(kernel, tuple(shape)), bias) for kernel, bias, shape in layers]


def _normalised(features: Any, mean: Callable[..., Any], inverse_root: Callable[[Any], Any]) -> Any:
    centred = features - mean(features, -1, keepdims=True)
    return centred * inverse_root(mean(centred**2, -1, keepdims=True) + 1e-5)


_IN_TENSORFLOW = {
    "tanh": tf.tanh,
    "relu": tf.nn.relu,
    "normalised_relu": lambda features: tf.nn.relu(_normalised(features, tf.reduce_mean, tf.math.rsqrt)),
}
_IN_NUMPY: dict[str, Callable[[Any], Any]] = {
    "tanh": np.tanh,
    "relu": lambda features: np.maximum(features, 0),
    "normalised_relu": lambda features: np.maximum(_normalised(features, np.mean, lambda x: x**-0.5), 0),
}
