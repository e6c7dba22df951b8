"""All that is counted in the training documents, and how it turns text into ids and back.

A phrase is a row of ids, closed by `END`. An id below `Lexicon.outputs` is a word that the decoder can write
anywhere. `outputs + n` is the document's own token number n, where that is the first with its stem.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from tfadv.core.errors import InputError, warn
from tfadv.data.documents import Document
from tfadv.data.vocabulary import Vocabulary
from tfadv.keyphrase.config import Config
from tfadv.keyphrase.features import first_positions, suffix_ids, token_features
from tfadv.keyphrase.text import BREAK, Phrase, Tokens, is_longer, normalised, tokenize
from tfadv.keyphrase.usage import Usage, phrase_tags

END = 0
# Stands for padding, and for a token that no phrase may hold.
NO_WORD = -1

_MOST_COUNTED = 50_000
_MOST_INPUTS = 30_000
_LEAST_DOCUMENTS = 4
_MOST_PHRASE_SLOTS = 32
_NARROWEST = 64


class Source(NamedTuple):
    """What the network reads, for each token of a document or of a batch."""

    inputs: np.ndarray
    suffixes: np.ndarray
    features: np.ndarray
    words: np.ndarray  # The id that copying the token writes.
    filled: np.ndarray


class Example(NamedTuple):
    source: Source
    tags: np.ndarray
    phrases: np.ndarray  # The true phrases that the decoder can write.
    truth: list[tuple[int, ...]]  # All true phrases. A word that it cannot write has a negative id.


class Lexicon:
    stored = ("stems", "spellings", "usage", "mean", "deviation", "narrowest", "phrase_slots")

    def __init__(self, config: Config) -> None:
        self.stems, self.usage = Vocabulary(), Usage()
        self.spellings: list[str] = []
        self.mean = self.deviation = np.zeros(0, np.float32)
        self.narrowest = self.phrase_slots = 0
        self.max_tokens, self.steps = config.max_tokens, config.max_phrase_length + 1

    @classmethod
    def counted(cls, documents: Sequence[Document], config: Config) -> Self:
        lexicon = cls(config)
        documents = [
            document for number, document in enumerate(documents) if is_counted(number, len(documents))
        ]
        labelled = [(lexicon.read(document), normalised(document.keyphrases)) for document in documents]
        lexicon._choose_words(documents, labelled, config.vocab_size)
        lexicon.usage = Usage.counted(labelled)
        some = labelled[:: math.ceil(len(labelled) / 500)]
        features = np.concatenate([lexicon._raw_features(*pair) for pair in some])
        # The floor keeps a feature that hardly varies here from being huge in a new document.
        lexicon.mean, lexicon.deviation = features.mean(0), np.maximum(features.std(0), 0.1)
        usual = np.quantile([len(tokens.stems) for tokens, _ in labelled], 0.6)
        lexicon.narrowest = max(_NARROWEST, 16 * math.ceil(usual / 16))
        slots = math.ceil(np.quantile([len(truth) for _, truth in labelled], 0.85))
        lexicon.phrase_slots = min(slots, _MOST_PHRASE_SLOTS)
        if not any(len(lexicon.example(*pair).phrases) for pair in labelled):
            raise InputError(
                "No training keyphrase can be learned: each is longer than --max_phrase_length, or has a "
                "word that is neither in its document nor in another keyphrase. Is there a ; between them?"
            )
        return lexicon

    @property
    def outputs(self) -> int:
        return len(self.spellings)

    def read(self, document: Document) -> Tokens:
        return tokenize(document.body, document.title, self.max_tokens)

    def width_for(self, length: int) -> int:
        """The padded length. There are few, since each is compiled, and no other document has a say."""
        doublings = max(0, math.ceil(math.log2(length / self.narrowest)))
        return min(self.narrowest * 2**doublings, self.max_tokens)

    def source(self, tokens: Tokens, counted_truth: Sequence[Phrase] | None = None) -> Source:
        inputs = self.stems.ids(tokens.stems)
        words = np.where(inputs < self.outputs, inputs, self.outputs + first_positions(tokens.stems))
        words[inputs == END] = NO_WORD
        features = (self._raw_features(tokens, counted_truth) - self.mean) / self.deviation
        return Source(inputs, suffix_ids(tokens), features, words, np.ones(len(words), bool))

    def example(self, tokens: Tokens, truth: Sequence[Phrase], counted: bool = False) -> Example:
        source = self.source(tokens, truth if counted else None)
        ids = dict(zip(tokens.stems, source.words.tolist(), strict=True))
        for stem in (stem for phrase in truth for stem in phrase if stem not in ids):
            known = int(self.stems.ids([stem])[0])
            ids[stem] = known if known < self.outputs else NO_WORD - 1 - len(ids)
        rows = [tuple(ids[stem] for stem in phrase) for phrase in truth]
        writable = [
            row + (END,) * (self.steps - len(row)) for row in rows if min(row) > 0 and len(row) < self.steps
        ]
        phrases = np.array(writable, np.int32).reshape(-1, self.steps)
        return Example(source, phrase_tags(tokens, truth), phrases, rows)

    def phrase(self, ids: Sequence[int], tokens: Tokens) -> Phrase:
        return tuple(
            self.stems.words[word] if word < self.outputs else tokens.stems[word - self.outputs]
            for word in until_end(ids)
        )

    def spelling(self, phrase: Phrase, tokens: Tokens) -> str:
        """As the document has it, and with the fewest capitals, since a title's mean nothing."""
        if starts := tokens.starts_of(phrase):
            spellings = (tokens.spelling(start, len(phrase)) for start in starts)
            return min(spellings, key=lambda spelling: sum(map(str.isupper, spelling)))
        return " ".join(
            self.spelling((stem,), tokens)
            if stem in tokens.stems
            else self.spellings[self.stems.ids([stem])[0]]
            for stem in phrase
        )

    def _raw_features(self, tokens: Tokens, counted_truth: Sequence[Phrase] | None) -> np.ndarray:
        return np.concatenate([token_features(tokens), self.usage.features(tokens, counted_truth)], 1)

    def _choose_words(
        self, documents: Sequence[Document], labelled: Sequence[tuple[Tokens, list[Phrase]]], most: int
    ) -> None:
        """The decoder's own words are those that copying could not have given, at least twice."""
        missing = (stem for tokens, truth in labelled for stem in set().union(*truth) - set(tokens.stems))
        # END has the first id, and shares its embedding with the break after a title.
        outputs = Vocabulary.counted(missing, most, least_count=2, first=[BREAK]).words
        seen = (stem for tokens, _ in labelled for stem in set(tokens.stems))
        self.stems = Vocabulary.counted(seen, _MOST_INPUTS, _LEAST_DOCUMENTS, first=outputs)
        forms: Counter[tuple[str, str]] = Counter()
        for tokens in (tokenize(phrase) for document in documents for phrase in document.keyphrases):
            forms.update(zip(tokens.stems, tokens.words, strict=True))
        commonest = dict(form for form, _ in reversed(forms.most_common()))
        self.spellings = [commonest.get(stem, "") for stem in outputs]


def warn_of_long(documents: Sequence[Document], max_tokens: int, source: str) -> None:
    if long := [
        document.id for document in documents if is_longer(document.body, document.title, max_tokens)
    ]:
        warn(
            f"{source}: {len(long)} of {len(documents)} documents are cut to their first {max_tokens} words "
            f"and marks; the first has the id {long[0]!r}. To read more, train with a larger --max_tokens."
        )


def is_counted(number: int, documents: int) -> bool:
    """Of a very large corpus an even sample is counted, which bounds the memory."""
    return number % math.ceil(documents / _MOST_COUNTED) == 0


def until_end(ids: Sequence[int]) -> tuple[int, ...]:
    return tuple(ids[: ids.index(END)] if END in ids else ids)
