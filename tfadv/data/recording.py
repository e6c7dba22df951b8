"""Writes episodes in the layouts that `read_demos` reads."""

from collections.abc import Sequence
from pathlib import Path
from typing import IO

import numpy as np

from tfadv.core.errors import InputError
from tfadv.core.files import replacing
from tfadv.data.destination import check_destination, reporting_failure
from tfadv.data.episode import Episode


def check_recording_path(path: str) -> None:
    check_destination("--record", path, list(_WRITERS))


def write_demos(path: str, episodes: Sequence[Episode]) -> None:
    """Writes imitation's .npz or a CSV. Episodes must have rewards, final_observation and terminated."""
    write = _WRITERS[check_destination("--record", path, list(_WRITERS))]
    if not episodes:
        raise InputError(f"--record={path}: there is nothing to write. Play at least one episode.")
    with reporting_failure("--record", path), replacing(Path(path).resolve()) as file:
        write(file, episodes)


def _write_npz(file: IO[bytes], episodes: Sequence[Episode]) -> None:
    stops = np.cumsum([len(each.actions) for each in episodes])
    np.savez_compressed(
        file,
        obs=np.concatenate(
            [np.append(each.observations, np.array([each.final_observation]), 0) for each in episodes]
        ),
        acts=np.concatenate([each.actions for each in episodes]),
        rews=np.concatenate([np.asarray(each.rewards, np.float64) for each in episodes]),
        terminal=np.array([each.terminated for each in episodes], bool),
        indices=stops[:-1],
        # imitation's loader needs a row of `infos` for each step, but not that it be a pickled dict.
        infos=np.zeros(stops[-1], bool),
    )


def _write_csv(file: IO[bytes], episodes: Sequence[Episode]) -> None:
    observation, action = episodes[0].observations[0], episodes[0].actions[0]
    obs_names = [f"obs_{position}" for position in range(observation.size)]
    action_names = [f"action_{position}" for position in range(action.size)] if action.ndim else ["action"]
    _write_row(file, ["episode", *obs_names, *action_names, "reward", "terminated", "truncated"])
    for number, episode in enumerate(episodes):
        ends = np.zeros((len(episode.actions), 2), int)
        ends[-1, 0 if episode.terminated else 1] = 1
        columns = (episode.observations, episode.actions, np.asarray(episode.rewards), ends)
        for parts in zip(*map(_cells, columns), strict=True):
            _write_row(file, [number, *(cell for part in parts for cell in part)])


def _cells(values: np.ndarray) -> list[list[float]]:
    """Python's numbers, whose text gives back exactly the same value, float32 or float64."""
    return (values.astype(int) if values.dtype == bool else values).reshape(len(values), -1).tolist()


def _write_row(file: IO[bytes], cells: Sequence[object]) -> None:
    file.write(f"{','.join(map(str, cells))}\n".encode())


_WRITERS = {".npz": _write_npz, ".csv": _write_csv}
