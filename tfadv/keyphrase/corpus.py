"""A run's training, validation and test documents."""

from typing import NamedTuple

import numpy as np

from tfadv.core.errors import InputError, warn
from tfadv.core.fingerprint import fingerprint
from tfadv.core.seeds import generator
from tfadv.data.documents import Document, read_documents, read_test_documents
from tfadv.keyphrase.config import Config
from tfadv.keyphrase.generated import generated_documents
from tfadv.keyphrase.text import has_words

_HELD_OUT_SHARE = 0.15
_MOST_HELD_OUT = 1000


class Corpus(NamedTuple):
    train: list[Document]
    valid: list[Document]
    test: list[Document]

    def fingerprint(self) -> str:
        """The test documents are left out, since training never sees them."""
        return fingerprint(len(self.train), *(document[1:] for document in self.train + self.valid))


def read_corpus(config: Config) -> Corpus:
    if config.train_file is None:
        documents = generated_documents(600, generator(0, "corpus"))
        return Corpus(documents[:400], documents[400:500], documents[500:])
    train = _labelled(config.train_file)
    test = read_test_documents(config.test_file) if config.test_file else []
    if config.valid_file is not None:
        return Corpus(train, _labelled(config.valid_file), test)
    if len(train) < 2:
        raise InputError(
            f"{config.train_file} has one usable document, so none can be held out. Add more or --valid_file."
        )
    # The same part for every seed, so that their validation figures can be compared.
    order = generator(0, "held out").permutation(len(train))
    count = min(max(1, round(_HELD_OUT_SHARE * len(train))), _MOST_HELD_OUT)
    valid, rest = ([train[index] for index in sorted(part)] for part in np.split(order, [count]))
    return Corpus(rest, valid, test)


def _labelled(path: str) -> list[Document]:
    documents = read_documents(path, labelled=True)
    usable = [document for document in documents if _is_usable(document)]
    if not usable:
        raise InputError(f"{path} has no document with both text and keyphrases. Check its fields.")
    if unusable := [document.id for document in documents if not _is_usable(document)]:
        warn(
            f"{path}: left out {len(unusable)} of {len(documents)} documents, which lack text or keyphrases. "
            f"The first has the id {unusable[0]!r}."
        )
    if all(len(document.keyphrases) == 1 for document in usable) and (
        sum(not {",", "|"}.isdisjoint(document.keyphrases[0]) for document in usable) > len(usable) / 2
    ):
        raise InputError(f"{path} seems to have commas or bars between its keyphrases. Separate them with ;.")
    return usable


def _is_usable(document: Document) -> bool:
    return has_words(document.title + document.body) and has_words("".join(document.keyphrases))
