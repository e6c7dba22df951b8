"""From a config to a finished DQN or SAC run. Input is checked before TensorFlow is imported."""

import contextlib
import dataclasses
from collections.abc import Iterator

from tfadv.core.devices import use_device
from tfadv.core.driver import Result, drive
from tfadv.core.plugins import is_plugin
from tfadv.core.run_dir import open_run
from tfadv.core.state import State
from tfadv.envs.task import EnvFactory, Task
from tfadv.rl.config import Config, with_defaults
from tfadv.rl.environments import inspect_task, open_environments, time_limit, with_factory
from tfadv.rl.frozen_reward import FrozenReward, describe_source, read_frozen_reward
from tfadv.rl.loop import EpisodicLoop

_DEFAULT_ENV_ID = "CartPole-v1"


def train(config: Config, env_factory: EnvFactory | None = None) -> Result:
    """Runs, or resumes, DQN or SAC. Raises `InputError` before anything is written.

    `env_factory(**config.env_kwargs)` makes a new environment on each call, in place of `config.env_id`.
    """
    config, state = open_run(config)
    with build_trainer(with_factory(config, env_factory), state, env_factory) as (trainer, config, device):
        return drive(trainer, config, state, f"{config.alg}_{config.env_id}", device)


@contextlib.contextmanager
def build_trainer(
    config: Config, state: State | None = None, env_factory: EnvFactory | None = None
) -> Iterator[tuple[EpisodicLoop, Config, str]]:
    """The trainer on its device, the config with all that the task decided, and the device's name."""
    if state is None:
        config = _with_environment(config)
    task = Task(config.env_id, config.env_kwargs, env_factory)
    inspected = inspect_task(task)
    config = with_defaults(config, inspected.actions, str(task))
    config = dataclasses.replace(config, max_episode_steps=time_limit(config, inspected))
    frozen_reward = None
    if state is not None and "frozen_reward" in state["trainer"]["agent"]:
        frozen_reward = FrozenReward(**state["trainer"]["agent"]["frozen_reward"])
    elif config.reward_from is not None:
        frozen_reward = read_frozen_reward(config.reward_from, inspected, str(task))

    with contextlib.ExitStack() as stack:
        environments = open_environments(task, config, stack)
        device = stack.enter_context(use_device(config, chains=2 if config.actor_pass == "shared" else 1))
        from tfadv.rl.own_agent import OwnAgentAdapter, OwnNetworks
        from tfadv.rl.reward_agent import RewardAgent, make_networks

        spaces = inspected.observations, inspected.actions
        agent = (
            OwnAgentAdapter(OwnNetworks(*spaces, config))
            if is_plugin(config.alg)
            else RewardAgent(make_networks(*spaces, config), config, frozen_reward)
        )
        yield EpisodicLoop(agent, *environments, config, config.num_steps), config, device


def _with_environment(config: Config) -> Config:
    """On the environment that a reward was learned in, a new run also takes its arguments and time limit."""
    if config.reward_from is None:
        return dataclasses.replace(config, env_id=config.env_id or _DEFAULT_ENV_ID)
    source = describe_source(config.reward_from)
    if config.env_id not in (None, source["env_id"]):
        return config
    own = config.env_kwargs or {}
    return dataclasses.replace(
        config,
        env_id=source["env_id"],
        env_kwargs={**(source.get("env_kwargs") or {}), **own} or None,
        max_episode_steps=config.max_episode_steps
        or own.get("max_episode_steps")
        or source["max_episode_steps"],
    )
