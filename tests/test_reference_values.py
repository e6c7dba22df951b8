"""The mathematics against values that were computed independently of this package."""

import numpy as np
import pytest
import tensorflow as tf
from gaussians import diagonal_gaussian, full_gaussian
from support import REFERENCE

from tfadv.core.adam import Adam
from tfadv.imitation.bandit_agent import policy_gradient
from tfadv.imitation.bandit_discriminators import DISCRIMINATORS
from tfadv.ops.gaussian_tsallis import GaussianTsallis
from tfadv.ops.regularizers import GaussianShannon, categorical_regularizer

categorical = pytest.mark.parametrize(
    "case", REFERENCE["categorical"], ids=lambda case: f"{case['reg_type']}-{case['q']}"
)


def assert_matches(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-5)


def frequencies(actions):
    return tf.constant(np.bincount(actions, minlength=5) / len(actions), tf.float32)


@categorical
def test_categorical_regularizer(case, run):
    regularizer = categorical_regularizer(case["reg_type"], case["q"])
    policy, reward = tf.constant(case["policy_logits"]), tf.constant(case["reward_logits"])
    assert_matches(run(regularizer.potential, policy), case["potential_of_policy"])
    assert_matches(run(regularizer.reward, reward, tf.eye(5)), case["reward_of_each_action"])
    assert_matches(run(regularizer.bregman, policy, reward), case["bregman_policy_to_reward"])


@categorical
@pytest.mark.parametrize("alg", DISCRIMINATORS)
def test_discriminator_loss_and_flat_gradient(case, alg, run):
    discriminator = DISCRIMINATORS[alg](5, categorical_regularizer(case["reg_type"], case["q"]))
    for variable, name in zip(discriminator.parameters, ["reward_logits", "target_logits"], strict=False):
        variable.assign(case[name])
    batches = frequencies(case["policy_actions"]), frequencies(case["expert_actions"])
    policy, alpha = tf.constant(case["policy_logits"]), tf.constant(case["alpha"])
    loss, gradient = run(discriminator.gradient, policy, *batches, alpha)
    assert_matches(loss, case[f"{alg}_loss"])
    assert_matches(gradient, case[f"{alg}_gradient"])


@categorical
def test_policy_gradient(case, run):
    regularizer = categorical_regularizer(case["reg_type"], case["q"])
    logits, rewards = tf.Variable(case["policy_logits"]), tf.constant(case["reward_of_each_action"])
    batch = frequencies(case["policy_actions"])
    _, gradient = run(lambda: policy_gradient(logits, batch, rewards, regularizer))
    assert_matches(gradient, case["policy_gradient"])


@pytest.mark.parametrize(
    ("case", "form"),
    [(case, full_gaussian) for case in REFERENCE["gaussian"]]
    + [(case, diagonal_gaussian) for case in REFERENCE["gaussian"] if not case["covariance_1"][0][1]],
)
def test_gaussian_regularizer(case, form, run):
    def values():
        first, second = (form(case[f"mean_{number}"], case[f"covariance_{number}"]) for number in (1, 2))
        omega = GaussianShannon() if case["q"] == 1 else GaussianTsallis(case["q"])
        return omega.potential(first), omega.reward(first, case["action"]), omega.bregman(first, second)

    expected = [case[name] for name in ("potential_of_1", "reward_of_action_under_1", "bregman_1_to_2")]
    assert_matches(run(values), expected)


@pytest.mark.parametrize("case", REFERENCE["adam"])
def test_adam(case, run):
    variable = tf.Variable(case["start"])
    adam = Adam([variable], case["learning_rate"], case["beta1"], case["beta2"], case["epsilon"])
    for gradient, expected in zip(case["gradients"], case["after_each_step"], strict=True):
        run(adam.apply, tf.constant(gradient))
        assert_matches(variable.numpy(), expected)
