import itertools

import numpy as np
import pytest
import tensorflow as tf
from scipy.special import expit, log_softmax

from tfadv.core.compiling import compiled
from tfadv.core.noise import NoiseStream
from tfadv.data.vocabulary import Vocabulary
from tfadv.seqgan import Config, rewards
from tfadv.seqgan.discriminator import Discriminator
from tfadv.seqgan.evaluation import matching_temperature
from tfadv.seqgan.generator import Generator
from tfadv.seqgan.models import Sampler
from tfadv.seqgan.oracle import small_oracle
from tfadv.seqgan.quality import OracleJudge
from tfadv.seqgan.sequences import Sequences

END, A, B, BLANK = range(4)


@pytest.fixture
def generator():
    """Its every choice depends strongly on what came before."""
    generator = Generator(Vocabulary(["", "a", "b"]), 8, np.random.default_rng(0))
    generator.embedding.assign(20 * generator.embedding)
    generator.output.kernel.assign(8 * generator.output.kernel)
    return generator


def every_sequence(generator, limit):
    """Each sequence that the generator can write, padded, and its probability."""
    whole = [list(words) for words in itertools.product((A, B), repeat=limit)]
    for size in range(1, limit):
        whole += [
            [*words, END, *[BLANK] * (limit - size - 1)] for words in itertools.product((A, B), repeat=size)
        ]
    log_p = generator.log_probabilities(tf.constant(whole), generator.openings(None, len(whole)))
    return np.array(whole), np.exp(np.sum(log_p, 1))


def test_the_oracles_likelihood_follows_its_published_equations():
    oracle = small_oracle()
    judge = OracleJudge(oracle._replace(samples=20), Config())
    samples = judge.corpus.test.padded(np.arange(20), oracle.length)
    arrays, total = oracle.arrays, 0.0
    hidden = cell = np.zeros((20, 16))
    for earlier, tokens in itertools.pairwise([np.zeros(20, int), *samples.T]):
        admit, keep, show, content = (
            arrays["embedding"][earlier] @ arrays[f"W_{gate}"]
            + hidden @ arrays[f"U_{gate}"]
            + arrays[f"b_{gate}"]
            for gate in ("input", "forget", "output", "cell")
        )
        cell = expit(keep) * cell + expit(admit) * np.tanh(content)
        hidden = expit(show) * np.tanh(cell)
        total -= log_softmax(hidden @ arrays["W_logits"] + arrays["b_logits"], 1)[np.arange(20), tokens].sum()
    assert judge.scores(list(samples))["nll_oracle"] == pytest.approx(total / samples.size, rel=1e-4)


def test_samples_follow_the_likelihood_and_nothing_follows_their_end(generator):
    sequences, probabilities = every_sequence(generator, 3)
    assert probabilities.sum() == pytest.approx(1, abs=1e-5)
    sampler = Sampler(generator, 3, jit=True)
    drawn = Sequences.of(sampler.draw(8000, seed=0), BLANK).padded(np.arange(8000), 3)
    shares = (drawn[:, None] == sequences).all(-1).mean(0)
    assert shares.sum() == pytest.approx(1)
    np.testing.assert_allclose(shares, probabilities, atol=0.02)

    # Packed end to end or alone in a padded row, each has the same likelihood.
    packed = Sequences.of([row[row != BLANK] for row in sequences], BLANK)
    for shape in ((2, 3), (1, 17)):
        nll = sampler.nll(packed, np.arange(len(packed)), shape)
        assert nll == pytest.approx(-np.log(probabilities).sum() / len(packed.tokens), rel=1e-4)


def test_each_token_gets_the_expected_score_of_its_own_prefix(generator, monkeypatch):
    monkeypatch.setattr(rewards, "_CHUNK_TOKENS", 2800)
    sequences, probabilities = every_sequence(generator, 4)

    def judge(tokens):
        # It would notice a word after the end.
        return tf.sin(tf.reduce_sum(tf.cast(tokens, tf.float32) * [1.0, 2.3, 0.7, 1.9], 1))

    tokens = np.array([[A, B, B, A], [B, END, BLANK, BLANK], [B, A, A, END]], np.int32)
    lengths, scores, expected = np.array([4, 2, 4], np.int32), judge(sequences).numpy(), np.zeros((3, 4))
    for row, length in enumerate(lengths):
        for size in range(1, length + 1):
            follows = (sequences[:, :size] == tokens[row, :size]).all(1)
            expected[row, size - 1] = np.average(scores[follows], weights=probabilities[follows])
    rollouts = rewards.Rollouts(generator, judge, 3000, NoiseStream(0, "test"))
    found = compiled(rollouts.rewards, jit=True)(tokens, lengths, generator.openings(None, 3))
    assert expected.std() > 0.3
    np.testing.assert_allclose(found, expected, atol=0.05)
    assert 7 * 3000 < int(rollouts.drawn) <= 15 * 3000


def test_advantages_are_gains_over_the_token_before():
    present = tf.constant([[1.0, 1, 1], [1, 1, 0]])
    found = rewards.advantages(tf.constant([[0.6, 0.6, 0.9], [0.4, 0.1, 0]]), present)
    np.testing.assert_allclose(found, np.array([[1, 0, 3], [-1, -3, 0]]) / 2, atol=1e-5)
    assert not rewards.advantages(present, present).numpy().any()


@pytest.mark.parametrize("size", ["small", "paper"])
def test_the_discriminator_judges_each_sequence_alone_and_by_its_order(size):
    discriminator = Discriminator(BLANK, size, 0.5, np.random.default_rng(0))
    tokens = tf.constant([[A, B, END], [B, A, END], [A, END, BLANK]])
    logits = discriminator.logits(tokens).numpy()
    assert len(set(logits)) == 3
    np.testing.assert_allclose(discriminator.logits(tokens[1:2]), logits[1:2], atol=1e-5)
    assert not np.allclose(discriminator.logits(tokens, NoiseStream(0, "test")), logits)


def test_the_matching_temperature_is_interpolated_and_stays_on_the_curve():
    qualities = [9, 8, 7, 6, 5, 4, 3, 2, 1]
    assert [matching_temperature(qualities, wanted) for wanted in (4.5, 20, 0)] == pytest.approx(
        [0.85, 0.4, 1.25]
    )
