import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from tfadv.ops import losses
from tfadv.ops.regularizers import categorical_regularizer
from tfadv.ops.sampling import sample_frequencies

logit_vectors = st.lists(st.floats(-30, 30), min_size=4, max_size=4).map(lambda x: tf.constant(x, tf.float64))
CONVEX = [("shannon", 2), ("tsallis", 0.5), ("tsallis", 3), ("exp", 2), ("cos", 2)]


@pytest.mark.parametrize("kind", CONVEX)
@given(p=logit_vectors, r=logit_vectors)
def test_a_divergence_is_its_definition_and_not_negative(kind, p, r):
    regularizer = categorical_regularizer(*kind)
    divergence = float(regularizer.bregman(p, r))
    definition = regularizer.potential(p) - regularizer.reward(r, tf.nn.softmax(p))
    assert divergence == pytest.approx(float(definition), rel=1e-9, abs=1e-9)
    assert divergence > -1e-12


@pytest.mark.parametrize("q", [1, 1 + 1e-6])
def test_tsallis_tends_to_shannon(q):
    logits = tf.constant([0.3, -2.0, 1.0])
    np.testing.assert_allclose(
        categorical_regularizer("tsallis", q).rewards(logits), tf.nn.log_softmax(logits), atol=1e-4
    )


def test_frequencies_follow_the_policy(run):
    probabilities = np.array([0.1, 0.0, 0.65, 0.25], np.float32)
    evenly_spread = (tf.range(1000.0) + 0.5) / 1000
    frequencies = run(sample_frequencies, tf.math.log(probabilities), evenly_spread)
    np.testing.assert_allclose(frequencies, probabilities, atol=1e-6)


def test_one_draw_for_each_row_is_one_hot_even_at_the_extremes(run):
    uniforms = tf.constant([[2.0**-24], [0.5], [1 - 2.0**-24]])
    np.testing.assert_array_equal(run(sample_frequencies, tf.zeros([3, 3]), uniforms), np.eye(3))


def test_both_classification_losses_are_twice_the_cross_entropy(run):
    logits, learner, expert = np.array([0.5, -1.0, 2.0], np.float32), [0, 0, 1, 2], [2, 2, 2, 0]
    chances = 1 / (1 + np.exp(-logits))
    expected = -2 * np.log([*(1 - chances[learner]), *chances[expert]]).mean()
    counted = [np.bincount(batch, minlength=3).astype(np.float32) / 4 for batch in (learner, expert)]
    by_sample = run(losses.classification_loss, tf.gather(logits, learner), tf.gather(logits, expert))
    np.testing.assert_allclose(
        [by_sample, run(losses.counted_classification_loss, logits, *counted)], expected, 1e-6
    )


def test_gradient_norms_are_taken_row_by_row(run):
    points = tf.constant([[1.0, 2.0], [0.0, 3.0]])
    norms = run(lambda: losses.squared_gradient_norms(lambda x: tf.reduce_sum(x**2, -1), points))
    assert norms.numpy().tolist() == [20, 36]
