"""Reads arrays from an HDF5 file, without following it into other files or trusting its sizes."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import h5py  # type: ignore[import-untyped]
import numpy as np

from tfadv.core.errors import InputError
from tfadv.data.arrays import check_numeric, check_size, not_numeric, reporting_damage


class Hdf5Reader:
    """An open file, with a count of the bytes unpacked from it."""

    def __init__(self, path: str, root: h5py.Group) -> None:
        self.path, self.root = path, root
        self._bytes_read = 0

    def member(self, group: h5py.Group, name: str) -> Any:
        """The group or the array, still unread, that has this name."""
        for part in name.split("/"):
            if not group.id.links.exists(part.encode()):
                raise InputError(f"{self.path} has no array {_name(group, part)!r}. Save it again.")
            # A soft link may lead through an external one.
            if group.id.links.get_info(part.encode()).type != h5py.h5l.TYPE_HARD:
                raise self._stored_elsewhere(_name(group, part), "a link")
            group = group[part]
        return group

    def read(self, members: Collection[Any]) -> list[np.ndarray]:
        for member in members:
            if is_group(member):
                raise not_numeric(self.path, _name(member), "a group of arrays")
            if member.external or member.is_virtual:
                raise self._stored_elsewhere(_name(member), "stored in other files")
            check_numeric(self.path, _name(member), member.dtype)
            self._bytes_read += member.nbytes
        check_size(self.path, self._bytes_read)
        return [np.asarray(member[()]) for member in members]

    def _stored_elsewhere(self, name: str, how: str) -> InputError:
        return InputError(
            f"{self.path}: {name!r} is {how}, and is not followed. Save the values in the file itself."
        )


@contextmanager
def open_hdf5(path: str) -> Iterator[Hdf5Reader]:
    with reporting_damage(path), h5py.File(path, "r") as root:
        yield Hdf5Reader(path, root)


def is_group(member: Any) -> bool:
    return isinstance(member, h5py.Group)


def array_names(path: str) -> list[str]:
    with open_hdf5(path) as reader:
        # A name that is not UTF-8 comes as bytes.
        return [str(name) for name in reader.root]


def read_arrays(path: str, names: Collection[str]) -> dict[str, np.ndarray]:
    """Those of the named arrays that the file has. They must be numeric; no other is opened."""
    with open_hdf5(path) as reader:
        members = {name: reader.member(reader.root, name) for name in reader.root if name in names}
        return dict(zip(members, reader.read(members.values()), strict=True))


def _name(member: Any, child: str = "") -> str:
    return f"{member.name}/{child}".strip("/")
