"""Soft actor-critic: the regularised actor-critic on a given reward, with a tuned temperature."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tfadv.core.adam import Adam
from tfadv.core.compiling import Statistics, compiled, finite_means, repeat
from tfadv.core.logs import Row
from tfadv.core.noise import NoiseStream
from tfadv.core.seeds import generator
from tfadv.nets.policies import CategoricalPolicy, GaussianPolicy, Policy
from tfadv.ops.regularizers import categorical_regularizer, q_logarithm
from tfadv.rl import actor_critic
from tfadv.rl.config import Config
from tfadv.rl.networks import PolicyNetworks
from tfadv.rl.replay import Batch

_KEYS = (*actor_critic.KEYS, "pi/temperature")
_LEAST_SCALE = 0.01
# Fewer would leave a core idle for longer at each end of a round; more would pay for more calls.
_STRETCHES = 10
# A target entropy that the policy cannot reach would otherwise move the temperature without end.
_LOG_TEMPERATURE_RANGE = (math.log(1e-6), math.log(1e4))


class Sac(tf.Module):
    """It is the actor-critic's objective too: the reward, less the temperature times Ω."""

    stored = ("actor_critic", "log_temperature", "temperature_adam", "noise")

    def __init__(self, networks: PolicyNetworks, config: Config) -> None:
        super().__init__()
        self._policy, self._config = networks.policy, config
        self._q = config.q if config.reg_type == "tsallis" else 1.0
        self.actor_critic = actor_critic.ActorCritic(
            networks.policy,
            networks.sizes,
            generator(config.seed, "critics"),
            gamma=config.gamma,
            polyak=config.polyak,
            policy_rate=config.lr_pi,
            critic_rate=config.lr_critic,
            activation="normalised_relu" if config.layer_norm else "relu",
        )
        self.log_temperature = tf.Variable(math.log(config.temperature))
        self.temperature_adam = Adam([self.log_temperature], config.lr_temperature)
        self.noise = NoiseStream(config.seed, "updates")
        self.optimisers = (self.actor_critic.critic_adam, self.actor_critic.policy_adam)
        self.compiles_itself = config.actor_pass == "shared"
        self._actor_chain = compiled(self._actor_steps, config.jit)
        self._critic_chain = compiled(self._critic_steps, config.jit)

    @staticmethod
    def make_policy(
        config: Config, discrete: bool, sizes: Sequence[int], dice: np.random.Generator
    ) -> Policy:
        if discrete:
            return CategoricalPolicy(sizes, dice, "relu")
        return GaussianPolicy(sizes, dice, "relu", reach=1.0, least_scale=_LEAST_SCALE)

    def explore(self, steps: int) -> Row:
        """The temperature sees to it."""
        return {}

    def learn(self, batches: Batch) -> Statistics:
        count, batch_size, _ = batches.states.shape
        uniforms = self.noise.uniform([count, 2, batch_size, self._policy.noise_size])
        if self.compiles_itself:
            return self._learn_in_two_chains(batches, uniforms)

        def step(index: tf.Tensor) -> Statistics:
            batch = Batch(*(part[index] for part in batches))
            return self._tuned(self.actor_critic.update(batch, self, uniforms[index]))

        return repeat(step, count, _KEYS)

    def payoff(self, batch: Batch) -> tf.Tensor:
        return batch.rewards

    def payoff_after_end(self) -> tf.Tensor:
        return tf.zeros([])

    def penalty(self, states: tf.Tensor, distribution: Any, draws: tf.Tensor) -> tf.Tensor:
        if isinstance(self._policy, CategoricalPolicy):
            potential = categorical_regularizer("tsallis", self._q).potential(distribution)
        else:
            # Ω = E ln_q π(a). The density is in units of its size at the target entropy, which keeps
            # Ω near zero there in any number of dimensions: it neither pays nor charges for staying alive.
            log_density = self._config.target_entropy - self._policy.entropy(distribution, draws)
            potential = q_logarithm(log_density, self._q)
        return tf.exp(self.log_temperature) * potential

    def _learn_in_two_chains(self, batches: Batch, uniforms: tf.Tensor) -> Statistics:
        """While the critics learn from one stretch's targets, the actor is already on the next."""
        count, parts = uniforms.shape[0], []
        size = math.ceil(count / _STRETCHES)
        for start in range(0, count, size):
            stretch = Batch(*(part[start : start + size] for part in batches))
            statistics, targets = self._actor_chain(stretch, uniforms[start : start + size])
            parts.append({**statistics, "critic/loss": self._critic_chain(stretch, targets)})
        self.actor_critic.move_targets(count)
        return finite_means({key: tf.concat([part[key] for part in parts], 0) for key in _KEYS})

    def _actor_steps(self, batches: Batch, uniforms: tf.Tensor) -> tuple[Statistics, tf.Tensor]:
        def step(inputs: tuple[Batch, tf.Tensor]) -> tuple[Statistics, tf.Tensor]:
            statistics, targets = self.actor_critic.shared_actor_step(inputs[0], self, inputs[1])
            return self._tuned(statistics), targets

        types = {key: tf.float32 for key in _KEYS if key != "critic/loss"}, tf.float32
        return tf.map_fn(step, (batches, uniforms), parallel_iterations=1, fn_output_signature=types)

    def _critic_steps(self, batches: Batch, targets: tf.Tensor) -> tf.Tensor:
        return tf.map_fn(
            lambda inputs: self.actor_critic.critic_step(*inputs),
            (batches, targets),
            parallel_iterations=1,
            fn_output_signature=tf.float32,
        )

    def _tuned(self, statistics: Statistics) -> Statistics:
        """Steps the temperature, and adds it to the actor's statistics."""
        self.temperature_adam.apply((statistics["pi/entropy"] - self._config.target_entropy)[None])
        self.log_temperature.assign(tf.clip_by_value(self.log_temperature, *_LOG_TEMPERATURE_RANGE))
        return {**statistics, "pi/temperature": tf.exp(self.log_temperature)}
