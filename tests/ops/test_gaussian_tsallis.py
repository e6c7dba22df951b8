import numpy as np
import pytest
import scipy.stats
import tensorflow as tf
from gaussians import diagonal_gaussian, full_gaussian

from tfadv.ops.gaussian_tsallis import GaussianTsallis

SIZE = 17


def gaussians(seed, closeness, form):
    """Pairs of means and covariances in float32, with σ across a policy's range."""
    dice = np.random.default_rng(seed)
    means, log_scales = dice.normal(size=(50, SIZE)), dice.uniform(-1.6, 0.7, (50, SIZE))
    lower = np.eye(SIZE) + (form is full_gaussian) * np.tril(dice.normal(0, 0.1, (50, SIZE, SIZE)), -1)
    for _ in range(2):
        root = lower * np.exp(log_scales + closeness * dice.normal(size=(50, SIZE)))[:, None]
        mean = means + closeness * dice.normal(size=(50, SIZE))
        yield mean.astype(np.float32), (root @ root.mT).astype(np.float32)


def squared_distance(first, second):
    """∫ (p − r)², which is the divergence at q = 2, in float64."""

    def overlap(one, other):
        covariance = one[1].astype(float) + other[1]
        return scipy.stats.multivariate_normal(one[0].astype(float), covariance).pdf(other[0])

    pairs = zip(zip(*first, strict=True), zip(*second, strict=True), strict=True)
    return np.array([overlap(p, p) - 2 * overlap(p, r) + overlap(r, r) for p, r in pairs])


@pytest.mark.parametrize("form", [diagonal_gaussian, full_gaussian])
@pytest.mark.parametrize("closeness", [0, 1e-5, 0.05, 1])
def test_divergences_in_17_dimensions(form, closeness, run):
    first, second = gaussians(0, closeness, form)

    def divergence_and_slope(first, second):
        with tf.GradientTape() as tape:
            tape.watch(first)
            divergence = GaussianTsallis(2).bregman(form(*first), form(*second))
        return divergence, tape.gradient(divergence, first)

    divergence, slopes = run(divergence_and_slope, *tf.nest.map_structure(tf.constant, (first, second)))
    assert divergence.dtype == tf.float32
    assert all(np.isfinite(each).all() for each in (divergence, *slopes))
    assert np.min(divergence) >= 0
    if closeness >= 0.05:
        np.testing.assert_allclose(divergence, squared_distance(first, second), rtol=2e-3)


@pytest.mark.parametrize("size", [1, 17])
def test_in_its_own_unit_a_small_divergence_is_the_kl_divergence(size):
    """At the unit σ, a small shift δ of the mean costs δ² / (2σ²) whatever the dimension."""
    covariance, shift = 0.04 * tf.eye(size), 0.02 * tf.one_hot(0, size)
    divergence = GaussianTsallis(2, unit_scale=0.2).bregman(
        diagonal_gaussian(shift, covariance), diagonal_gaussian(0 * shift, covariance)
    )
    assert float(divergence) == pytest.approx(0.005, rel=0.01)
