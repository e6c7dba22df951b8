"""A file that a flag asks for: checked before the work, and reported by that flag if writing fails."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tfadv.core.errors import InputError


def check_destination(flag: str, path: str, suffixes: Sequence[str]) -> str:
    """Returns which of the suffixes the path has."""
    suffix, folder = Path(path).suffix.lower(), os.path.dirname(os.path.realpath(path))
    if suffix not in suffixes:
        fault = f"must end in {' or '.join(suffixes)}, which chooses the format"
    elif not os.path.isdir(folder):
        fault = f"is in a folder that does not exist. Make {folder}, or choose another"
    elif os.path.exists(path) and not os.path.isfile(path):
        fault = "is a folder, a pipe or a device. Name a file"
    elif not os.access(folder, os.W_OK | os.X_OK):
        fault = "is in a folder that cannot be written to. Choose another"
    else:
        return suffix
    raise InputError(f"{flag}={path} {fault}.")


@contextmanager
def reporting_failure(flag: str, path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{flag}={path} cannot be written ({error.strerror or error}). Choose another place."
        ) from error
