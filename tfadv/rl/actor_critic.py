"""The regularised actor-critic: a soft actor-critic with any penalty in place of the negative entropy."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
import tensorflow as tf

from tfadv.core.adam import Adam, flat_gradient
from tfadv.core.compiling import Statistics
from tfadv.nets.critics import TwinCritic
from tfadv.nets.policies import Policy
from tfadv.rl.replay import Batch

KEYS = ("critic/loss", "critic/value", "pi/loss", "pi/penalty")


class Objective(Protocol):
    """The learner maximises Σ γᵗ (payoff − penalty)."""

    def payoff(self, batch: Batch) -> tf.Tensor: ...

    def payoff_after_end(self) -> tf.Tensor:
        """What each step pays once an episode has terminated."""

    def penalty(self, states: tf.Tensor, distribution: Any) -> tf.Tensor: ...


class ActorCritic(tf.Module):
    """Q leaves out its own step's penalty, which the actor pays: so each penalty counts once."""

    stored = ("critic", "target_critic", "critic_adam", "policy_adam")

    def __init__(
        self,
        policy: Policy,
        sizes: Sequence[int],
        generator: np.random.Generator,
        *,
        gamma: float,
        polyak: float,
        policy_rate: float,
        critic_rate: float,
    ) -> None:
        super().__init__()
        self._policy = policy
        self._gamma, self._polyak = gamma, polyak
        self.critic = TwinCritic(sizes, policy, generator)
        self.target_critic = TwinCritic(sizes, policy, generator)
        self._follow_critic(1.0)
        self.critic_adam = Adam(self.critic.weights, critic_rate)
        self.policy_adam = Adam([policy.network.weights], policy_rate)

    def update(
        self, batch: Batch, objective: Objective, uniforms: tf.Tensor, extra_loss: Callable[[], tf.Tensor]
    ) -> Statistics:
        """One critic step and one actor step. `uniforms` is [2, batch, the policy's noise size]."""
        targets = self.targets(batch, objective, uniforms[0])
        with tf.GradientTape() as tape:
            errors = [tf.square(value - targets) for value in self.critic(batch.states, batch.actions)]
            critic_loss = tf.reduce_mean(tf.add_n(errors)) / 2
        gradient = flat_gradient(tape, critic_loss, self.critic_adam.parameters)
        critic_loss = self.critic_adam.descend(critic_loss, gradient)
        self._follow_critic(self._polyak)

        with tf.GradientTape() as tape:
            distribution = self._policy(batch.states)
            penalty = tf.reduce_mean(objective.penalty(batch.states, distribution))
            value = tf.reduce_mean(self.critic.value(batch.states, distribution, uniforms[1]))
            policy_loss = penalty - value + extra_loss()
        gradient = flat_gradient(tape, policy_loss, self.policy_adam.parameters)
        policy_loss = self.policy_adam.descend(policy_loss, gradient)
        return dict(zip(KEYS, (critic_loss, value, policy_loss, penalty), strict=True))

    def targets(self, batch: Batch, objective: Objective, uniforms: tf.Tensor) -> tf.Tensor:
        """payoff + γ (Q′ − penalty′). Only termination, never a time limit, stops the bootstrap."""
        distribution = self._policy(batch.next_states)
        going_on = self.target_critic.value(batch.next_states, distribution, uniforms)
        going_on -= objective.penalty(batch.next_states, distribution)
        ended = objective.payoff_after_end() / (1 - self._gamma)
        return objective.payoff(batch) + self._gamma * tf.where(batch.terminated > 0, ended, going_on)

    def _follow_critic(self, rate: float) -> None:
        self.target_critic.first.follow(self.critic.first, rate)
        self.target_critic.second.follow(self.critic.second, rate)
