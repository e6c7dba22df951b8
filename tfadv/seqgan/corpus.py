"""The data of a run: the user's lines, or an oracle's samples."""

import dataclasses
import itertools

import numpy as np

from tfadv.core.errors import InputError, warn
from tfadv.core.fingerprint import fingerprint
from tfadv.core.seeds import generator
from tfadv.data.vocabulary import Vocabulary
from tfadv.seqgan.config import Config
from tfadv.seqgan.sequences import Sequences
from tfadv.seqgan.text import END, join, read_lines

VALIDATION_SHARE = 0.05

_MOST_VALIDATION_LINES = 2000
_MOST_TEST_LINES = 100_000


@dataclasses.dataclass(frozen=True)
class Corpus:
    """For text, `known_lines` are the training file's, and `test_lines` are BLEU's references."""

    vocabulary: Vocabulary
    train: Sequences
    valid: Sequences
    test: Sequences
    fingerprint: str
    known_lines: tuple[str, ...] = ()
    test_lines: tuple[str, ...] = ()


def read_corpus(path: str, config: Config) -> Corpus:
    train = known = read_lines(path, config.tokens)
    if config.valid_file is not None:
        valid = read_lines(config.valid_file, config.tokens)
    elif len(known) < 2:
        raise InputError(f"{path} has one line, and some must be held out. Put one sequence on each line.")
    else:
        held_out = min(max(1, round(VALIDATION_SHARE * len(known))), _MOST_VALIDATION_LINES)
        shuffled = [known[row] for row in generator(config.seed, "validation").permutation(len(known))]
        valid, train = shuffled[:held_out], shuffled[held_out:]
    test = valid if config.test_file is None else read_lines(config.test_file, config.tokens)
    if len(test) > _MOST_TEST_LINES:
        warn(f"Only the first {_MOST_TEST_LINES:,} of the {len(test):,} test lines are scored against.")
        test = test[:_MOST_TEST_LINES]

    vocabulary = Vocabulary.counted(itertools.chain.from_iterable(train), config.vocab_size, first=[END])
    encoded = [
        Sequences.of([vocabulary.ids([*line, END]) for line in lines], len(vocabulary))
        for lines in (train, valid, test)
    ]
    if unknown := int(np.sum(encoded[0].tokens == len(vocabulary))):
        warn(
            f"{unknown:,} of the {len(encoded[0].tokens):,} tokens in {path} are outside its "
            f"{config.vocab_size:,} commonest, and will not be learned. Raise --vocab_size to keep them."
        )
    return Corpus(
        vocabulary,
        encoded[0],
        encoded[1],
        encoded[2],
        fingerprint(vocabulary.words, *(part.tokens for part in encoded)),
        known_lines=tuple(join(line, config.tokens) for line in known),
        test_lines=tuple(join(line, config.tokens) for line in test),
    )
