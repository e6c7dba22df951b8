"""Two judges of samples: an oracle's likelihood, and BLEU against held-out text."""

import functools
from typing import Protocol

import numpy as np

from tfadv.core.fingerprint import fingerprint
from tfadv.core.logs import Row
from tfadv.core.seeds import derive_seed, generator
from tfadv.core.state import set_state
from tfadv.data.bleu import References, self_bleu
from tfadv.data.vocabulary import Vocabulary
from tfadv.seqgan.config import Config
from tfadv.seqgan.corpus import VALIDATION_SHARE, Corpus
from tfadv.seqgan.generator import Generator
from tfadv.seqgan.models import Sampler, as_lines
from tfadv.seqgan.oracle import Oracle
from tfadv.seqgan.sequences import Sequences, batch_shape
from tfadv.seqgan.text import bleu_tokens

_BLEU_ORDER = 5


class Judge(Protocol):
    """`key` is the score that stands for quality, and `sign` is 1 if more of it is better."""

    corpus: Corpus
    key: str
    sign: int

    def scores(self, samples: list[np.ndarray]) -> Row: ...


class OracleJudge:
    key, sign = "nll_oracle", -1

    def __init__(self, oracle: Oracle, config: Config) -> None:
        vocabulary = Vocabulary([str(token) for token in range(oracle.vocab_size)])
        inputs, width = oracle.arrays["W_cell"].shape
        network = Generator(vocabulary, width, generator(0, "overwritten"), inputs=inputs)
        set_state(network, oracle.weights())
        self._sampler = Sampler(network, oracle.length, config.jit)

        def drawn(count: int, purpose: str) -> Sequences:
            return Sequences.of(self._sampler.draw(count, derive_seed(config.seed, purpose)), len(vocabulary))

        held_out = round(VALIDATION_SHARE * oracle.samples)
        self.corpus = Corpus(
            vocabulary,
            drawn(oracle.samples - held_out, "training data"),
            drawn(held_out, "validation data"),
            drawn(oracle.samples, "test data"),
            fingerprint(*oracle.arrays.values()),
        )

    def scores(self, samples: list[np.ndarray]) -> Row:
        sequences = Sequences.of(samples, len(self.corpus.vocabulary))
        return {self.key: self._sampler.nll(sequences, np.arange(len(samples)), batch_shape(sequences))}


class TextJudge:
    key, sign = "bleu_4", 1

    def __init__(self, corpus: Corpus, config: Config) -> None:
        self.corpus, self._tokens = corpus, config.tokens
        self._known = set(map(_without_spaces, corpus.known_lines))

    def scores(self, samples: list[np.ndarray]) -> Row:
        lines = as_lines(samples, self.corpus.vocabulary, self._tokens)
        words = [bleu_tokens(line, self._tokens) for line in lines]
        scores = {"bleu": self._references.mean_bleu(words), "self_bleu": self_bleu(words, _BLEU_ORDER)}
        return {
            **{f"{name}_{n}": scores[name][n - 1] for name in scores for n in range(2, _BLEU_ORDER + 1)},
            "copied": sum(_without_spaces(line) in self._known for line in lines) / len(lines),
        }

    @functools.cached_property
    def _references(self) -> References:
        return References((bleu_tokens(line, self._tokens) for line in self.corpus.test_lines), _BLEU_ORDER)


def _without_spaces(line: str) -> str:
    return "".join(line.split())
