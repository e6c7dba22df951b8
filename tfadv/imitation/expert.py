"""The expert's data: demonstrations, checked against the environment that they are meant for."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from tfadv.core.errors import InputError, warn
from tfadv.data.episode import Episode
from tfadv.envs.fields import Fields
from tfadv.envs.spaces import ActionCodec, Choices, ObservationCodec, Vectors

# Time limits are round numbers, and episodes that end by themselves seldom share one.
_ROUND_LENGTH = 50


@dataclasses.dataclass
class Expert:
    """Flat observations and encoded actions, with `terminated` set on the step that ended a task."""

    added_later = ("next_observations", "ending_share")
    stored = ("observations", "actions", "terminated", "mean_return", *added_later)

    observations: np.ndarray
    actions: np.ndarray
    terminated: np.ndarray
    mean_return: float | None
    # Kept only for AIRL, which alone reads them.
    next_observations: np.ndarray | None = None
    # Of all steps, kept or not: a subsample would often miss the endings altogether.
    ending_share: float | None = None

    def __post_init__(self) -> None:
        if self.ending_share is None:
            self.ending_share = float(self.terminated.mean())

    def summary(self) -> dict[str, float]:
        known = {} if self.mean_return is None else {"expert_return": self.mean_return}
        return {**known, "expert_steps": len(self.actions)}

    def only(self, kept: np.ndarray) -> "Expert":
        rows = ("observations", "actions", "terminated", "next_observations")
        return dataclasses.replace(
            self, **{name: getattr(self, name)[kept] for name in rows if getattr(self, name) is not None}
        )


def cut_lengths(episodes: Sequence[Episode], time_limits: set[int], path: str) -> set[int]:
    """The environment's time limits, and the recording's own if it seems to have had another."""
    lengths = [len(each.actions) for each in episodes if each.terminated is not False]
    longest = max(len(each.actions) for each in episodes)
    if longest in time_limits or longest % _ROUND_LENGTH or lengths.count(longest) < 2:
        return time_limits
    warn(
        f"{path}: its {lengths.count(longest)} longest episodes all stop at {longest} steps, "
        "so they are taken to be cut by a time limit, not ended."
    )
    return time_limits | {longest}


def fit_expert(
    episodes: Sequence[Episode],
    observations: ObservationCodec,
    actions: ActionCodec,
    cuts: set[int],
    path: str,
    task: str,
    may_be_whole: bool = False,
) -> Expert:
    """An episode as long as one of `cuts` was cut, not ended, whatever its file says.

    With `may_be_whole`, the layout does not tell discrete actions from continuous ones that are whole.
    """
    try:
        seen = np.concatenate([_shaped(each.observations, observations, "observation") for each in episodes])
        taken = np.concatenate([_shaped(each.actions, actions, "action") for each in episodes])
        places = np.cumsum([len(each.actions) for each in episodes])
        _check_values(seen, observations, "observation", places)
        _check_values(taken, actions, "action", places)
        is_choice = (
            not may_be_whole
            and episodes[0].actions.ndim == 1
            and taken.dtype.kind in "iu"
            and taken.min() >= 0
        )
        if is_choice and not isinstance(actions, Choices):
            raise InputError(
                "its actions are discrete, and the environment's continuous "
                "(which are floats in an array, and the column action_0 in a CSV)"
            )
    except InputError as error:
        raise InputError(
            f"{path} does not fit {task}: {error}. Give the environment that it was recorded in."
        ) from None
    if isinstance(actions, Vectors) and (share := _beyond_bounds(taken, actions, 0).mean()):
        warn(f"{path}: {share:.1%} of action values lie past the bounds of {task}, and are clipped to them.")

    terminated = np.zeros(len(taken), bool)
    for episode, end in zip(episodes, places, strict=True):
        terminated[end - 1] = episode.terminated is not False and len(episode.actions) not in cuts
    returns = [each.rewards.sum() for each in episodes if each.rewards is not None]
    mean_return = float(np.mean(returns)) if returns else None
    return Expert(observations.encode(seen), actions.encode(taken), terminated, mean_return)


def _shaped(values: np.ndarray, codec: ObservationCodec, role: str) -> np.ndarray:
    size = math.prod(codec.shape)
    if values[0].size != size:
        raise InputError(f"each {role} in the file has {values[0].size} values, and the environment's {size}")
    return values.reshape(len(values), *codec.shape)


def _check_values(values: np.ndarray, codec: ObservationCodec, role: str, places: np.ndarray) -> None:
    if isinstance(codec, Choices):
        wrong, allowed = codec.outside(values), f"the environment's are {codec}"
    elif isinstance(codec, Fields) and codec.outside(values).any():
        wrong, allowed = codec.outside(values), "one of its discrete values is not in the observation space"
    elif role == "observation":
        # Many environments stray a little past the bounds that they declare, now and then.
        wrong = _beyond_bounds(values, codec, 0.25).reshape(len(values), -1).max(1)
        wrong &= wrong.mean() > 0.1
        allowed = "it and many others lie far outside the environment's observation space"
    else:
        return
    if wrong.any():
        row = int(wrong.argmax())
        episode = int(np.searchsorted(places, row, "right"))
        step = row - (places[episode - 1] if episode else 0)
        shown = np.array2string(values[row], precision=3, threshold=8)
        raise InputError(f"the {role} at step {step} of episode {episode} is {shown}, and {allowed}")


def _beyond_bounds(values: np.ndarray, codec: Vectors, margin: float) -> np.ndarray:
    """`margin` is a share of the range, on top of an allowance for rounding."""
    low, high = codec.low.astype(np.float64), codec.high.astype(np.float64)
    slack = (margin + 1e-6) * (high - low)
    return (values < low - slack) | (values > high + slack)
