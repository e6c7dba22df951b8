"""Groups documents of one padded length into batches of one shape."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tfadv.core.seeds import generator
from tfadv.data.documents import Document
from tfadv.keyphrase.lexicon import NO_WORD, Example, Lexicon, Source, is_counted
from tfadv.keyphrase.text import normalised

_MOST_KEPT = 20_000


class Labels(NamedTuple):
    phrases: np.ndarray  # [documents, slots, steps]
    weights: np.ndarray  # [documents, slots]. A document's add up to 1, or to 0 if it has no phrase.
    counts: np.ndarray  # How many phrases the decoder could write for each document.
    tags: np.ndarray


class Batch(NamedTuple):
    source: Source
    labels: Labels
    truths: list[list[tuple[int, ...]]]  # One for each document; the rows after those are padding.


def grouped(widths: np.ndarray, order: np.ndarray, size: int) -> list[np.ndarray]:
    """The numbers in `order`, in groups of at most `size` that have one width and are about as full."""
    buckets = (order[widths[order] == width] for width in np.unique(widths[order]))
    return [group for bucket in buckets for group in np.array_split(bucket, -(-len(bucket) // size))]


def stack_sources(sources: Sequence[Source], rows: int, width: int) -> Source:
    stacked = Source(*(_stack(parts, rows, width) for parts in zip(*sources, strict=True)))
    return stacked._replace(words=np.where(stacked.filled, stacked.words, NO_WORD))


def make_batch(
    examples: Sequence[Example], lexicon: Lexicon, rows: int, random: np.random.Generator
) -> Batch:
    """A document with more phrases than there are slots gives a random part of them."""
    width, slots = lexicon.width_for(len(examples[0].tags)), lexicon.phrase_slots
    chosen = [random.permutation(example.phrases)[:slots] for example in examples]
    labels = Labels(
        _stack(chosen, rows, slots),
        _stack([np.full(len(part), 1 / max(1, len(part)), np.float32) for part in chosen], rows, slots),
        np.pad(np.array([len(each.phrases) for each in examples], np.float32), (0, rows - len(examples))),
        _stack([example.tags for example in examples], rows, width),
    )
    source = stack_sources([example.source for example in examples], rows, width)
    return Batch(source, labels, [example.truth for example in examples])


class TrainingBatches:
    """An endless sequence, epoch after epoch. A batch depends only on the seed and its number."""

    def __init__(self, documents: Sequence[Document], lexicon: Lexicon, size: int, seed: int) -> None:
        self._documents, self._lexicon, self._size, self._seed = documents, lexicon, size, seed
        self._widths = np.array([lexicon.width_for(len(lexicon.read(each).stems)) for each in documents])
        # A large corpus is encoded as it is needed, which costs a tenth of the update.
        self._example = functools.lru_cache(_MOST_KEPT)(self._encode)
        self._epoch = functools.lru_cache(1)(self._shuffle)
        self.per_epoch = len(self._epoch(0))

    def __getitem__(self, number: int) -> Batch:
        epoch, place = divmod(number, self.per_epoch)
        return self._batch(self._epoch(epoch)[place], number)

    def of_each_width(self) -> list[Batch]:
        return [self._batch(np.array([first]), 0) for first in np.unique(self._widths, return_index=True)[1]]

    def _batch(self, group: np.ndarray, number: int) -> Batch:
        examples = list(map(self._example, group.tolist()))
        return make_batch(examples, self._lexicon, self._size, generator(self._seed, "phrases", number))

    def _shuffle(self, epoch: int) -> list[np.ndarray]:
        random = generator(self._seed, "order", epoch)
        groups = grouped(self._widths, random.permutation(len(self._widths)), self._size)
        return [groups[index] for index in random.permutation(len(groups))]

    def _encode(self, number: int) -> Example:
        document, counted = self._documents[number], is_counted(number, len(self._documents))
        return self._lexicon.example(self._lexicon.read(document), normalised(document.keyphrases), counted)


def _stack(parts: Sequence[np.ndarray], rows: int, width: int) -> np.ndarray:
    whole = np.zeros((rows, width, *parts[0].shape[1:]), parts[0].dtype)
    for row, part in zip(whole, parts, strict=False):
        row[: len(part)] = part
    return whole
