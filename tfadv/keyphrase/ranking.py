"""Ranks the phrases of any number of documents, a batch at a time."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tfadv.core.compiling import compiled
from tfadv.data.documents import Document
from tfadv.keyphrase.batches import grouped, stack_sources
from tfadv.keyphrase.config import Config
from tfadv.keyphrase.cutoff import Cutoff
from tfadv.keyphrase.lexicon import Lexicon, Source
from tfadv.keyphrase.network import CopyNetwork
from tfadv.keyphrase.search import beam_search
from tfadv.keyphrase.text import Phrase, Tokens, has_words
from tfadv.ops.sampling import IMPOSSIBLE

ROWS = 16

# So many documents are in memory at once, and are grouped by their length.
_CHUNK = 256


class Ranking(NamedTuple):
    """A score is the logarithm of how often the phrase is expected among the document's keyphrases."""

    tokens: Tokens
    ids: np.ndarray
    scores: np.ndarray


class Ranker:
    def __init__(self, network: CopyNetwork, lexicon: Lexicon, config: Config) -> None:
        self.network, self._lexicon, self._beams = network, lexicon, config.beam_size
        self.search = compiled(self._search, config.jit)

    def rank(self, documents: Iterable[Document]) -> Iterator[Ranking]:
        documents = iter(documents)
        while chunk := list(map(self._lexicon.read, itertools.islice(documents, _CHUNK))):
            yield from self._rank_chunk(chunk)

    def phrases(self, ranking: Ranking) -> Iterator[tuple[Phrase, float]]:
        """Best first, with their scores. Marks alone make no phrase."""
        for ids, score in zip(ranking.ids, ranking.scores.tolist(), strict=True):
            if has_words("".join(phrase := self._lexicon.phrase(ids.tolist(), ranking.tokens))):
                yield phrase, score

    def tag(self, documents: Iterable[Document], cutoff: Cutoff, k: int | None = None) -> Iterator[list[str]]:
        """Each document's phrases as text: the best `k`, or those that pass the cut-off."""
        for ranking in self.rank(documents):
            length = len(ranking.tokens.words)
            # No more can pass than reach the score, so the others need not be put into words.
            most = k or int(cutoff.passing(ranking.scores, length))
            best = dict(itertools.islice(self.phrases(ranking), most))
            kept = list(best)[: k or cutoff.passing(np.array(list(best.values())), length)]
            yield [self._lexicon.spelling(phrase, ranking.tokens) for phrase in kept]

    def _rank_chunk(self, chunk: Sequence[Tokens]) -> list[Ranking]:
        rankings = [Ranking(tokens, np.zeros((0, 0), np.int32), np.zeros(0)) for tokens in chunk]
        widths = np.array([self._lexicon.width_for(max(1, len(tokens.stems))) for tokens in chunk])
        wordy = np.flatnonzero([has_words("".join(tokens.words)) for tokens in chunk])
        for group in grouped(widths, wordy, ROWS):
            sources = [self._lexicon.source(chunk[number]) for number in group]
            found = self.search(stack_sources(sources, ROWS, int(widths[group[0]])))
            for number, ids, scores in zip(group, *(part.numpy() for part in found), strict=False):
                possible = scores > IMPOSSIBLE / 2
                rankings[number] = Ranking(chunk[number], ids[possible], scores[possible])
        return rankings

    def _search(self, source: Source) -> tuple[tf.Tensor, tf.Tensor]:
        encoded = self.network.encode(source)
        ids, logs = beam_search(self.network, encoded, self._beams, self._beams * (self.network.steps - 1))
        return ids, logs + self.network.log_count(encoded)[:, None]
