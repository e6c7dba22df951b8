"""Reads demonstrations, recognising the layout from the content."""

import os

from tfadv.core.errors import InputError
from tfadv.data.demos_csv import read_csv_demos
from tfadv.data.demos_imitation import read_imitation_demos
from tfadv.data.episode import Episode
from tfadv.data.files import ZIP_SIGNATURE, binary_kind, read_start
from tfadv.data.npz import array_names
from tfadv.data.table import list_names

# Layouts that are recognised only to be named in a refusal, by a file or an array that gives them away.
_OTHER_FOLDERS = {
    "state.json": "imitation's Arrow folder",
    "data/metadata.json": "a Minari folder",
    "main_data.hdf5": "a Minari folder",
}
_OTHER_ARCHIVES = {
    "episode_starts": "stable-baselines' .npz",
    "terminals": "D4RL's .npz",
    "ś": "the MD-AIRL authors' .npz",
    "xl/workbook.xml": "an Excel workbook",
}


def read_demos(path: str | os.PathLike[str]) -> list[Episode]:
    """The episodes in imitation's .npz or in a CSV, in the order of the file."""
    path = os.fspath(path)
    if os.path.isdir(path):
        kinds = (kind for name, kind in _OTHER_FOLDERS.items() if os.path.exists(os.path.join(path, name)))
        raise _other_layout(path, next(kinds, "a folder"))
    start = read_start(path, 8)
    if ZIP_SIGNATURE.startswith(start[:4]):
        return _read_archive(path)
    if kind := binary_kind(start):
        raise _other_layout(path, kind)
    return read_csv_demos(path)


def _read_archive(path: str) -> list[Episode]:
    names = array_names(path)
    if "acts" in names or "indices" in names:
        return read_imitation_demos(path, names)
    kinds = (kind for name, kind in _OTHER_ARCHIVES.items() if name in names)
    raise _other_layout(path, next(kinds, f"an archive of {list_names(names)}"))


def _other_layout(path: str, kind: str) -> InputError:
    return InputError(
        f"{path} looks like {kind}. Give demonstrations in one of the two layouts that are read: "
        "imitation's .npz (obs, acts, indices) or a CSV (episode, obs_0, ..., action)."
    )
