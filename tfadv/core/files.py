"""Writes files so that a kill or a full disk leaves the old one or the new one, never a part."""

import contextlib
import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from tfadv.core.console import discard_output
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
    write_text(path, json.dumps(content, indent=2, allow_nan=False) + "\n")


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def output_writer(output: str | None) -> Callable[[str | Iterable[str]], None]:
    """Writes a command's result, whole or in pieces, to `--output` or standard output.

    Checks the place before the work.
    """
    if output is not None and (os.path.isdir(output) or not os.path.isdir(os.path.dirname(output))):
        raise InputError(f"--output={output} must name a file in a folder that exists.")

    def write(text: str | Iterable[str]) -> None:
        pieces = [text] if isinstance(text, str) else text
        if output is None:
            try:
                for piece in pieces:
                    print(piece, end="", flush=True)
            except BrokenPipeError:
                discard_output()
            return
        path = Path(output)
        try:
            # A pipe or a device is written to, not replaced.
            with (
                path.open("wb") if path.exists() and not path.is_file() else replacing(path.resolve()) as file
            ):
                file.writelines(piece.encode() for piece in pieces)
        except OSError as error:
            raise InputError(f"--output={output} cannot be written: {error.strerror}.") from error

    return write
