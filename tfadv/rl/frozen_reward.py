"""The reward that an imitation run learned, for training a new agent: `--reward_from`."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tfadv.core.devices import import_tensorflow
from tfadv.core.errors import InputError
from tfadv.core.loading import restore_model
from tfadv.core.logs import Log
from tfadv.core.run_dir import read_description, read_trained_state
from tfadv.core.state import State, fitting_checkpoint, set_state
from tfadv.envs.codecs import spaces_difference
from tfadv.envs.gym import GymEnvironment

if TYPE_CHECKING:
    from tfadv.rl.replay import Batch


class FrozenReward:
    """It goes into the new run's checkpoint, so the run that it came from may move or train on."""

    stored = ("description", "state", "usual_action_reward")

    def __init__(self, description: dict[str, Any], state: State, usual_action_reward: float) -> None:
        self.description, self.state, self.usual_action_reward = description, state, usual_action_reward

    @functools.cached_property
    def model(self) -> Any:
        return restore_model(self.description, self.state)

    def __call__(self, steps: "Batch", gamma: float) -> np.ndarray:
        """The rewards of steps whose states are unscaled: the model has the normaliser that it learned with.

        A step that terminates is also paid for all of the absorbing state that it leads to. No action
        is taken there, so it earns what the expert's usually do: else their sign would decide whether to end.
        """
        rewards, after_end = (each.numpy() for each in self._pay(steps.states, steps.actions))
        return rewards + steps.terminated * (after_end + self.usual_action_reward) * gamma / (1 - gamma)

    @functools.cached_property
    def _pay(self) -> Any:
        from tfadv.rl.policy_model import networks_of

        tf, networks = import_tensorflow(), networks_of(self.model)
        # A graph, not XLA: the number of steps varies, and the model's weights stay on the CPU.
        return tf.function(
            lambda states, actions: (networks.reward(states, actions), networks.reward_after_end()),
            input_signature=[
                tf.TensorSpec([None, each.size]) for each in (networks.observations, networks.actions)
            ],
            autograph=False,
        )


def describe_source(run_dir: str) -> dict[str, Any]:
    """The settings of the run that `--reward_from` names."""
    try:
        description = read_description(Path(run_dir))
    except InputError as error:
        raise InputError(f"--reward_from: {error}") from error
    if description.get("command") != "mdirl" or description.get("env_id") == "bandit":
        raise InputError(f"--reward_from={run_dir} must be a launch.mdirl run on a Gymnasium environment.")
    if description["alg"] == "bc":
        raise InputError(f"--reward_from={run_dir} is a cloning run, which learns no reward.")
    return description


def read_frozen_reward(run_dir: str, environment: GymEnvironment, task: str) -> FrozenReward:
    description, state = describe_source(run_dir), read_trained_state(Path(run_dir))
    with fitting_checkpoint(run_dir):
        agent = state["trainer"]["agent"]
        difference = spaces_difference(
            agent["networks"]["spaces"], environment.observations, environment.actions
        )
        set_state(log := Log("progress", "ep/steps"), agent["log"])
    if difference:
        raise InputError(f"{task} does not fit --reward_from={run_dir}: {difference}.")
    if not log.rows:
        raise InputError(f"--reward_from={run_dir} has not learned a reward yet. Train it for longer.")
    # Only MD-AIRL and RAIRL have a k, and a part of their reward that the absorbing state lacks.
    usual_action_reward = (description["k"] or 0.0) * log.last_row()["disc/rE"]
    return FrozenReward(description, {"agent": {"networks": agent["networks"]}}, usual_action_reward)
