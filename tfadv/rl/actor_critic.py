"""The regularised actor-critic: a soft actor-critic with any penalty in place of the negative entropy."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import tensorflow as tf

from tfadv.core.adam import Adam, flat_gradient
from tfadv.core.compiling import Statistics
from tfadv.nets.critics import TwinCritic
from tfadv.nets.mlp import Activation
from tfadv.nets.policies import Policy
from tfadv.rl.replay import Batch

KEYS = ("critic/loss", "critic/value", "pi/loss", "pi/penalty", "pi/entropy")

_OPENING_SHARE = 1 / 32


class Objective(Protocol):
    """The learner maximises Σ γᵗ (payoff − penalty)."""

    def payoff(self, batch: Batch) -> tf.Tensor: ...

    def payoff_after_end(self) -> tf.Tensor:
        """What each step pays once an episode has terminated."""

    def penalty(self, states: tf.Tensor, distribution: Any, draws: tf.Tensor) -> tf.Tensor:
        """What following `distribution` costs at each state; `draws` has one from each."""


class _Appraisal(NamedTuple):
    """What the policy is worth at each of some states."""

    lower_value: tf.Tensor
    first_value: tf.Tensor
    penalty: tf.Tensor
    entropy: tf.Tensor

    @property
    def soft_value(self) -> tf.Tensor:
        return self.lower_value - self.penalty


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
        activation: Activation = "normalised_relu",
    ) -> None:
        super().__init__()
        self._policy = policy
        self._gamma, self._polyak = gamma, polyak
        self.critic = TwinCritic(sizes, policy, generator, activation)
        self.target_critic = TwinCritic(sizes, policy, generator, activation)
        self._follow_critic(1.0)
        self.critic_adam = Adam(self.critic.weights, critic_rate)
        self.policy_adam = Adam([policy.network.weights], policy_rate)

    def update(
        self,
        batch: Batch,
        objective: Objective,
        uniforms: tf.Tensor,
        extra_loss: Callable[[], tf.Tensor] = lambda: 0.0,
    ) -> Statistics:
        """A critic step, then an actor step. `uniforms` is [2, batch, the policy's noise size]."""
        following = self._appraise(self.target_critic, batch.next_states, objective, uniforms[0])
        critic_loss = self.critic_step(batch, self.targets(batch, objective, following.soft_value))
        self.move_targets()
        with tf.GradientTape() as tape:
            present = self._appraise(self.critic, batch.states, objective, uniforms[1])
            loss = tf.reduce_mean(present.penalty) - tf.reduce_mean(present.lower_value) + extra_loss()
        return {"critic/loss": critic_loss, **self._actor_step(tape, loss, present)}

    def shared_actor_step(
        self, batch: Batch, objective: Objective, uniforms: tf.Tensor
    ) -> tuple[Statistics, tf.Tensor]:
        """The actor's step and the targets for `critic_step`, from one appraisal of the next states.

        Together they take 12 passes through a network in place of 16, and touch no variable in common.

        The actor climbs the first target critic there. It also gets the states that are no step's next
        one: those where an episode terminates stand in for the unused next state, and a few more rows
        bring in the states where episodes begin. The targets stay still until `move_targets`.
        """
        count = batch.states.shape[0]
        extra = math.ceil(count * _OPENING_SHARE)
        states = tf.where(batch.terminated[:, None] > 0, batch.states, batch.next_states)
        states = tf.concat([states, batch.states[:extra]], 0)
        uniforms = tf.concat([uniforms[0], uniforms[1, :extra]], 0)
        with tf.GradientTape() as tape:
            appraisal = self._appraise(self.target_critic, states, objective, uniforms)
            loss = tf.reduce_mean(appraisal.penalty - appraisal.first_value)
        statistics = self._actor_step(tape, loss, appraisal)
        return statistics, self.targets(batch, objective, appraisal.soft_value[:count])

    def move_targets(self, updates: int = 1) -> None:
        """Moves the target critics as far as so many updates would."""
        self._follow_critic(self._polyak if updates == 1 else 1 - (1 - self._polyak) ** updates)

    def targets(self, batch: Batch, objective: Objective, going_on: tf.Tensor) -> tf.Tensor:
        """payoff + γ (Q′ − penalty′). Only termination, never a time limit, stops the bootstrap."""
        ended = objective.payoff_after_end() / (1 - self._gamma)
        discounts = self._gamma if batch.discounts is None else batch.discounts
        return objective.payoff(batch) + discounts * tf.where(batch.terminated > 0, ended, going_on)

    def _appraise(
        self, critic: TwinCritic, states: tf.Tensor, objective: Objective, uniforms: tf.Tensor
    ) -> _Appraisal:
        distribution = self._policy(states)
        draws = self._policy.sample(distribution, uniforms)
        return _Appraisal(
            *critic.values(states, distribution, draws),
            objective.penalty(states, distribution, draws),
            self._policy.entropy(distribution, draws),
        )

    def critic_step(self, batch: Batch, targets: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            errors = [tf.square(value - targets) for value in self.critic(batch.states, batch.actions)]
            loss = tf.reduce_mean(tf.add_n(errors)) / 2
        return self.critic_adam.descend(loss, flat_gradient(tape, loss, self.critic_adam.parameters))

    def _actor_step(self, tape: tf.GradientTape, loss: tf.Tensor, appraisal: _Appraisal) -> Statistics:
        return {
            "pi/loss": self.policy_adam.descend(loss, flat_gradient(tape, loss, self.policy_adam.parameters)),
            "critic/value": tf.reduce_mean(appraisal.lower_value),
            "pi/penalty": tf.reduce_mean(appraisal.penalty),
            "pi/entropy": tf.reduce_mean(appraisal.entropy),
        }

    def _follow_critic(self, rate: float) -> None:
        self.target_critic.first.follow(self.critic.first, rate)
        self.target_critic.second.follow(self.critic.second, rate)
