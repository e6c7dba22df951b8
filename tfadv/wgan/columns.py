"""A table's columns, and its rows as numbers: a category's index, a date's seconds, NaN for no number."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from tfadv.core.logs import csv_text
from tfadv.data.formulas import escapes
from tfadv.wgan.dates import date_text


@dataclasses.dataclass(frozen=True)
class Column:
    name: str
    kind: str  # "continuous", "integer", "date" or "categorical".
    has_empty: bool = False
    categories: Sequence[str] = ()  # The most frequent first. The empty cell is one of them.
    date_format: str = ""

    def empty(self, numbers: np.ndarray) -> np.ndarray:
        return numbers == self.categories.index("") if "" in self.categories else np.isnan(numbers)

    def values(self, numbers: np.ndarray) -> np.ndarray:
        """As Python users get them. Whole numbers beside NaN have to be floats."""
        if self.kind in ("continuous", "integer"):
            return numbers.astype(np.int64) if self.kind == "integer" and not self.has_empty else numbers
        return np.array([cell or None for cell in self.cells(numbers)], object)

    def cells(self, numbers: np.ndarray) -> list[str]:
        if self.kind == "categorical":
            return [self.categories[index] for index in numbers.astype(int).tolist()]
        return ["" if number != number else self._text(number) for number in numbers.tolist()]

    def _text(self, number: float) -> str:
        if self.kind == "date":
            return date_text(number, self.date_format)
        return str(int(number)) if self.kind == "integer" else repr(number)


def csv_pieces(columns: Sequence[Column], blocks: Iterable[np.ndarray], escape: bool) -> Iterator[str]:
    """The header, then each block of rows."""
    if escape:
        columns = _without_formulas(columns)
    yield csv_text([[column.name for column in columns]])
    for rows in blocks:
        yield csv_text(zip(*map(Column.cells, columns, rows.T), strict=True))


def _without_formulas(columns: Sequence[Column]) -> list[Column]:
    escaped = escapes(text for column in columns for text in (column.name, *column.categories))
    return [
        dataclasses.replace(
            column,
            name=escaped.get(column.name, column.name),
            categories=[escaped.get(text, text) for text in column.categories],
        )
        for column in columns
    ]
