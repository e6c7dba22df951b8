"""Twin action-value networks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tfadv.nets.mlp import MLP
from tfadv.nets.policies import CategoricalPolicy, Policy


class TwinCritic(tf.Module):
    """For discrete actions each network scores them all; for continuous ones it takes the action."""

    stored = ("first", "second")

    def __init__(self, sizes: Sequence[int], policy: Policy, generator: np.random.Generator) -> None:
        """`sizes` are the state's, the hidden layers' and the action's."""
        super().__init__()
        self._discrete = isinstance(policy, CategoricalPolicy)
        self._sample_actions = lambda distribution, uniforms: policy.actions(
            policy.sample(distribution, uniforms)
        )
        if not self._discrete:
            sizes = [sizes[0] + sizes[-1], *sizes[1:-1], 1]
        self.first = MLP(sizes, generator, layer_norm=True)
        self.second = MLP(sizes, generator, layer_norm=True)
        self.weights = (self.first.weights, self.second.weights)

    def __call__(self, states: tf.Tensor, actions: tf.Tensor) -> list[tf.Tensor]:
        """Each twin's Q(s, a)."""
        if self._discrete:
            return [tf.reduce_sum(actions * twin(states), -1) for twin in (self.first, self.second)]
        pairs = tf.concat([states, actions], -1)
        return [twin(pairs)[:, 0] for twin in (self.first, self.second)]

    def value(self, states: tf.Tensor, distribution: Any, uniforms: tf.Tensor) -> tf.Tensor:
        """The lower twin's Q under the policy: exact for discrete actions, else from one draw."""
        if self._discrete:
            lower = tf.minimum(self.first(states), self.second(states))
            return tf.reduce_sum(tf.nn.softmax(distribution) * lower, -1)
        return tf.minimum(*self(states, self._sample_actions(distribution, uniforms)))
