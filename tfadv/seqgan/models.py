"""A generator in use: its samples as text, and its likelihood of others."""

import math
import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf

from tfadv.core.compiling import compiled
from tfadv.core.errors import InputError, whole_number
from tfadv.core.noise import NoiseStream
from tfadv.core.run_dir import config_from
from tfadv.core.seeds import SamplingSeeds, derive_seed
from tfadv.core.state import State, set_state
from tfadv.data.vocabulary import Vocabulary
from tfadv.seqgan.config import Config
from tfadv.seqgan.generator import Generator
from tfadv.seqgan.learner import make_generator
from tfadv.seqgan.sequences import Sequences
from tfadv.seqgan.text import join, split

_BLOCK = 2048
_GREEDY_TEMPERATURE = 1e-6


class Sampler:
    """Draws from `generator`, and scores with it. Every call starts a random stream afresh."""

    def __init__(self, generator: Generator, limit: int, jit: bool) -> None:
        self.generator, self.limit = generator, limit
        self._noise = NoiseStream(0, "sampling")
        self._draw = compiled(self._draw_block, jit)
        self._log_likelihood = compiled(self._batch_log_likelihood, jit)

    def blocks(
        self, count: int, seed: int, temperature: float = 1.0, prefix: np.ndarray | None = None
    ) -> Iterator[list[np.ndarray]]:
        given = np.full(self.limit, self.generator.blank, np.int32)
        if prefix is not None:
            given[: len(prefix)] = prefix
        for start in range(0, count, _BLOCK):
            self._noise.restart(derive_seed(seed, "block", start))
            wanted = min(_BLOCK, count - start)
            drawn = self._draw(tf.constant(wanted), tf.constant(max(temperature, _GREEDY_TEMPERATURE)), given)
            tokens, lengths = (part.numpy()[:wanted] for part in drawn)
            yield [row[:length] for row, length in zip(tokens, lengths, strict=True)]

    def draw(self, count: int, seed: int, temperature: float = 1.0) -> list[np.ndarray]:
        return [row for block in self.blocks(count, seed, temperature) for row in block]

    def nll(
        self, sequences: Sequences, rows: np.ndarray, shape: tuple[int, int], temperature: float = 1.0
    ) -> float:
        """−ln p a token. The end token counts; padding and unknown tokens do not."""
        self._noise.restart()
        batches = sequences.batches(rows, shape)
        sums = [self._log_likelihood(*batch, tf.constant(temperature)).numpy() for batch in batches]
        total, count = np.array(sums, np.float64).sum(0)
        return float(-total / count)

    def _draw_block(self, wanted: tf.Tensor, temperature: tf.Tensor, prefix: tf.Tensor) -> tuple:
        openings = self.generator.openings(self._noise, _BLOCK)
        return self.generator.sample(openings, self.limit, self._noise, temperature, prefix, wanted)

    def _batch_log_likelihood(
        self, tokens: tf.Tensor, firsts: tf.Tensor, temperature: tf.Tensor
    ) -> tf.Tensor:
        return tf.stack(self.generator.log_likelihood(tokens, firsts, self._noise, temperature=temperature))


def as_lines(rows: list[np.ndarray], vocabulary: Vocabulary, tokens: str) -> list[str]:
    return [join([vocabulary.words[token] for token in row.tolist()], tokens) for row in rows]


class SequenceModel:
    def __init__(self, config: Config, state: State) -> None:
        self._vocabulary = Vocabulary(state["vocabulary"]["words"])
        generator = make_generator(self._vocabulary, config)
        set_state(generator, state["kept"]["network"])
        self._sampler = Sampler(generator, state["limit"], config.jit)
        self._tokens, self._seeds = config.tokens, SamplingSeeds(config.seed)

    def sample(
        self, n: int, temperature: float = 1.0, prefix: str = "", seed: int | None = None
    ) -> list[str]:
        """`n` sequences that begin with `prefix`. Without a `seed`, each call gives new ones."""
        return [line for block in self._blocks(n, temperature, prefix, seed) for line in block]

    def _blocks(self, count: int, temperature: float, prefix: str, seed: int | None) -> Iterator[list[str]]:
        count = whole_number("n", count)
        if not isinstance(prefix, str):
            raise InputError(f"The prefix must be text, not {prefix!r}.")
        if not isinstance(temperature, numbers.Real) or not 0 <= float(temperature) < math.inf:
            raise InputError(f"The temperature must be a finite number from 0 up, not {temperature!r}.")
        blocks = self._sampler.blocks(count, self._seeds(seed), float(temperature), self._prefix_ids(prefix))
        return (as_lines(block, self._vocabulary, self._tokens) for block in blocks)

    def _prefix_ids(self, prefix: str) -> np.ndarray:
        parts = split(prefix, self._tokens)
        if unknown := [part for part in parts if part not in self._vocabulary]:
            raise InputError(
                f"The prefix holds {unknown[0].strip() or unknown[0]!r}, which the model has not learned. "
                "Use tokens of the training data, in the same letter case."
            )
        if len(parts) > self._sampler.limit:
            raise InputError(
                f"The prefix has {len(parts)} tokens, and this model writes at most {self._sampler.limit}."
            )
        return self._vocabulary.ids(parts)


def sample_text(
    model: SequenceModel, count: int, temperature: float, prefix: str, seed: int
) -> Iterator[str]:
    """Lines in blocks, so that any number takes the same memory."""
    return (
        "".join(f"{line}\n" for line in block) for block in model._blocks(count, temperature, prefix, seed)
    )


def restore_model(description: dict[str, Any], state: State) -> SequenceModel:
    return SequenceModel(config_from(description, Config), state)
