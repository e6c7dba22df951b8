"""The attentional encoder-decoder with a copy mechanism (Gu et al., ACL 2016; Meng et al., ACL 2017).

One softmax covers the decoder's own words and the document's positions, and a word's probability is the
sum over all that write it. The decoder reads the encoder's states where the phrase so far occurs in the
document. Those places follow from the words alone, so training scores all steps of a phrase at once.
"""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tfadv.core.config import settled
from tfadv.core.noise import NoiseStream
from tfadv.core.seeds import generator
from tfadv.keyphrase.config import Config
from tfadv.keyphrase.convolutions import GatedConvolutions
from tfadv.keyphrase.features import SUFFIX_BUCKETS
from tfadv.keyphrase.lexicon import END, NO_WORD, Lexicon, Source
from tfadv.nets.layers import Dense, normal_variable
from tfadv.nets.lstm import LSTM, Memory
from tfadv.ops.sampling import IMPOSSIBLE

_WORD_DROPOUT = 0.6
_TOPIC_SCALE = 3.0
# The logits of ending and of copying on must outweigh hundreds of others, so they start high and learn fast.
_GATE_SCALE = 3.0


class Encoded(NamedTuple):
    states: tf.Tensor  # [documents, tokens, width]
    keys: tf.Tensor
    mean: tf.Tensor  # [documents, width]
    topic: tf.Tensor  # The words' embeddings summed, since the states say little of the subject.
    choices: tf.Tensor  # [documents, outputs + tokens]: the word that each logit stands for.


class Prefixes(NamedTuple):
    """Unfinished phrases, as [documents, phrases, ...]."""

    last: tf.Tensor  # END before the first word.
    matched: tf.Tensor  # For each token, how many of the last words the text repeats up to it.
    memory: Memory


class CopyNetwork(tf.Module):
    stored = (
        *("words", "suffixes", "entry", "encoder", "merge", "key"),
        *("tagger", "counter", "decoder", "query", "mix", "writer"),
    )

    def __init__(self, lexicon: Lexicon, width: int, dropout: float, random: np.random.Generator) -> None:
        super().__init__()
        self.outputs, self.steps, self._unknown = lexicon.outputs, lexicon.steps, len(lexicon.stems)
        self._dropout, embedding = dropout, width // 2
        self.words = normal_variable(random, 0.1, self._unknown + 1, embedding)
        self.suffixes = normal_variable(random, 0.1, SUFFIX_BUCKETS, embedding)
        self.entry = Dense(embedding + len(lexicon.mean), width, random, 0.6)
        self.encoder = GatedConvolutions(width, random)
        self.merge, self.key = Dense(width, width, random, 0.6), Dense(width, width, random, 0.6)
        self.tagger, self.counter = Dense(width, 3, random, 0.6), Dense(width, 1, random, 0.1)
        self.decoder = LSTM(embedding + width + 2, width, random)
        self.query, self.mix = (
            Dense(width, width + 2, random, 0.6),
            Dense(3 * width + embedding, width, random, 0.6),
        )
        self.writer = Dense(width, self.outputs, random, 0.6)

    def encode(self, source: Source, noise: NoiseStream | None = None) -> Encoded:
        """With `noise`, units and whole words are dropped."""
        inputs, filled = source.inputs, tf.cast(source.filled, tf.float32)[..., None]
        if noise is not None and self._dropout:
            inputs = tf.where(noise.uniform(inputs.shape) < _WORD_DROPOUT, self._unknown, inputs)
        words = tf.gather(self.words, inputs)
        embedded = words + tf.reduce_sum(tf.gather(self.suffixes, source.suffixes), 2)
        entered = tf.nn.relu(self.entry(tf.concat([self._drop(embedded, noise), source.features], -1)))
        # Padding is zeroed before each layer, so that its amount changes nothing.
        hidden = self.encoder(entered, lambda features: self._drop(features, noise) * filled)
        states = tf.tanh(self.merge(self._drop(hidden, noise)))
        lengths = tf.maximum(tf.reduce_sum(filled, 1), 1.0)
        mean = tf.reduce_sum(states * filled, 1) / lengths
        known = filled * tf.cast(inputs != self._unknown, tf.float32)[..., None]
        topic = self._drop(_TOPIC_SCALE * tf.reduce_sum(words * known, 1) / tf.sqrt(lengths), noise)
        own_words = tf.tile(tf.range(self.outputs)[None], [inputs.shape[0], 1])
        return Encoded(states, self.key(states), mean, topic, tf.concat([own_words, source.words], 1))

    def log_count(self, encoded: Encoded) -> tf.Tensor:
        """The logarithm of how many keyphrases each document is expected to have."""
        return self.counter(encoded.mean)[:, 0] + 1.5

    def log_probability(self, encoded: Encoded, phrases: tf.Tensor) -> tf.Tensor:
        """Of each of `phrases`, [documents, phrases, steps], up to and with its END.

        A word that cannot be written adds nothing, where its −∞ would spoil the whole batch.
        """
        documents, count, steps = phrases.shape
        earlier = tf.pad(phrases[..., :-1], [[0, 0], [0, 0], [1, 0]], constant_values=END)
        matched = [self.start(encoded, count).matched]
        for words in tf.unstack(phrases[..., :-1], axis=2):
            matched.append(self._match(encoded, matched[-1], words))
        last = tf.reshape(earlier, [documents, -1])
        inputs, focus, read = self._read(encoded, last, tf.reshape(tf.stack(matched, 2), [*last.shape, -1]))
        hidden = self.decoder(tf.reshape(inputs, [documents * count, steps, -1])).hidden
        logits = self._logits(encoded, last, tf.reshape(hidden, read.shape), focus, read)

        wanted = encoded.choices[:, None] == tf.reshape(phrases, [documents, -1, 1])
        mass = tf.reduce_sum(tf.where(wanted, tf.nn.softmax(logits), 0.0), -1)
        logs = tf.reshape(tf.math.log(tf.where(mass > 1e-30, mass, 1.0)), phrases.shape)
        ends_before = tf.cumsum(tf.cast(phrases == END, tf.int32), 2, exclusive=True)
        return tf.reduce_sum(tf.where(ends_before == 0, logs, 0.0), 2)

    def start(self, encoded: Encoded, count: int) -> Prefixes:
        documents, tokens, width = encoded.states.shape
        blank = tf.zeros([documents, count, width])
        return Prefixes(
            tf.fill([documents, count], END), tf.zeros([documents, count, tokens]), Memory(blank, blank)
        )

    def next_logits(self, encoded: Encoded, prefixes: Prefixes) -> tuple[tf.Tensor, Prefixes]:
        """The logits of `encoded.choices`, and the prefixes as `extend` wants them."""
        inputs, focus, read = self._read(encoded, prefixes.last, prefixes.matched)
        flat = tf.nest.map_structure(
            lambda part: tf.reshape(part, [-1, part.shape[-1]]), (inputs, prefixes.memory)
        )
        memory = Memory(*(tf.reshape(part, read.shape) for part in self.decoder.step(*flat)))
        return self._logits(encoded, prefixes.last, memory.hidden, focus, read), prefixes._replace(
            memory=memory
        )

    def extend(self, encoded: Encoded, prefixes: Prefixes, words: tf.Tensor) -> Prefixes:
        return Prefixes(words, self._match(encoded, prefixes.matched, words), prefixes.memory)

    def _match(self, encoded: Encoded, matched: tf.Tensor, words: tf.Tensor) -> tf.Tensor:
        return tf.where(
            encoded.choices[:, None, self.outputs :] == words[..., None], _shift(matched, 1) + 1, 0.0
        )

    def _read(self, encoded: Encoded, last: tf.Tensor, matched: tf.Tensor) -> tuple[tf.Tensor, ...]:
        """The decoder's inputs, the tokens where the longest matches end, and their mean state."""
        longest = tf.reduce_max(matched, -1, keepdims=True)
        focus = tf.cast(matched >= tf.maximum(longest, 1.0), tf.float32)
        places = tf.reduce_sum(focus, -1, keepdims=True)
        read = focus @ encoded.states / tf.maximum(places, 1.0)
        read = tf.where(last[..., None] == END, encoded.mean[:, None], read)
        # A copied word has no embedding among the outputs. What was read stands for it.
        embedded = tf.gather(self.words, tf.where((last >= 0) & (last < self.outputs), last, self._unknown))
        return tf.concat([embedded, read, tf.math.log1p(places), longest / 2], -1), focus, read

    def _logits(
        self, encoded: Encoded, last: tf.Tensor, hidden: tf.Tensor, focus: tf.Tensor, read: tf.Tensor
    ) -> tf.Tensor:
        width = hidden.shape[-1]
        query, onward, skipping = tf.split(self.query(hidden), [width, 1, 1], -1)
        copying = tf.matmul(query * (2 / width**0.5), encoded.keys, transpose_b=True)
        copying += _GATE_SCALE * (onward + 1) * _shift(focus, 1) + skipping * _shift(focus, 2)
        copying = tf.where(encoded.choices[:, None, self.outputs :] == NO_WORD, IMPOSSIBLE, copying)
        context = tf.nn.softmax(copying) @ encoded.states
        topic = tf.tile(encoded.topic[:, None], [1, hidden.shape[1], 1])
        writing = self.writer(tf.tanh(self.mix(tf.concat([hidden, context, read, topic], -1))))
        ending = tf.where(last[..., None] == END, IMPOSSIBLE, _GATE_SCALE * (writing[..., :1] + 1))
        return tf.concat([ending, writing[..., 1:], copying], -1)

    def _drop(self, features: tf.Tensor, noise: NoiseStream | None) -> tf.Tensor:
        return features if noise is None else noise.dropout(features, self._dropout)


def make_network(lexicon: Lexicon, config: Config) -> CopyNetwork:
    return CopyNetwork(lexicon, settled(config.width), config.dropout, generator(config.seed, "weights"))


def _shift(by_token: tf.Tensor, places: int) -> tf.Tensor:
    return tf.pad(by_token[..., :-places], [[0, 0], [0, 0], [places, 0]])
