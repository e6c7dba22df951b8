"""Networks that give a distribution over actions.

A policy's distribution is over *draws*: one-hot vectors, or the Gaussian u before it is squashed.
`actions` turns draws into what critics see: one-hot vectors, or vectors whose bounds are −1 and 1.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tfadv.nets.mlp import MLP
from tfadv.ops.sampling import sample_frequencies

# Takes states, and a generator to sample with or None to be greedy.
Actor = Callable[[np.ndarray, np.random.Generator | None], np.ndarray]

# tanh reaches past the bounds, so that an expert who saturates them has a finite u.
_REACH = 1.1
# A floor on σ keeps densities, and so ratios and rewards, bounded around a deterministic expert.
_LOG_SCALE_RANGE = (math.log(0.2), math.log(2.0))


class CategoricalPolicy(tf.Module):
    stored = ("network",)

    def __init__(self, sizes: Sequence[int], generator: np.random.Generator) -> None:
        """`sizes` are the state's, the hidden layers' and the number of actions."""
        super().__init__()
        self.noise_size = 1
        self.network = MLP(sizes, generator)

    def __call__(self, states: tf.Tensor) -> tf.Tensor:
        return self.network(states)

    def distribution(self, outputs: tf.Tensor) -> tf.Tensor:
        return outputs

    def sample(self, logits: tf.Tensor, uniforms: tf.Tensor) -> tf.Tensor:
        return sample_frequencies(logits, uniforms)

    def log_prob(self, logits: tf.Tensor, draws: tf.Tensor) -> tf.Tensor:
        return tf.reduce_sum(draws * tf.nn.log_softmax(logits), -1)

    def actions(self, draws: tf.Tensor) -> tf.Tensor:
        return draws

    def draws(self, actions: tf.Tensor) -> tf.Tensor:
        return actions

    def actor(self) -> Actor:
        """The policy as it is now, in NumPy. It returns scores whose largest is the action."""
        forward = self.network.numpy_copy()

        def act(states: np.ndarray, generator: np.random.Generator | None) -> np.ndarray:
            logits = forward(states)
            return logits if generator is None else logits + generator.gumbel(size=logits.shape)

        return act


class GaussianPolicy(tf.Module):
    """A diagonal Gaussian u, squashed into the action bounds."""

    stored = ("network",)

    def __init__(self, sizes: Sequence[int], generator: np.random.Generator) -> None:
        """`sizes` are the state's, the hidden layers' and the action's."""
        super().__init__()
        self.noise_size = sizes[-1]
        self.network = MLP([*sizes[:-1], 2 * sizes[-1]], generator)

    def __call__(self, states: tf.Tensor) -> Any:
        return self.distribution(self.network(states))

    def distribution(self, outputs: tf.Tensor) -> Any:
        # Imported late: it takes a second, and discrete actions do without it.
        from tensorflow_probability.python.distributions import independent, normal

        mean, spread = tf.split(outputs, 2, -1)
        return independent.Independent(normal.Normal(mean, _scale(spread, tf)), 1)

    def sample(self, distribution: Any, uniforms: tf.Tensor) -> tf.Tensor:
        """Differentiable in the distribution's parameters."""
        return distribution.distribution.quantile(uniforms)

    def log_prob(self, distribution: Any, draws: tf.Tensor) -> tf.Tensor:
        """The density of u. The squashing correction is left out: it cancels in a ratio."""
        return distribution.log_prob(draws)

    def actions(self, draws: tf.Tensor) -> tf.Tensor:
        # Not clipped, so that a critic's gradient can bring an action back from past its bound.
        return _REACH * tf.tanh(draws)

    def draws(self, actions: tf.Tensor) -> tf.Tensor:
        return tf.atanh(tf.clip_by_value(actions, -1.0, 1.0) / _REACH)

    def actor(self) -> Actor:
        """The policy as it is now, in NumPy."""
        forward, size = self.network.numpy_copy(), self.noise_size

        def act(states: np.ndarray, generator: np.random.Generator | None) -> np.ndarray:
            outputs = forward(states)
            draws = outputs[:, :size]
            if generator is not None:
                draws = draws + _scale(outputs[:, size:], np) * generator.standard_normal(draws.shape)
            return np.clip(_REACH * np.tanh(draws), -1, 1)

        return act


Policy = CategoricalPolicy | GaussianPolicy


def _scale(spread: Any, library: Any) -> Any:
    low, high = _LOG_SCALE_RANGE
    return library.exp(low + (high - low) * (library.tanh(spread) + 1) / 2)
