"""The one table reader: CSV and its relatives, as people and spreadsheets save them."""

import csv
import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from tfadv.core.errors import InputError, warn
from tfadv.data.encoding import read_text
from tfadv.data.header import Row, filled_width, find_header
from tfadv.data.numbers import ambiguous_mark, decimal_marks, parse_number

MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000

# NumPy's strings take a quarter of the memory of Python's, so rows are packed a batch at a time.
_TEXT = np.dtypes.StringDType()
_CELLS_PER_BATCH = 20_000
_MOST_CELL_CHARACTERS = 2**30
_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?")
_FLAG_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def column_key(name: str) -> str:
    """The form in which names are compared. The # is what `numpy.savetxt` puts before a header."""
    return re.sub(r"[\s_-]+", "_", name.removeprefix("#").strip()).casefold()


def quote(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "...")


def list_names(names: Iterable[str]) -> str:
    quoted = [quote(name) for name in names]
    return ", ".join(quoted[:8]) + (f" and {len(quoted) - 8} more" if len(quoted) > 8 else "")


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of text, under the names that the header gives. Look-ups ignore case and spacing."""

    path: str
    columns: dict[str, np.ndarray]
    lines: np.ndarray  # The file's line for each row.
    ends_in_newline: bool

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return column_key(name) in self._names_by_key

    def text(self, name: str) -> np.ndarray:
        if name not in self:
            raise InputError(
                f"{self.path} has no column {name!r}. Add it or rename one; "
                f"the header has {list_names(self.columns)}."
            )
        return self.columns[self._names_by_key[column_key(name)]]

    def numbers(self, name: str, allow_empty: bool = False) -> np.ndarray:
        """The column as float64. It may hold nan and inf; an empty cell, where allowed, is NaN."""
        cells = self.text(name)
        if allow_empty:
            cells = np.where(cells == "", "nan", cells)
        if not self._has_decimal_commas and not np.any(np.strings.find(cells, "_") >= 0):
            try:
                return cells.astype(np.float64)
            except ValueError:
                pass  # Some cell needs the slower, more forgiving reading, or a message.
        marks = decimal_marks([cells]) or self._decimal_marks
        return np.array([self._number(cell, marks, row, name) for row, cell in enumerate(cells)], float)

    def flags(self, name: str) -> np.ndarray:
        """The column as booleans, from 0 and 1, true and false, or yes and no."""
        cells = self.text(name).tolist()
        values = {cell: _FLAG_WORDS.get(cell.casefold(), parse_number(cell)) for cell in set(cells)}
        for row, cell in enumerate(cells):
            if values[cell] not in (0, 1):
                raise self.error(row, name, f"{_describe(cell)} is not a flag. Write 0 or 1, true or false.")
        return np.array([values[cell] for cell in cells], bool)

    def error(self, row: int, name: str, problem: str) -> InputError:
        """An error that points at one cell."""
        name = self._names_by_key[column_key(name)]
        return InputError(f"{self.path}, line {self.lines[row]}, column {name!r}: {problem}")

    def _number(self, cell: str, marks: set[str], row: int, name: str) -> float:
        value = parse_number(cell)
        if value is None:
            advice = "Write one like -1.5, or remove the row if it holds units or totals."
            raise self.error(row, name, f"{_describe(cell)} is not a number. {advice}")
        if (mark := ambiguous_mark(cell)) and marks != {mark}:
            raise self.error(
                row,
                name,
                f"the {mark!r} in {cell} may mark decimals or thousands. "
                "Save the file with one decimal mark and no thousands separators.",
            )
        return value

    @cached_property
    def _names_by_key(self) -> dict[str, str]:
        return {column_key(name): name for name in self.columns}

    @cached_property
    def _has_decimal_commas(self) -> bool:
        return bool(decimal_marks(self.columns.values(), ","))

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """What the whole table suggests, for a column that does not show its own decimal mark."""
        return decimal_marks(self.columns.values()) if self._has_decimal_commas else {"."}


def read_table(path: str | os.PathLike[str], may_be_torn: bool = False, prose: Collection[str] = ()) -> Table:
    """Reads a table, which may have no rows.

    `may_be_torn` is for files that a program appends to: a last row with no line end is left out.
    `prose` names columns of running text, which may be a file's only one.
    """
    path = os.fspath(path)
    lines = _read_lines(path)
    if may_be_torn and len(lines) > 1 and not lines[-1].endswith("\n") and lines[-1].strip():
        warn(
            f"{path}, line {len(lines)}: left out, because it has no line end and may be half written. "
            "If it is whole, add a line end."
        )
        lines.pop()
    # The csv module's own limit would refuse a long document.
    csv.field_size_limit(max(csv.field_size_limit(), _MOST_CELL_CHARACTERS))
    separator, header_line = find_header(lines, prose)
    rows = _split_rows(path, lines, separator, header_line)
    header = next(rows, None)
    if header is None:
        raise InputError(f"{path} is empty, apart from blank rows. Save or copy it again.")
    _check_header(path, header)
    if title := [text for line in lines[: header_line - 1] if (text := line.strip(' \t\n,;"'))]:
        warn(f"{path}: the header is on line {header_line}; skipped the text above it, {list_names(title)}.")
    cells, row_lines = _pack(path, rows, header)
    return Table(path, _name_columns(path, header, cells), row_lines, lines[-1].endswith("\n"))


def _describe(cell: str) -> str:
    return quote(cell) if cell else "an empty cell"


def _read_lines(path: str) -> list[str]:
    text = read_text(path)
    if text.count("\n") > MAX_ROWS:
        raise InputError(f"{path} has more than {MAX_ROWS:,} lines, which is the limit. Use a part of it.")
    # Not str.splitlines, which also breaks at form feeds and Unicode separators inside cells.
    return re.findall(r".*\n|.+", text) or [""]


def _split_rows(path: str, lines: list[str], separator: str, first_line: int) -> Iterator[Row]:
    """The rows that are not blank, with the spaces around each cell removed."""
    body = islice(lines, first_line - 1, None)
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    width = 0
    while (line := first_line + reader.line_num) <= len(lines):
        try:
            cells = next(reader)
        except csv.Error as error:
            cells = lines[line - 1].split(separator)
            # Many programs write tab-separated text with no quoting, so a cell may begin with a quotation.
            is_plain = separator == "\t" and first_line + reader.line_num == line + 1 and len(cells) == width
            if not is_plain or lines[line - 1].count('"') % 2:
                raise InputError(
                    f"{path}, line {line}: the row cannot be split into cells ({error}). "
                    "Look for a stray quotation mark, and check that the file is not cut short."
                ) from None
        # In a table of one column, "" is how an empty cell is told from a blank line.
        if any(cells := list(map(str.strip, cells))) or (width == 1 and lines[line - 1].strip() == '""'):
            width = width or len(cells)
            yield Row(line, cells)


def _check_header(path: str, header: Row) -> None:
    where = f"{path}, line {header.line}"
    if len(header.cells) > MAX_COLUMNS:
        raise InputError(f"{where}: more than {MAX_COLUMNS:,} columns, which is the limit. Remove some.")
    named = [name for name in header.cells if name]
    is_counting = named == [str(position) for position in range(len(named))]  # As pandas names columns.
    if not is_counting and all(parse_number(name) is not None for name in named):
        raise InputError(f"{where}: numbers stand where the header should. Add a row of column names.")
    seen = set()
    for name in named:
        if column_key(name) in seen:
            raise InputError(f"{where}: the header has the column {name!r} twice. Rename or remove one.")
        seen.add(column_key(name))


def _pack(path: str, rows: Iterator[Row], header: Row) -> tuple[np.ndarray, np.ndarray]:
    """The cells as a matrix as wide as the header, and the line of each row."""
    width = len(header.cells)
    blocks: list[np.ndarray] = [np.empty((0, width), _TEXT)]
    lines: list[np.ndarray] = [np.empty(0, np.int64)]
    named_width = filled_width(header.cells)
    while batch := list(islice(rows, _CELLS_PER_BATCH // width + 1)):
        cells = [
            row.cells if len(row.cells) == width else _fit(path, row, named_width, width) for row in batch
        ]
        blocks.append(np.array(cells, _TEXT))
        lines.append(np.array([row.line for row in batch]))
    return np.concatenate(blocks), np.concatenate(lines)


def _fit(path: str, row: Row, named_width: int, width: int) -> list[str]:
    """Evens out trailing separators, and refuses a row that lacks cells or has values to spare."""
    if len(row.cells) < named_width:
        advice = "Complete or remove the row; the file may be cut short."
    elif any(row.cells[width:]):
        advice = "Name every column, and quote cells that hold the separator, such as decimal commas."
    else:
        return row.cells[:width] + [""] * (width - len(row.cells))
    raise InputError(
        f"{path}, line {row.line}: the header has {named_width} columns, but the row that begins "
        f"{quote(row.cells[0])} has {len(row.cells)}. {advice}"
    )


def _name_columns(path: str, header: Row, cells: np.ndarray) -> dict[str, np.ndarray]:
    columns = {}
    for position, (name, column) in enumerate(zip(header.cells, cells.T, strict=True), 1):
        if not _UNNAMED.fullmatch(name):
            columns[name] = column
        elif np.any(column != "") and not _numbers_the_rows(column):
            warn(f"{path}: ignored column {position}, which has no name in the header.")
    return columns


def _numbers_the_rows(column: np.ndarray) -> bool:
    first = 1 if column[0] == "1" else 0
    return bool(np.all(column == np.arange(first, first + len(column)).astype(_TEXT)))
