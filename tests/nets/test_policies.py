import numpy as np
import pytest
import scipy.stats
import tensorflow as tf
import tensorflow_probability as tfp

from tfadv.core.noise import NoiseStream
from tfadv.nets.mlp import MLP
from tfadv.nets.policies import CategoricalPolicy, FullGaussianPolicy, GaussianPolicy

STATES = np.tile(np.array([[0.5, -1.0]], np.float32), (8000, 1))


def make(policy_class):
    policy = policy_class([2, 8, 3], np.random.default_rng(0))
    policy.network.weights.assign(np.random.default_rng(1).normal(0, 0.4, policy.network.weights.shape))
    return policy


@pytest.mark.parametrize("policy_class", [CategoricalPolicy, GaussianPolicy, FullGaussianPolicy])
def test_the_numpy_actor_samples_as_the_graph_does(policy_class):
    policy = make(policy_class)
    uniforms = NoiseStream(0, "").uniform([len(STATES), policy.noise_size])
    in_graph = np.clip(policy.actions(policy.sample(policy(tf.constant(STATES)), uniforms)), -1, 1)
    in_numpy = policy.actor()(STATES, np.random.default_rng(0))
    if policy_class is CategoricalPolicy:
        in_numpy = np.eye(3)[in_numpy.argmax(1)]
    np.testing.assert_allclose(in_numpy.mean(0), in_graph.mean(0), atol=0.03)
    np.testing.assert_allclose(np.cov(in_numpy.T), np.cov(in_graph.T), atol=0.03)


def test_the_gaussian_density_and_its_greedy_action():
    policy, draw = make(GaussianPolicy), np.array([[0.1, -0.4, 2.0]], np.float32)
    distribution = policy(tf.constant(STATES[:1]))
    expected = scipy.stats.norm(distribution.mean(), distribution.stddev()).logpdf(draw).sum()
    assert float(policy.log_prob(distribution, draw)[0]) == pytest.approx(expected, rel=1e-5)
    np.testing.assert_allclose(
        policy.actor()(STATES[:1], None), policy.actions(distribution.mean()), atol=1e-6
    )


@pytest.mark.parametrize("reach", [1.0, 1.1])
def test_the_entropy_of_an_action_has_the_squashing_correction(reach):
    policy = GaussianPolicy([2, 8, 1], np.random.default_rng(0), reach=reach)
    draws = np.array([[-2.5], [0.1], [1.0]])
    distribution = policy(tf.constant(STATES[:3]))
    normal = scipy.stats.norm(distribution.mean(), distribution.stddev())
    # The density of the action is the slope of its distribution function.
    actions, step = reach * np.tanh(draws), 1e-6
    below, above = (normal.cdf(np.arctanh(each / reach)) for each in (actions - step, actions + step))
    expected = -np.log((above - below) / (2 * step))[:, 0]
    np.testing.assert_allclose(policy.entropy(distribution, draws.astype(np.float32)), expected, rtol=1e-3)


@pytest.mark.parametrize("policy_class", [GaussianPolicy, FullGaussianPolicy])
def test_the_squashed_density_is_that_of_tensorflow_probabilitys_bijector(policy_class):
    policy, actions = make(policy_class), tf.constant([[0.1, -1.0, 0.9], [1.0, 0.5, 0.0]])
    distribution = policy(tf.constant(STATES[:2]))
    squashed = tfp.bijectors.Scale(1.1)(tfp.bijectors.Tanh())(distribution)
    np.testing.assert_allclose(
        policy.action_log_prob(distribution, policy.draws(actions)), squashed.log_prob(actions), rtol=1e-4
    )


def test_a_full_covariance_is_l_d_l_transposed():
    policy = make(FullGaussianPolicy)
    outputs = np.array([[1, 2, 3, -9, 0, 9, 0.5, -1, 2]], np.float32)
    lower, variances = np.array([[1, 0, 0], [0.5, 1, 0], [-1, 2, 1]]), np.diag([0.04, 0.4, 4])
    covariance = policy.distribution(tf.constant(outputs)).covariance()[0]
    np.testing.assert_allclose(covariance, lower @ variances @ lower.T, atol=1e-5)


@pytest.mark.parametrize("activation", ["tanh", "relu", "normalised_relu"])
def test_a_networks_numpy_copy_agrees_with_it(activation):
    network = MLP([2, 8, 8, 3], np.random.default_rng(0), activation)
    np.testing.assert_allclose(network.numpy_copy()(STATES[:2]), network(tf.constant(STATES[:2])), atol=1e-6)


def test_actions_on_and_past_the_bounds_have_finite_draws():
    policy = make(GaussianPolicy)
    draws = policy.draws(tf.constant([[1.0, -5.0, 0.3]]))
    assert np.isfinite(policy.log_prob(policy(tf.constant(STATES[:1])), draws)).all()
    np.testing.assert_allclose(policy.actions(draws), [[1, -1, 0.3]], atol=1e-6)
