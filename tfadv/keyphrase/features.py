"""What a document shows about each of its tokens. All of it is as telling for a word that is new."""

import functools
import math
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from tfadv.keyphrase.text import HYPHENS, Tokens, is_boundary
from tfadv.keyphrase.usage import checksum

SUFFIX_BUCKETS = 2048
SUFFIX_LENGTHS = (2, 3)


def token_features(tokens: Tokens) -> np.ndarray:
    """[tokens, features]: counts, places and spelling."""
    stems, text, length = tokens.stems, f"{tokens.text} ", len(tokens.stems)
    positions, firsts = np.arange(length), first_positions(stems)
    pair_counts = _log_counts(list(zip(("", *stems), stems, strict=False)))
    columns = [
        _log_counts(stems),
        pair_counts,
        np.append(pair_counts[1:], 0),
        positions / length,
        np.log1p(positions),
        firsts / length,
        firsts == positions,
        positions < tokens.title_length,
        firsts < tokens.title_length,
        np.full(length, math.log(length)),
        [text[start - 1] in HYPHENS for start, _ in tokens.spans],
        [text[end] in HYPHENS for _, end in tokens.spans],
        [_shape(word) for word in tokens.words],
    ]
    return np.column_stack(columns).astype(np.float32)


def suffix_ids(tokens: Tokens) -> np.ndarray:
    """[tokens, suffixes]. A word's ending hints at its part of speech, which its stem has lost."""
    endings = [[checksum(word[-size:].lower()) for size in SUFFIX_LENGTHS] for word in tokens.words]
    return (np.array(endings) % SUFFIX_BUCKETS).astype(np.int32)


def first_positions(stems: Sequence[str]) -> np.ndarray:
    firsts: dict[str, int] = {}
    return np.array([firsts.setdefault(stem, position) for position, stem in enumerate(stems)], np.int32)


def _log_counts(items: Sequence[Hashable]) -> np.ndarray:
    counts = Counter(items)
    return np.log([counts[item] for item in items])


@functools.lru_cache(maxsize=2**16)
def _shape(word: str) -> tuple[float, ...]:
    capitals = word[0].isupper(), word[1:] != word[1:].lower()
    return *capitals, any(map(str.isdigit, word)), word[0].isalnum(), is_boundary(word), math.log(len(word))
