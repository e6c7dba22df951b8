"""From a config to a finished run. Input is checked before TensorFlow is imported."""

import contextlib
import dataclasses
from collections.abc import Iterator
from pathlib import Path

from tfadv.core.console import print_line
from tfadv.core.devices import use_device
from tfadv.core.driver import Result, drive
from tfadv.core.errors import InputError, warn
from tfadv.core.run_dir import open_run
from tfadv.core.state import State
from tfadv.data.demos import describe_demos, read_demos
from tfadv.envs.gym import GymEnvironment
from tfadv.envs.spaces import Choices
from tfadv.envs.task import EnvFactory, Task
from tfadv.imitation.config import BANDIT, Config, with_data_defaults, with_defaults
from tfadv.imitation.expert import Expert, cut_lengths, fit_expert
from tfadv.rl.environments import inspect_task, open_environments, time_limit, with_factory
from tfadv.rl.loop import EpisodicLoop

# One file for each environment, named after it. examples/make_recordings.py remakes them.
RECORDINGS = Path(__file__).parent / "recordings"


def train(config: Config, env_factory: EnvFactory | None = None) -> Result:
    """Runs, or resumes, imitation learning. Raises `InputError` before anything is written.

    `env_factory(**config.env_kwargs)` makes a new environment on each call, in place of `config.env_id`.
    """
    config, state = open_run(config)
    with build_trainer(with_factory(config, env_factory), state, env_factory) as (trainer, config, device):
        return drive(trainer, config, state, f"{config.alg}_{config.env_id}_{config.reg_type}", device)


@contextlib.contextmanager
def build_trainer(
    config: Config, state: State | None = None, env_factory: EnvFactory | None = None
) -> Iterator[tuple[EpisodicLoop, Config, str]]:
    """The trainer on its device, the config with all that the task decided, and the device's name."""
    config = with_defaults(config)
    with contextlib.ExitStack() as stack:
        if config.env_id == BANDIT:
            device = stack.enter_context(use_device(config))
            yield _bandit_loop(config), config, device
            return
        task = Task(config.env_id, config.env_kwargs, env_factory)
        inspected = inspect_task(task)
        config, expert = _prepare_task(config, state, task, inspected)
        environments = open_environments(task, config, stack)
        device = stack.enter_context(use_device(config))

        from tfadv.imitation.agent import ImitationAgent
        from tfadv.imitation.networks import Networks

        agent = ImitationAgent(Networks(inspected.observations, inspected.actions, config), expert, config)
        yield EpisodicLoop(agent, *environments, config, config.num_steps), config, device


def _bandit_loop(config: Config) -> EpisodicLoop:
    from tfadv.imitation.bandit_agent import BanditAgent

    agent = BanditAgent(config)
    step_budget = config.num_steps and config.num_steps + config.burnin_steps
    # The bandit keeps no state between calls, so it can be its own evaluation environment.
    return EpisodicLoop(agent, agent.bandit, agent.bandit, config, step_budget)


def _prepare_task(
    config: Config, state: State | None, task: Task, inspected: GymEnvironment
) -> tuple[Config, Expert]:
    """Checks the environment and the demonstrations against each other, and settles the time limit."""
    discrete = isinstance(inspected.actions, Choices)
    if config.reg_type != "shannon" and not discrete:
        raise InputError(
            f"--reg_type={config.reg_type} needs discrete actions, and {task} has continuous ones. "
            "Use shannon."
        )
    if state is not None:
        # The checkpoint has the demonstrations, so their file may since have moved or changed.
        return config, Expert(**state["trainer"]["agent"]["expert"])
    path, source = (config.demos, config.demos) if config.demos else _built_in_recording(config, task)
    episodes = read_demos(
        path,
        obs_columns=config.obs_columns,
        action_columns=config.action_columns,
        episode_column=config.episode_column,
    )
    if (config.num_demo or 0) > len(episodes):
        raise InputError(f"--num_demo={config.num_demo}, but {source} has {len(episodes)} episodes.")
    limit = time_limit(config, inspected)
    cuts = cut_lengths(episodes, {limit, inspected.time_limit or limit}, source)
    used = episodes[: config.num_demo]
    expert = fit_expert(
        used, inspected.observations, inspected.actions, cuts, source, str(task), bool(config.action_columns)
    )
    if "stdout" in config.log_formats:
        print_line(f"Read {source}: {describe_demos(episodes)}")
        if len(used) < len(episodes):
            print_line(f"Using the first {describe_demos(used)}")
    config = dataclasses.replace(config, max_episode_steps=limit, num_demo=len(used))
    return with_data_defaults(config, len(expert.actions), discrete), expert


def _built_in_recording(config: Config, task: Task) -> tuple[str, str]:
    """Its path, and what messages call it."""
    recordings = {path.stem: path for path in sorted(RECORDINGS.glob("*.npz"))}
    if config.env_id not in recordings:
        raise InputError(
            f"{task} needs --demos, a file of the expert's episodes. "
            f"There are built-in ones only for {', '.join(recordings)}."
        )
    if config.env_kwargs:
        warn(
            f"The built-in recording is of {config.env_id} without --env_kwargs, where its expert may differ."
        )
    return str(recordings[config.env_id]), f"the built-in recording of {config.env_id}"
