"""Scores predicted keyphrases by the field's rules (Chan et al., ACL 2019)."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tfadv.keyphrase.text import Phrase, Tokens

FIGURES = ("present_f1_at_5", "present_f1_at_10", "present_f1_at_m", "absent_f1_at_m", "absent_recall")


class Judged(NamedTuple):
    """A document's predictions in their order, and how many true phrases of each kind it has."""

    present: np.ndarray
    correct: np.ndarray
    true_present: int
    true_absent: int


def judge(predicted: Sequence[Phrase], truth: Iterable[Phrase], tokens: Tokens) -> Judged:
    """Both lists are `normalised`."""
    kinds = {phrase: bool(tokens.starts_of(phrase)) for phrase in truth}
    present = np.array([bool(tokens.starts_of(phrase)) for phrase in predicted], bool)
    correct = np.array([phrase in kinds for phrase in predicted], bool)
    return Judged(present, correct, sum(kinds.values()), len(kinds) - sum(kinds.values()))


def f1(correct: np.ndarray, predicted: np.ndarray | int, true: np.ndarray | int) -> np.ndarray:
    """2PR / (P + R), with P = correct / predicted and R = correct / true. There must be a true phrase."""
    return 2 * correct / (predicted + true)


class Scorer:
    """The figures of many documents' rankings, wherever these are cut."""

    def __init__(self, documents: Sequence[Judged]) -> None:
        self._present = padded([document.present for document in documents], False)
        self._correct = padded([document.correct for document in documents], False)
        self._lengths = np.array([len(document.present) for document in documents])
        self._true_present = np.array([document.true_present for document in documents])
        self._true_absent = np.array([document.true_absent for document in documents])

    def figures(self, counts: np.ndarray | None = None) -> dict[str, float]:
        """With the first `counts` predictions of each document, or all.

        Each is a mean over the documents that have a true phrase of its kind, and is left out if none has.
        """
        counts = self._lengths if counts is None else np.minimum(counts, self._lengths)
        given = np.arange(self._present.shape[1]) < counts[:, None]
        figures = {}
        if (rows := self._true_present > 0).any():
            chosen, true = (given & self._present)[rows], self._true_present[rows]
            hits, ranks = chosen & self._correct[rows], chosen.cumsum(1)
            for k in (5, 10):
                figures[f"present_f1_at_{k}"] = f1((hits & (ranks <= k)).sum(1), k, true)
            figures["present_f1_at_m"] = f1(hits.sum(1), chosen.sum(1), true)
        if (rows := self._true_absent > 0).any():
            chosen, true = (given & ~self._present)[rows], self._true_absent[rows]
            found = (chosen & self._correct[rows]).sum(1)
            figures |= {"absent_f1_at_m": f1(found, chosen.sum(1), true), "absent_recall": found / true}
        return {key: float(values.mean()) for key, values in figures.items()}


def merit(figures: dict[str, float]) -> float:
    """What a model and its cut-off are chosen by."""
    return sum(figures.get(key, 0.0) for key in ("present_f1_at_5", "present_f1_at_m", "absent_f1_at_m"))


def padded(rows: Sequence[np.ndarray], filler: float) -> np.ndarray:
    table = np.full((len(rows), max(map(len, rows), default=0)), filler)
    for whole, row in zip(table, rows, strict=True):
        whole[: len(row)] = row
    return table
