"""Trained agents as `tfadv.load` returns them: NumPy in and out, in the environment's own units."""

from typing import Any

import tensorflow as tf
from numpy.typing import ArrayLike

from tfadv.core.errors import InputError
from tfadv.core.seeds import generator
from tfadv.core.state import State, set_state
from tfadv.envs.spaces import Choices, as_batch, codec_from
from tfadv.imitation.bandit_agent import pull_arms
from tfadv.imitation.config import Config
from tfadv.imitation.networks import Networks
from tfadv.ops.regularizers import categorical_regularizer

# A loaded model answers a few states at a time, and should not claim a GPU's memory for that.
_DEVICE = "/CPU:0"


class BanditModel:
    """The bandit has no state, so observations are ignored."""

    def __init__(self, config: Config, state: State) -> None:
        self._logits = state["agent"]["logits"]
        self._arms = Choices(len(self._logits), 0)
        self._generator = generator(config.seed, "loaded model")
        reward_logits = state["agent"]["discriminator"]["reward_logits"]
        with tf.device(_DEVICE):
            self._rewards = categorical_regularizer(config.reg_type, config.q).rewards(reward_logits).numpy()

    def act(self, observation: Any = None, greedy: bool = True) -> int:
        """The likeliest arm, or one drawn from the policy."""
        return int(pull_arms(self._logits, 1, None if greedy else self._generator)[0])

    def reward(self, observations: Any, actions: ArrayLike) -> Any:
        """Ψ_r of one arm, or of each of an array of arms."""
        arms, single = as_batch(actions, self._arms, "actions")
        rewards = self._rewards[arms.astype(int)]
        return float(rewards[0]) if single else rewards


class StateModel:
    def __init__(self, config: Config, state: State) -> None:
        stored = state["agent"]["networks"]
        observations, actions = (codec_from(stored["spaces"][role]) for role in ("observations", "actions"))
        with tf.device(_DEVICE):
            self._networks = Networks(observations, actions, config)
            set_state(self._networks, stored)
        self._actor = self._networks.average_policy.actor()
        self._generator = generator(config.seed, "loaded model")

    def act(self, observation: ArrayLike, greedy: bool = True) -> Any:
        """The action for one observation, ready for `env.step`; or an array of them for a batch."""
        networks = self._networks
        observations, single = as_batch(observation, networks.observations, "observation")
        outputs = self._actor(networks.normaliser(observations), None if greedy else self._generator)
        actions = networks.actions.decode(outputs)
        return networks.actions.native(actions[0]) if single else actions

    def reward(self, observations: ArrayLike, actions: ArrayLike) -> Any:
        """k · Ψ_r(s, a) + k2 · min(b(s), b_max): a float for one pair, or an array for a batch."""
        networks = self._networks
        seen, single = as_batch(observations, networks.observations, "observations")
        taken, _ = as_batch(actions, networks.actions, "actions")
        if len(seen) != len(taken):
            raise InputError(
                f"There are {len(seen)} observations and {len(taken)} actions. Give one of each a step."
            )
        with tf.device(_DEVICE):
            draws = networks.policy.draws(tf.constant(networks.actions.encode(taken)))
            rewards = networks.discriminator.reward(tf.constant(networks.normaliser(seen)), draws).numpy()
        return float(rewards[0]) if single else rewards
