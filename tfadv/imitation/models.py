"""Trained agents as `tfadv.load` returns them: NumPy in and out, in the environment's own units."""

from typing import Any

import tensorflow as tf
from numpy.typing import ArrayLike

from tfadv.core.errors import InputError
from tfadv.core.run_dir import config_from
from tfadv.core.seeds import generator
from tfadv.core.state import State
from tfadv.envs.codecs import as_batch
from tfadv.envs.spaces import Choices
from tfadv.imitation.bandit_agent import pull_arms
from tfadv.imitation.config import BANDIT, Config
from tfadv.imitation.networks import Networks
from tfadv.ops.regularizers import categorical_regularizer
from tfadv.rl.policy_model import DEVICE, PolicyModel


class BanditModel:
    """The bandit has no state, so observations are ignored."""

    def __init__(self, config: Config, state: State) -> None:
        self._logits = state["agent"]["logits"]
        self._arms = Choices(len(self._logits), 0)
        self._generator = generator(config.seed, "loaded model")
        reward_logits = state["agent"]["discriminator"]["reward_logits"]
        with tf.device(DEVICE):
            self._rewards = categorical_regularizer(config.reg_type, config.q).rewards(reward_logits).numpy()

    def act(self, observation: Any = None, greedy: bool = True) -> int:
        """The likeliest arm, or one drawn from the policy."""
        return int(pull_arms(self._logits, 1, None if greedy else self._generator)[0])

    def reward(self, observations: Any, actions: ArrayLike) -> Any:
        """Ψ_r of one arm, or of each of an array of arms."""
        arms, single = as_batch(actions, self._arms, "actions")
        rewards = self._rewards[arms.astype(int)]
        return float(rewards[0]) if single else rewards


class StateModel(PolicyModel[Networks]):
    def reward(self, observations: Any, actions: ArrayLike) -> Any:
        """The learned reward: a float for one pair, or an array for a batch."""
        networks = self._networks
        if networks.discriminator is None:
            raise InputError("This is a cloning run, which learns no reward. Train with --alg=mdirl for one.")
        seen, single = as_batch(observations, networks.observations, "observations")
        taken, _ = as_batch(actions, networks.actions, "actions")
        if len(seen) != len(taken):
            raise InputError(
                f"There are {len(seen)} observations and {len(taken)} actions. Give one of each a step."
            )
        with tf.device(DEVICE):
            encoded = networks.observations.encode(seen), networks.actions.encode(taken)
            rewards = networks.reward(*map(tf.constant, encoded)).numpy()
        return float(rewards[0]) if single else rewards


def restore_model(description: dict[str, Any], state: State) -> BanditModel | StateModel:
    config = config_from(description, Config)
    return BanditModel(config, state) if config.env_id == BANDIT else StateModel(Networks, config, state)
