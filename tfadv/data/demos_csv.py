"""Demonstrations as a table with one row for each step."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from tfadv.core.errors import InputError, warn
from tfadv.data.episode import Episode, describe_unusable, first_unusable
from tfadv.data.table import Table, column_key, list_names, quote, read_table

_END_FLAGS = ("terminated", "truncated")


def read_csv_demos(
    path: str,
    obs_columns: Sequence[str] | None,
    action_columns: Sequence[str] | None,
    episode_column: str | None,
) -> list[Episode]:
    """Columns that are not named are looked for under the standard names."""
    table = read_table(path)
    named_actions = _named_columns(table, "--action_columns", action_columns)
    columns = {
        "episode": _named_columns(table, "--episode_column", episode_column) or _if_present(table, "episode"),
        "obs_0": _named_columns(table, "--obs_columns", obs_columns) or _numbered_columns(table, "obs"),
        "action": named_actions or _standard_action_columns(table),
    }
    _check_columns(table, columns)
    if not len(table):
        raise InputError(f"{path} has a header but no rows. Record at least one episode.")
    flags = {name: table.flags(name) for name in _END_FLAGS if name in table}
    labels = _labels(table, *columns["episode"]) if columns["episode"] else _labels_from_flags(table, flags)
    observations, actions = (
        _matrix(table, columns["obs_0"], labels),
        _matrix(table, columns["action"], labels),
    )
    if len(named_actions) == 1 or (not named_actions and "action" in table):
        actions = actions[:, 0]
    if np.all((actions == np.round(actions)) & (np.abs(actions) <= 2**53)):
        actions = actions.astype(np.int64)
    rewards = _finite(table, "reward", labels) if "reward" in table else None
    episode_rows = _group_rows(labels)
    endings = _endings(table, flags, labels, episode_rows)
    _warn_if_interleaved(table, episode_rows)
    used = {column_key(name) for names in (*columns.values(), ["reward"], flags) for name in names}
    if unknown := [name for name in table.columns if column_key(name) not in used]:
        warn(f"{path}: ignored the unknown columns {list_names(unknown)}.")
    return [
        Episode(observations[rows], actions[rows], None if rewards is None else rewards[rows], None, ending)
        for rows, ending in zip(episode_rows.values(), endings, strict=True)
    ]


def _named_columns(table: Table, flag: str, names: Sequence[str] | None) -> list[str]:
    names = [names] if names and isinstance(names, str) else list(names or ())
    if missing := [name for name in names if name not in table]:
        raise InputError(
            f"{table.path} has no column {list_names(missing)}, which {flag} names. "
            f"Choose from its header: {list_names(table.columns)}."
        )
    return names


def _if_present(table: Table, name: str) -> list[str]:
    return [name] if name in table else []


def _standard_action_columns(table: Table) -> list[str]:
    numbered = _numbered_columns(table, "action")
    if numbered and "action" in table:
        raise InputError(f"{table.path} has both the columns 'action' and 'action_0'. Keep one kind.")
    return numbered or _if_present(table, "action")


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


def _check_columns(table: Table, columns: dict[str, list[str]]) -> None:
    """`columns` has those found for each role, under the role's standard name."""
    has_flags = any(name in table for name in _END_FLAGS)
    if missing := [
        role for role, names in columns.items() if not (names or (role == "episode" and has_flags))
    ]:
        raise InputError(
            f"{table.path} has no column {list_names(missing)}; its header has {list_names(table.columns)}. "
            "Demonstrations need episode, obs_0, obs_1, ... and either action or action_0, action_1, ...; "
            "or name your own with --episode_column, --obs_columns and --action_columns."
        )
    uses = Counter(column_key(name) for names in columns.values() for name in names)
    if repeated := [name for name in table.columns if uses[column_key(name)] > 1]:
        raise InputError(
            f"{table.path}: the column {repeated[0]!r} is used twice. "
            "Give it one place among --episode_column, --obs_columns and --action_columns."
        )


def _labels(table: Table, name: str) -> np.ndarray:
    labels = table.text(name)
    if (empty := labels == "").any():
        raise table.error(int(empty.argmax()), name, "the cell is empty. Give every row its episode.")
    return labels


def _labels_from_flags(table: Table, flags: dict[str, np.ndarray]) -> np.ndarray:
    """Numbers the episodes of a file that has no column for them."""
    ended = np.any(list(flags.values()), axis=0)
    if not ended.any():
        warn(
            f"{table.path} has no column 'episode' and no end flag is set, so it is read as one episode. "
            "If a column tells episodes apart, name it with --episode_column."
        )
    return (np.cumsum(ended) - ended).astype(np.dtypes.StringDType())


def _finite(table: Table, name: str, labels: np.ndarray) -> np.ndarray:
    values = table.numbers(name)
    if index := first_unusable(values):
        fault = describe_unusable(values[index])
        raise table.error(index[0], name, f"in episode {quote(labels[index[0]])}, {fault}")
    return values


def _matrix(table: Table, names: list[str], labels: np.ndarray) -> np.ndarray:
    return np.stack([_finite(table, name, labels) for name in names], axis=1)


def _group_rows(labels: np.ndarray) -> dict[str, list[int]]:
    """Each episode's rows, by label, in order of first appearance."""
    episode_rows: dict[str, list[int]] = {}
    for row, label in enumerate(labels.tolist()):
        episode_rows.setdefault(label, []).append(row)
    return episode_rows


def _warn_if_interleaved(table: Table, episode_rows: dict[str, list[int]]) -> None:
    if scattered := [label for label, rows in episode_rows.items() if rows[-1] - rows[0] >= len(rows)]:
        warn(
            f"{table.path}: the rows of episodes {list_names(scattered)} are interleaved with others, and "
            "were gathered in file order. If a label is used for two episodes, give each its own."
        )


def _endings(
    table: Table, flags: dict[str, np.ndarray], labels: np.ndarray, episode_rows: dict[str, list[int]]
) -> list[bool | None]:
    """Whether each episode terminated, or None where the file does not say."""
    last_rows = [rows[-1] for rows in episode_rows.values()]
    ended = np.zeros(len(table), bool)
    for name, raised in flags.items():
        if (early := np.setdiff1d(np.flatnonzero(raised), last_rows)).size:
            raise table.error(
                early[0],
                name,
                f"episode {quote(labels[early[0]])} ends here, but has later rows. "
                "Give each episode its own label, and flag only its last row.",
            )
        ended |= raised
    if ended.any():
        _check_unfinished(table, labels, ended, last_rows, has_both_flags=len(flags) == 2)
        ended[-1] = True
    if "terminated" in flags:
        return [bool(flags["terminated"][row]) for row in last_rows]
    return [False if ended[row] else None for row in last_rows]


def _check_unfinished(
    table: Table, labels: np.ndarray, ended: np.ndarray, last_rows: list[int], has_both_flags: bool
) -> None:
    """Reports episodes that lack an end flag, in a file where others have one."""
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
