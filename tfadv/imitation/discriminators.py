"""The discriminators for tasks with states. Each is also the learner's objective."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from tfadv.core.adam import flat_gradient
from tfadv.core.compiling import Statistics
from tfadv.imitation.config import Config
from tfadv.nets.mlp import MLP
from tfadv.nets.policies import CategoricalPolicy, Policy
from tfadv.ops.losses import classification_loss, mirror_descent_loss, squared_gradient_norms
from tfadv.ops.regularizers import GaussianShannon, Regularizer, categorical_regularizer
from tfadv.rl.replay import Batch

KEYS = ("disc/loss", "disc/r", "disc/rE", "disc/b", "disc/bE", "disc/b_end")

# One number has to keep up with a whole network, and Adam moves each by about its rate a step.
_END_LOGIT_GAIN = 3.0


class Pairs(NamedTuple):
    """The expert's states, its actions as a policy's draws, and whether each step ended its task."""

    states: tf.Tensor
    draws: tf.Tensor
    terminated: tf.Tensor


class RairlDiscriminator(tf.Module):
    """The reward policy r and the state logit b. An action's logit is Ψ_r − Ψ_π.

    A task that ends enters an absorbing state with a logit of its own, so the value of ending is
    learned, and neither staying alive nor ending early is paid for its own sake.
    """

    stored: tuple[str, ...] = ("reward_policy", "state_logit", "end_logit")

    def __init__(
        self, policy: Policy, sizes: Sequence[int], config: Config, dice: np.random.Generator
    ) -> None:
        super().__init__()
        self._policy = policy
        self._config = config
        discrete = isinstance(policy, CategoricalPolicy)
        self._regularizer: Regularizer = (
            categorical_regularizer(config.reg_type, config.q) if discrete else GaussianShannon()
        )
        self.reward_policy = type(policy)(sizes, dice)
        self.state_logit = MLP([*sizes[:-1], 1], dice)
        self.end_logit = tf.Variable(0.0)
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
        return self._config.k * self._regularizer.bregman(distribution, self.reward_policy(states))

    def gradient(
        self, learner: Batch, expert: Pairs, alpha: tf.Tensor, uniforms: tf.Tensor
    ) -> tuple[Statistics, tf.Tensor]:
        with tf.GradientTape() as tape:
            statistics = self.loss(learner, expert, alpha, uniforms)
        return statistics, flat_gradient(tape, statistics["disc/loss"], self.parameters)

    def loss(self, learner: Batch, expert: Pairs, alpha: tf.Tensor, uniforms: tf.Tensor) -> Statistics:
        """The loss, and the rewards that it saw. `uniforms` is [2, batch, the policy's noise size]."""
        # Tensors here hold the learner's states, then the expert's.
        states = tf.concat([learner.states, expert.states], 0)
        policy, reward_policy = self._policy(states), self.reward_policy(states)
        fresh_draws = self._policy.sample(policy, tf.concat([uniforms[0]] * 2, 0))
        learner_draws = tf.split(fresh_draws, 2)[0]
        draws = tf.concat([learner_draws, expert.draws], 0)

        b, b_end = self._b(states), self._b_end()
        loss = classification_loss(*tf.split(b, 2))
        # Each ending stands for one visit to the absorbing state.
        loss += tf.reduce_mean(learner.terminated) * tf.nn.softplus(b_end)
        loss += tf.reduce_mean(expert.terminated) * tf.nn.softplus(-b_end)

        action_logits, proximity = self._action_terms(states, policy, reward_policy, alpha)
        if self._config.contrast == "replay":
            loss += classification_loss(*tf.split(action_logits(draws) + tf.stop_gradient(b), 2))
        else:
            # Both classes have the same states, so no error in b can be mistaken for one in the actions.
            _, of_learner = tf.split(action_logits(fresh_draws), 2)
            _, of_expert = tf.split(action_logits(draws), 2)
            loss += classification_loss(of_learner, of_expert)
        loss += proximity + self._gradient_penalty(states, draws, uniforms[1, :, :1])

        rewards = self._regularizer.reward(reward_policy, draws)
        means = [tf.reduce_mean(half) for values in (rewards, b) for half in tf.split(values, 2)]
        return dict(zip(KEYS, (loss, *means, b_end), strict=True))

    def _action_terms(
        self, states: tf.Tensor, policy: Any, reward_policy: Any, alpha: tf.Tensor
    ) -> tuple[Callable[[tf.Tensor], tf.Tensor], tf.Tensor]:
        """The logits of draws at `states`, and the part of the loss that is not classification."""
        reward = self._regularizer.reward
        return lambda draws: reward(reward_policy, draws) - reward(policy, draws), tf.zeros([])

    def _gradient_penalty(self, states: tf.Tensor, draws: tf.Tensor, mixing: tf.Tensor) -> tf.Tensor:
        """Half the mean squared slope of b, ln r and ln t, at points between the two batches."""

        def between(both: tf.Tensor) -> tf.Tensor:
            of_learner, of_expert = tf.split(both, 2)
            return mixing * of_learner + (1 - mixing) * of_expert

        def log_density(policy: Policy) -> Callable[[tf.Tensor], tf.Tensor]:
            return lambda points: policy.log_prob(policy(points), between(draws))

        terms = [(self._config.policy_gp_coeff, log_density(each)) for each in self._policies]
        terms.append((self._config.gp_coeff, self._b))
        return sum(
            weight * tf.reduce_mean(squared_gradient_norms(function, between(states))) / 2
            for weight, function in terms
            if weight
        )

    def _state_reward(self, logits: tf.Tensor) -> tf.Tensor:
        # Uncapped, a state that the expert merely happened to see more often pays for lingering there.
        return self._config.k2 * tf.minimum(logits, self._config.b_max)

    def _b(self, states: tf.Tensor) -> tf.Tensor:
        return self.state_logit(states)[:, 0]

    def _b_end(self) -> tf.Tensor:
        return _END_LOGIT_GAIN * self.end_logit


class MdirlDiscriminator(RairlDiscriminator):
    """Adds the target t. An action's logit is ln t − ln π, and r steps from π towards t."""

    stored = (*RairlDiscriminator.stored, "target_policy")

    def __init__(
        self, policy: Policy, sizes: Sequence[int], config: Config, dice: np.random.Generator
    ) -> None:
        super().__init__(policy, sizes, config, dice)
        self.target_policy = type(policy)(sizes, dice)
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


DISCRIMINATORS = {"mdirl": MdirlDiscriminator, "rairl": RairlDiscriminator}
