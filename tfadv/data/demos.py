"""Reads demonstrations, recognising the layout from the content."""

import os
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from tfadv.core.errors import InputError
from tfadv.data import npz
from tfadv.data.demos_arrow import STATE_FILE, read_arrow_demos
from tfadv.data.demos_csv import read_csv_demos
from tfadv.data.demos_flat import read_flat_demos
from tfadv.data.episode import Episode
from tfadv.data.files import ARROW_SIGNATURES, HDF5_SIGNATURE, ZIP_SIGNATURE, binary_kind, read_start
from tfadv.data.minari_ids import minari_data_folder, resolve_minari_id


def read_demos(
    path: str | os.PathLike[str],
    *,
    obs_columns: Sequence[str] | None = None,
    action_columns: Sequence[str] | None = None,
    episode_column: str | None = None,
) -> list[Episode]:
    """The episodes in a file, a folder or a local Minari data set, in the order of their recording.

    The keywords name the columns of a CSV, in place of obs_0, ..., action and episode.
    """
    path = os.fspath(path)
    if not os.path.lexists(path):
        path = resolve_minari_id(path)
    read = _binary_reader(path)
    if read is None:
        return read_csv_demos(path, obs_columns, action_columns, episode_column)
    columns = {"obs_columns": obs_columns, "action_columns": action_columns, "episode_column": episode_column}
    if given := [f"--{flag}" for flag, names in columns.items() if names]:
        raise InputError(f"{path} is not a CSV, so it has no columns to name. Remove {' and '.join(given)}.")
    return read()


def describe_demos(episodes: Sequence[Episode]) -> str:
    """One line on what was read, and on what is missing from it."""
    counts = {"episode": len(episodes), "step": sum(len(episode.actions) for episode in episodes)}
    facts = [f"{count:,} {unit}{'' if count == 1 else 's'}" for unit, count in counts.items()]
    if returns := [episode.rewards.sum() for episode in episodes if episode.rewards is not None]:
        mean = np.mean(returns)
        facts.append(f"mean return {mean:{'.0f' if abs(mean) >= 100 else '.3g'}}")
    else:
        facts.append("no rewards")
    if all(episode.terminated is None for episode in episodes):
        facts.append("no end flags")
    return ", ".join(facts)


def _binary_reader(path: str) -> Callable[[], list[Episode]] | None:
    """What reads the path, unless it holds text."""
    if os.path.isdir(path):
        if os.path.exists(os.path.join(path, STATE_FILE)):
            return partial(read_arrow_demos, path)
        if data_folder := minari_data_folder(path):
            return partial(_read_hdf5, data_folder)
        raise InputError(
            f"{path} is a folder with neither imitation's {STATE_FILE} nor Minari's data/main_data.hdf5. "
            "Give the folder that holds one of them, or a file."
        )
    start = read_start(path, 8)
    if ZIP_SIGNATURE.startswith(start[:4]):
        return partial(_read_npz, path)
    if start.startswith(HDF5_SIGNATURE):
        return partial(_read_hdf5, path)
    if start.startswith(ARROW_SIGNATURES):
        return partial(read_arrow_demos, path)
    if kind := binary_kind(start):
        raise _other_format(path, kind)
    return None


def _read_npz(path: str) -> list[Episode]:
    names = npz.array_names(path)
    if "xl/workbook.xml" in names:
        raise _other_format(path, "an Excel workbook")
    return read_flat_demos(path, names, npz.read_arrays)


def _read_hdf5(path: str) -> list[Episode]:
    """Reads an HDF5 file, or Minari's folder around one."""
    # These import h5py, which would slow `import tfadv`.
    from tfadv.data import hdf5
    from tfadv.data.demos_minari import EPISODE_GROUP, read_minari_demos

    if os.path.isdir(path) or any(map(EPISODE_GROUP.fullmatch, names := hdf5.array_names(path))):
        return read_minari_demos(path)
    return read_flat_demos(path, names, hdf5.read_arrays)


def _other_format(path: str, kind: str) -> InputError:
    return InputError(
        f"{path} looks like {kind}. Save the demonstrations as a CSV (episode, obs_0, ..., action), "
        "or in the layout of imitation, stable-baselines, D4RL or Minari."
    )
