"""Writes files so that a kill or a full disk leaves the old one or the new one, never a part."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from tfadv.core.errors import InputError

PARTIAL_SUFFIX = ".partial"


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    partial = path.with_name(f".{path.name}{PARTIAL_SUFFIX}")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as file:
        file.write(json.dumps(content, indent=2, allow_nan=False).encode() + b"\n")


def output_writer(output: str | None) -> Callable[[str], None]:
    """Writes a command's result to `--output` or standard output. Checks the place before the work."""
    if output is not None and (os.path.isdir(output) or not os.path.isdir(os.path.dirname(output))):
        raise InputError(f"--output={output} must name a file in a folder that exists.")

    def write(text: str) -> None:
        if output is None:
            print(text, end="")
            return
        path = Path(output)
        try:
            # A pipe or a device is written to, not replaced.
            with (
                path.open("wb") if path.exists() and not path.is_file() else replacing(path.resolve()) as file
            ):
                file.write(text.encode())
        except OSError as error:
            raise InputError(f"--output={output} cannot be written: {error.strerror}.") from error

    return write
