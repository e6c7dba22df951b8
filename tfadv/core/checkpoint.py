"""Stores a state in one .npz file: each array under its path, and the rest as JSON."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from tfadv.core.errors import InputError
from tfadv.core.files import replacing
from tfadv.core.state import State

_JSON_ENTRY = "json"


def write_checkpoint(path: Path, state: State) -> None:
    arrays: dict[str, Any] = {}

    def without_arrays(branch: State, prefix: str) -> State:
        rest = {}
        for name, value in branch.items():
            if isinstance(value, np.ndarray):
                arrays[prefix + name] = value
            else:
                rest[name] = without_arrays(value, f"{prefix}{name}/") if isinstance(value, dict) else value
        return rest

    text = json.dumps(without_arrays(state, ""))
    arrays[_JSON_ENTRY] = np.frombuffer(text.encode(), np.uint8)
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_checkpoint(path: Path) -> State:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            state = json.loads(archive[_JSON_ENTRY].tobytes())
            for entry in set(archive.files) - {_JSON_ENTRY}:
                *parents, name = entry.split("/")
                branch = state
                for parent in parents:
                    branch = branch[parent]
                branch[name] = archive[entry]
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is damaged ({error}). Restore it from a copy, or train again.") from error
    return state
