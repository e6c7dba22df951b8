"""Files as bytes, for machines that share no disk."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from tfadv.core.files import PARTIAL_SUFFIX, replacing
from tfadv.core.run_dir import CHECKPOINT, CONFIG, SUMMARY

# By their paths within a folder. None stands for a file that has been deleted.
Files = dict[str, bytes | None]

# After a kill between two files, the folder must still hold a run that can be resumed.
_WRITING_ORDER = {CONFIG: -1, CHECKPOINT: 1, SUMMARY: 2}


def list_files(folder: Path) -> list[str]:
    paths = (Path(parent, name) for parent, _, names in os.walk(folder, followlinks=True) for name in names)
    return [
        path.relative_to(folder).as_posix()
        for path in paths
        if path.is_file() and path.name != ".lock" and not path.name.endswith(PARTIAL_SUFFIX)
    ]


def read_files(folder: Path, names: Iterable[str]) -> Files:
    return {name: (folder / name).read_bytes() for name in names}


def read_input(path: Path) -> Files:
    """A file or a folder, under its own name."""
    names = [f"{path.name}/{name}" for name in list_files(path)] if path.is_dir() else [path.name]
    return read_files(path.parent, names)


def write_files(folder: Path, files: Files) -> None:
    for name in sorted(files, key=lambda name: -2 if files[name] is None else _WRITING_ORDER.get(name, 0)):
        path, content = folder / name, files[name]
        if content is None:
            path.unlink(missing_ok=True)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(content)


def with_paths(files: Files, paths: Mapping[str, str]) -> Files:
    """A run's files, with these settings replaced in its config.json."""
    if (stored := files.get(CONFIG)) is None:
        return files
    return files | {CONFIG: f"{json.dumps({**json.loads(stored), **paths}, indent=2)}\n".encode()}
