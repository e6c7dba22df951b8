"""Opens a user's file, and recognises its kind from its first bytes."""

import json
import os
from typing import Any

from tfadv.core.errors import InputError
from tfadv.data.arrays import reporting_damage

MAX_JSON_BYTES = 2**26

ZIP_SIGNATURE = b"PK\x03\x04"
HDF5_SIGNATURE = b"\x89HDF"
ARROW_SIGNATURES = (b"ARROW1", b"\xff\xff\xff\xff")

_BINARY_KINDS = {
    (ZIP_SIGNATURE,): "a zip archive or an Excel workbook",
    (b"\xd0\xcf\x11\xe0",): "an Excel workbook",
    (b"\x1f\x8b",): "a gzip archive",
    (HDF5_SIGNATURE,): "an HDF5 file, as D4RL and Minari write",
    ARROW_SIGNATURES: "an Arrow file",
    (b"PAR1\x15",): "a Parquet file",
    (b"\x93NUMPY",): "a single NumPy array (.npy)",
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): "a pickle, which is unsafe to load",
}


def read_start(path: str, size: int) -> bytes:
    """The first `size` bytes of a file, which must exist and hold something."""
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder. Give the path of a file.")
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"{path} is a pipe or a device. Save its contents to a file, and give that.")
    try:
        with open(path, "rb") as file:
            start = file.read(size)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except OSError as error:
        raise InputError(
            f"{path} cannot be read ({error.strerror}). Check the path and its access."
        ) from None
    if not start:
        raise InputError(f"{path} is empty. Save or copy it again.")
    return start


def read_bytes(path: str, max_bytes: int) -> bytes:
    size = os.path.getsize(path) if os.path.isfile(path) else 0
    if size > max_bytes:
        raise InputError(f"{path} holds {size:,} bytes, and the limit is {max_bytes:,}. Use a part of it.")
    return read_start(path, size)


def read_json(path: str) -> dict[str, Any]:
    with reporting_damage(path):
        return dict(json.loads(read_bytes(path, MAX_JSON_BYTES)))


def binary_kind(start: bytes) -> str | None:
    """Describes the well-known binary format that begins with these bytes, if there is one."""
    return next((kind for signatures, kind in _BINARY_KINDS.items() if start.startswith(signatures)), None)
