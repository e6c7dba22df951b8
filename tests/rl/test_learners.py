import math

import numpy as np
import pytest
import scipy.special
import tensorflow as tf

import tfadv
from tfadv.ops.losses import huber_loss
from tfadv.rl import Config, train
from tfadv.rl.dqn import double_q_targets
from tfadv.rl.replay import Batch
from tfadv.rl.train import build_trainer

QUICK = {
    "num_steps": 3000,
    "hidden_sizes": [32, 32],
    "batch_size": 64,
    "eval_intvl": 3000,
    "eval_epsilons": [0],
}


def test_the_huber_loss_and_its_slope(run):
    errors = tf.constant([-3.0, -0.5, 0.0, 0.9, 2.0])

    def loss_and_slope():
        with tf.GradientTape() as tape:
            tape.watch(errors)
            loss = huber_loss(errors)
        return loss, tape.gradient(loss, errors)

    loss, slope = run(loss_and_slope)
    assert float(loss) == pytest.approx(scipy.special.huber(1, errors).mean())
    np.testing.assert_allclose(5 * slope, [-1, -0.5, 0, 0.9, 1], atol=1e-6)


def test_one_network_chooses_the_next_action_and_the_other_values_it(run):
    batch = Batch(
        None, None, None, tf.constant([0.0, 1.0]), tf.constant([1.0, 2.0]), tf.constant([0.25, 0.5])
    )
    choosing, valuing = tf.constant([[5.0, 1.0]] * 2), tf.constant([[8.0, 40.0]] * 2)
    assert run(lambda: double_q_targets(batch, choosing, valuing)).numpy().tolist() == [3, 2]


def test_dqn_learns_and_its_epsilon_follows_the_schedule(tmp_path):
    """Random play scores about -19."""
    config = Config(env_id="Corridor-v0", epsilon_steps=1000, run_dir=tmp_path, **QUICK)
    summary = train(config).summary
    assert summary["eval_return"] > -7
    assert summary["updates"] == 2700
    np.testing.assert_allclose(tfadv.read_log(tmp_path)["pi/epsilon"][:3], [0.525, 0.05, 0.05])


@pytest.mark.parametrize(
    "settings", [{}, {"reg_type": "tsallis", "actor_pass": "separate", "layer_norm": True}], ids=str
)
def test_sac_learns_continuous_actions_at_its_target_entropy(settings, tmp_path):
    """Random play scores about -40."""
    config = Config(env_id="Slider-v0", lr_temperature=5e-3, run_dir=tmp_path, **settings, **QUICK)
    summary = train(config).summary
    assert summary["eval_return"] > -4
    assert summary["pi/entropy"] == pytest.approx(-1, abs=0.3)


@pytest.mark.parametrize("reg_type", ["shannon", "tsallis"])
def test_sac_learns_discrete_actions_even_in_a_state_that_no_step_leads_to(reg_type, tmp_path):
    """Random play scores 1/9."""
    config = Config(
        alg="sac", env_id="Lock-v0", reg_type=reg_type, eval_episodes=30, run_dir=tmp_path, **QUICK
    )
    assert train(config).summary["eval_return"] == 1


@pytest.mark.parametrize("q", [1.0, 2.0])
def test_the_continuous_regulariser_is_the_integral_of_the_actions_density(q):
    settings = {"reg_type": "tsallis", "q": q, "temperature": 1, "target_entropy": 0}
    with build_trainer(Config(env_id="Slider-v0", **settings)) as (loop, _, _):
        policy, states = loop.agent.networks.policy, tf.ones([4000, 1])
        distribution = policy(states)
        draws = policy.sample(distribution, (np.arange(4000, dtype=np.float32)[:, None] + 0.5) / 4000)
        potential = float(tf.reduce_mean(loop.agent.learner.penalty(states, distribution, draws)))
    mean, scale = float(distribution.mean()[0, 0]), float(distribution.stddev()[0, 0])
    actions = np.linspace(-0.99, 0.99, 20001)
    density = np.exp(-((np.arctanh(actions) - mean) ** 2) / (2 * scale**2))
    density /= scale * math.sqrt(2 * math.pi) * (1 - actions**2)
    terms = scipy.special.xlogy(density, density) if q == 1 else density**2 - density
    assert potential == pytest.approx(np.trapezoid(terms, actions), abs=2e-3)


def test_a_flag_of_the_other_algorithm_is_named():
    with pytest.warns(tfadv.InputWarning, match="--lr_pi, --q"), build_trainer(Config(lr_pi=0.1, q=3)):
        pass
