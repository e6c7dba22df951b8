import dataclasses

import numpy as np
import pytest

from tfadv import InputError, InputWarning
from tfadv.imitation.config import Config, with_data_defaults, with_defaults
from tfadv.imitation.schedule import AlphaSchedule


def test_the_bandits_defaults():
    expected = {
        **{"alg": "mdirl", "env_id": "bandit", "reg_type": "shannon", "q": 2, "alpha": 1, "alphaT": 2},
        **{"num_action": 100, "expert_type": "random", "record_intvl": 1, "save_intvl": 10_000},
        **{"policy_gradient": "sampled", "num_steps": 500_000, "burnin_steps": 0, "pi_step": 1000},
        **{"d_step": 1000, "batch_size": 256, "lr_pi": 0.01, "lr_d": 0.01},
        **{"eval_episodes": 10, "eval_epsilons": (0, 0.01, 0.05, 0.1), "checkpoint_intvl": 60},
    }
    assert expected.items() <= dataclasses.asdict(with_defaults(Config())).items()


@pytest.mark.parametrize(
    ("given", "name", "value"),
    [
        ({"alpha": 5}, "alphaT", 5),
        ({"alphaT": 20}, "alpha", 1),
        ({"expert_type": "set2"}, "num_action", 4),
        ({"env_id": "CartPole-v1", "episodes": 40}, "burnin_steps", 40),
        ({"episodes": 7}, "num_steps", None),
        ({"env_id": "CartPole-v1", "num_steps": 500}, "burnin_steps", 50),
    ],
)
def test_defaults_that_follow_other_settings(given, name, value):
    config = with_defaults(Config(**given))
    assert getattr(config, name) == value
    assert with_defaults(config) == config


@pytest.mark.parametrize(
    "given",
    [
        {"batch_size": 1.5},
        {"batch_size": True},
        {"seed": None},
        {"lr_d": np.nan},
        {"eval_epsilons": 0.1},
        {"jit": "no"},
    ],
)
def test_values_of_the_wrong_type_are_refused(given):
    with pytest.raises(InputError, match=f"--{next(iter(given))} must be"):
        Config(**given)


def test_numpy_values_and_lists_become_plain():
    config = Config(seed=np.int64(3), lr_d=np.float32(0.5), eval_epsilons=[0, 1])
    assert (type(config.seed), type(config.lr_d), config.eval_epsilons) == (int, float, (0.0, 1.0))


@pytest.mark.parametrize(
    ("given", "text"),
    [
        ({"reg_type": "sin"}, "not convex"),
        ({"gamma": 0, "q": 3}, "no use for --gamma, --q"),
        ({"num_steps": 10}, "rounded up"),
    ],
)
def test_warnings(given, text):
    with pytest.warns(InputWarning, match=text):
        with_defaults(Config(**given))


def test_the_alpha_schedule():
    config = with_defaults(Config(alpha=2, alphaT=12, num_steps=1000, burnin_steps=200))
    assert [AlphaSchedule(config).advance_to(steps, 0) for steps in (0, 200, 700, 1200)] == [2, 2, 7, 12]
    assert AlphaSchedule(with_defaults(Config(alphaT=11, episodes=10))).advance_to(3000, 3) == 4


@pytest.mark.parametrize(
    ("steps", "discrete", "k"), [(20, True, 1), (20, False, 0.2), (350, False, 0.25), (9000, False, 1)]
)
def test_few_continuous_actions_bind_the_policy_loosely(steps, discrete, k):
    config = with_data_defaults(Config(), steps, 4, discrete)
    assert (config.k, config.bc_coeff) == (k, k)
    config = with_data_defaults(Config(k=3, bc_coeff=0), steps, 4, discrete)
    assert (config.k, config.bc_coeff) == (3, 0)


@pytest.mark.parametrize(("given", "size", "decay"), [(None, 3, 0.25), (None, 100, 3), (0, 100, 0)])
def test_the_prior_grows_with_the_observation(given, size, decay):
    assert with_data_defaults(Config(weight_decay=given), 100, size, False).weight_decay == decay


def test_the_papers_preset_leaves_a_baseline_itself():
    def preset(**given):
        return with_defaults(Config(env_id="CartPole-v1", preset="paper", **given))

    assert (preset(alg="dac").absorbing, preset().absorbing) == (True, False)
    assert (preset(alg="bc").bc_steps, preset().bc_steps) == (16_000, 0)
    assert (preset(alpha=5).alphaT, preset(alpha=30).alphaT) == (20, 30)
