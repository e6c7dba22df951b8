"""Runs a peer in a process of its own, with its own Python.

A peer's script takes the library and the case, as JSON, and answers with the library's version. For each
line on standard input it does some work, and answers with the units that it did. It imports nothing of tfadv.
"""

import contextlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tfadv.core.errors import InputError


@contextlib.contextmanager
def peer_process(python: str, script: str, library: str, case: dict[str, Any]) -> Iterator[Callable[[], int]]:
    """The peer is idle between timings."""
    # Read from -c, since as a file it would put this folder's modules on the peer's path.
    code = Path(__file__).with_name(f"{script}.py").read_text(encoding="utf-8")
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            [python, "-c", code, library, json.dumps(case)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as peer,
    ):

        def answer() -> str:
            if line := peer.stdout and peer.stdout.readline().strip():
                return line
            errors.seek(0)
            cause = (errors.read().strip().splitlines() or ["it stopped"])[-1]
            raise InputError(f"--peer_python={python} cannot run {library}: {cause}. See --peers.")

        def run() -> int:
            print(file=peer.stdin, flush=True)
            return int(answer())

        print(f"Started {library} {answer()}", file=sys.stderr)
        yield run
