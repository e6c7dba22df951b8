"""Numbers as spreadsheets write them: decimal commas, grouped thousands, typographic signs."""

import re

import numpy as np

_PLAIN_SIGNS = str.maketrans({"\u2212": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "\u2019": "'"})
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_AMBIGUOUS = re.compile(r"[+\u2212-]?[1-9]\d{0,2}([.,])\d{3}")


def parse_number(cell: str) -> float | None:
    """The cell's value, or None if it has none. The mark in 1,234 or 1.234 counts as a decimal one."""
    if not cell.isascii():
        cell = cell.translate(_PLAIN_SIGNS)
    if (grouped := _GROUPED.fullmatch(cell)) and not ambiguous_mark(cell):
        cell = cell.replace(grouped[1], "")
    try:
        # Python reads 1_2 as twelve; in a table it is a label.
        return None if "_" in cell else float(cell.replace(",", "."))
    except ValueError:
        return None


def ambiguous_mark(cell: str) -> str | None:
    """The comma or point of a number like 1,234, where it may mark decimals or thousands."""
    match = _AMBIGUOUS.fullmatch(cell)
    return match[1] if match else None


def shows_decimal_mark(cells: np.ndarray, mark: str) -> bool:
    """Whether any cell is a number in which `mark` can only be the decimal mark."""
    ending = re.compile(rf"[^{mark}]*[{mark}]\d+(?:[eE][+-]?\d+)?")
    return any(
        ending.fullmatch(cell) and not ambiguous_mark(cell) and parse_number(cell) is not None
        for cell in cells[np.strings.find(cells, mark) >= 0]
    )
