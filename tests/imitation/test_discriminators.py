"""The loss with states, against the same formula written in NumPy and SciPy."""

import numpy as np
import pytest
import tensorflow as tf
from gymnasium import spaces
from scipy.special import expit, log_softmax, softmax

from tfadv.envs.codecs import action_codec, observation_codec
from tfadv.imitation.adversary import Pairs, signs
from tfadv.imitation.config import Config, with_defaults
from tfadv.imitation.networks import Networks
from tfadv.rl.replay import Batch

ALPHA, BATCH = 2.5, 6
DICE = np.random.default_rng(0)
LEARNER, EXPERT = DICE.normal(size=(2, BATCH, 2)).astype(np.float32)
EXPERT_ACTIONS = np.eye(3, dtype=np.float32)[DICE.integers(3, size=BATCH)]
UNIFORMS = DICE.uniform(size=(2, BATCH, 1)).astype(np.float32)
LEARNER_NEXT, EXPERT_NEXT = DICE.normal(size=(2, BATCH, 2)).astype(np.float32)
LEARNER_ACTIONS = np.eye(3, dtype=np.float32)[DICE.integers(3, size=BATCH)]
LEARNER_ENDS, EXPERT_ENDS = np.array([[1, 0, 1, 0, 0, 0], [0, 0, 0, 0, 0, 1]], np.float32)


def make(**settings):
    if settings.get("alg", "mdirl") in ("mdirl", "rairl"):
        settings |= {"k": 0.3, "k2": 2}
    config = with_defaults(Config(env_id="Task-v0", hidden_sizes=[5], **settings))
    networks = Networks(observation_codec(spaces.Box(-9, 9, (2,))), action_codec(spaces.Discrete(3)), config)
    dice = np.random.default_rng(1)
    for variable in (networks.policy.network.weights, *networks.discriminator.parameters):
        variable.assign(dice.normal(0, 0.6, variable.shape))
    return networks.policy, networks.discriminator


def loss_and_gradient(discriminator, run, alpha=ALPHA):
    batches = (
        Batch(*map(tf.constant, (LEARNER, LEARNER_ACTIONS, LEARNER_NEXT, LEARNER_ENDS))),
        Pairs(*map(tf.constant, (EXPERT, EXPERT_ACTIONS, EXPERT_NEXT, EXPERT_ENDS, EXPERT_ENDS.mean()))),
    )
    statistics, gradient = run(discriminator.gradient, *batches, tf.constant(alpha), tf.constant(UNIFORMS))
    return float(statistics["disc/loss"]), gradient.numpy()


def log_policy(policy):
    return lambda states: log_softmax(policy.network.numpy_copy()(states.astype(float)), -1)


def twice_bce(learner_logits, expert_logits):
    return np.logaddexp(0, learner_logits).mean() + np.logaddexp(0, -expert_logits).mean()


def ending_loss(discriminator):
    b_end = float(discriminator._b_end())
    return (2 * np.logaddexp(0, b_end) + np.logaddexp(0, -b_end)) / BATCH


def scalar(network):
    return lambda inputs: network.numpy_copy()(inputs.astype(float))[:, 0]


def half_squared_slope(function, points):
    """The mean over every row, by finite differences."""
    axes = np.eye(points.shape[1])
    slopes = [(function(points + 1e-5 * axis) - function(points - 1e-5 * axis)) / 2e-5 for axis in axes]
    return np.square(slopes).sum(0).mean() / 2


@pytest.mark.parametrize("alg", ["mdirl", "rairl"])
@pytest.mark.parametrize("contrast", ["expert", "replay"])
def test_the_loss(alg, contrast, run):
    policy, discriminator = make(alg=alg, contrast=contrast, gp_coeff=0.7, policy_gp_coeff=0.2)
    ln_pi, ln_r = log_policy(policy), log_policy(discriminator.reward_policy)
    ln_t = log_policy(discriminator.target_policy) if alg == "mdirl" else ln_r
    b = scalar(discriminator.state_logit)

    def drawn(states):
        return np.eye(3)[(UNIFORMS[0] >= softmax(ln_pi(states), -1).cumsum(-1)).sum(-1)]

    def ratio(states, actions):
        return (actions * (ln_t(states) - ln_pi(states))).sum(-1)

    def divergence_to(ln_other):
        states = np.concatenate([LEARNER, EXPERT])
        return (np.exp(ln_r(states)) * (ln_r(states) - ln_other(states))).sum(-1).mean()

    expected = twice_bce(b(LEARNER), b(EXPERT)) + ending_loss(discriminator)
    if contrast == "expert":
        expected += twice_bce(ratio(EXPERT, drawn(EXPERT)), ratio(EXPERT, EXPERT_ACTIONS))
    else:
        expected += twice_bce(
            ratio(LEARNER, drawn(LEARNER)) + b(LEARNER), ratio(EXPERT, EXPERT_ACTIONS) + b(EXPERT)
        )
    if alg == "mdirl":
        expected += divergence_to(ln_t) / ALPHA + (1 - 1 / ALPHA) * divergence_to(ln_pi)
    mixing = UNIFORMS[1].astype(float)
    points = mixing * LEARNER + (1 - mixing) * EXPERT
    actions = mixing * drawn(LEARNER) + (1 - mixing) * EXPERT_ACTIONS
    expected += 0.7 * half_squared_slope(b, points)
    for ln_p in {ln_r, ln_t}:
        expected += 0.2 * half_squared_slope(lambda x, ln_p=ln_p: (actions * ln_p(x)).sum(-1), points)

    assert loss_and_gradient(discriminator, run)[0] == pytest.approx(expected, abs=1e-5)
    np.testing.assert_allclose(
        discriminator.reward(tf.constant(EXPERT), EXPERT_ACTIONS),
        0.3 * (EXPERT_ACTIONS * ln_r(EXPERT)).sum(-1) + 2 * np.minimum(b(EXPERT), 0),
        atol=1e-5,
    )


@pytest.mark.parametrize(
    ("alg", "pay"),
    [("dac", lambda f: f), ("gail", lambda f: -np.log(1 - expit(f))), ("fairl", lambda f: -f * np.exp(f))],
)
def test_the_loss_and_reward_of_a_state_action_logit(alg, pay, run):
    _, discriminator = make(alg=alg, gp_coeff=0.7)
    g, mixing = scalar(discriminator.logit), UNIFORMS[1].astype(float)
    learner, expert = np.hstack([LEARNER, LEARNER_ACTIONS]), np.hstack([EXPERT, EXPERT_ACTIONS])
    expected = twice_bce(g(learner), g(expert)) + (ending_loss(discriminator) if alg == "dac" else 0)
    expected += 0.7 * half_squared_slope(g, mixing * learner + (1 - mixing) * expert)
    assert loss_and_gradient(discriminator, run)[0] == pytest.approx(expected, abs=1e-5)

    paid = pay(np.minimum(g(expert), -1) if alg == "fairl" else g(expert))
    np.testing.assert_allclose(discriminator.reward(EXPERT, EXPERT_ACTIONS), paid, atol=1e-4)
    np.testing.assert_allclose(
        discriminator.payoff(Batch(EXPERT, EXPERT_ACTIONS, None, None)), paid, atol=1e-4
    )


def test_airl_shapes_with_the_next_state_and_hands_over_only_g(run):
    policy, discriminator = make(alg="airl", gamma=0.9, gp_coeff=0.7)
    g, h, mixing = (
        scalar(discriminator.state_reward),
        scalar(discriminator.shaping),
        UNIFORMS[1].astype(float),
    )

    def logits(states, actions, next_states, ends):
        ln_pi = (actions * log_policy(policy)(states)).sum(-1)
        return g(states) + 0.9 * (1 - ends) * h(next_states) - h(states) - ln_pi

    expected = ending_loss(discriminator) + twice_bce(
        logits(LEARNER, LEARNER_ACTIONS, LEARNER_NEXT, LEARNER_ENDS),
        logits(EXPERT, EXPERT_ACTIONS, EXPERT_NEXT, EXPERT_ENDS),
    )
    expected += 0.7 * half_squared_slope(g, mixing * LEARNER + (1 - mixing) * EXPERT)
    assert loss_and_gradient(discriminator, run)[0] == pytest.approx(expected, abs=1e-5)
    np.testing.assert_allclose(discriminator.reward(EXPERT, EXPERT_ACTIONS), g(EXPERT), atol=1e-5)


def test_the_signs_of_trouble():
    statistics = signs(tf.constant([-1.0, 2.0, 3.0, 4.0]), tf.constant([1.0, 5.0, 70.0, -70.0]))
    assert {key: float(value) for key, value in statistics.items()} == {
        "disc/accuracy": 0.75,
        "disc/reward_std": 2,
    }


def test_mirror_descent_moves_only_r_and_the_actions_do_not_move_b(run):
    (_, on_expert), (_, on_replay) = make(contrast="expert"), make(contrast="replay")
    ends = np.cumsum([variable.shape.num_elements() for variable in on_expert.parameters])

    def changed(first, second):
        """Whether the gradients differ for r, t, b and the absorbing state's logit."""
        return [bool(np.abs(part).max() > 1e-5) for part in np.split(first[1] - second[1], ends[:-1])]

    base = loss_and_gradient(on_expert, run)
    assert changed(base, loss_and_gradient(on_expert, run, alpha=9.0)) == [True, False, False, False]
    assert changed(base, loss_and_gradient(on_replay, run)) == [False, True, False, False]


@pytest.mark.parametrize(("logit", "b_max", "paid"), [(1.0, 0, 0), (1.0, 9, 2), (-1.0, 0, -2)])
def test_no_state_pays_more_than_a_matched_one(logit, b_max, paid):
    _, discriminator = make(b_max=b_max)
    weights = discriminator.state_logit.weights
    weights.assign([0.0] * (weights.shape[0] - 1) + [logit])
    discriminator.end_logit.assign(logit)
    assert (
        discriminator.payoff(Batch(tf.constant(LEARNER), None, None, None)).numpy().tolist() == [paid] * BATCH
    )
    assert np.sign(discriminator.payoff_after_end()) == np.sign(paid)
