"""Decides how many of its ranked phrases a document gets."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tfadv.keyphrase.scoring import Scorer, merit, padded

# A cut-off gives no document more.
MOST_PHRASES = 50

_LEAST_COUNTS = (1, 3, 5)
_TOKENS_A_PHRASE = 3
_MEAN_COUNTS = np.geomspace(0.25, 30, 60)


class Cutoff(NamedTuple):
    """The phrases that reach `score`, and the first `least`, unless the text is too short for so many."""

    score: float = math.log(0.25)
    least: int = 1

    def passing(self, scores: np.ndarray, tokens: np.ndarray | int) -> np.ndarray:
        """For falling scores along the last axis, of texts of so many tokens."""
        least = np.clip(tokens // _TOKENS_A_PHRASE, 1, self.least)
        return np.clip((scores >= self.score).sum(-1), least, MOST_PHRASES)


def choose_cutoff(scores: Sequence[np.ndarray], tokens: np.ndarray, scorer: Scorer) -> Cutoff:
    """The one of the highest merit on the documents that `scorer` holds. Of equals, the strictest."""
    table, falling = padded(scores, -np.inf), -np.sort(-np.concatenate(scores))
    if not falling.size:
        return Cutoff()
    places = np.unique(np.minimum((_MEAN_COUNTS * len(scores)).astype(int), len(falling) - 1))
    cutoffs = (Cutoff(float(falling[place]), least) for least in _LEAST_COUNTS for place in places)
    return max(cutoffs, key=lambda cutoff: merit(scorer.figures(cutoff.passing(table, tokens))))
