"""Checks the arrays of a recording, and cuts them into episodes. Every binary layout ends here."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tfadv.core.errors import InputError
from tfadv.data.episode import Episode, describe_unusable, first_unusable

MAX_EPISODES = 5_000_000

Arrays = dict[str, np.ndarray]


class Names(NamedTuple):
    """What a layout calls its arrays. A file may lack the last two."""

    observations: str
    actions: str
    rewards: str = ""
    next_observations: str = ""


@dataclass(frozen=True, eq=False)
class Steps:
    """A file's arrays, in which the episodes lie end to end."""

    path: str
    arrays: Arrays
    names: Names
    episode_numbers: Sequence[int] = range(MAX_EPISODES)  # As the file counts them, for messages.

    def __post_init__(self) -> None:
        for name in (self.names.observations, self.names.actions):
            if self.arrays[name].ndim == 0 or self.arrays[name].size == 0:
                raise InputError(
                    f"{self.path}: the array {name!r} is empty of steps. Record at least one episode."
                )

    def __len__(self) -> int:
        return len(self.arrays[self.names.actions])

    def flags(self, name: str, episodes: int | None = None) -> np.ndarray:
        """An array of one flag for each step, or for each of so many episodes, as booleans."""
        values = self._column(name, *((len(self), "step") if episodes is None else (episodes, "episode")))
        if (wrong := (values != 0) & (values != 1)).any():
            raise InputError(
                f"{self.path}: {name!r} holds values other than 0 and 1, first in row {wrong.argmax()}. "
                "Save it as booleans."
            )
        return values.astype(bool)

    def breaks(self) -> np.ndarray:
        """For each step, whether the next row starts from another observation than this one led to."""
        name, after_name = self.names.observations, self.names.next_observations
        seen, after = self.arrays[name], self.arrays[after_name]
        if len(seen) != len(self) or seen.shape != after.shape:
            raise InputError(
                f"{self.path}: {name!r} has shape {seen.shape} and {after_name!r} {after.shape}, but there "
                f"are {len(self)} actions. Save both with one observation for each step."
            )
        if seen.dtype != after.dtype:  # One may be a rounded copy of the other.
            with np.errstate(over="ignore", invalid="ignore"):
                seen, after = seen.astype(np.float32), after.astype(np.float32)
        # Not !=, under which a NaN would end an episode and so be reported in the wrong one.
        differs = (after[:-1] < seen[1:]) | (after[:-1] > seen[1:])
        return np.append(differs.any(axis=tuple(range(1, differs.ndim))), False)

    def cut(
        self, stops: np.ndarray, terminated: np.ndarray | None = None, keep_action_shape: bool = False
    ) -> list[Episode]:
        """The episodes that end before each of `stops`, the last of which is the number of steps."""
        check_episode_count(self.path, len(stops))
        bounds = np.append(0, stops)
        seen, actions = self.arrays[self.names.observations], self.arrays[self.names.actions]
        after = self.arrays.get(self.names.next_observations)
        rewards = None
        if self.names.rewards in self.arrays:
            rewards = self._column(self.names.rewards, len(self), "step")
        spare = self._spare_observations(len(stops))
        self._check_values(bounds, spare)
        if rewards is not None:
            rewards = rewards.astype(np.float64)
        if actions.shape[1:] == (1,) and actions.dtype.kind in "iu" and not keep_action_shape:
            actions = actions[:, 0]

        episodes = []
        for number, (start, stop) in enumerate(pairwise(bounds.tolist())):
            shift = number * spare
            final = seen[stop + shift, ...] if spare else None if after is None else after[stop - 1, ...]
            episodes.append(
                Episode(
                    observations=seen[start + shift : stop + shift],
                    actions=actions[start:stop],
                    rewards=None if rewards is None else rewards[start:stop],
                    final_observation=final,
                    terminated=None if terminated is None else bool(terminated[number]),
                )
            )
        return episodes

    def _column(self, name: str, rows: int, unit: str) -> np.ndarray:
        values = self.arrays[name]
        if values.shape[:1] != (rows,) or values.size != rows:
            raise InputError(
                f"{self.path}: {name!r} has shape {values.shape}, but there are {rows} {unit}s. "
                f"Save it with one value for each {unit}."
            )
        return values.ravel()

    def _spare_observations(self, episodes: int) -> int:
        """1 if each episode keeps the observation after its last action, else 0."""
        name = self.names.observations
        shape = self.arrays[name].shape
        if shape[0] not in (len(self), len(self) + episodes):
            raise InputError(
                f"{self.path}: {name!r} has shape {shape}, but {len(self)} steps in {episodes} episodes "
                f"need {len(self) + episodes} rows or {len(self)}. Save it with one row for each step, "
                "and one after either every episode or none."
            )
        return int(shape[0] > len(self))

    def _check_values(self, bounds: np.ndarray, spare: int) -> None:
        for name in self.names:
            if name in self.arrays and (index := first_unusable(self.arrays[name])):
                starts = bounds + np.arange(len(bounds)) * (spare if name == self.names.observations else 0)
                episode = int(np.searchsorted(starts, index[0], side="right")) - 1
                column = f", column {', '.join(map(str, index[1:]))}" if index[1:] else ""
                raise InputError(
                    f"{self.path}, episode {self.episode_numbers[episode]}, "
                    f"step {index[0] - starts[episode]}, array {name!r}{column}: "
                    + describe_unusable(self.arrays[name][index])
                )


def check_episode_count(path: str, count: int) -> None:
    if not count:
        raise InputError(f"{path} has no episodes. Record at least one.")
    if count > MAX_EPISODES:
        raise InputError(
            f"{path} has {count:,} episodes or more, and the limit is {MAX_EPISODES:,}. Use a part of it."
        )


def join_episodes(path: str, episodes: dict[int, Arrays], names: Names) -> tuple[Steps, np.ndarray]:
    """Lays numbered episodes end to end, for layouts that store them apart. Also gives their stops."""
    check_episode_count(path, len(episodes))
    first_number, first = next(iter(episodes.items()))
    lengths = []
    for number, arrays in episodes.items():
        where = f"{path}, episode {number}"
        if arrays.keys() != first.keys():
            odd = min(arrays.keys() ^ first.keys())
            raise InputError(
                f"{where}: it or episode {first_number} lacks {odd!r}. Save it in all episodes or in none."
            )
        if empty := [name for name, values in arrays.items() if not (values.ndim and len(values))]:
            raise InputError(f"{where}: {empty[0]!r} is empty of steps. Remove the episode.")
        lengths.append(steps := len(arrays[names.actions]))
        spare = len(first[names.observations]) > lengths[0]
        for name, values in arrays.items():
            needed = (steps + (spare and name == names.observations), *first[name].shape[1:])
            if values.shape != needed:
                raise InputError(
                    f"{where}: {name!r} has shape {values.shape}, but its {steps} steps need {needed}. "
                    "Save every episode alike, or remove this one."
                )
    joined = {name: np.concatenate([arrays[name] for arrays in episodes.values()]) for name in first}
    return Steps(path, joined, names, list(episodes)), np.cumsum(lengths)
