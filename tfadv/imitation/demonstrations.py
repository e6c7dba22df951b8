"""From a run's settings to the expert's steps that it learns from."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from gymnasium import spaces

from tfadv.core.errors import InputError, warn
from tfadv.core.seeds import generator
from tfadv.data.demos import read_demos
from tfadv.data.episode import Episode
from tfadv.envs import multigoal
from tfadv.envs.codecs import action_codec, observation_codec
from tfadv.envs.spaces import ActionCodec, BoundedVectors, ObservationCodec
from tfadv.imitation.config import Config
from tfadv.imitation.expert import Expert

# One file for each environment, named after it. examples/make_recordings.py remakes them.
RECORDINGS = Path(__file__).parent / "recordings"


def read_episodes(config: Config, task: str) -> tuple[list[Episode], str]:
    """All the episodes of `--demos`, or else the built-in ones, and what messages call them."""
    if config.demos is not None:
        path = source = config.demos
    elif config.env_id == multigoal.ENV_ID:
        return multigoal.expert_episodes(), f"the built-in expert of {config.env_id}"
    else:
        path, source = _built_in_recording(config, task), f"the built-in recording of {config.env_id}"
    names = ("obs_columns", "action_columns", "episode_column")
    return read_demos(path, **{name: getattr(config, name) for name in names}), source


def kept_steps(episodes: Sequence[Episode], config: Config) -> np.ndarray:
    """Which steps `--subsample` keeps, of all the episodes end to end."""
    lengths = [len(each.actions) for each in episodes]
    offsets = generator(config.seed, "subsample").integers(config.subsample, size=len(episodes))
    kept = np.concatenate(
        [np.arange(n) % config.subsample == k for n, k in zip(lengths, offsets, strict=True)]
    )
    if not kept.any():
        raise InputError(
            f"With --subsample={config.subsample} no step is left of episodes of at most {max(lengths)}. "
            "Give a smaller number, or longer episodes."
        )
    return kept


def within_kept_range(episodes: Sequence[Episode], kept: np.ndarray) -> list[Episode]:
    """Clips the other steps' actions, so that they cannot widen an inferred space."""
    taken = np.concatenate([each.actions for each in episodes])[kept]
    bounds = taken.min(0), taken.max(0)
    return [dataclasses.replace(each, actions=np.clip(each.actions, *bounds)) for each in episodes]


def inferred_codecs(
    episodes: Sequence[Episode], source: str, continuous: bool
) -> tuple[ObservationCodec, ActionCodec]:
    """One whole number a step is a choice. Other actions are bounded by the least and the greatest seen."""
    taken = np.concatenate([each.actions for each in episodes])
    actions: spaces.Space
    if taken.ndim == 1 and taken.dtype.kind in "iub" and not continuous:
        first = min(0, int(taken.min()))
        actions = spaces.Discrete(int(taken.max()) - first + 1, start=first)
    else:
        taken = taken.astype(np.float32).reshape(len(taken), *(taken.shape[1:] or [1]))
        actions = spaces.Box(taken.min(0), taken.max(0))
    observations = spaces.Box(-np.inf, np.inf, episodes[0].observations.shape[1:] or (1,))
    try:
        return observation_codec(observations), action_codec(actions)
    except InputError as error:
        raise InputError(f"{source}: {str(error).partition('. ')[0]}.") from None


def with_next_observations(
    expert: Expert, episodes: Sequence[Episode], observations: ObservationCodec, kept: np.ndarray
) -> tuple[Expert, np.ndarray]:
    """For AIRL. It also returns `kept`, less the steps whose next observation is needed and unknown."""
    following, kept = np.roll(expert.observations, -1, 0), kept.copy()
    for episode, last in zip(episodes, np.cumsum([len(each.actions) for each in episodes]) - 1, strict=True):
        if episode.final_observation is None:
            following[last] = expert.observations[last]
            kept[last] &= expert.terminated[last]
        else:
            following[last] = observations.encode(episode.final_observation.reshape(1, *observations.shape))
    if not kept.any():
        raise InputError("--alg=airl needs each step's next observation, and no kept step has one.")
    return dataclasses.replace(expert, next_observations=following), kept


def with_noise(expert: Expert, actions: ActionCodec, config: Config) -> Expert:
    """Applies `--noise_lvl` to the actions as the environment took them, within its bounds."""
    if not config.noise_lvl:
        return expert
    assert isinstance(actions, BoundedVectors)
    noisy = generator(config.seed, "action noise").normal(actions.decode(expert.actions), config.noise_lvl)
    return dataclasses.replace(expert, actions=actions.encode(noisy))


def _built_in_recording(config: Config, task: str) -> str:
    recordings = {path.stem: path for path in sorted(RECORDINGS.glob("*.npz"))}
    if config.env_id not in recordings:
        raise InputError(
            f"{task} needs --demos, a file of the expert's episodes. "
            f"There are built-in ones only for {', '.join(recordings)} and {multigoal.ENV_ID}."
        )
    if config.env_kwargs:
        warn(
            f"The built-in recording is of {config.env_id} without --env_kwargs, where its expert may differ."
        )
    return str(recordings[config.env_id])
