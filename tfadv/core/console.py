"""What a run shows while it trains: a bar on a terminal, and plain lines anywhere."""

import os
import sys
from collections.abc import Callable, Mapping
from typing import NamedTuple

from tqdm import tqdm

_LINES_A_RUN = 20


class Progress(NamedTuple):
    done: int
    total: int
    unit: str


class Console:
    def __init__(self, progress: Progress, status: Callable[[], Mapping[str, float]], enabled: bool) -> None:
        self._status = status
        self._enabled = enabled
        self._part_shown = _LINES_A_RUN * progress.done // progress.total
        self._bar = tqdm(
            total=progress.total,
            initial=progress.done,
            unit=f" {progress.unit}",
            file=sys.stdout,
            dynamic_ncols=True,
            bar_format="{percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt}{unit} [{elapsed}<{remaining}{postfix}]",
            disable=not (enabled and sys.stdout.isatty()),
        )

    def update(self, progress: Progress) -> None:
        if not self._bar.disable:
            if self._bar.update(min(progress.done, progress.total) - self._bar.n):
                self._bar.set_postfix_str(describe(self._status()))
        elif (part := _LINES_A_RUN * progress.done // progress.total) > self._part_shown:
            self._part_shown = part
            self.print(f"{progress.done}/{progress.total} {progress.unit}: {describe(self._status())}")

    def print(self, line: str) -> None:
        if self._enabled:
            with self._bar.external_write_mode(sys.stdout):
                print_line(line)

    def close(self) -> None:
        self._bar.close()


def print_line(line: str) -> None:
    try:
        print(line, flush=True)
    except BrokenPipeError:
        # The run is worth more than its commentary.
        discard_output()


def discard_output() -> None:
    """For when the reader has gone, as after `| head`."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def describe(values: Mapping[str, float]) -> str:
    return ", ".join(f"{key} {format_number(value)}" for key, value in values.items())


def format_number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
