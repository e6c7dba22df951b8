"""Reads arrays from an .npz without unpickling, and without trusting the sizes that it declares."""

import math
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np

from tfadv.core.errors import InputError

MAX_ARRAY_BYTES = 4 * 2**30


def array_names(path: str) -> list[str]:
    with _open_archive(path) as archive:
        return [member.removesuffix(".npy") for member in archive.namelist()]


def read_arrays(path: str, names: Collection[str]) -> dict[str, np.ndarray]:
    """Those of the named arrays that the file has. They must be numeric; no other is opened."""
    with _open_archive(path) as archive:
        members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
        wanted = {name: members[name] for name in names if name in members}
        size = sum(member.file_size for member in wanted.values())
        if size > MAX_ARRAY_BYTES:
            raise InputError(
                f"{path} unpacks to {size:,} bytes, and the limit is {MAX_ARRAY_BYTES:,}. Use a part of it."
            )
        arrays = {}
        for name, member in wanted.items():
            with archive.open(member) as stream:
                arrays[name] = _read_array(stream, member.file_size, f"{path}: the array {name!r}")
        return arrays


@contextmanager
def _open_archive(path: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Damage comes out of zipfile, zlib and NumPy as a dozen unrelated types.
        raise InputError(f"{path} is cut short or damaged. Copy or save it again.") from error


def _read_array(stream: IO[bytes], size: int, where: str) -> np.ndarray:
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise InputError(
            f"{where} holds pickled objects, which are unsafe to load. Save it as plain numbers."
        )
    if dtype.kind not in "biuf":
        raise InputError(f"{where} holds {dtype.name} values. Save it as plain numbers.")
    # NumPy allocates whatever the header asks for; and zipfile checks the CRC only at a member's end.
    if stream.tell() + math.prod(shape) * dtype.itemsize != size:
        raise ValueError("The array's shape disagrees with its size.")
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False)
