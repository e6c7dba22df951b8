"""`--subsample` and `--noise_lvl`, as the agent receives their result."""

import numpy as np
import pytest

from tfadv import InputError
from tfadv.imitation import Config
from tfadv.imitation.train import build_trainer

LENGTHS = (19, 13, 17)


@pytest.fixture
def agent(tmp_path):
    """Builds one on Slider episodes whose observation is 100 · episode + step, and whose action is 4."""
    lines = [f"{number},{100 * number + step},4.0" for number, n in enumerate(LENGTHS) for step in range(n)]
    (tmp_path / "demos.csv").write_text("\n".join(["episode,obs_0,action_0", *lines, ""]))

    def build(**settings):
        with build_trainer(Config(env_id="Slider-v0", demos=tmp_path / "demos.csv", **settings)) as built:
            return built[0].agent

    return build


def test_a_subsample_is_every_nth_step_from_a_seeded_offset(agent):
    first, again, other = (agent(subsample=5, seed=seed).expert.observations[:, 0] for seed in (0, 0, 1))
    assert first.tolist() == again.tolist() != other.tolist()
    for number, length in enumerate(LENGTHS):
        steps = first[first // 100 == number] % 100
        assert steps[0] < 5
        assert steps.tolist() == list(range(int(steps[0]), length, 5))


def test_the_normaliser_sees_only_the_subsample(agent):
    built = agent(subsample=10)
    normaliser, kept = built.networks.normaliser, built.expert.observations
    np.testing.assert_allclose([normaliser.mean, normaliser.scale], [kept.mean(0), kept.std(0)], rtol=1e-5)


def test_the_steps_left_out_do_not_widen_an_inferred_space(tmp_path):
    (tmp_path / "demos.csv").write_text(
        "episode,obs_0,action_0\n" + "".join(f"0,{n},{n}.5\n" for n in range(30))
    )
    with build_trainer(Config(alg="bc", demos=tmp_path / "demos.csv", subsample=10)) as (trainer, _, _):
        actions = trainer.agent.networks.actions
    assert actions.high - actions.low == 20


def test_without_the_normaliser_observations_are_not_clipped_either(agent):
    assert agent(normalise=False).networks.normaliser(np.array([[250.0]])).tolist() == [[250]]


def test_airl_gets_each_kept_steps_own_next_observation(agent):
    expert = agent(alg="airl", subsample=3).expert
    going_on = ~expert.terminated
    assert (expert.next_observations - expert.observations)[going_on].tolist() == [[1]] * going_on.sum()


def test_noise_is_in_the_actions_own_units(agent):
    built = agent(noise_lvl=0.5)
    actions = built.networks.actions.decode(built.expert.actions)
    assert (actions.mean(), actions.std()) == pytest.approx((4, 0.5), abs=0.15)
    assert (
        actions.tolist()
        != built.networks.actions.decode(agent(noise_lvl=0.5, seed=1).expert.actions).tolist()
    )


def test_a_subsample_that_leaves_nothing_is_refused(agent):
    with pytest.raises(InputError, match="no step is left"):
        agent(subsample=10**6)


@pytest.mark.parametrize("settings", [{"noise_lvl": 0.1}, {"policy": "gaussian"}])
def test_continuous_settings_are_refused_for_discrete_actions(settings, demos):
    config = Config(env_id="Corridor-v0", demos=demos["Corridor-v0"], **settings)
    with pytest.raises(InputError, match="for continuous actions"), build_trainer(config):
        pass
