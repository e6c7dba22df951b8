"""Reads a column of times: numbers in any one unit, or dates with or without a time of day."""

import contextlib
import functools
import re
from datetime import UTC, datetime

import numpy as np

from tfadv.data.numbers import parse_number
from tfadv.data.table import Table, quote

_CLOCK = re.compile(
    r"(?:^|[ ,T]+)(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([AP])M)?\s*"
    r"(?:Z|UTC|GMT)?(?:([+-])(\d\d):?(\d\d)?)?$",
    re.IGNORECASE,
)
_PLAIN_DATES = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_DAY_FIRST = (*_PLAIN_DATES, "%d %m %Y", "%d %m %y")
_MONTH_FIRST = (*_PLAIN_DATES, "%m %d %Y", "%m %d %y")


def read_times(table: Table, name: str, dated: bool = True) -> np.ndarray:
    """Numbers in the order of the times. A time with no zone is taken as UTC.

    Unless `dated`, a time of day may stand alone.
    """
    cells = table.text(name)
    # A few cells vote, so that a fault in the first is blamed on it, and not on the second.
    opening = cells[:9].tolist()
    if 2 * sum(parse_number(cell) is not None for cell in opening) >= len(opening):
        times = table.numbers(name)
    else:
        times = _read_dates(table, name, dated)
    for row in np.flatnonzero(~np.isfinite(times))[:1]:
        cell = quote(cells[row]) if cells[row] else "an empty cell"
        raise table.error(row, name, f"{cell} is not a time. Write them all as numbers, or as dates.")
    return times


def _read_dates(table: Table, name: str, dated: bool) -> np.ndarray:
    cells = [cell if dated else f"1970-01-01 {cell}" for cell in table.text(name).tolist()]
    readings = [np.array([_seconds(cell, forms) for cell in cells]) for forms in (_DAY_FIRST, _MONTH_FIRST)]
    best, other = sorted(readings, key=lambda times: np.isnan(times).sum())
    if not np.isnan(other).any() and np.any(best.argsort(kind="stable") != other.argsort(kind="stable")):
        row = int(np.argmax(best != other))
        problem = f"{quote(cells[row])} may have the day or the month first."
        raise table.error(row, name, f"{problem} Write dates as 2024-01-31.")
    return best


def _seconds(cell: str, forms: tuple[str, ...]) -> float:
    with contextlib.suppress(ValueError):
        moment = datetime.fromisoformat(cell)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    if not (clock := _CLOCK.search(cell)):
        return _midnight(cell, forms)
    hours, minutes, seconds, half, sign, zone_hours, zone_minutes = clock.groups("0")
    hour, second = int(hours), float(seconds.replace(",", "."))
    if hour > 23 or int(minutes) > 59 or second >= 61:
        return np.nan
    if half != "0":
        hour = hour % 12 + 12 * (half in "Pp")
    offset = (60 * int(zone_hours) + int(zone_minutes)) * (-1 if sign == "-" else 1)
    return _midnight(cell[: clock.start()], forms) + 60 * (60 * hour + int(minutes) - offset) + second


@functools.lru_cache(maxsize=2**14)
def _midnight(date: str, forms: tuple[str, ...]) -> float:
    words = re.sub(r"[\s,./-]+", " ", date).strip()
    for form in forms:
        with contextlib.suppress(ValueError):
            return datetime.strptime(words, form).replace(tzinfo=UTC).timestamp()
    return np.nan
