"""The discriminators of RAIRL and MD-AIRL, for tasks with states."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tfadv.core.compiling import Statistics
from tfadv.imitation.adversary import Discriminator, Pairs, batch_means, between, gradient_penalty, signs
from tfadv.imitation.config import Config
from tfadv.nets.mlp import MLP
from tfadv.nets.policies import CategoricalPolicy, Policy
from tfadv.ops.gaussian_tsallis import GaussianTsallis
from tfadv.ops.losses import classification_loss, mirror_descent_loss
from tfadv.ops.regularizers import GaussianShannon, Regularizer, categorical_regularizer
from tfadv.rl.replay import Batch


class RairlDiscriminator(Discriminator):
    """The reward policy r and the state logit b. An action's logit is Ψ_r − Ψ_π."""

    stored: tuple[str, ...] = ("reward_policy", "state_logit", "end_logit")
    keys = (*Discriminator.keys, "disc/b", "disc/bE")

    def __init__(
        self, policy: Policy, sizes: Sequence[int], config: Config, dice: np.random.Generator
    ) -> None:
        super().__init__(policy, config)
        self._regularizer = _regularizer(policy, config)
        self.reward_policy = policy.sibling(dice)
        self.state_logit = MLP([*sizes[:-1], 1], dice, config.activation)
        self._policies: tuple[Policy, ...] = (self.reward_policy,)

    @property
    def parameters(self) -> list[tf.Variable]:
        return [*(each.network.weights for each in self._policies), self.state_logit.weights, self.end_logit]

    def copy_policy(self) -> None:
        for each in self._policies:
            each.network.follow(self._policy.network, 1.0)

    def reward(self, states: tf.Tensor, draws: tf.Tensor) -> tf.Tensor:
        """k · Ψ_r(s, a) + k2 · min(b(s), b_max)."""
        action_reward = self._regularizer.reward(self.reward_policy(states), draws)
        return self._config.k * action_reward + self._state_reward(self._b(states))

    def payoff(self, batch: Batch) -> tf.Tensor:
        return self._state_reward(self._b(batch.states))

    def payoff_after_end(self) -> tf.Tensor:
        return self._state_reward(self._b_end())

    def penalty(self, states: tf.Tensor, distribution: Any, draws: tf.Tensor) -> tf.Tensor:
        """k · D(π‖r), which is k · (Ω(π) − E Ψ_r): the regulariser and the action reward in one."""
        penalty = self._config.k * self._regularizer.bregman(distribution, self.reward_policy(states))
        return (
            penalty + super().penalty(states, distribution, draws) if self._config.entropy_coeff else penalty
        )

    def loss(self, learner: Batch, expert: Pairs, alpha: tf.Tensor, uniforms: tf.Tensor) -> Statistics:
        # Tensors here hold the learner's states, then the expert's.
        states = tf.concat([learner.states, expert.states], 0)
        policy, reward_policy = self._policy(states), self.reward_policy(states)
        fresh_draws = self._policy.sample(policy, tf.concat([uniforms[0]] * 2, 0))
        draws = tf.concat([tf.split(fresh_draws, 2)[0], expert.draws], 0)

        b = self._b(states)
        loss = classification_loss(*tf.split(b, 2))
        action_logits, proximity = self._action_terms(states, policy, reward_policy, alpha)
        if self._config.contrast == "replay":
            loss += classification_loss(*tf.split(action_logits(draws) + tf.stop_gradient(b), 2))
        else:
            # Both classes have the same states, so no error in b can be mistaken for one in the actions.
            _, of_learner = tf.split(action_logits(fresh_draws), 2)
            _, of_expert = tf.split(action_logits(draws), 2)
            loss += classification_loss(of_learner, of_expert)
        loss += proximity + self._gradient_penalty(states, draws, uniforms[1, :, :1])

        action_rewards = self._regularizer.reward(reward_policy, draws)
        return {
            "disc/loss": loss,
            **signs(b, self._state_reward(b)),
            **batch_means("disc/r", action_rewards),
            **batch_means("disc/b", b),
        }

    def _action_terms(
        self, states: tf.Tensor, policy: Any, reward_policy: Any, alpha: tf.Tensor
    ) -> tuple[Callable[[tf.Tensor], tf.Tensor], tf.Tensor]:
        """The logits of draws at `states`, and the part of the loss that is not classification."""
        reward = self._regularizer.reward
        return lambda draws: reward(reward_policy, draws) - reward(policy, draws), tf.zeros([])

    def _gradient_penalty(self, states: tf.Tensor, draws: tf.Tensor, mixing: tf.Tensor) -> tf.Tensor:
        """On b, ln r and ln t, at points between the two batches."""

        def log_density(policy: Policy) -> Callable[[tf.Tensor], tf.Tensor]:
            return lambda points: policy.log_prob(policy(points), between(draws, mixing))

        terms = [(self._config.policy_gp_coeff, log_density(each)) for each in self._policies]
        terms.append((self._config.gp_coeff, self._b))
        return sum(
            weight * gradient_penalty(function, between(states, mixing))
            for weight, function in terms
            if weight
        )

    def _state_reward(self, logits: tf.Tensor) -> tf.Tensor:
        # Uncapped, a state that the expert merely happened to see more often pays for lingering there.
        return self._config.k2 * tf.minimum(logits, self._config.b_max)

    def _b(self, states: tf.Tensor) -> tf.Tensor:
        return self.state_logit(states)[:, 0]


class MdirlDiscriminator(RairlDiscriminator):
    """Adds the target t. An action's logit is ln t − ln π, and r steps from π towards t."""

    stored = (*RairlDiscriminator.stored, "target_policy")

    def __init__(
        self, policy: Policy, sizes: Sequence[int], config: Config, dice: np.random.Generator
    ) -> None:
        super().__init__(policy, sizes, config, dice)
        self.target_policy = policy.sibling(dice)
        self._policies = (self.reward_policy, self.target_policy)

    def _action_terms(
        self, states: tf.Tensor, policy: Any, reward_policy: Any, alpha: tf.Tensor
    ) -> tuple[Callable[[tf.Tensor], tf.Tensor], tf.Tensor]:
        log_prob, bregman = self._policy.log_prob, self._regularizer.bregman
        outputs = self.target_policy.network(states)
        target, fixed_target = map(self.target_policy.distribution, (outputs, tf.stop_gradient(outputs)))
        proximity = mirror_descent_loss(
            bregman(reward_policy, fixed_target), bregman(reward_policy, policy), alpha
        )
        return lambda draws: log_prob(target, draws) - log_prob(policy, draws), proximity


def _regularizer(policy: Policy, config: Config) -> Regularizer:
    if isinstance(policy, CategoricalPolicy):
        return categorical_regularizer(config.reg_type, config.q)
    if config.reg_type == "tsallis" and config.q != 1:
        return GaussianTsallis(config.q, config.tsallis_unit or None)
    return GaussianShannon()
