"""Demonstrations as the `imitation` library saves them: Arrow files with one episode in each row."""

import math
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from tfadv.core.errors import InputError, require_extra
from tfadv.data.arrays import check_size, not_numeric, reporting_damage
from tfadv.data.demos_flat import IMITATION_NAMES, warn_of_unknown_arrays
from tfadv.data.episode import Episode
from tfadv.data.files import read_json, read_start
from tfadv.data.steps import Arrays, check_episode_count, join_episodes

STATE_FILE = "state.json"

_COLUMNS = ("obs", "acts", "rews", "terminal")
_END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"


def read_arrow_demos(path: str) -> list[Episode]:
    """Reads a folder, or one of its Arrow files."""
    require_extra("pyarrow", "arrow", f"Reading {path}")
    shards = _list_shards(path) if os.path.isdir(path) else [path]
    check_size(path, sum(os.path.getsize(shard) for shard in shards if os.path.isfile(shard)))
    episodes: dict[int, Arrays] = {}
    flags, size = [], 0
    for shard in shards:
        with reporting_damage(shard):
            for batch in filter(len, _read_batches(shard)):
                batch.validate(full=True)
                check_size(path, size := size + batch.nbytes)
                check_episode_count(path, len(episodes) + len(batch))
                numbers = len(episodes) + np.arange(len(batch))
                columns = dict(zip(batch.schema.names, batch.columns, strict=True))
                if "terminal" in columns:
                    flags.append(_values(path, "terminal", columns.pop("terminal"), numbers).ravel())
                rows = {name: _rows(path, name, column, numbers) for name, column in columns.items()}
                for row, number in enumerate(numbers.tolist()):
                    episodes[number] = {name: rows[name][row] for name in rows}
    steps, stops = join_episodes(path, episodes, IMITATION_NAMES)
    if flags:
        steps.arrays["terminal"] = np.concatenate(flags)
    return steps.cut(stops, steps.flags("terminal", len(stops)) if flags else None)


def _list_shards(folder: str) -> list[str]:
    state = os.path.join(folder, STATE_FILE)
    with reporting_damage(state):
        names = [entry["filename"] for entry in read_json(state)["_data_files"]]
        if outside := [name for name in names if name != os.path.basename(name)]:
            raise InputError(f"{state} names {outside[0]!r}, which is not in its folder. Save it again.")
        return [os.path.join(folder, name) for name in names]


def _read_batches(shard: str) -> Iterator[Any]:
    """The known columns alone: the others, and `infos` above all, are never decoded."""
    from pyarrow import OSFile, ipc  # type: ignore[import-untyped]

    is_stream = read_start(shard, 6) != b"ARROW1"
    open_reader = ipc.open_stream if is_stream else ipc.open_file
    with OSFile(shard) as file:
        # pyarrow takes a stream that is cut between two batches for a whole one.
        if is_stream and file.read_at(8, file.size() - 8) != _END_OF_STREAM:
            raise EOFError
        file.seek(0)
        names = open_reader(file).schema.names
        if missing := [name for name in ("obs", "acts") if name not in names]:
            raise InputError(f"{shard} has no column {missing[0]!r}. Save it as imitation does.")
        warn_of_unknown_arrays(shard, names, _COLUMNS)
        file.seek(0)
        known = [position for position, name in enumerate(names) if name in _COLUMNS]
        reader = open_reader(file, options=ipc.IpcReadOptions(included_fields=known))
        yield from reader if is_stream else map(reader.get_batch, range(reader.num_record_batches))


def _rows(path: str, name: str, column: Any, episodes: np.ndarray) -> list[np.ndarray]:
    """Each episode's array, from a column of lists."""
    if not _is_list(column := _storage(column)):
        raise InputError(f"{path}: {name!r} is not a list of steps. Save one episode in each row.")
    lengths = _lengths(column)
    values = _values(path, name, column.flatten(), np.repeat(episodes, lengths))
    return np.split(values, np.cumsum(lengths)[:-1])


def _values(path: str, name: str, items: Any, episodes: np.ndarray) -> np.ndarray:
    """Nested lists as one array. `episodes` says to which each item belongs, for messages."""
    shape = [len(items)]

    def refuse_any(wrong: np.ndarray, fault: str) -> None:
        if wrong.any():
            episode = episodes[wrong.argmax() // math.prod(shape[1:])]
            raise InputError(f"{path}, episode {episode}: {name!r} {fault}. Correct or remove the episode.")

    while True:
        items = _storage(items)
        if items.null_count:
            refuse_any(items.is_null().to_numpy(zero_copy_only=False), "has a missing value")
        if not _is_list(items):
            break
        lengths = _lengths(items)
        refuse_any(lengths != lengths[:1], "has rows of different lengths")
        shape.append(lengths.max(initial=0))
        items = items.flatten()
    if not _is_number(items):
        raise not_numeric(path, name, f"{str(items.type).partition('<')[0]} values")
    return items.to_numpy(zero_copy_only=False).reshape(shape)


def _storage(items: Any) -> Any:
    """The plain array under an extension type, such as Hugging Face's Array2D."""
    return getattr(items, "storage", items)


def _is_list(items: Any) -> bool:
    return hasattr(items, "value_lengths")


def _is_number(items: Any) -> bool:
    from pyarrow import types

    return types.is_boolean(items.type) or types.is_integer(items.type) or types.is_floating(items.type)


def _lengths(lists: Any) -> np.ndarray:
    return lists.value_lengths().fill_null(0).to_numpy()
