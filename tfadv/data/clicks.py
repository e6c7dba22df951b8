"""Reads a click log: one click a row, in any order, with or without the slate that was shown."""

import re
from collections import defaultdict
from itertools import count
from typing import NamedTuple

import numpy as np

from tfadv.core.errors import InputError, warn
from tfadv.data.ragged import Ragged, starts_of
from tfadv.data.table import Table, list_names, read_table
from tfadv.data.times import read_times

MAX_SLATE = 1000

# The first that a file has is taken. Case, spacing and RecBole's `:token` and `:float` do not count.
_USUAL_NAMES = {
    "visit": ("session_id", "session_num", "session", "user_session", "visit_id", "visit", "user_id", "user"),
    "item": ("click_item", "item_id", "item", "product_id"),
    "time": ("timestamp", "time", "timeframe", "event_time", "datetime", "query_num", "eventdate", "date"),
    "slate": ("rec_list", "slate"),
    "purchase": ("purchase",),
    "day": ("eventdate", "date"),
}
_REQUIRED = ("visit", "item", "time")
_NO_SLATE = ("", "nan", "null", "none", "[]")
# Smaller numbers are no seconds since 1970, so they need the day beside them.
_LEAST_TIMESTAMP = 1e8
_CLOCK_ALONE = re.compile(r"\d{1,2}:\d\d.*")


class ClickLog(NamedTuple):
    """Visits in the order of their beginnings, each one's clicks in time order. Items are places in `names`.

    A slate has no item twice, and includes its click; or it is empty, if it was not logged.
    """

    visit_ids: list[str]
    names: list[str]
    clicks: Ragged
    purchases: np.ndarray
    slates: Ragged | None
    columns: dict[str, str]  # The header's name for each role.


def read_clicks(path: str, **columns: str | None) -> ClickLog:
    """`columns` may name the file's `visit`, `item`, `time`, `slate` and `purchase` columns."""
    table = read_table(path)
    names = _find_columns(table, columns)
    if not len(table):
        raise InputError(f"{path} has a header, but no clicks.")
    visit_codes: dict[str, int] = defaultdict(count().__next__)
    item_codes: dict[str, int] = defaultdict(count().__next__)
    visits, items = _coded(table, names["visit"], visit_codes), _coded(table, names["item"], item_codes)
    purchases = table.flags(names["purchase"]) if "purchase" in names else np.zeros(len(table), bool)
    slates = _read_slates(table, names["slate"], items, item_codes) if "slate" in names else None

    days, times = _days_and_times(table, names)
    visit_ids = list(visit_codes)
    visit_order = _by_beginning(visit_ids, visits, days, times)
    visits = np.argsort(visit_order)[visits]
    # Diginetica's timeframe runs from a visit's start, even past midnight, and agrees with its days.
    rows = np.lexsort((times, days, visits))
    _warn_of_ties(table, rows, items, visits, days, times)
    return ClickLog(
        [visit_ids[visit] for visit in visit_order],
        list(item_codes),
        Ragged(items[rows], np.bincount(visits)),
        purchases[rows],
        slates and slates.take(rows),
        names,
    )


def _find_columns(table: Table, given: dict[str, str | None]) -> dict[str, str]:
    header = {_bare(name): name for name in table.columns}
    found = {}
    for role, usual in _USUAL_NAMES.items():
        if (name := given.get(role)) is not None:
            found[role] = name if name in table else header.get(_bare(name), name)
            table.text(found[role])
        elif present := [header[key] for key in map(_bare, usual) if key in header]:
            found[role] = present[0]
        elif role in _REQUIRED:
            raise InputError(
                f"{table.path} has no {role} column, such as {list_names(usual)}. "
                f"Name it with --{role}_column, or add a header row if the first row is a click. "
                f"The header has {list_names(table.columns)}."
            )
    if len({found[role] for role in _REQUIRED}) < len(_REQUIRED):
        chosen = list_names(found[role] for role in _REQUIRED)
        raise InputError(f"{table.path}: the visit, the item and the time need a column each, not {chosen}.")
    return found


def _bare(name: str) -> str:
    return re.sub(r":(token|float)(_seq)?$|[\W_]", "", name.strip().casefold())


def _coded(table: Table, name: str, codes: dict[str, int]) -> np.ndarray:
    cells = table.text(name)
    for row in np.flatnonzero(cells == "")[:1]:
        raise table.error(row, name, "the id is empty. Fill it in, or remove the row.")
    return np.fromiter(map(codes.__getitem__, cells.tolist()), np.int32)


def _days_and_times(table: Table, names: dict[str, str]) -> tuple[np.ndarray, np.ndarray]:
    """A column of days counts only beside times that lack them: of the day, or since the visit began."""
    time, day = names["time"], names.get("day")
    if day is not None and _CLOCK_ALONE.fullmatch(table.text(time)[0]):
        return read_times(table, day), read_times(table, time, dated=False)
    times = read_times(table, time)
    if day not in (None, time) and (_bare(time) == "timeframe" or times.max() < _LEAST_TIMESTAMP):
        return read_times(table, names["day"]), times
    return np.zeros(len(table)), times


def _by_beginning(ids: list[str], visits: np.ndarray, days: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Visits that begin together are in the order of their ids, so that the order of rows plays no part."""
    firsts = np.lexsort((times, days, visits))[starts_of(np.bincount(visits))]
    keys = list(zip(days[firsts].tolist(), times[firsts].tolist(), map(len, ids), ids, strict=True))
    return np.array(sorted(range(len(ids)), key=keys.__getitem__))


def _warn_of_ties(table: Table, rows: np.ndarray, items: np.ndarray, *keys: np.ndarray) -> None:
    tied = np.all([np.diff(key[rows]) == 0 for key in keys], 0) & (np.diff(items[rows]) != 0)
    if tied.any():
        warn(
            f"{table.path}: {tied.sum():,} clicks have the same time as the one before in their visit "
            f"(the first on line {table.lines[rows[1:][tied]].min()}). They stay in the file's order."
        )


def _read_slates(table: Table, name: str, clicks: np.ndarray, codes: dict[str, int]) -> Ragged | None:
    cells = table.text(name)
    if missing := sum(cell.casefold() in _NO_SLATE for cell in cells.tolist()):
        warn(
            f"{table.path}: {missing:,} of {len(table):,} clicks have no slate in {name!r}. "
            "They count as choices among all items."
        )
    if missing == len(table):
        return None
    separator = next((mark for mark in ",|;" if np.any(np.strings.find(cells, mark) >= 0)), None)
    slates, outside = [], []
    for row, click in enumerate(clicks.tolist()):
        if cells[row].casefold() in _NO_SLATE:
            slates.append(np.zeros(0, np.int32))
            continue
        slate = dict.fromkeys(codes[item] for item in _split(cells[row], separator))
        if len(slate) > MAX_SLATE:
            raise table.error(row, name, f"the slate has {len(slate):,} items; the limit is {MAX_SLATE:,}.")
        if click not in slate:
            outside.append(row)
        slates.append(np.fromiter(slate | {click: None}, np.int32))
    if outside:
        warn(
            f"{table.path}: {len(outside):,} of {len(table):,} clicks are outside their slates "
            f"(the first on line {table.lines[outside[0]]}). They are kept, as if they had been shown."
        )
    return Ragged(np.concatenate(slates), np.array([len(slate) for slate in slates]))


def _split(cell: str, separator: str | None) -> list[str]:
    """pandas writes a list in brackets, with its texts in quotation marks."""
    bracketed = cell.startswith("[") and cell.endswith("]")
    parts = cell[1:-1].split(separator) if bracketed else cell.split(separator)
    return [item for part in parts if (item := part.strip(" '\"" if bracketed else None))]
