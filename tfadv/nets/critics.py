"""Twin action-value networks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tfadv.nets.mlp import MLP, Activation
from tfadv.nets.policies import CategoricalPolicy, Policy


class TwinCritic(tf.Module):
    """For discrete actions each network scores them all; for continuous ones it takes the action."""

    stored = ("first", "second")

    def __init__(
        self, sizes: Sequence[int], policy: Policy, generator: np.random.Generator, activation: Activation
    ) -> None:
        """`sizes` are the state's, the hidden layers' and the action's."""
        super().__init__()
        self._discrete = isinstance(policy, CategoricalPolicy)
        self._actions = policy.actions
        if not self._discrete:
            sizes = [sizes[0] + sizes[-1], *sizes[1:-1], 1]
        self.first = MLP(sizes, generator, activation)
        self.second = MLP(sizes, generator, activation)
        self.weights = (self.first.weights, self.second.weights)

    def __call__(self, states: tf.Tensor, actions: tf.Tensor) -> list[tf.Tensor]:
        """Each twin's Q(s, a)."""
        if self._discrete:
            return [tf.reduce_sum(actions * twin(states), -1) for twin in (self.first, self.second)]
        pairs = tf.concat([states, actions], -1)
        return [twin(pairs)[:, 0] for twin in (self.first, self.second)]

    def values(self, states: tf.Tensor, distribution: Any, draws: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The lower twin's Q under the policy, and the first twin's.

        They are exact for discrete actions, and otherwise from `draws`.
        """
        if not self._discrete:
            first, second = self(states, self._actions(draws))
            return tf.minimum(first, second), first
        first, probabilities = self.first(states), tf.nn.softmax(distribution)
        lower = tf.minimum(first, self.second(states))
        return tf.reduce_sum(probabilities * lower, -1), tf.reduce_sum(probabilities * first, -1)
