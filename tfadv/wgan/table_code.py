"""Turns a table's rows into the networks' vectors, and the generator's vectors into rows.

A number is replaced by its rank, which training maps to a standard Gaussian: so skew, peaks and spikes
are gone, and the networks learn only how the columns go together.
"""

import dataclasses
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from tfadv.data.table import column_key
from tfadv.wgan.columns import Column
from tfadv.wgan.layout import Layout, Ranks
from tfadv.wgan.marginals import LEVELS, Choice, Quantiles, rank_intervals

_BALANCING_ROUNDS = 40


@dataclasses.dataclass(frozen=True)
class TableCode:
    """Each number and choice stands beside its column's position.

    A choice on a column of numbers says whether the cell is empty. Columns that are always empty together
    share one, and `emptied_by` gives each number's.
    """

    columns: Sequence[Column]
    numbers: Sequence[tuple[int, Quantiles]]
    choices: Sequence[tuple[int, Choice]]
    emptied_by: Sequence[int | None]

    @classmethod
    def fit(cls, columns: Sequence[Column], rows: np.ndarray) -> Self:
        numbers, choices, emptied_by = [], [], []
        first_with: dict[bytes, int] = {}
        # By name, so that the order of a file's columns changes nothing.
        for position in sorted(range(len(columns)), key=lambda position: column_key(columns[position].name)):
            column, cells = columns[position], rows[:, position]
            if column.kind == "categorical":
                choices.append((position, Choice.fit(cells)))
                continue
            empty = np.isnan(cells)
            numbers.append((position, Quantiles.fit(cells[~empty], whole=column.kind != "continuous")))
            emptied_by.append(first_with.setdefault(empty.tobytes(), position) if empty.any() else None)
            if emptied_by[-1] == position:
                choices.append((position, Choice.fit(empty)))
        return cls(columns, numbers, sorted(choices, key=lambda pair: pair[1].size), emptied_by)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(
            [Column(**column) for column in stored["columns"]],
            [(position, Quantiles(**fields)) for position, fields in stored["numbers"]],
            [(position, Choice(**fields)) for position, fields in stored["choices"]],
            stored["emptied_by"],
        )

    @property
    def layout(self) -> Layout:
        return Layout(len(self.numbers), tuple(choice.size for _, choice in self.choices))

    @property
    def typical_output(self) -> np.ndarray:
        """Where the generator starts: each category's logit gives it its share."""
        logits = (np.log(choice.slot_shares) for _, choice in self.choices)
        return np.concatenate([np.zeros(len(self.numbers)), *logits])

    def encode(self, rows: np.ndarray) -> Ranks:
        intervals = np.empty((2, len(rows), len(self.numbers)), np.float32)
        for index, (position, _) in enumerate(self.numbers):
            intervals[..., index] = rank_intervals(rows[:, position])
        slots = np.empty((len(rows), len(self.choices)), np.int32)
        for index, (position, choice) in enumerate(self.choices):
            is_category = self.columns[position].kind == "categorical"
            slots[:, index] = choice.slots(rows[:, position] if is_category else np.isnan(rows[:, position]))
        return Ranks(intervals[0], intervals[1], slots)


class CalibratedDecoder:
    """Decodes so that each column on its own has the table's distribution.

    From a large sample of the generator's `outputs`, it finds each number's own quantiles, and the offsets
    to each group's logits that give its categories their shares. Both keep the order within a column.
    """

    def __init__(self, code: TableCode, outputs: np.ndarray) -> None:
        self._code = code
        numbers, groups = self._split(outputs)
        self._offsets = [
            _balancing_offsets(scores, choice.slot_shares)
            for scores, (_, choice) in zip(groups, code.choices, strict=True)
        ]
        slots = self._slots(groups)
        self._own_quantiles = []
        for values, flag in zip(numbers.T, code.emptied_by, strict=True):
            if flag is not None and not slots[flag].all():
                values = values[slots[flag] == 0]
            ranks = LEVELS * (len(values) - 1)
            self._own_quantiles.append(np.interp(ranks, np.arange(len(values)), np.sort(values)))

    def __call__(self, outputs: np.ndarray, random: np.random.Generator) -> np.ndarray:
        code, (numbers, groups) = self._code, self._split(outputs)
        rows, slots = np.empty((len(outputs), len(code.columns))), self._slots(groups)
        for position, choice in code.choices:
            rows[:, position] = choice.outcomes(slots[position], random)
        for index, (position, quantiles) in enumerate(code.numbers):
            rows[:, position] = quantiles(np.interp(numbers[:, index], self._own_quantiles[index], LEVELS))
            if (flag := code.emptied_by[index]) is not None:
                rows[slots[flag] == 1, position] = np.nan
        return rows

    def _split(self, outputs: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        layout = self._code.layout
        numbers, *groups = np.split(outputs, np.cumsum([layout.numbers, *layout.groups])[:-1], 1)
        return numbers, groups

    def _slots(self, groups: list[np.ndarray]) -> dict[int, np.ndarray]:
        parts = zip(self._code.choices, groups, self._offsets, strict=True)
        return {position: (scores + offsets).argmax(1) for (position, _), scores, offsets in parts}


def _balancing_offsets(scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Iterative scaling. The scores hold Gumbel noise, so a step never overshoots by more than chance."""
    scores, offsets = np.ascontiguousarray(scores), np.zeros(len(shares), np.float32)
    wanted = shares * len(scores)
    for _ in range(_BALANCING_ROUNDS):
        counts = np.bincount((scores + offsets).argmax(1), minlength=len(shares))
        if np.all(np.abs(counts - wanted) <= 1 + 0.002 * wanted):
            break
        offsets += np.log((wanted + 1) / (counts + 1))
    return offsets
