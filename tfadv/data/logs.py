"""Reads a run's CSV logs, and those of the MD-AIRL authors' code."""

import os

import numpy as np

from tfadv.core.errors import InputError, warn
from tfadv.data.numbers import parse_number
from tfadv.data.table import Table, column_key, quote, read_table

_DIVERGENCES = ("div", "rev", "rdiv", "rrev", "tdiv", "trev")
_POLICY_KEYS = tuple(f"pi/{key}" for key in (*_DIVERGENCES, "alpha"))
_BANDIT_KEYS = (*_POLICY_KEYS, "disc/loss", "disc/r", "disc/rE", "ep/steps")
_EPISODE_KEYS = ("episode", "total_steps", "epsilon", "steps", "total_reward", "running_average_reward")
_COUNTERS = ("ep/steps", "episode", "total_steps", "steps")

_OUR_SPELLING = {column_key(key): key for key in _BANDIT_KEYS + _EPISODE_KEYS}
_AUTHORS_SPELLING = {column_key(key.partition("/")[2]): key for key in _BANDIT_KEYS}


def read_log(path: str | os.PathLike[str]) -> dict[str, np.ndarray]:
    """The columns of a CSV log, or of a run directory's progress.csv.

    A column of integers is int64, and any other numeric one float64, with NaN for an absent value.
    """
    if os.path.isdir(path):
        path = os.path.join(path, "progress.csv")
    table = read_table(path, may_be_torn=True)
    spelling = _AUTHORS_SPELLING if _is_authors_log(table) else _OUR_SPELLING
    log = {}
    for name in table.columns:
        if known_key := spelling.get(column_key(name)):
            log[known_key] = _numbers(table, name, is_counter=known_key in _COUNTERS)
        else:
            log[name] = _numbers_or_text(table, name)
    return log


def _is_authors_log(table: Table) -> bool:
    """Other logs also have `steps`, `loss` or `alpha`, so one of those alone proves nothing."""
    keys = set(map(column_key, table.columns))
    if any("/" in key for key in keys):
        return False
    return not keys.isdisjoint(_DIVERGENCES) or keys <= _AUTHORS_SPELLING.keys()


def _numbers(table: Table, name: str, is_counter: bool = False) -> np.ndarray:
    values, cells = table.numbers(name, allow_empty=True), table.text(name)
    if not len(values) or not np.all((values == np.floor(values)) & (np.abs(values) < 2**63)):
        return values
    if np.all(np.strings.isdecimal(np.strings.lstrip(cells, "+-"))):
        return cells.astype(np.int64)  # From the text, which is exact past 2**53.
    return values.astype(np.int64) if is_counter else values


def _numbers_or_text(table: Table, name: str) -> np.ndarray:
    cells = table.text(name)
    try:
        return _numbers(table, name)
    except InputError:
        words = [row for row, cell in enumerate(cells.tolist()) if cell and parse_number(cell) is None]
        if not words:
            raise
    if len(words) < np.count_nonzero(cells != ""):
        problem = f"{quote(cells[words[0]])} is not a number, so the whole column is read as text."
        warn(str(table.error(words[0], name, problem)))
    return np.array(cells.tolist())
