"""From a config to a finished run. Input is checked before TensorFlow is imported."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tfadv.core.console import print_line
from tfadv.core.devices import use_device
from tfadv.core.driver import Result, drive
from tfadv.core.errors import InputError
from tfadv.core.logs import Row
from tfadv.core.run_dir import open_run
from tfadv.core.state import State, fitting_checkpoint
from tfadv.data.demos import describe_demos
from tfadv.envs import multigoal
from tfadv.envs.codecs import codec_from, outline
from tfadv.envs.spaces import ActionCodec, Choices, ObservationCodec
from tfadv.envs.task import NO_ENVIRONMENT, EnvFactory, Task
from tfadv.imitation import demonstrations
from tfadv.imitation.config import BANDIT, Config, check_against_actions, with_data_defaults, with_defaults
from tfadv.imitation.expert import Expert, cut_lengths, fit_expert
from tfadv.rl.environments import inspect_task, open_environments, time_limit, with_factory
from tfadv.rl.loop import EpisodicLoop


class _Lesson(NamedTuple):
    observations: ObservationCodec
    actions: ActionCodec
    expert: Expert
    # What was read, for the console.
    notes: Sequence[str] = ()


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
) -> Iterator[tuple[Any, Config, str]]:
    """The trainer on its device, the config with all that the task decided, and the device's name."""
    config = with_defaults(config)
    with contextlib.ExitStack() as stack:
        if config.env_id == BANDIT:
            device = stack.enter_context(use_device(config))
            yield _bandit_loop(config), config, device
            return
        task = (
            None if config.env_id == NO_ENVIRONMENT else Task(config.env_id, config.env_kwargs, env_factory)
        )
        if state is None:
            config, lesson = _new_lesson(config, task)
        else:
            lesson = _stored_lesson(config, state, task)
        environments = open_environments(task, config, stack) if task else (None, None)
        device = stack.enter_context(use_device(config))
        if lesson.notes and "stdout" in config.log_formats:
            print_line("\n".join(lesson.notes))
        yield _trainer_with_states(config, lesson, *environments), config, device


def _bandit_loop(config: Config) -> EpisodicLoop:
    from tfadv.imitation.bandit_agent import BanditAgent

    agent = BanditAgent(config)
    step_budget = config.num_steps and config.num_steps + config.burnin_steps
    # The bandit keeps no state between calls, so it can be its own evaluation environment.
    return EpisodicLoop(agent, agent.bandit, agent.bandit, config, step_budget)


def _trainer_with_states(config: Config, lesson: _Lesson, training: Any, evaluation: Any) -> Any:
    from tfadv.imitation.agent import ImitationAgent
    from tfadv.imitation.cloning_trainer import Clone, CloningTrainer
    from tfadv.imitation.multigoal_report import report_goals
    from tfadv.imitation.networks import Networks

    networks = Networks(lesson.observations, lesson.actions, config)

    def report(run_dir: Path) -> Row:
        return report_goals(networks, config, run_dir) if config.env_id == multigoal.ENV_ID else {}

    if config.alg == "bc":
        return CloningTrainer(Clone(networks, lesson.expert, config), evaluation, config, report)
    agent = ImitationAgent(networks, lesson.expert, config, report)
    return EpisodicLoop(agent, training, evaluation, config, config.num_steps)


def _stored_lesson(config: Config, state: State, task: Task | None) -> _Lesson:
    """The checkpoint has the demonstrations, so their file may since have moved or changed."""
    with fitting_checkpoint(config.run_dir):
        agent = state["trainer"]["agent"]
        expert, spaces = Expert(**agent["expert"]), agent["networks"]["spaces"]
    if task is None:
        return _Lesson(codec_from(spaces["observations"]), codec_from(spaces["actions"]), expert)
    inspected = inspect_task(task)
    return _Lesson(inspected.observations, inspected.actions, expert)


def _new_lesson(config: Config, task: Task | None) -> tuple[Config, _Lesson]:
    """Checks the environment and the demonstrations against each other, and settles the time limit."""
    inspected = inspect_task(task) if task else None
    episodes, source = demonstrations.read_episodes(config, str(task))
    if (config.num_demo or 0) > len(episodes):
        raise InputError(f"--num_demo={config.num_demo}, but {source} has {len(episodes)} episodes.")
    used, name = episodes[: config.num_demo], str(task or source)
    notes = [f"Read {source}: {describe_demos(episodes)}"]
    if len(used) < len(episodes):
        notes.append(f"Using the first {describe_demos(used)}")
    kept = demonstrations.kept_steps(used, config)
    if inspected is None:
        used, limit, cuts = demonstrations.within_kept_range(used, kept), None, set()
        observations, actions = demonstrations.inferred_codecs(used, source, config.continuous_actions)
        notes.append(f"Observations are {outline(observations)}; actions are {outline(actions, bounds=True)}")
        if isinstance(actions, Choices):
            notes.append("If those numbers are amounts and not choices, give --continuous_actions")
    else:
        observations, actions = inspected.observations, inspected.actions
        limit = time_limit(config, inspected)
        cuts = cut_lengths(episodes, {limit, inspected.time_limit or limit}, source)
    discrete = isinstance(actions, Choices)
    check_against_actions(config, discrete, name)
    may_be_whole = bool(config.action_columns or config.continuous_actions)
    expert = fit_expert(used, observations, actions, cuts, source, name, may_be_whole)
    if config.alg == "airl":
        expert, kept = demonstrations.with_next_observations(expert, used, observations, kept)
    if not kept.all():
        expert = expert.only(kept)
        notes.append(f"Keeping {kept.sum():,} of {len(kept):,} steps")
    expert = demonstrations.with_noise(expert, actions, config)
    config = dataclasses.replace(config, max_episode_steps=limit, num_demo=len(used))
    config = with_data_defaults(config, len(expert.actions), int(observations.continuous.sum()), discrete)
    return config, _Lesson(observations, actions, expert, notes)
