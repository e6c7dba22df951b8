"""Finds Minari's data sets on this computer. Nothing is downloaded."""

import os
import re
from pathlib import Path

from tfadv.core.errors import InputError
from tfadv.data.table import list_names

MAIN_FILE = "main_data.hdf5"
METADATA_FILE = "metadata.json"

_VERSIONED_ID = re.compile(r"([\w-][\w.-]*/)*[\w.-]+-v\d+")


def minari_data_folder(folder: str) -> str | None:
    """Where a data set keeps its files, given that folder or the one above it."""
    places = (os.path.join(folder, "data"), folder)
    files = (os.path.join(place, name) for name in (MAIN_FILE, METADATA_FILE) for place in places)
    return next((os.path.dirname(file) for file in files if os.path.exists(file)), None)


def resolve_minari_id(path: str) -> str:
    """The folder of the data set that a missing path names; the path itself if it is no id."""
    absolute = Path(os.path.abspath(path))
    # The command line has made an id into a path under the current folder.
    if not path or not absolute.is_relative_to(Path.cwd()):
        return path
    dataset_id = absolute.relative_to(Path.cwd()).as_posix()
    root = Path(os.path.expanduser(os.environ.get("MINARI_DATASETS_PATH") or "~/.minari/datasets"))
    if minari_data_folder(str(root / dataset_id)):
        return str(root / dataset_id)
    if not _VERSIONED_ID.fullmatch(dataset_id):
        return path
    local = sorted(
        file.parents[1].relative_to(root).as_posix() for file in root.glob(f"*/**/data/{MAIN_FILE}")
    )
    raise InputError(
        f"{path} does not exist, and {dataset_id!r} is not among the Minari data sets in {root} "
        f"({list_names(local) or 'there are none'}). Check the name, set MINARI_DATASETS_PATH, "
        f"or run: minari download {dataset_id}"
    )
