"""Finds a table's separator and its header, below any title."""

import csv
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from tfadv.data.numbers import parse_number

ROWS_SEARCHED = 50

# Rarest first, to win ties: commas also turn up inside the cells of the other two.
_SEPARATORS = "\t;,"
_NO_SEPARATOR = "\x1f"


class Row(NamedTuple):
    line: int
    cells: list[str]


def find_header(lines: list[str], prose: Collection[str] = ()) -> tuple[str, int]:
    """The separator under which the most rows fit a header, and that header's line, from 1.

    Under a header that is just one of the names in `prose`, every comma and semicolon is punctuation.
    """
    first = next(_lenient_rows(lines, _NO_SEPARATOR), None)
    if first is not None and first.cells[0].casefold() in prose:
        return _NO_SEPARATOR, first.line
    fits = {}
    for separator in _SEPARATORS:
        if rows := list(islice(_lenient_rows(lines, separator), ROWS_SEARCHED)):
            wordy_rows = (row for row in rows if all(parse_number(cell) is None for cell in row.cells))
            header = max([rows[0], *wordy_rows], key=_count_names)
            fits[separator, header.line] = _count_fitting(header, rows)
    return max(fits, key=fits.__getitem__, default=(",", 1))


def filled_width(cells: list[str]) -> int:
    """The number of cells up to the last one that is not empty."""
    return max((position for position, cell in enumerate(cells, 1) if cell), default=0)


def _lenient_rows(lines: list[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip(" \n" + _SEPARATORS) for cell in cells):
                yield Row(line, [cell.strip() for cell in cells])
            line = reader.line_num + 1
    except csv.Error:
        return  # The wrong separator, or a fault that the full reading reports.


def _count_names(row: Row) -> int:
    # The first cell always counts, because an index column has no name.
    return 1 + sum(map(bool, row.cells[1:]))


def _count_fitting(header: Row, rows: list[Row]) -> int:
    width = filled_width(header.cells)
    if width < 2:
        return 0
    below = (row.cells for row in rows if row.line >= header.line)
    return sum(len(cells) >= width and filled_width(cells) <= len(header.cells) for cells in below)
