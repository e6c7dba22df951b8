"""A run's logs. The rows are part of the checkpoint, and each file is a view of them.

So a resumed run writes its files anew from the checkpoint, and no row is lost or doubled.
"""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Protocol, SupportsFloat

from tfadv.core.errors import TrainingError
from tfadv.core.files import replacing

Row = dict[str, float]

# No loss, divergence or value comes near this while training works.
_DIVERGED = 1e9


class View(Protocol):
    def add(self, row: Row) -> None: ...

    def close(self) -> None: ...


class Log:
    """A table that grows by rows. `step_key` is the column that the others are plotted against."""

    stored = ("columns", "rows")

    def __init__(self, name: str, step_key: str, columns: Sequence[str] = ()) -> None:
        self.name = name
        self.step_key = step_key
        self.columns = list(columns or [step_key])
        self.rows: list[list[float | None]] = []
        self.views: list[View] = []

    def add(self, row: Row) -> None:
        self.columns += [key for key in row if key not in self.columns]
        self.rows.append([row.get(key) for key in self.columns])
        for view in self.views:
            view.add(row)

    def __iter__(self) -> Iterator[Row]:
        return map(self._named, self.rows)

    def last_row(self) -> Row:
        return self._named(self.rows[-1]) if self.rows else {}

    def latest(self, *keys: str) -> Row:
        """Those of `keys` that the last row has."""
        last = self.last_row()
        return {key: last[key] for key in keys if key in last}

    def _named(self, cells: Sequence[float | None]) -> Row:
        return {key: value for key, value in zip(self.columns, cells, strict=False) if value is not None}


class CsvView:
    """Appends and flushes each row, and writes the whole file again when a column is new."""

    def __init__(self, log: Log, folder: Path) -> None:
        self._log = log
        self._path = folder / f"{log.name}.csv"
        self._file = self._rewrite()

    def add(self, row: Row) -> None:
        if len(self._log.columns) > self._width:
            self._file.close()
            self._file = self._rewrite()
        else:
            self._file.write(csv_text(self._log.rows[-1:]).encode())
            self._file.flush()

    def close(self) -> None:
        self._file.close()

    def _rewrite(self) -> IO[bytes]:
        self._width = len(self._log.columns)
        padded = (row + [None] * (self._width - len(row)) for row in self._log.rows)
        with replacing(self._path) as file:
            file.write(csv_text([self._log.columns, *padded]).encode())
        return self._path.open("ab")


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


class Averages:
    """Gathers a learner's statistics between two records."""

    stored = ("step", "latest", "totals", "count")

    def __init__(self) -> None:
        self.step = 0
        self.latest: Row = {}
        self.totals: Row = {}
        self.count = 0

    def add(
        self, statistics: Mapping[str, SupportsFloat], step: int, latest: Mapping[str, SupportsFloat]
    ) -> None:
        """The next record has the mean of each of `statistics`, and the last value of each of `latest`."""
        for key, value in checked(statistics, step).items():
            self.totals[key] = self.totals.get(key, 0.0) + value
        self.step, self.latest = step, checked(latest, step)
        self.count += 1

    def record(self, log: Log) -> None:
        """Adds a row to `log`, unless nothing has been gathered since the last."""
        if self.count:
            means = {key: total / self.count for key, total in self.totals.items()}
            log.add({log.step_key: self.step, **dict(sorted({**self.latest, **means}.items()))})
            self.totals, self.count = {}, 0


def prefixed(name: str, figures: Row) -> Row:
    return {f"{name}/{key}": value for key, value in figures.items()}


def mean_of_steps(steps: Iterable[Mapping[str, SupportsFloat]]) -> Row:
    """Leaves out those that are not finite, which Adam has skipped. If all are, the last shows why."""
    rows = [{key: float(value) for key, value in step.items()} for step in steps]
    usable = [row for row in rows if math.isfinite(sum(row.values()))] or rows[-1:]
    return {key: sum(row[key] for row in usable) / len(usable) for key in rows[0]}


def checked(statistics: Mapping[str, SupportsFloat], step: int) -> Row:
    """The statistics as floats. Stops the run if one of them has diverged."""
    row = {key: float(value) for key, value in statistics.items()}
    for key, value in row.items():
        if not abs(value) < _DIVERGED:
            raise TrainingError(
                f"Training diverged at step {step}: {key} is {value:.3g}. Try lower learning rates."
            )
    return row
