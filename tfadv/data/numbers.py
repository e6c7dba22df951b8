"""Numbers as spreadsheets write them: decimal commas, grouped thousands, other minus signs."""

import re
from collections.abc import Collection

import numpy as np

# Not Unicode normalisation, which would turn 10² into 102.
_TO_ASCII = str.maketrans("\u2212\xa0\u202f\u2009\u2019", "-   '") | {
    full_width: full_width - 0xFEE0 for full_width in range(0xFF01, 0xFF5F)
}
_ACCOUNTING_NEGATIVE = re.compile(r"\((\d[^()]*)\)|(\d.*)-")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")


def parse_number(cell: str) -> float | None:
    """The cell's value, or None if it has none. The mark in 1,234 or 1.234 counts as a decimal one."""
    cell = _with_plain_signs(cell)
    if (grouped := _GROUPED.fullmatch(cell)) and not _AMBIGUOUS.fullmatch(cell):
        cell = cell.replace(grouped[1], "")
    try:
        # Python reads 1_2 as twelve; in a table it is a label.
        return None if "_" in cell else float(cell.replace(",", "."))
    except ValueError:
        return None


def ambiguous_mark(cell: str) -> str | None:
    """The comma or point of a number like 1,234, where it may mark decimals or thousands."""
    match = _AMBIGUOUS.fullmatch(_with_plain_signs(cell))
    return match[1] if match else None


def decimal_marks(columns: Collection[np.ndarray], candidates: str = ",.") -> set[str]:
    """Those of the candidates that some number uses, beyond doubt, as its decimal mark."""
    return {mark for mark in candidates if any(_shows_decimal_mark(cells, mark) for cells in columns)}


def _shows_decimal_mark(cells: np.ndarray, mark: str) -> bool:
    last_and_only = re.compile(rf"[^{mark}]*[{mark}][^.,]+")
    return any(
        last_and_only.fullmatch(cell) and not ambiguous_mark(cell) and parse_number(cell) is not None
        for cell in cells[np.strings.find(cells, mark) >= 0]
    )


def _with_plain_signs(cell: str) -> str:
    if not cell.isascii():
        cell = cell.translate(_TO_ASCII)
    if cell.endswith((")", "-")) and (negative := _ACCOUNTING_NEGATIVE.fullmatch(cell)):
        return "-" + (negative[1] or negative[2])
    return cell
