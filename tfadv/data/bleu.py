"""Sentence BLEU against many references, as NLTK gives it with smoothing method 1.

NLTK goes through every reference for every sentence. Here the references are counted once.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

Tokens = Sequence[Hashable]

# Stands for the count of matches when there are none.
_SMOOTHING = 0.1


class References:
    def __init__(self, token_lists: Iterable[Tokens], order: int) -> None:
        self._order = order
        self._lengths: Counter[int] = Counter()
        # Each n-gram's highest count in one reference, and its highest in the others.
        self._highest: dict[tuple, int] = {}
        self._second: dict[tuple, int] = {}
        for tokens in token_lists:
            self._lengths[len(tokens)] += 1
            for gram, count in self._grams(tokens).items():
                highest = self._highest.get(gram, 0)
                self._highest[gram] = max(count, highest)
                if highest:
                    self._second[gram] = max(min(count, highest), self._second.get(gram, 0))

    def bleu(self, tokens: Tokens, leave_out: bool = False) -> list[float]:
        """BLEU-1 to BLEU-`order`. With `leave_out`, `tokens` is a reference, and is scored by the others."""
        matches = [0] * self._order
        for gram, count in self._grams(tokens).items():
            allowed = self._highest.get(gram, 0)
            if leave_out and count == allowed:
                allowed = self._second.get(gram, 0)
            matches[len(gram) - 1] += min(count, allowed)
        if not matches[0]:
            return [0.0] * self._order

        length = len(tokens)
        lengths = (other for other, count in self._lengths.items() if count > (leave_out and other == length))
        closest = min(lengths, key=lambda other: (abs(other - length), other))
        brevity = min(0.0, 1 - closest / length)
        logs = [math.log((found or _SMOOTHING) / max(1, length - less)) for less, found in enumerate(matches)]
        return [math.exp(brevity + sum(logs[:size]) / size) for size in range(1, self._order + 1)]

    def mean_bleu(self, token_lists: Sequence[Tokens], leave_out: bool = False) -> list[float]:
        scores = [self.bleu(tokens, leave_out) for tokens in token_lists]
        return [math.fsum(column) / len(scores) for column in zip(*scores, strict=True)]

    def _grams(self, tokens: Tokens) -> Counter[tuple]:
        tokens = tuple(tokens)
        return Counter(
            tokens[start : start + size]
            for size in range(1, self._order + 1)
            for start in range(len(tokens) - size + 1)
        )


def self_bleu(token_lists: Sequence[Tokens], order: int) -> list[float]:
    """The mean BLEU-1 to BLEU-`order` of each sequence against all the others. Lower is more varied."""
    return References(token_lists, order).mean_bleu(token_lists, leave_out=True)
