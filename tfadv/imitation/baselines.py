"""The adversarial baselines' discriminators: GAIL, DAC, FAIRL and AIRL."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from tfadv.core.compiling import Statistics
from tfadv.imitation.adversary import Discriminator, Pairs, batch_means, between, gradient_penalty, signs
from tfadv.imitation.config import Config
from tfadv.nets.mlp import MLP
from tfadv.nets.policies import Policy
from tfadv.ops.losses import classification_loss
from tfadv.rl.replay import Batch

_LARGEST_FAIRL_LOGIT = 10.0


class DacDiscriminator(Discriminator):
    """Discriminator-actor-critic (Kostrikov et al., 2019): the reward is the logit f = g(s, a)."""

    stored = ("logit", "end_logit")

    def __init__(
        self, policy: Policy, sizes: Sequence[int], config: Config, dice: np.random.Generator
    ) -> None:
        super().__init__(policy, config)
        self.logit = MLP([sizes[0] + sizes[-1], *sizes[1:-1], 1], dice, config.activation)

    @property
    def parameters(self) -> list[tf.Variable]:
        return [self.logit.weights, self.end_logit]

    def reward(self, states: tf.Tensor, draws: tf.Tensor) -> tf.Tensor:
        return self.pay(self._f(self._pairs(states, draws)))

    def payoff(self, batch: Batch) -> tf.Tensor:
        return self.pay(self._f(tf.concat([batch.states, batch.actions], -1)))

    def loss(self, learner: Batch, expert: Pairs, alpha: tf.Tensor, uniforms: tf.Tensor) -> Statistics:
        of_learner = tf.concat([learner.states, learner.actions], -1)
        pairs = tf.concat([of_learner, self._pairs(expert.states, expert.draws)], 0)
        logits = self._f(pairs)
        loss = classification_loss(*tf.split(logits, 2))
        loss += self._config.gp_coeff * gradient_penalty(self._f, between(pairs, uniforms[1, :, :1]))
        rewards = self.pay(logits)
        return {"disc/loss": loss, **signs(logits, rewards), **batch_means("disc/r", rewards)}

    def pay(self, logits: tf.Tensor) -> tf.Tensor:
        return logits

    def _pairs(self, states: tf.Tensor, draws: tf.Tensor) -> tf.Tensor:
        return tf.concat([states, self._policy.actions(draws)], -1)

    def _f(self, pairs: tf.Tensor) -> tf.Tensor:
        return self.logit(pairs)[:, 0]


class GailDiscriminator(DacDiscriminator):
    """GAIL (Ho and Ermon, 2016): softplus(f), which is −ln(1 − D). It always pays for staying alive."""

    def pay(self, logits: tf.Tensor) -> tf.Tensor:
        return tf.nn.softplus(logits)


class FairlDiscriminator(DacDiscriminator):
    """Forward-KL AIRL (Ghasemipour et al., 2019): −f eᶠ."""

    def pay(self, logits: tf.Tensor) -> tf.Tensor:
        logits = tf.clip_by_value(
            logits, -_LARGEST_FAIRL_LOGIT, min(self._config.b_max, _LARGEST_FAIRL_LOGIT)
        )
        return -logits * tf.exp(logits)


class AirlDiscriminator(Discriminator):
    """AIRL (Fu et al., 2018): the logit is g(s) + γ h(s′) − h(s) − ln π(a).

    The learner is paid the logit plus ln π(a). Only g transfers, so only g is the user's reward.
    """

    stored = ("state_reward", "shaping", "end_logit")

    def __init__(
        self, policy: Policy, sizes: Sequence[int], config: Config, dice: np.random.Generator
    ) -> None:
        super().__init__(policy, config)
        self.state_reward = MLP([*sizes[:-1], 1], dice, config.activation)
        self.shaping = MLP([*sizes[:-1], 1], dice, config.activation)

    @property
    def parameters(self) -> list[tf.Variable]:
        return [self.state_reward.weights, self.shaping.weights, self.end_logit]

    def reward(self, states: tf.Tensor, draws: tf.Tensor) -> tf.Tensor:
        return self._g(states)

    def payoff(self, batch: Batch | Pairs) -> tf.Tensor:
        """h is 0 once the task has ended, so that the shaping changes no optimal policy."""
        following = (1 - batch.terminated) * self.shaping(batch.next_states)[:, 0]
        return self._g(batch.states) + self._config.gamma * following - self.shaping(batch.states)[:, 0]

    def loss(self, learner: Batch, expert: Pairs, alpha: tf.Tensor, uniforms: tf.Tensor) -> Statistics:
        states = tf.concat([learner.states, expert.states], 0)
        draws = tf.concat([self._policy.draws(learner.actions), expert.draws], 0)
        rewards = tf.concat([self.payoff(learner), self.payoff(expert)], 0)
        logits = rewards - self._policy.action_log_prob(self._policy(states), draws)
        loss = classification_loss(*tf.split(logits, 2))
        loss += self._config.gp_coeff * gradient_penalty(self._g, between(states, uniforms[1, :, :1]))
        return {"disc/loss": loss, **signs(logits, rewards), **batch_means("disc/r", rewards)}

    def _g(self, states: tf.Tensor) -> tf.Tensor:
        return self.state_reward(states)[:, 0]
