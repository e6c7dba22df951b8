"""Splits text into tokens and stems, in the one way that the model and the scorer share."""

import bisect
import functools
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

# The stems of a phrase. Two phrases are the same if these are.
Phrase = tuple[str, ...]

# Between a title and its abstract. No phrase can hold it, so none runs from one into the other.
BREAK = "\n"
HYPHENS = "-\u2010\u2011"

# Python's \w lacks the signs that combine with a letter: accents, and the vowels of Indic and other scripts.
_SIGNS = "".join(sign for sign in map(chr, range(0x300, 0x1E00)) if unicodedata.category(sign)[0] == "M")
_TOKEN = re.compile(rf"[\w{_SIGNS}]+|[^\w\s{re.escape(HYPHENS)}]")
_SENTENCE_END = re.compile(r"\n|[.?!]\s")


class Tokens(NamedTuple):
    """Words and single marks. Hyphens count as spaces."""

    text: str
    spans: list[tuple[int, int]]
    words: list[str]
    stems: Phrase
    title_length: int

    def starts_of(self, phrase: Phrase) -> list[int]:
        """Every position at which the phrase occurs."""
        if not phrase or phrase[0] not in self.stems:
            return []
        firsts = (position for position, stem in enumerate(self.stems) if stem == phrase[0])
        return [first for first in firsts if self.stems[first : first + len(phrase)] == phrase]

    def spelling(self, start: int, length: int) -> str:
        return " ".join(self.text[self.spans[start][0] : self.spans[start + length - 1][1]].split())


def tokenize(body: str, title: str = "", most: int | None = None) -> Tokens:
    """The first `most` tokens. Without a title, the first line or sentence counts as one."""
    text = f"{title}{BREAK}{body}"
    spans = list(itertools.islice(_spans(text, len(title)), most))
    words = [text[start:end] for start, end in spans]
    first_stop = None if title else _SENTENCE_END.search(text, len(BREAK))
    title_end = first_stop.start() if first_stop else len(title)
    return Tokens(text, spans, words, tuple(map(_stem, words)), bisect.bisect_left(spans, (title_end,)))


def is_longer(body: str, title: str, most: int) -> bool:
    text = f"{title}{BREAK}{body}"
    return len(text) > most and any(itertools.islice(_spans(text, len(title)), most, None))


def normalised(phrases: Iterable[str]) -> list[Phrase]:
    """Lower case, hyphens as spaces, Porter stems; without duplicates and empty phrases, in order."""
    stemmed = (tuple(map(_stem, _TOKEN.findall(phrase))) for phrase in phrases)
    return list(dict.fromkeys(filter(None, stemmed)))


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def is_boundary(word: str) -> bool:
    """Whether it is a mark or an English stop word, which phrases tend to lie between."""
    return not word[0].isalnum() or word.lower() in _stop_words()


def _spans(text: str, title_end: int) -> Iterator[tuple[int, int]]:
    yield from (match.span() for match in _TOKEN.finditer(text, 0, title_end))
    if title_end:
        yield title_end, title_end + len(BREAK)
    yield from (match.span() for match in _TOKEN.finditer(text, title_end))


@functools.cache
def _stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return ENGLISH_STOP_WORDS


@functools.lru_cache(maxsize=2**17)
def _stem(word: str) -> str:
    return _stemmer()(unicodedata.normalize("NFC", word).lower())


@functools.cache
def _stemmer() -> Callable[[str], str]:
    # Imported late: NLTK takes a second, which --help should not.
    from nltk.stem.porter import PorterStemmer

    return PorterStemmer().stem
