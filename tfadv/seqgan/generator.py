"""The generator: an LSTM that predicts each token from those before it."""

import numpy as np
import tensorflow as tf

from tfadv.core.noise import NoiseStream
from tfadv.data.vocabulary import Vocabulary
from tfadv.nets.layers import Dense, normal_variable, product
from tfadv.nets.lstm import LSTM, Memory
from tfadv.ops.sampling import GROUP, IMPOSSIBLE, sample_categorical
from tfadv.ops.sequences import Step, sample_sequences
from tfadv.ops.softmax import total_log_probability
from tfadv.seqgan.text import END

# Sequences drawn side by side. More would push their logits out of the processor's cache.
LANES = 128
_INPUT_DROPOUT_SHARE = 1 / 3


class Generator(tf.Module):
    """The id `blank`, one past the vocabulary, starts and pads sequences, and is never predicted."""

    stored = ("embedding", "lstm", "output")

    def __init__(
        self,
        vocabulary: Vocabulary,
        width: int,
        random: np.random.Generator,
        random_input: bool = False,
        inputs: int | None = None,
    ) -> None:
        super().__init__()
        self.blank = len(vocabulary)
        # An oracle's sequences have one length, and no end token.
        self.end = int(vocabulary.ids([END])[0]) if END in vocabulary else -1
        self._random_input = random_input
        self.embedding = normal_variable(random, 0.1, self.blank + 1, inputs or width)
        self.lstm = LSTM(inputs or width, width, random)
        self.output = Dense(width, self.blank, random, gain=0.5)

    def openings(self, noise: NoiseStream, *shape: int) -> tf.Tensor:
        """The first input of so many sequences."""
        size = [*shape, self.embedding.shape[1]]
        return noise.normal(size) if self._random_input else tf.broadcast_to(self.embedding[-1], size)

    def inputs(self, tokens: tf.Tensor, firsts: tf.Tensor, openings: tf.Tensor) -> tf.Tensor:
        """What the LSTM reads to predict each of `tokens`: the token before, or an opening."""
        earlier = tf.gather(self.embedding, tf.pad(tokens[:, :-1], [[0, 0], [1, 0]]))
        return tf.where(firsts[..., None], openings, earlier)

    def log_probabilities(self, tokens: tf.Tensor, openings: tf.Tensor) -> tf.Tensor:
        """ln p of each token, with one sequence to a row, and 0 for padding."""
        features = _features(self.memories(tokens, openings).hidden, _first_column(tokens))
        logits = product(features, self._output_matrix())
        known = tokens < self.blank
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(tf.where(known, tokens, 0), logits)
        return tf.where(known, -losses, 0.0)

    def log_likelihood(
        self,
        tokens: tf.Tensor,
        firsts: tf.Tensor,
        noise: NoiseStream,
        dropout: float = 0.0,
        temperature: tf.Tensor = 1.0,
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Σ ln p over a packed batch, and how many tokens it counts."""
        inputs = self.inputs(tokens, firsts, self.openings(noise, *tokens.shape))
        inputs = noise.dropout(inputs, _INPUT_DROPOUT_SHARE * dropout)
        hidden = noise.dropout(self.lstm(inputs, firsts).hidden, dropout)
        tokens = tf.reshape(tokens, [-1])
        features = tf.reshape(_features(hidden, firsts) / temperature, [tokens.shape[0], -1])
        known = tf.cast(tokens < self.blank, tf.float32)
        total = total_log_probability(features, self._output_matrix(), tokens % self.blank, known)
        return total, tf.reduce_sum(known)

    def memories(self, tokens: tf.Tensor, openings: tf.Tensor) -> Memory:
        """The memory from which each token is predicted, with one sequence to a row."""
        return self.lstm(self.inputs(tokens, _first_column(tokens), openings[:, None]))

    def sample(
        self,
        openings: tf.Tensor,
        limit: int,
        noise: NoiseStream,
        temperature: tf.Tensor = 1.0,
        prefix: tf.Tensor | None = None,
        wanted: tf.Tensor | None = None,
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Padded sequences and their lengths, the end token included. Only the first `wanted` are drawn."""
        count = openings.shape[0]
        return sample_sequences(
            self.sampling_step(noise, temperature, prefix),
            self.lstm.step(openings, self.lstm.blank(count)),
            tf.fill([count, limit], self.blank),
            None if wanted is None else tf.where(tf.range(count) < wanted, 0, limit),
            LANES,
        )

    def sampling_step(
        self, noise: NoiseStream, temperature: tf.Tensor = 1.0, prefix: tf.Tensor | None = None
    ) -> Step:
        """`prefix` has a token for each position, which is taken in place of a draw unless it is blank."""
        matrix = self._output_matrix()

        def step(memory: Memory, positions: tf.Tensor) -> tuple[Memory, tf.Tensor, tf.Tensor]:
            tokens = sample_categorical(
                _features(memory.hidden, positions == 0) / temperature @ matrix, noise
            )
            if prefix is not None:
                given = tf.gather(prefix, positions)
                tokens = tf.where(given < self.blank, given, tokens)
            return self.lstm.step(tf.gather(self.embedding, tokens), memory), tokens, tokens == self.end

        return step

    def _output_matrix(self) -> tf.Tensor:
        """One product gives finished logits: a row adds the bias, and another forbids an empty sequence."""
        spare = [0, -self.blank % GROUP]
        bias = tf.pad(self.output.bias, [spare], constant_values=IMPOSSIBLE)
        no_end = tf.one_hot(self.end, bias.shape[0], IMPOSSIBLE, 0.0)
        return tf.concat([tf.pad(self.output.kernel, [[0, 0], spare]), [bias, no_end]], 0)


def _first_column(tokens: tf.Tensor) -> tf.Tensor:
    return tf.broadcast_to(tf.range(tokens.shape[1]) == 0, tokens.shape)


def _features(hidden: tf.Tensor, firsts: tf.Tensor) -> tf.Tensor:
    is_first = tf.cast(firsts[..., None], tf.float32)
    return tf.concat([hidden, tf.ones_like(is_first), is_first], -1)
