"""The penalty and the networks, with a test for each fault that other implementations have shipped."""

import numpy as np
import pytest
import tensorflow as tf
from scipy import stats

from tfadv.core.adam import flat_gradient
from tfadv.wgan import Config
from tfadv.wgan.batches import batches_of
from tfadv.wgan.config import with_toy_defaults
from tfadv.wgan.game import Game
from tfadv.wgan.layout import Layout, Ranks
from tfadv.wgan.losses import gradient_norms, gradient_penalty
from tfadv.wgan.networks import Generator, with_hard_draws

POINTS = np.random.default_rng(0).normal(size=(50, 2)).astype(np.float32)


def make_game(**settings):
    config, layout = with_toy_defaults(Config(**settings)), Layout(2)
    return Game(Generator(layout, config, np.zeros(2)), batches_of(POINTS, layout), config)


def test_each_row_has_its_own_norm():
    # The gradient of |x|²/2 is x.
    points = tf.constant([[3.0, 4.0], [0.3, 0.4], [0.0, 2.0]])
    norms = gradient_norms(lambda x: tf.reduce_sum(x**2, 1) / 2, points)
    np.testing.assert_allclose(norms, [5, 0.5, 2], rtol=1e-6)
    assert float(gradient_penalty(norms, one_sided=False)) == pytest.approx((16 + 0.25 + 1) / 3)
    assert float(gradient_penalty(norms, one_sided=True)) == pytest.approx((16 + 1) / 3)


@pytest.mark.parametrize("alg", ["wgan_gp", "wgan"])
def test_the_critics_cost_agrees_with_finite_differences(alg):
    game = make_game(alg=alg, penalty="two_sided", gp_scale=3.0, w_clip=1.0)
    real, fake, between = POINTS, POINTS + 1, POINTS / 2
    steps = 2e-4 * np.eye(2, dtype=np.float32)
    slopes = [(game.critic(between + step) - game.critic(between - step)) / 4e-4 for step in steps]
    norms = np.linalg.norm(slopes, axis=0)
    distance = np.mean(game.critic(real)) - np.mean(game.critic(fake))
    statistics = game.critic_statistics(real, fake, tf.constant(between))
    assert float(statistics["d/distance"]) == pytest.approx(distance, abs=1e-6)
    assert float(statistics["d/log_gradient_norm"]) == pytest.approx(np.log(norms.mean()), abs=0.01)
    penalty = 3 * np.mean((norms - 1) ** 2) if alg == "wgan_gp" else 0
    assert float(statistics["d/cost"]) == pytest.approx(penalty - distance, rel=0.01)


def test_points_lie_uniformly_on_the_line_between_real_and_fake():
    (real, fake, between), _ = make_game().draw()
    apart = np.abs(fake - real).min(-1) > 0.05
    shares = ((between - real) / (fake - real)).numpy()[apart]
    np.testing.assert_allclose(shares[:, 0], shares[:, 1], atol=1e-4)
    assert len(shares) > 1000
    assert stats.kstest(shares[:, 0], "uniform").pvalue > 0.01


def test_a_flat_critic_has_a_finite_gradient():
    game = make_game(penalty="two_sided")
    game.critic.layers.last.kernel.assign(tf.zeros([64, 1]))
    with tf.GradientTape() as tape:
        cost = game.critic_statistics(POINTS, POINTS, tf.constant(POINTS))["d/cost"]
    assert float(cost) == pytest.approx(10)
    assert np.isfinite(flat_gradient(tape, cost, game.critic_adam.parameters)).all()


def test_the_critic_scores_each_row_alone():
    critic = make_game().critic
    among_others = critic(np.concatenate([POINTS[:5], 10 + 5 * POINTS]))[:5]
    np.testing.assert_allclose(among_others, critic(POINTS)[:5], atol=1e-6)
    assert np.std(among_others) > 1e-3


def test_wgan_clips_the_critic_alone_after_each_of_its_steps():
    game = make_game(alg="wgan", num_critic=3, critic_lr=0.1, batch_size=8)
    game.iterate(tf.constant(2))
    assert (int(game.critic_adam.steps), int(game.generator_adam.steps)) == (6, 2)
    assert max(np.abs(weights).max() for weights in game.critic_adam.parameters) == np.float32(0.01)
    assert np.abs(game.generator.layers.last.kernel).max() > 0.1


def test_components_are_drawn_by_their_weights():
    game = make_game(num_components=3, batch_size=100)
    game.generator.logits.assign([0.0, 0.1, 0.3])
    counts = np.bincount(game.draw()[1].components)
    np.testing.assert_allclose(counts, 100 * np.exp(game.generator.log_weights()), atol=2)


def test_draws_are_one_hot_with_the_gradient_of_a_softmax():
    outputs = tf.constant([[7.0, 0, np.log(3), 2, 1, 1, 3, 2]])
    with tf.GradientTape() as tape:
        tape.watch(outputs)
        hard = with_hard_draws(outputs, Layout(1, (2, 2, 3)))
        first_slot = hard[0, 1]
    np.testing.assert_array_equal(hard, [[7, 0, 1, 1, 0, 0, 1, 0]])
    np.testing.assert_allclose(
        tape.gradient(first_slot, outputs), [[0, 3 / 16, -3 / 16, *[0] * 5]], atol=1e-6
    )


def test_a_tied_column_becomes_a_gaussian_that_keeps_its_order():
    is_one = np.array([[0], [0], [0], [1]])
    draw = batches_of(Ranks(0.75 * is_one, 0.75 - 0.5 * is_one, is_one), Layout(1, (2,)))
    rows = draw(tf.constant(np.random.default_rng(0).random((2000, 2), np.float32))).numpy()
    assert stats.kstest(rows[:, 0], "norm").pvalue > 0.01
    np.testing.assert_array_equal(rows[:, 2], rows[:, 0] > stats.norm.ppf(0.75))
