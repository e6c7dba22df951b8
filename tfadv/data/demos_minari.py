"""Demonstrations as Minari saves them: an HDF5 group for each episode."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from tfadv.core.errors import InputError, warn
from tfadv.data.arrays import check_size, reporting_damage
from tfadv.data.episode import Episode
from tfadv.data.files import read_json, read_start
from tfadv.data.hdf5 import Hdf5Reader, is_group, open_hdf5
from tfadv.data.minari_ids import MAIN_FILE, METADATA_FILE
from tfadv.data.steps import Arrays, Names, check_episode_count, join_episodes
from tfadv.data.table import list_names

EPISODE_GROUP = re.compile(r"episode_(0|[1-9]\d{0,8})")

_NAMES = Names("observations", "actions", "rewards")

Space = dict[str, Any]  # As Minari writes a Gymnasium space; empty where unknown.


def read_minari_demos(path: str) -> list[Episode]:
    """Reads a data set's HDF5 file, or the folder that holds it."""
    metadata_path = os.path.join(path if os.path.isdir(path) else os.path.dirname(path), METADATA_FILE)
    metadata = read_json(metadata_path) if os.path.exists(metadata_path) else {}
    if os.path.isdir(path):
        if (storage := metadata.get("data_format", "hdf5")) != "hdf5":
            raise InputError(
                f"{path} is in Minari's {storage} storage, which is not read. "
                "Save the data set with data_format='hdf5'."
            )
        path = os.path.join(path, MAIN_FILE)
    with reporting_damage(metadata_path):
        spaces = {
            role + "s": _parse_space(metadata.get(role + "_space")) for role in ("observation", "action")
        }
    steps, stops = join_episodes(path, _read_groups(path, spaces), _NAMES)
    terminations = steps.flags("terminations") if "terminations" in steps.arrays else None
    episodes = steps.cut(stops, None if terminations is None else terminations[stops - 1])
    if terminations is not None and np.delete(terminations, stops - 1).any():
        warn(f"{path}: ignored 'terminations' that are set before the last step of their episode.")
    if (promised := metadata.get("total_episodes", len(episodes))) != len(episodes):
        warn(f"{path} has {len(episodes)} episodes, but {METADATA_FILE} says {promised!r}. Some may be lost.")
    return episodes


def _parse_space(space: str | Space | None) -> Space:
    return dict(json.loads(space) if isinstance(space, str) else space or {})


def _read_groups(path: str, spaces: dict[str, Space]) -> dict[int, Arrays]:
    read_start(path, 1)
    check_size(path, os.path.getsize(path))
    with open_hdf5(path) as reader:
        check_episode_count(path, len(reader.root))
        matches = {name: EPISODE_GROUP.fullmatch(name) for name in reader.root}
        if unknown := [name for name, match in matches.items() if not match]:
            warn(f"{path}: ignored {list_names(unknown)}, as only groups named episode_N are read.")
        numbers = sorted(int(match[1]) for match in matches.values() if match)
        return {number: _read_group(reader, f"episode_{number}", spaces) for number in numbers}


def _read_group(reader: Hdf5Reader, name: str, spaces: dict[str, Space]) -> Arrays:
    group = reader.member(reader.root, name)
    optional = {key: reader.member(group, key) for key in group if key in ("rewards", "terminations")}
    arrays = dict(zip(optional, reader.read(optional.values()), strict=True))
    for key, space in spaces.items():
        member = reader.member(group, key)
        leaves = reader.read(list(_leaves(reader, member, space)))
        if len({leaf.shape[:1] for leaf in leaves}) != 1:
            raise InputError(
                f"{reader.path}: the parts of '{name}/{key}' differ in length. Correct or remove the episode."
            )
        arrays[key] = np.hstack([_as_rows(leaf) for leaf in leaves]) if is_group(member) else leaves[0]
    return arrays


def _as_rows(leaf: np.ndarray) -> np.ndarray:
    return leaf.reshape(len(leaf), leaf[:1].size)


def _leaves(reader: Hdf5Reader, member: Any, space: Space) -> Iterator[Any]:
    """The arrays under a member, in the order of its Dict or Tuple space."""
    if not is_group(member):
        shape = tuple(space.get("shape", ()))
        if space.get("dtype") == "uint8" and len(shape) > 1 and member.ndim <= 2:
            raise InputError(
                f"{reader.path}: {member.name[1:]!r} holds JPEG images, which are not read. "
                "Save the data set with jpeg_encoding=False."
            )
        yield member
        return
    parts = space.get("subspaces") or {name: {} for name in sorted(member, key=_tuple_order)}
    if isinstance(parts, list):
        parts = {f"_index_{position}": part for position, part in enumerate(parts)}
    # HDF5 turns a key with a slash into nested groups.
    if unknown := sorted(set(member) - {name.split("/")[0] for name in parts}):
        raise InputError(
            f"{reader.path}: {member.name[1:]!r} has {list_names(unknown)}, which its space in "
            f"{METADATA_FILE} lacks. Copy or save the data set again."
        )
    for name, part in parts.items():
        yield from _leaves(reader, reader.member(member, name), part)


def _tuple_order(name: str) -> tuple[int, str]:
    """Sorts a Dict's keys as text, and a Tuple's `_index_2` before its `_index_10`."""
    return len(name) if re.fullmatch(r"_index_\d+", name) else 0, name
