"""The work that `launch.benchmark` times, at the paper's sizes: 64 sequences of 20 from 5000 tokens."""

import contextlib
from collections.abc import Callable, Iterator

import numpy as np
import tensorflow as tf

from tfadv.core.compiling import compiled
from tfadv.core.config import settled
from tfadv.data.vocabulary import Vocabulary
from tfadv.nets.lstm import Memory
from tfadv.seqgan.config import Config, with_defaults
from tfadv.seqgan.learner import Learner
from tfadv.seqgan.models import Sampler

_VOCAB_SIZE, _LENGTH, _SAMPLES = 5000, 20, 1024


@contextlib.contextmanager
def training_step(config: Config, plain: bool = False) -> Iterator[Callable[[], int]]:
    """The rewards of one batch, which take nearly all of a policy step's time."""
    config = with_defaults(config, np.array([_LENGTH]))
    learner = _learner(config)
    openings = learner.generator.openings(learner.noise, settled(config.batch_size))
    tokens = np.random.default_rng(0).integers(_VOCAB_SIZE, size=(len(openings), _LENGTH), dtype=np.int32)
    lengths = tf.fill([len(tokens)], _LENGTH)
    rewards = compiled(learner.rollouts.rewards, jit=True)

    def run() -> int:
        rewards(tokens, lengths, openings).numpy()
        return 1

    yield _plain_rewards(learner, tokens, config.rollout_num) if plain else run


@contextlib.contextmanager
def inference_step(config: Config, plain: bool = False) -> Iterator[Callable[[], int]]:
    learner = _learner(with_defaults(config, np.array([_LENGTH])))
    if plain:
        complete, blank = (
            compiled(_plain_completion(learner), jit=False),
            tf.zeros([_SAMPLES, _LENGTH], tf.int32),
        )
        yield lambda: len(complete(blank, tf.constant(0)).numpy())
    else:
        sampler = Sampler(learner.generator, _LENGTH, jit=True)
        yield lambda: len(sampler.draw(_SAMPLES, seed=0))


def _learner(config: Config) -> Learner:
    vocabulary = Vocabulary([str(token) for token in range(_VOCAB_SIZE)])
    return Learner(vocabulary, np.ones(_VOCAB_SIZE), config)


def _plain_rewards(learner: Learner, tokens: np.ndarray, repeats: int) -> Callable[[], int]:
    """One call for each prefix and repeat. It is a graph, since XLA's `categorical` is slower still."""
    complete = _plain_completion(learner)
    score = compiled(
        lambda given: learner.discriminator.reward(complete(tf.constant(tokens), given)), jit=False
    )

    def run() -> int:
        for given in range(1, _LENGTH):
            np.mean([score(tf.constant(given)) for _ in range(repeats)], 0)
        score(tf.constant(_LENGTH)).numpy()
        return 1

    return run


def _plain_completion(learner: Learner) -> Callable[[tf.Tensor, tf.Tensor], tf.Tensor]:
    """Reads the first `given` tokens again, and draws the rest with `tf.random.categorical`."""
    generator = learner.follower

    def complete(tokens: tf.Tensor, given: tf.Tensor) -> tf.Tensor:
        def advance(position: tf.Tensor, memory: Memory, written: tf.Tensor) -> tuple:
            token = tf.cond(
                position < given,
                lambda: tokens[:, position],
                lambda: tf.random.categorical(generator.output(memory.hidden), 1, tf.int32)[:, 0],
            )
            memory = generator.lstm.step(tf.gather(generator.embedding, token), memory)
            return position + 1, memory, tf.where(tf.range(_LENGTH) == position, token[:, None], written)

        count = tokens.shape[0]
        start = generator.lstm.step(generator.openings(learner.noise, count), generator.lstm.blank(count))
        return tf.while_loop(lambda position, *_: position < _LENGTH, advance, (0, start, tokens))[2]

    return complete
