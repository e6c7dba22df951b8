"""Reads a user's table: which kind each column is, and its cells as numbers."""

import dataclasses
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from tfadv.core.errors import InputError, warn
from tfadv.data.numbers import parse_number
from tfadv.data.table import Table, column_key, list_names, quote, read_table
from tfadv.wgan.columns import Column
from tfadv.wgan.config import KIND_FLAGS, Config
from tfadv.wgan.dates import date_seconds, fitting_formats

MAX_COLUMNS = 1000

_NO_VALUE = {"na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "?", "-", "."}
_SHEET_ERRORS = {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
_TOTALS = {"total", "totals", "grand total", "sum"}
# Digits that a number would lose: a zero in front, or more than a float holds.
_CODE = re.compile(r"0\d+|\d{16,}")
_ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid|key|index))|.*[a-z]I[dD]")
_UNIT = re.compile(r"^([+-]?)[$€£¥]\s*|\s*[$€£¥%]$")
_FEW = 20


def read_columns(path: str, config: Config) -> tuple[list[Column], np.ndarray]:
    """The columns to learn, and the rows as a matrix."""
    table = read_table(path)
    if len(table) < 2:
        raise InputError(
            f"{path} has {'only one row' if len(table) else 'no rows'} under its header. "
            "Learning needs at least two, and goes well from a few hundred."
        )
    given = _given_kinds(table, config)
    names = [name for name in table.columns if given.get(column_key(name)) != "ignore"]
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{path} has more than {MAX_COLUMNS:,} columns, which is the limit. Remove some.")
    table = _cleaned(table, names, {name for name in names if given.get(column_key(name)) == "categorical"})
    found = [_column(table, name, given.get(column_key(name)), config.date_format) for name in names]
    columns = [column for column in found if column is not None]
    if not columns:
        raise InputError(
            f"{path} has no column left to learn. "
            "Name those to keep in --categorical, --integer or --continuous."
        )
    if config.date_format and all(column.date_format != config.date_format for column in columns):
        warn(f"--date_format={config.date_format} fits no column of {path} in every cell.")
    _warn_of_slips(table, columns)
    return columns, _rows(table, columns)


def read_rows(path: str, columns: Sequence[Column]) -> np.ndarray:
    """Another file with the same columns. Categories that they lack share one further index."""
    table = read_table(path)
    if not len(table):
        raise InputError(f"{path} has no rows under its header. Give a file with some.")
    table = dataclasses.replace(table, columns={column.name: table.text(column.name) for column in columns})
    verbatim = {column.name for column in columns if any(map(_means_no_value, column.categories))}
    return _rows(_cleaned(table, list(table.columns), verbatim, always=True), columns)


def _given_kinds(table: Table, config: Config) -> dict[str, str]:
    given: dict[str, str] = {}
    for kind in KIND_FLAGS:
        for name in getattr(config, kind):
            if name not in table:
                raise InputError(
                    f"--{kind}: {table.path} has no column {name!r}. It has {list_names(table.columns)}."
                )
            if (other := given.setdefault(column_key(name), kind)) != kind:
                raise InputError(f"--{other} and --{kind} both name {name!r}. Keep it in one of them.")
    return given


def _means_no_value(text: str) -> bool:
    return text.casefold() in _NO_VALUE or text.casefold() in _SHEET_ERRORS


def _cleaned(table: Table, names: list[str], verbatim: set[str], always: bool = False) -> Table:
    """Empties cells such as NA, and takes a currency or per cent sign off numbers.

    Among words, NA may be Namibia: it counts as empty only if the table also writes it among numbers.
    """
    columns, marks, marks_in = {}, set(), {}
    for name in names:
        columns[name] = table.text(name)
        texts = set(columns[name].tolist()) - {""}
        marks_in[name] = set(filter(_means_no_value, texts))
        rest = list(texts - marks_in[name])
        if name in verbatim:
            continue
        has_unit = _have_one_unit(rest)
        if has_unit:
            warn(f"{table.path}, column {name!r}: read as plain numbers, without its sign of a unit.")
            cells = [_UNIT.sub(r"\1", cell) for cell in columns[name].tolist()]
            columns[name] = np.array(cells, columns[name].dtype)
        if always or has_unit or (rest and (_are_numbers(rest) or fitting_formats(rest[:_FEW], None))):
            marks |= marks_in[name]
    if marks:
        warn(f"{table.path}: read {list_names(sorted(marks))} as an empty cell.")
    for name in set(names) - verbatim:
        for mark in marks & marks_in[name]:
            columns[name] = np.where(columns[name] == mark, "", columns[name])
    return dataclasses.replace(table, columns=table.columns | columns)


def _have_one_unit(texts: list[str]) -> bool:
    if not texts or not all(map(_UNIT.search, texts)):
        return False
    units = set(re.findall("[$€£¥%]", "".join(texts)))
    return len(units) == 1 and _are_numbers([_UNIT.sub(r"\1", text) for text in texts])


def _are_numbers(texts: Sequence[str]) -> bool:
    return all(parse_number(text) is not None for text in texts)


def _column(table: Table, name: str, kind: str | None, date_format: str | None) -> Column | None:
    """The column as `kind`, or as it appears to be. None leaves it out."""
    counts = Counter(table.text(name).tolist())
    has_empty, texts = "" in counts, [text for text in counts if text]
    filled = len(table) - counts[""]
    categorical = Column(name, "categorical", has_empty, [text for text, _ in counts.most_common()])
    if kind == "categorical" or not texts:
        return categorical
    if kind:
        return Column(name, kind, has_empty)

    if formats := fitting_formats(texts, date_format):
        if len(formats) > 1:
            raise InputError(
                f"{table.path}, column {name!r}: a date such as {texts[0]} may have its day or its month "
                f"first. Give --date_format='{formats[0]}' or --date_format='{formats[1]}'."
            )
        return Column(name, "date", has_empty, date_format=formats[0])
    if _are_numbers(texts) and not any(map(_CODE.fullmatch, texts)):
        numbers = _numbers(table, name)
        distinct = np.unique(numbers[~np.isnan(numbers)])
        if not np.all(_is_whole(distinct)):
            return Column(name, "continuous", has_empty)
        if not _are_ids(name, distinct, filled):
            return Column(name, "integer", has_empty)
        warn(f"{table.path}: left out the column {name!r}, which looks like ids. --integer keeps it.")
        return None

    _refuse_stray_text(table, name, counts)
    if len(texts) > max(filled / 2, 9):
        warn(
            f"{table.path}: left out the column {name!r}, which looks like ids or free text. "
            "--categorical keeps it, and copies its cells into the samples."
        )
        return None
    return categorical


def _is_whole(numbers: np.ndarray) -> np.ndarray:
    return (numbers == np.round(numbers)) & (np.abs(numbers) < 2**53)


def _are_ids(name: str, distinct: np.ndarray, filled: int) -> bool:
    if _ID_NAME.fullmatch(name) and len(distinct) > max(filled / 2, 4):
        return True
    # Among n measurements over a range R, some two are equal, but for a chance of exp(−n² / 2R).
    return len(distinct) == filled >= _FEW and filled**2 > 20 * np.ptp(distinct)


def _refuse_stray_text(table: Table, name: str, counts: Counter[str]) -> None:
    """A few words among many different numbers are more likely a slip than a set of categories."""
    numbers = {text for text in counts if parse_number(text) is not None}
    words = counts.keys() - numbers - {""}
    if len(numbers) > _FEW and 0 < len(words) <= len(numbers) / 10 and not any(map(_CODE.fullmatch, numbers)):
        row, word = next((row, cell) for row, cell in enumerate(table.text(name)) if cell in words)
        raise table.error(
            row,
            name,
            f"{quote(word)} is not a number, as most of the column is. Correct or empty it, remove the row "
            "if it holds units or totals, or name the column in --categorical or --ignore.",
        )


def _warn_of_slips(table: Table, columns: Sequence[Column]) -> None:
    """Both may be meant, so both are kept."""
    first = next(iter(table.columns.values()))
    if _plain(first[-1]) in _TOTALS and first[-1] not in first[:-1]:
        warn(f"{table.path}, line {table.lines[-1]}: it is learned as a row. Remove it if it holds totals.")
    for column in columns:
        spellings: dict[str, str] = {}
        for text in column.categories:
            if (other := spellings.setdefault(_plain(text), text)) != text:
                warn(
                    f"{table.path}, column {column.name!r}: {quote(other)} and {quote(text)} are learned as "
                    "two categories. If they are one, spell them alike."
                )
                break


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".:")


def _rows(table: Table, columns: Sequence[Column]) -> np.ndarray:
    return np.stack([_encoded(table, column) for column in columns], 1)


def _encoded(table: Table, column: Column) -> np.ndarray:
    cells = table.text(column.name).tolist()
    if column.kind == "categorical":
        indices = {text: index for index, text in enumerate(column.categories)}
        return np.array([indices.get(cell, len(indices)) for cell in cells], float)
    if column.kind == "date":
        seconds = {cell: date_seconds(cell, column.date_format) if cell else np.nan for cell in set(cells)}
        wrong = np.array([seconds[cell] is None for cell in cells])
        _refuse_first(table, column.name, wrong, f"is not a date of the form {column.date_format}.")
        return np.array([seconds[cell] for cell in cells], float)
    numbers = _numbers(table, column.name)
    if column.kind == "integer":
        wrong = ~np.isnan(numbers) & ~_is_whole(numbers)
        _refuse_first(table, column.name, wrong, "is not a whole number. Name the column in --continuous.")
    return numbers


def _numbers(table: Table, name: str) -> np.ndarray:
    numbers = table.numbers(name, allow_empty=True)
    _refuse_first(table, name, np.isinf(numbers), "is infinite. Write a finite number, or empty the cell.")
    # Adding zero turns −0 into 0.
    return numbers + 0.0


def _refuse_first(table: Table, name: str, wrong: np.ndarray, problem: str) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise table.error(row, name, f"{quote(table.text(name)[row])} {problem}")
