"""From a config to a finished run. Input is checked before TensorFlow is imported."""

import contextlib
import dataclasses
from collections.abc import Iterator

from tfadv.core.devices import import_tensorflow, select_device
from tfadv.core.driver import Result, drive
from tfadv.core.errors import InputError
from tfadv.core.run_dir import open_run
from tfadv.core.state import State
from tfadv.data.demos import read_demos
from tfadv.envs.gym import FALLBACK_TIME_LIMIT, GymEnvironment
from tfadv.envs.spaces import Choices
from tfadv.imitation.config import BANDIT, Config, with_data_defaults, with_defaults
from tfadv.imitation.expert import Expert, cut_lengths, fit_expert
from tfadv.rl.loop import EpisodicLoop


def train(config: Config) -> Result:
    """Runs, or resumes, imitation learning. Raises `InputError` before anything is written."""
    config, state = open_run(config)
    config = with_defaults(config)
    with build_trainer(config, state) as (trainer, config, device):
        return drive(trainer, config, state, f"{config.alg}_{config.env_id}_{config.reg_type}", device)


@contextlib.contextmanager
def build_trainer(config: Config, state: State | None = None) -> Iterator[tuple[EpisodicLoop, Config, str]]:
    """The trainer on its device, the config with all that the task decided, and the device's name."""
    with contextlib.ExitStack() as stack:
        if config.env_id == BANDIT:
            device = _enter_device(config, stack)
            yield _bandit_loop(config), config, device
            return
        config, expert = _prepare_task(config, state)
        training = GymEnvironment(config.env_id, config.max_episode_steps, config.render)
        stack.callback(training.close)
        evaluation = GymEnvironment(config.env_id, config.max_episode_steps)
        stack.callback(evaluation.close)
        device = _enter_device(config, stack)

        from tfadv.imitation.agent import ImitationAgent
        from tfadv.imitation.networks import Networks

        agent = ImitationAgent(Networks(training.observations, training.actions, config), expert, config)
        yield EpisodicLoop(agent, training, evaluation, config, config.num_steps), config, device


def _enter_device(config: Config, stack: contextlib.ExitStack) -> str:
    device = select_device(config)
    stack.enter_context(import_tensorflow().device(device))
    return device


def _bandit_loop(config: Config) -> EpisodicLoop:
    from tfadv.imitation.bandit_agent import BanditAgent

    agent = BanditAgent(config)
    step_budget = config.num_steps and config.num_steps + config.burnin_steps
    # The bandit keeps no state between calls, so it can be its own evaluation environment.
    return EpisodicLoop(agent, agent.bandit, agent.bandit, config, step_budget)


def _prepare_task(config: Config, state: State | None) -> tuple[Config, Expert]:
    """Checks the environment and the demonstrations against each other, and settles the time limit."""
    task = GymEnvironment(config.env_id)
    task.close()
    discrete = isinstance(task.actions, Choices)
    if config.reg_type != "shannon" and not discrete:
        raise InputError(
            f"--reg_type={config.reg_type} needs discrete actions, and {config.env_id} has continuous ones. "
            "Use shannon."
        )
    if state is not None:
        # The checkpoint has the demonstrations, so their file may since have moved or changed.
        return config, Expert(**state["trainer"]["agent"]["expert"])
    if config.demos is None:
        raise InputError(f"--env_id={config.env_id} needs --demos, a file of the expert's episodes.")
    episodes = read_demos(config.demos)
    if (config.num_demo or 0) > len(episodes):
        raise InputError(f"--num_demo={config.num_demo}, but {config.demos} has {len(episodes)} episodes.")
    limit = config.max_episode_steps or task.time_limit or FALLBACK_TIME_LIMIT
    cuts = cut_lengths(episodes, {limit, task.time_limit or limit}, config.demos)
    episodes = episodes[: config.num_demo]
    expert = fit_expert(episodes, task.observations, task.actions, cuts, config.demos, config.env_id)
    config = dataclasses.replace(config, max_episode_steps=limit, num_demo=len(episodes))
    return with_data_defaults(config, len(expert.actions), discrete), expert
