"""Double Q-learning with a target network, n-step returns and the Huber loss."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from tfadv.core.adam import Adam, flat_gradient
from tfadv.core.compiling import Statistics, repeat
from tfadv.core.logs import Row
from tfadv.nets.policies import EpsilonGreedyPolicy
from tfadv.ops.losses import huber_loss
from tfadv.rl.config import Config
from tfadv.rl.networks import PolicyNetworks
from tfadv.rl.replay import Batch

_KEYS = ("critic/loss", "critic/value")


class Dqn(tf.Module):
    stored = ("target", "adam")
    compiles_itself = False

    def __init__(self, networks: PolicyNetworks, config: Config) -> None:
        super().__init__()
        assert isinstance(networks.policy, EpsilonGreedyPolicy)
        self._policy, self._config = networks.policy, config
        self.target = self.make_policy(config, True, networks.sizes, np.random.default_rng(0)).network
        self.target.follow(self._policy.network, 1.0)
        self.adam = Adam([self._policy.network.weights], config.lr_critic)
        self.optimisers = (self.adam,)

    @staticmethod
    def make_policy(
        config: Config, discrete: bool, sizes: Sequence[int], dice: np.random.Generator
    ) -> EpsilonGreedyPolicy:
        policy = EpsilonGreedyPolicy(sizes, dice, "normalised_relu" if config.layer_norm else "relu")
        policy.epsilon = config.final_epsilon
        return policy

    def explore(self, steps: int) -> Row:
        left = max(0.0, 1 - steps / self._config.epsilon_steps)
        self._policy.epsilon = self._config.final_epsilon + (1 - self._config.final_epsilon) * left
        return {"pi/epsilon": self._policy.epsilon}

    def learn(self, batches: Batch) -> Statistics:
        # The target moves once a round, by the round's worth, so it can value all the batches at once.
        count, batch_size, state_size = batches.next_states.shape
        next_values = self.target(tf.reshape(batches.next_states, [-1, state_size]))
        next_values = tf.reshape(next_values, [count, batch_size, -1])

        def step(index: tf.Tensor) -> Statistics:
            batch = Batch(*(part[index] for part in batches))
            targets = double_q_targets(batch, self._policy(batch.next_states), next_values[index])
            with tf.GradientTape() as tape:
                values = tf.reduce_sum(batch.actions * self._policy(batch.states), -1)
                loss = huber_loss(values - targets)
            loss = self.adam.descend(loss, flat_gradient(tape, loss, self.adam.parameters))
            return dict(zip(_KEYS, (loss, tf.reduce_mean(values)), strict=True))

        statistics = repeat(step, count, _KEYS)
        self.target.follow(self._policy.network, 1 - (1 - self._config.polyak) ** count)
        return statistics


def double_q_targets(batch: Batch, choosing: tf.Tensor, valuing: tf.Tensor) -> tf.Tensor:
    """R + γⁿ Q̄(s′, argmax Q(s′, ·)), where `choosing` is Q(s′, ·) and `valuing` is Q̄(s′, ·)."""
    best = tf.one_hot(tf.argmax(choosing, -1), choosing.shape[-1])
    return batch.rewards + batch.discounts * (1 - batch.terminated) * tf.reduce_sum(best * valuing, -1)
