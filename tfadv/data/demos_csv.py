"""Demonstrations as a table with one row for each step."""

import re

import numpy as np

from tfadv.core.errors import InputError, warn
from tfadv.data.episode import Episode, describe_unusable, first_unusable
from tfadv.data.table import Table, column_key, list_names, quote, read_table

_END_FLAGS = ("terminated", "truncated")
_KNOWN_COLUMN = re.compile(r"episode|obs_\d+|action(_\d+)?|reward|terminated|truncated")


def read_csv_demos(path: str) -> list[Episode]:
    table = read_table(path)
    observation_columns, action_columns = _numbered_columns(table, "obs"), _numbered_columns(table, "action")
    _check_columns(table, observation_columns, action_columns)
    if not len(table):
        raise InputError(f"{path} has a header but no rows. Record at least one episode.")
    observations = _matrix(table, observation_columns)
    actions = _matrix(table, action_columns) if action_columns else _finite(table, "action")
    if np.all((actions == np.round(actions)) & (np.abs(actions) <= 2**53)):
        actions = actions.astype(np.int64)
    rewards = _finite(table, "reward") if "reward" in table else None
    episode_rows = _group_rows(table)
    endings = _endings(table, episode_rows)
    _warn_if_interleaved(table, episode_rows)
    if unknown := [name for name in table.columns if not _KNOWN_COLUMN.fullmatch(column_key(name))]:
        warn(f"{path}: ignored the unknown columns {list_names(unknown)}.")
    return [
        Episode(observations[rows], actions[rows], None if rewards is None else rewards[rows], None, ending)
        for rows, ending in zip(episode_rows.values(), endings, strict=True)
    ]


def _numbered_columns(table: Table, stem: str) -> list[str]:
    """The columns stem_0, stem_1 and so on, in numeric order."""
    matches = ((re.fullmatch(rf"{stem}_(\d{{1,9}})", column_key(name)), name) for name in table.columns)
    numbered = sorted((int(match[1]), name) for match, name in matches if match)
    for expected, (number, name) in enumerate(numbered):
        if number < expected:
            raise InputError(f"{table.path} has the column {stem}_{number} twice. Rename or remove {name!r}.")
        if number > expected:
            raise InputError(
                f"{table.path} has the column {name!r} but no '{stem}_{expected}'. "
                "Number the columns from 0, without gaps."
            )
    return [name for _, name in numbered]


def _check_columns(table: Table, observation_columns: list[str], action_columns: list[str]) -> None:
    present = {
        "episode": "episode" in table,
        "obs_0": bool(observation_columns),
        "action": "action" in table or bool(action_columns),
    }
    if missing := [name for name, found in present.items() if not found]:
        raise InputError(
            f"{table.path} has no column {list_names(missing)}; its header has {list_names(table.columns)}. "
            "Demonstrations need episode, obs_0, obs_1, ... and either action or action_0, action_1, ..."
        )
    if "action" in table and action_columns:
        raise InputError(f"{table.path} has both the columns 'action' and 'action_0'. Keep one kind.")


def _finite(table: Table, name: str) -> np.ndarray:
    values = table.numbers(name)
    if index := first_unusable(values):
        episode = quote(table.text("episode")[index])
        raise table.error(index[0], name, f"in episode {episode}, {describe_unusable(values[index])}")
    return values


def _matrix(table: Table, names: list[str]) -> np.ndarray:
    return np.stack([_finite(table, name) for name in names], axis=1)


def _group_rows(table: Table) -> dict[str, list[int]]:
    """Each episode's rows, by label, in order of first appearance."""
    episode_rows: dict[str, list[int]] = {}
    for row, label in enumerate(table.text("episode").tolist()):
        episode_rows.setdefault(label, []).append(row)
    if "" in episode_rows:
        raise table.error(episode_rows[""][0], "episode", "the cell is empty. Give every row its episode.")
    return episode_rows


def _warn_if_interleaved(table: Table, episode_rows: dict[str, list[int]]) -> None:
    if scattered := [label for label, rows in episode_rows.items() if rows[-1] - rows[0] >= len(rows)]:
        warn(
            f"{table.path}: the rows of episodes {list_names(scattered)} are interleaved with others, and "
            "were gathered in file order. If a label is used for two episodes, give each its own."
        )


def _endings(table: Table, episode_rows: dict[str, list[int]]) -> list[bool | None]:
    """Whether each episode terminated, or None where the file does not say."""
    flags = {name: table.flags(name) for name in _END_FLAGS if name in table}
    last_rows = [rows[-1] for rows in episode_rows.values()]
    ended = np.zeros(len(table), bool)
    for name, raised in flags.items():
        if (early := np.setdiff1d(np.flatnonzero(raised), last_rows)).size:
            raise table.error(
                early[0],
                name,
                f"episode {quote(table.text('episode')[early[0]])} ends here, but has later rows. "
                "Give each episode its own label, and flag only its last row.",
            )
        ended |= raised
    if ended.any():
        _check_unfinished(table, ended, last_rows, has_both_flags=len(flags) == 2)
        ended[-1] = True
    if "terminated" in flags:
        return [bool(flags["terminated"][row]) for row in last_rows]
    return [False if ended[row] else None for row in last_rows]


def _check_unfinished(table: Table, ended: np.ndarray, last_rows: list[int], has_both_flags: bool) -> None:
    """Reports episodes that lack an end flag, in a file where others have one."""
    labels = table.text("episode")
    if not ended[-1] and not table.ends_in_newline:
        raise InputError(
            f"{table.path}, line {table.lines[-1]}: the file is cut short: episode {quote(labels[-1])} has "
            "no end flag, and the line has no line end. Copy the file again, or remove that episode."
        )
    # With one flag column, an earlier episode without a flag has simply ended in the other way.
    suspects = last_rows if has_both_flags else [len(table) - 1]
    if unfinished := [labels[row] for row in suspects if not ended[row]]:
        warn(
            f"{table.path}: no end flag on episode {list_names(unfinished)}, so it is treated as truncated. "
            "Check that the file is not cut short."
        )
