"""Draws phrases from the network, or finds its most likely ones, for a batch of documents at once."""

import math
from typing import Any

import tensorflow as tf

from tfadv.core.noise import NoiseStream
from tfadv.keyphrase.lexicon import END
from tfadv.keyphrase.network import CopyNetwork, Encoded, Prefixes
from tfadv.ops.sampling import IMPOSSIBLE, sample_categorical
from tfadv.ops.sequences import sample_sequences


def sample_phrases(
    network: CopyNetwork, encoded: Encoded, shape: tuple[int, ...], noise: NoiseStream
) -> tf.Tensor:
    """[documents, *shape, steps], with END from each phrase's end on."""
    documents, count = encoded.mean.shape[0], math.prod(shape)

    def step(state: Prefixes, _: tf.Tensor) -> tuple[Prefixes, tf.Tensor, tf.Tensor]:
        logits, prefixes = network.next_logits(encoded, _lead(state, 1, [documents, count]))
        drawn = sample_categorical(_lead(logits, 2, [-1]), noise)
        # A draw is a place among the document's own choices, so it cannot name another document's word.
        words = tf.gather(encoded.choices, tf.reshape(drawn, [documents, count]), batch_dims=1)
        state = _lead(network.extend(encoded, prefixes, words), 2, [-1])
        return state, state.last, state.last == END

    starts = _lead(network.start(encoded, count), 2, [-1])
    phrases, _ = sample_sequences(step, starts, tf.fill([documents * count, network.steps], END))
    return tf.reshape(phrases, [documents, *shape, network.steps])


def beam_search(
    network: CopyNetwork, encoded: Encoded, beams: int, count: int
) -> tuple[tf.Tensor, tf.Tensor]:
    """The `count` most likely phrases found, [documents, count, steps], and their log-probabilities.

    Every prefix in the beam is also closed, so finished phrases take no room in it. Where a document allows
    fewer phrases, the rest have a log-probability of `IMPOSSIBLE` or less.
    """
    (documents, choices), steps = encoded.choices.shape, network.steps

    def advance(
        step: tf.Tensor, prefixes: Prefixes, words: tf.Tensor, scores: tf.Tensor, found: tuple
    ) -> tuple:
        logits, prefixes = network.next_logits(encoded, prefixes)
        masses = _word_masses(encoded, tf.nn.softmax(logits))
        extended = scores[..., None] + tf.where(masses > 0, tf.math.log(masses), IMPOSSIBLE)
        best, places = tf.math.top_k(tf.concat([found[1], extended[..., END]], 1), count)
        found = _pick(tf.concat([found[0], words], 1), places), best

        going_on = tf.where(tf.range(choices) == END, IMPOSSIBLE, extended)
        scores, places = tf.math.top_k(tf.reshape(going_on, [documents, -1]), beams)
        (prefixes, words), chosen = _pick((prefixes, words), places // choices), places % choices
        words = tf.where(tf.range(steps) == step, chosen[..., None], words)
        return step + 1, network.extend(encoded, prefixes, chosen), words, scores, found

    only_first = tf.tile(tf.one_hot([0], beams, 0.0, IMPOSSIBLE), [documents, 1])
    nothing = tf.fill([documents, count, steps], END), tf.fill([documents, count], IMPOSSIBLE)
    start = 0, network.start(encoded, beams), tf.fill([documents, beams, steps], END), only_first, nothing
    return tf.while_loop(lambda step, *_: step < steps, advance, start, parallel_iterations=1)[-1]


def _word_masses(encoded: Encoded, probabilities: tf.Tensor) -> tf.Tensor:
    """Adds up the choices that write the same word. The last axis then runs over word ids."""
    documents, beams, choices = probabilities.shape
    # Padding has no mass, and may go anywhere.
    places = tf.maximum(encoded.choices, 0) + choices * tf.range(documents)[:, None]
    sums = tf.math.unsorted_segment_sum(tf.transpose(probabilities, [0, 2, 1]), places, documents * choices)
    return tf.transpose(tf.reshape(sums, [documents, choices, beams]), [0, 2, 1])


def _pick(nest: Any, places: tf.Tensor) -> Any:
    return tf.nest.map_structure(lambda part: tf.gather(part, places, batch_dims=1), nest)


def _lead(nest: Any, axes: int, shape: list[int]) -> Any:
    """Gives the first `axes` axes of each tensor another shape."""
    return tf.nest.map_structure(lambda part: tf.reshape(part, [*shape, *part.shape[axes:]]), nest)
