"""Networks that give a distribution over actions.

A policy's distribution is over *draws*: one-hot vectors, or the Gaussian u before it is squashed.
`actions` turns draws into what critics see: one-hot vectors, or vectors whose bounds are −1 and 1.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tfadv.nets.mlp import MLP, Activation
from tfadv.ops.sampling import sample_frequencies

# Takes states, and a generator to sample with or None to be greedy.
Actor = Callable[[np.ndarray, np.random.Generator | None], np.ndarray]

_LARGEST_SCALE = 2.0
# Where tanh only just reaches the bounds, an action on one is taken to be this close to it.
_LARGEST_TANH = 0.999


class CategoricalPolicy(tf.Module):
    stored = ("network",)

    def __init__(
        self, sizes: Sequence[int], generator: np.random.Generator, activation: Activation = "tanh"
    ) -> None:
        """`sizes` are the state's, the hidden layers' and the number of actions."""
        super().__init__()
        self.noise_size = 1
        self.network = MLP(sizes, generator, activation)
        self._make = lambda dice: type(self)(sizes, dice, activation)

    def sibling(self, generator: np.random.Generator) -> "CategoricalPolicy":
        """A policy of the same form, with fresh weights."""
        return self._make(generator)

    def __call__(self, states: tf.Tensor) -> tf.Tensor:
        return self.network(states)

    def distribution(self, outputs: tf.Tensor) -> tf.Tensor:
        return outputs

    def sample(self, logits: tf.Tensor, uniforms: tf.Tensor) -> tf.Tensor:
        return sample_frequencies(logits, uniforms)

    def log_prob(self, logits: tf.Tensor, draws: tf.Tensor) -> tf.Tensor:
        return tf.reduce_sum(draws * tf.nn.log_softmax(logits), -1)

    def action_log_prob(self, logits: tf.Tensor, draws: tf.Tensor) -> tf.Tensor:
        return self.log_prob(logits, draws)

    def entropy(self, logits: tf.Tensor, draws: tf.Tensor) -> tf.Tensor:
        return -self.log_prob(logits, tf.nn.softmax(logits))

    def greedy(self, states: tf.Tensor) -> tf.Tensor:
        """Scores whose largest is the likeliest action."""
        return self.network(states)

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


class EpsilonGreedyPolicy(CategoricalPolicy):
    """Its outputs are action values. It takes the best or, with the chance `epsilon`, any."""

    epsilon = 0.0

    def actor(self) -> Actor:
        forward, epsilon = self.network.numpy_copy(), self.epsilon

        def act(states: np.ndarray, generator: np.random.Generator | None) -> np.ndarray:
            values = forward(states)
            if generator is not None and any(explore := generator.random(len(states)) < epsilon):
                values[explore] = generator.random(values[explore].shape)
            return values

        return act


class GaussianPolicy(tf.Module):
    """A diagonal Gaussian u, squashed into the action bounds."""

    stored = ("network",)

    def __init__(
        self,
        sizes: Sequence[int],
        generator: np.random.Generator,
        activation: Activation = "tanh",
        reach: float = 1.1,
        least_scale: float = 0.2,
    ) -> None:
        """`sizes` are the state's, the hidden layers' and the action's.

        The defaults suit imitation. tanh reaches past the bounds, so that an expert who saturates them
        has a finite u; and the floor on σ keeps ratios and rewards bounded around a deterministic one.
        """
        super().__init__()
        self._reach, self._least_scale = reach, least_scale
        self.noise_size = sizes[-1]
        self.network = MLP([*sizes[:-1], self._output_size()], generator, activation)
        self._make = lambda dice: type(self)(sizes, dice, activation, reach, least_scale)

    def sibling(self, generator: np.random.Generator) -> "GaussianPolicy":
        """A policy of the same form, with fresh weights."""
        return self._make(generator)

    def __call__(self, states: tf.Tensor) -> Any:
        return self.distribution(self.network(states))

    def distribution(self, outputs: tf.Tensor) -> Any:
        # Imported late: it takes a second, and discrete actions do without it.
        from tensorflow_probability.python.distributions import independent, normal

        mean, spread = tf.split(outputs, 2, -1)
        return independent.Independent(normal.Normal(mean, self._scale(spread, tf)), 1)

    def sample(self, distribution: Any, uniforms: tf.Tensor) -> tf.Tensor:
        """Differentiable in the distribution's parameters."""
        return distribution.distribution.quantile(uniforms)

    def log_prob(self, distribution: Any, draws: tf.Tensor) -> tf.Tensor:
        """The density of u. The squashing correction is left out: it cancels in a ratio."""
        return distribution.log_prob(draws)

    def action_log_prob(self, distribution: Any, draws: tf.Tensor) -> tf.Tensor:
        """ln π(a) of each draw's action, with the squashing correction."""
        from tensorflow_probability.python.bijectors import tanh

        stretch = tanh.Tanh().forward_log_det_jacobian(draws, 1) + self.noise_size * math.log(self._reach)
        return distribution.log_prob(draws) - stretch

    def entropy(self, distribution: Any, draws: tf.Tensor) -> tf.Tensor:
        """An estimate from each draw."""
        return -self.action_log_prob(distribution, draws)

    def greedy(self, states: tf.Tensor) -> tf.Tensor:
        return self.actions(self.network(states)[:, : self.noise_size])

    def actions(self, draws: tf.Tensor) -> tf.Tensor:
        # Not clipped, so that a critic's gradient can bring an action back from past its bound.
        return self._reach * tf.tanh(draws)

    def draws(self, actions: tf.Tensor) -> tf.Tensor:
        bound = min(1.0, _LARGEST_TANH * self._reach)
        return tf.atanh(tf.clip_by_value(actions, -bound, bound) / self._reach)

    def actor(self) -> Actor:
        """The policy as it is now, in NumPy."""
        forward, size = self.network.numpy_copy(), self.noise_size

        def act(states: np.ndarray, generator: np.random.Generator | None) -> np.ndarray:
            outputs = forward(states)
            draws = outputs[:, :size]
            if generator is not None:
                draws = draws + self._deviations(outputs, generator.standard_normal(draws.shape))
            return np.minimum(np.maximum(self._reach * np.tanh(draws), -1), 1)

        return act

    def _output_size(self) -> int:
        return 2 * self.noise_size

    def _deviations(self, outputs: np.ndarray, noise: np.ndarray) -> np.ndarray:
        return self._scale(outputs[:, self.noise_size : 2 * self.noise_size], np) * noise

    def _scale(self, spread: Any, library: Any) -> Any:
        low, high = math.log(self._least_scale), math.log(_LARGEST_SCALE)
        return library.exp(low + (high - low) * (library.tanh(spread) + 1) / 2)


class FullGaussianPolicy(GaussianPolicy):
    """The covariance of u is L diag(σ²) Lᵀ. The last outputs are the rows of L below its unit diagonal."""

    def distribution(self, outputs: tf.Tensor) -> Any:
        from tensorflow_probability.python.distributions import mvn_tril

        size = self.noise_size
        mean, spread, entries = tf.split(outputs, [size, size, -1], -1)
        # A product in place of a scatter, whose gradient is slow under XLA.
        places = np.eye(size**2, dtype=np.float32)[np.tri(size, k=-1, dtype=bool).ravel()]
        lower = tf.reshape(entries @ places, [-1, size, size]) + tf.eye(size)
        return mvn_tril.MultivariateNormalTriL(mean, lower * self._scale(spread, tf)[:, None, :])

    def sample(self, distribution: Any, uniforms: tf.Tensor) -> tf.Tensor:
        return distribution.loc + tf.reduce_sum(
            distribution.scale_tril * tf.math.ndtri(uniforms)[:, None], -1
        )

    def _output_size(self) -> int:
        return self.noise_size * (self.noise_size + 3) // 2

    def _deviations(self, outputs: np.ndarray, noise: np.ndarray) -> np.ndarray:
        size, independent = self.noise_size, super()._deviations(outputs, noise)
        lower = np.tile(np.eye(size), (len(outputs), 1, 1))
        lower[:, np.tri(size, k=-1, dtype=bool)] = outputs[:, 2 * size :]
        return (lower * independent[:, None]).sum(-1)


Policy = CategoricalPolicy | GaussianPolicy
