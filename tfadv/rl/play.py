"""Scores, shows, records and exports a trained agent: `launch.play`."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tfadv.core.config import DeviceConfig, setting
from tfadv.core.devices import select_device
from tfadv.core.errors import InputError, TrainingError
from tfadv.core.files import output_writer
from tfadv.core.loading import restore_model
from tfadv.core.logs import Row, csv_text
from tfadv.core.plugins import is_plugin
from tfadv.core.run_dir import read_description, read_trained_state, refuse_run_file
from tfadv.core.seeds import generator
from tfadv.core.state import fitting_checkpoint
from tfadv.data.episode import Episode
from tfadv.data.recording import check_recording_path, write_demos
from tfadv.data.video import check_video_path, video_writer
from tfadv.envs.codecs import spaces_difference
from tfadv.envs.display import prepare_filming, prepare_window
from tfadv.envs.environment import Transition
from tfadv.envs.gym import GymEnvironment
from tfadv.envs.task import FACTORY, NO_ENVIRONMENT, EnvFactory, Task
from tfadv.rl.environments import inspect_task, time_limit
from tfadv.rl.evaluation import episode_steps

_COLUMNS = ("episode", "epsilon", "steps", "total_reward")
_FALLBACK_FPS = 30


@dataclasses.dataclass(frozen=True, kw_only=True)
class PlayConfig(DeviceConfig):
    """Each field is the flag of the same name; `python -m launch.play --help` explains them all."""

    load: str | None = setting(None, "The folder of a launch.rl or launch.mdirl run. Required.", path=True)
    episodes: int = setting(10, "Episodes to play.", at_least=1)
    epsilon: float = setting(0.0, "The chance of a uniformly random action.", at_least=0, at_most=1)
    greedy: bool = setting(True, "Take the likeliest action; --nogreedy draws one from the policy.")
    seed: int = setting(0, "Seed of the episodes' starts and of every draw.", at_least=0)
    render: bool = setting(False, "Show the episodes in a window.")
    video: str | None = setting(
        None, "Film the episodes into this .gif or .mp4. Needs no display.", path=True
    )
    record: str | None = setting(None, "Save the episodes to this .npz or .csv, for --demos.", path=True)
    export: str | None = setting(
        None, "Write the greedy policy to this new folder, as a SavedModel.", path=True
    )
    output: str | None = setting(None, "The CSV file for the scores. Default: standard output.", path=True)
    env_id: str | None = setting(None, "Another environment with the same spaces. Default: the run's.")
    env_kwargs: dict | None = setting(None, "Arguments for the environment, as JSON, on top of the run's.")
    max_episode_steps: int | None = setting(
        None, "Steps after which an episode is cut. Default: as in the run.", at_least=1
    )


def play(config: PlayConfig, env_factory: EnvFactory | None = None) -> list[Row]:
    """Writes the files that `config` names, and returns a row for each episode.

    A row has `episode`, `epsilon`, `steps` and `total_reward`. `env_factory` is as in `train`.
    A run that had no environment can be exported without one, and then plays no episode.
    """
    run_dir, write_scores = _check(config), output_writer(config.output)
    description, state = read_description(run_dir), read_trained_state(run_dir)["trainer"]
    if "env_id" not in description:
        raise InputError(f"{run_dir} holds no agent. Give it to launch.{description['command']}, as --load.")
    if config.export and description["command"] == "rl" and is_plugin(description["alg"]):
        raise InputError(f"--export is for the built-in agents, and {run_dir} holds {description['alg']}.")
    if description["env_id"] == "bandit":
        raise InputError(
            f"{run_dir} is a bandit run, which has no episodes to play. "
            f"To score it: python -m launch.mdirl --load={run_dir}"
        )
    inferred = description["env_id"] == NO_ENVIRONMENT
    needs_episodes = config.record or config.video or config.render or config.output
    if inferred and config.export and not (config.env_id or env_factory or needs_episodes):
        _export(_networks(config, description, state), config.export)
        return []
    with contextlib.closing(_environment(config, description, env_factory)) as environment:
        networks, rows, recorded = _networks(config, description, state), [], []
        spaces = networks.spaces
        if difference := spaces_difference(spaces, environment.observations, environment.actions, inferred):
            raise InputError(f"The environment does not fit --load={run_dir}: {difference}.")
        policy = networks.behaviour(None if config.greedy else generator(config.seed, "played draws"))
        if inferred:
            policy = _within_bounds(policy, environment)
        for number, steps in enumerate(_play(environment, policy, config), 1):
            total_reward = sum(float(step.reward[0]) for step in steps)
            rows.append(dict(zip(_COLUMNS, (number, config.epsilon, len(steps), total_reward), strict=True)))
            if config.record:
                recorded.append(_as_episode(steps))
    if config.record:
        write_demos(config.record, recorded)
    if config.export:
        _export(networks, config.export)
    if config.output:
        write_scores(scores_csv(rows))
    return rows


def scores_csv(rows: Sequence[Row]) -> str:
    return csv_text([_COLUMNS, *(list(row.values()) for row in rows)])


def _check(config: PlayConfig) -> Path:
    """Refuses, before any work, whatever could not be written after it. Returns the run's folder."""
    if config.load is None:
        raise InputError("Give --load, the folder of a launch.rl or launch.mdirl run.")
    if config.render and config.video:
        raise InputError("An environment draws to a window or to frames: give --render or --video, not both.")
    if config.render:
        prepare_window()
    if config.video:
        check_video_path(config.video)
        prepare_filming()
    if config.record:
        check_recording_path(config.record)
    if config.record and config.record == config.output:
        raise InputError("--record and --output name the same file. Give each its own.")
    for name in ("record", "output", "export"):
        refuse_run_file(f"--{name}", getattr(config, name))
    if (
        config.export
        and (folder := Path(config.export)).exists()
        and (folder.is_file() or any(folder.iterdir()))
    ):
        raise InputError(f"--export={folder} exists already. Give a new or an empty folder.")
    return Path(config.load)


def _networks(config: PlayConfig, description: dict[str, Any], state: dict[str, Any]) -> Any:
    select_device(config)
    from tfadv.rl.policy_model import networks_of

    with fitting_checkpoint(config.load):
        return networks_of(restore_model(description, state))


def _export(networks: Any, folder: str) -> None:
    from tfadv.rl.export import export_policy

    export_policy(networks, Path(folder))


def _environment(
    config: PlayConfig, description: dict[str, Any], factory: EnvFactory | None
) -> GymEnvironment:
    if factory and config.env_id:
        raise InputError("Give env_id or env_factory, not both.")
    env_id = FACTORY if factory else config.env_id or description["env_id"]
    # The run's arguments and time limit belong to its own environment.
    stored = description if env_id == description["env_id"] else {}
    task = Task(env_id, {**(stored.get("env_kwargs") or {}), **(config.env_kwargs or {})}, factory)
    limit = (
        config.max_episode_steps or stored.get("max_episode_steps") or time_limit(config, inspect_task(task))
    )
    return GymEnvironment(task, limit, "human" if config.render else "rgb_array" if config.video else None)


def _within_bounds(
    policy: Callable[[np.ndarray], np.ndarray], environment: GymEnvironment
) -> Callable[[np.ndarray], np.ndarray]:
    """A file's actions, and so a clone's, can lie past the environment's bounds."""
    return lambda observations: environment.actions.decode(environment.actions.encode(policy(observations)))


def _play(
    environment: GymEnvironment, policy: Callable[[np.ndarray], np.ndarray], config: PlayConfig
) -> Iterator[list[Transition]]:
    """Their starts are not those of any run's evaluation, so a recording gives none of them away."""
    steps_of = functools.partial(episode_steps, environment, policy, config.epsilon, config.seed, "played")
    fps = environment.env.metadata.get("render_fps") or _FALLBACK_FPS
    with video_writer(config.video, fps) if config.video else contextlib.nullcontext() as add_frame:
        for number in range(config.episodes):
            steps: list[Transition] = []
            try:
                for step in steps_of(number):
                    steps.append(step)
                    if add_frame:
                        add_frame(environment.frame())
            except TrainingError as error:
                raise TrainingError(f"After step {len(steps)} of episode {number + 1}, {error}") from error
            yield steps


def _as_episode(steps: Sequence[Transition]) -> Episode:
    whole = Transition(*map(np.concatenate, zip(*steps, strict=True)))
    return Episode(whole.state, whole.action, whole.reward, whole.next_state[-1], bool(whole.terminated[-1]))
