"""How each word, stem and pair of stems was used in the training documents."""

import functools
import zlib
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from tfadv.keyphrase.text import Phrase, Tokens, is_boundary

# A token can be inside a keyphrase, its first, its last, after a stop word or a mark, and before one.
_EVENTS = 5


class Usage:
    """For each key, `totals` has its number of documents, and the sum of its rates of each event in them."""

    stored = ("documents", "keys", "totals", "prior")

    def __init__(self) -> None:
        self.documents = 0
        self.keys = np.zeros(1, np.uint64)
        self.totals = np.zeros((1, 1 + _EVENTS), np.float32)
        self.prior = np.zeros(_EVENTS, np.float32)

    @classmethod
    def counted(cls, documents: Iterable[tuple[Tokens, Sequence[Phrase]]]) -> Self:
        usage = cls()
        keys, shares, _ = zip(
            *(_shares(_keys(tokens), tokens, truth) for tokens, truth in documents), strict=True
        )
        usage.documents = len(keys)
        usage.keys, places = np.unique(np.concatenate(keys), return_inverse=True)
        usage.totals = _sums(places, np.concatenate(shares))
        usage.prior = usage.totals[:, 1:].sum(0) / usage.totals[:, 0].sum()
        return usage

    def features(self, tokens: Tokens, counted_truth: Sequence[Phrase] | None) -> np.ndarray:
        """[tokens, features], for the word, its stem, and the pairs that end and begin with it.

        A document that was counted gives its phrases, and its own part is taken out. Otherwise the counts
        would give its labels away, and the model would trust them more than a new document allows.
        """
        keys = _keys(tokens)
        totals = self._totals_of(keys)
        if counted_truth is not None:
            _, shares, own_places = _shares(keys, tokens, counted_truth)
            totals = np.maximum(totals - shares[own_places], 0)
        documents = totals[..., :1]
        rates = (totals[..., 1:] + self.prior) / (documents + 1)
        word, stem, pair = np.concatenate([np.log1p(documents), rates], -1)
        return np.concatenate([word, stem, pair, np.pad(pair[1:], [(0, 1), (0, 0)])], 1)

    def document_counts(self, tokens: Tokens) -> np.ndarray:
        """In how many documents each token's stem was."""
        return self._totals_of(_keys(tokens)[1])[:, 0]

    def _totals_of(self, keys: np.ndarray) -> np.ndarray:
        places = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return self.totals[places] * (self.keys[places] == keys)[..., None]


def phrase_tags(tokens: Tokens, truth: Sequence[Phrase]) -> np.ndarray:
    """[tokens, 3]: whether each is inside one of the phrases, the first of one, and the last of one."""
    tags = np.zeros((len(tokens.stems), 3), np.float32)
    for phrase in truth:
        for start in tokens.starts_of(phrase):
            end = start + len(phrase)
            tags[start:end, 0] = tags[start, 1] = tags[end - 1, 2] = 1
    return tags


@functools.lru_cache(maxsize=2**17)
def checksum(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace"))


def _keys(tokens: Tokens) -> np.ndarray:
    """[3, tokens]. A pair's key holds both checksums. The others have a small number for the first."""
    words = np.array([checksum(word.lower()) for word in tokens.words], np.uint64)
    stems = np.array([0, *map(checksum, tokens.stems)], np.uint64)
    return np.stack([words | 1 << 32, stems[1:] | 2 << 32, stems[1:] | stems[:-1] << 32])


def _shares(keys: np.ndarray, tokens: Tokens, truth: Sequence[Phrase]) -> tuple[np.ndarray, ...]:
    """A document's distinct keys, what it adds to their totals, and where each of `keys` is among them."""
    boundaries = np.array([True, *map(is_boundary, tokens.words), True])
    events = np.column_stack(
        [np.ones(keys.shape[1]), phrase_tags(tokens, truth), boundaries[:-2], boundaries[2:]]
    )
    distinct, places = np.unique(keys.ravel(), return_inverse=True)
    sums = _sums(places, np.tile(events, (len(keys), 1)))
    return distinct, sums / sums[:, :1], places.reshape(keys.shape)


def _sums(places: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.stack([np.bincount(places, column) for column in rows.T], 1).astype(np.float32)
