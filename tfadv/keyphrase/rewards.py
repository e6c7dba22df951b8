"""The reward of sampled phrases, and the running baseline."""

import statistics
from collections.abc import Sequence

import numpy as np

from tfadv.data.bleu import References
from tfadv.keyphrase.lexicon import until_end

TOP = 5

# Most phrases have two words, and a higher order would mark down even a true one.
_BLEU_ORDER = 2


def phrase_rewards(groups: np.ndarray, truth: Sequence[tuple[int, ...]], alpha: float) -> np.ndarray:
    """α · BLEU(phrase) + (1 − α) · F1@5(its group), for one document's [groups, phrases, steps]."""
    rewards, true = np.zeros(groups.shape[:2], np.float32), set(truth)
    references = References(truth, _BLEU_ORDER) if alpha else None
    for row, group in zip(rewards, groups.tolist(), strict=True):
        phrases = list(map(until_end, group))
        first = list(dict.fromkeys(filter(None, phrases)))[:TOP]
        row += (1 - alpha) * 2 * len(true.intersection(first)) / (TOP + len(true))
        if references is not None:
            row += [alpha * _bleu(references, phrase) for phrase in phrases]
    return rewards


def batch_rewards(
    groups: np.ndarray, truths: Sequence[Sequence[tuple[int, ...]]], alpha: float
) -> np.ndarray:
    """[documents, groups, phrases], without the batch's padding."""
    return np.stack([phrase_rewards(own, truth, alpha) for own, truth in zip(groups, truths, strict=False)])


class RewardCache:
    stored = ("rewards",)

    def __init__(self, size: int) -> None:
        self.rewards: list[float] = []
        self._size = size

    def baseline(self, rewards: np.ndarray) -> float:
        """The mean of the earlier rewards, which `rewards` then join. At first it is their own mean."""
        new = rewards.ravel().tolist()
        mean = statistics.fmean(self.rewards or new)
        self.rewards = (self.rewards + new)[-self._size :]
        return mean


def _bleu(references: References, phrase: tuple[int, ...]) -> float:
    return references.bleu(phrase)[min(len(phrase), _BLEU_ORDER) - 1] if phrase else 0.0
