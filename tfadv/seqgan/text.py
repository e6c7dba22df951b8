"""Lines of text as tokens, and back."""

import functools
import unicodedata
from collections.abc import Callable, Iterable

from tfadv.core.errors import InputError
from tfadv.data.encoding import read_text
from tfadv.seqgan.config import MAX_LENGTH

END = ""
MAX_LINES = 2_000_000

_CLOSING = '.,;:!?)]"”»…'
# Marks a token that follows the last with no space. No line holds this character.
_GLUE = "\n"


def read_lines(path: str, tokens: str) -> list[list[str]]:
    """The tokens of each line that has any."""
    lines = read_text(path).split("\n")
    if len(lines) > MAX_LINES + 1:
        raise InputError(
            f"{path} has {len(lines):,} lines, and the limit is {MAX_LINES:,}. Use a part of it."
        )
    sequences = []
    known: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        sequence = split(line.strip(), tokens)
        if len(sequence) > MAX_LENGTH:
            raise InputError(
                f"{path}, line {number}: it has {len(sequence):,} {tokens} tokens, and the limit is "
                f"{MAX_LENGTH:,}. Split the line, or leave it out."
            )
        if sequence:
            # One string for each distinct token, however often it comes.
            sequences.append([known.setdefault(token, token) for token in sequence])
    if not sequences:
        raise InputError(f"{path} has only blank lines. Give a file with one sequence a line.")
    return sequences


def split(line: str, tokens: str) -> list[str]:
    """Punctuation that closes a word is a token of its own, which `join` puts back without a space."""
    line = unicodedata.normalize("NFC", line.replace("\ufeff", ""))
    if tokens == "char":
        return list(line)
    parts = []
    for word in line.split():
        stem = word.rstrip(_CLOSING) or word
        parts += [stem, *(_GLUE + mark for mark in word[len(stem) :])]
    return parts


def join(parts: Iterable[str], tokens: str) -> str:
    return "".join(parts) if tokens == "char" else " ".join(parts).replace(f" {_GLUE}", "").strip()


def bleu_tokens(line: str, tokens: str) -> list[str]:
    """Characters as they are; or lower-cased NLTK words, as Texygen scores them."""
    return list(line) if tokens == "char" else _word_tokenizer()(line.lower())


@functools.cache
def _word_tokenizer() -> Callable[[str], list[str]]:
    # Imported late: it takes seconds. `word_tokenize` would also need a downloaded model of sentences.
    from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

    sentences, words = PunktSentenceTokenizer(), NLTKWordTokenizer()
    return lambda line: [word for sentence in sentences.tokenize(line) for word in words.tokenize(sentence)]
