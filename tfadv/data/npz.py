"""Reads arrays from an .npz without unpickling, and without trusting the sizes that it declares."""

import math
import unicodedata
import zipfile
from collections.abc import Collection
from typing import IO

import numpy as np

from tfadv.data.arrays import check_numeric, check_size, not_numeric, reporting_damage


def array_names(path: str) -> list[str]:
    with reporting_damage(path), zipfile.ZipFile(path) as archive:
        return list(_members(archive))


def read_arrays(path: str, names: Collection[str]) -> dict[str, np.ndarray]:
    """Those of the named arrays that the file has. They must be numeric; no other is opened."""
    with reporting_damage(path), zipfile.ZipFile(path) as archive:
        members = _members(archive)
        wanted = {name: members[name] for name in names if name in members}
        check_size(path, sum(member.file_size for member in wanted.values()))
        arrays = {}
        for name, member in wanted.items():
            with archive.open(member) as stream:
                arrays[name] = _read_array(stream, member.file_size, path, name)
        return arrays


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    # An accented letter, as in the MD-AIRL authors' ś, may be stored as one character or as two.
    return {
        unicodedata.normalize("NFC", member.filename.removesuffix(".npy")): member
        for member in archive.infolist()
    }


def _read_array(stream: IO[bytes], size: int, path: str, name: str) -> np.ndarray:
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise not_numeric(path, name, "pickled objects, which are unsafe to load")
    check_numeric(path, name, dtype)
    # NumPy allocates whatever the header asks for; and zipfile checks the CRC only at a member's end.
    if stream.tell() + math.prod(shape) * dtype.itemsize != size:
        raise ValueError("The array's shape disagrees with its size.")
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False)
