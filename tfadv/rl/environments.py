"""From a run's settings to its environments."""

import contextlib
import dataclasses
from typing import Any, TypeVar

from tfadv.core.config import given_settings
from tfadv.core.errors import InputError
from tfadv.envs.display import prepare_window
from tfadv.envs.gym import GymEnvironment, GymVector
from tfadv.envs.task import FACTORY, EnvFactory, Task
from tfadv.rl.loop_config import LoopConfig

# Without a limit, one evaluation of a policy that never ends its episode would never end.
FALLBACK_TIME_LIMIT = 1000

ConfigT = TypeVar("ConfigT", bound=LoopConfig)


def with_factory(config: ConfigT, env_factory: EnvFactory | None) -> ConfigT:
    """Marks the run as one whose environment comes from a function."""
    if env_factory is None or config.env_id == FACTORY:
        return config
    if config.resume or "env_id" in given_settings(config):
        raise InputError(f"The environment is --env_id={config.env_id}, so leave env_factory out.")
    return dataclasses.replace(config, env_id=FACTORY)


def inspect_task(task: Task) -> GymEnvironment:
    """A closed environment, for its spaces and its own time limit."""
    environment = GymEnvironment(task)
    environment.close()
    return environment


def time_limit(config: Any, inspected: GymEnvironment) -> int:
    return config.max_episode_steps or inspected.time_limit or FALLBACK_TIME_LIMIT


def open_environments(
    task: Task, config: LoopConfig, stack: contextlib.ExitStack
) -> tuple[GymEnvironment | GymVector, GymEnvironment]:
    """One for training and one for evaluation, which `stack` closes. A window shows the first copy."""
    if config.render:
        prepare_window()
    made = []
    for number in range(config.num_envs + 1):
        render_mode = "human" if config.render and number == 0 else None
        made.append(GymEnvironment(task, config.max_episode_steps, render_mode))
        stack.callback(made[-1].close)
    if made[0].env.unwrapped is made[1].env.unwrapped:
        raise InputError(f"{task} gave the same environment twice. Make a new one on each call.")
    *copies, evaluation = made
    return (GymVector(copies) if len(copies) > 1 else copies[0]), evaluation
