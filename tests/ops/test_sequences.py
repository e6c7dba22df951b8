import numpy as np
import pytest
import scipy.stats
import tensorflow as tf

from tfadv.core.noise import NoiseStream
from tfadv.data.packing import pack
from tfadv.ops.sampling import IMPOSSIBLE, sample_categorical
from tfadv.ops.sequences import rollout_means, sample_sequences


@pytest.mark.parametrize("outcomes", [7, 300, 9001])
def test_draws_follow_the_softmax(outcomes, run):
    likely, shares = [0, 3, outcomes - 2, outcomes - 1], np.array([0.1, 0.2, 0.3, 0.4])
    logits, noise = np.full(outcomes, IMPOSSIBLE, np.float32), NoiseStream(0, "test")
    logits[likely] = 500 + np.log(shares)
    draws = run(lambda row: sample_categorical(tf.tile(row[None], [1000, 1]), noise), tf.constant(logits))
    counts = np.bincount(draws, minlength=outcomes)[likely]
    assert counts.sum() == 1000
    assert scipy.stats.chisquare(counts, 1000 * shares).pvalue > 0.001


@pytest.mark.parametrize("lanes", [None, 2])
def test_each_sequence_runs_from_its_own_start_to_its_own_end(lanes, run):
    def count_down(state, positions):
        return state - 1, state, state == 1

    starts, firsts = tf.constant([2, 9, 1, 3, 5]), tf.constant([0, 1, 2, 0, 4])
    written, lengths = run(lambda: sample_sequences(count_down, starts, tf.fill([5, 4], -1), firsts, lanes))
    expected = [[2, 1, -1, -1], [-1, 9, 8, 7], [-1, -1, 1, -1], [3, 2, 1, -1], [-1] * 4]
    assert (written.numpy().tolist(), lengths.numpy().tolist()) == (expected, [2, 4, 3, 3, 4])


@pytest.mark.parametrize("chunk", [4, 64])
def test_rollout_scores_return_to_their_own_sequence_and_step(chunk, run):
    def score(sequences, firsts):
        return tf.cast(10 * sequences + firsts, tf.float32)

    means = run(lambda: rollout_means(score, tf.sequence_mask([2, 0, 3], 4), 3, chunk))
    np.testing.assert_allclose(means, [[1, 2, 0, 0], [0, 0, 0, 0], [21, 22, 23, 0]], rtol=1e-6)


def test_dropout_keeps_the_mean(run):
    noise = NoiseStream(0, "test")
    kept = run(lambda: noise.dropout(tf.ones([101, 99]), 0.25)).numpy()
    np.testing.assert_allclose(np.unique(kept), [0, 4 / 3])
    assert kept.mean() == pytest.approx(1, abs=0.02)


def test_packing_holds_every_step_once_and_in_order():
    dice = np.random.default_rng(0)
    lengths = dice.integers(1, 9, 50)
    layout = pack(lengths, dice.permutation(50), rows=3, width=8)
    held = sorted(zip(layout.sequences[~layout.empty], layout.positions[~layout.empty], strict=True))
    assert held == [(number, step) for number, length in enumerate(lengths) for step in range(length)]
    goes_on = layout.positions[..., 1:] > 0
    assert (np.diff(layout.positions)[goes_on] == 1).all()
    assert not np.diff(layout.sequences)[goes_on].any()
    assert not layout.positions[..., 0].any()
