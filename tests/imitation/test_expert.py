import numpy as np
import pytest
from gymnasium import spaces

from tfadv import InputError, InputWarning
from tfadv.data.episode import Episode
from tfadv.envs.codecs import action_codec, observation_codec
from tfadv.envs.normaliser import Normaliser
from tfadv.imitation.expert import cut_lengths, fit_expert

OBSERVATIONS = observation_codec(spaces.Box(-1, 1, (2,)))
DISCRETE, CONTINUOUS = action_codec(spaces.Discrete(2, start=1)), action_codec(spaces.Box(0, 4, (1,)))


def episode(length=3, observation=(0.0, 0.5), action=1, **rest):
    return Episode(np.tile(observation, (length, 1)), np.array([action] * length), **rest)


def fit(episodes, actions=DISCRETE):
    return fit_expert(episodes, OBSERVATIONS, actions, {5}, "demos.csv", "--env_id=Task-v0")


@pytest.mark.parametrize(
    ("length", "flag", "ended"),
    [(5, True, False), (5, None, False), (3, True, True), (3, None, True), (3, False, False)],
)
def test_an_episode_cut_by_the_time_limit_has_not_ended_whatever_its_file_says(length, flag, ended):
    assert fit([episode(length, terminated=flag)]).terminated.tolist() == [False] * (length - 1) + [ended]


def test_a_recordings_own_time_limit_is_recognised():
    def cuts(*lengths):
        return cut_lengths([episode(length, terminated=True) for length in lengths], {500}, "demos.csv")

    with pytest.warns(InputWarning, match="stop at 200 steps"):
        assert cuts(200, 31, 200) == {200, 500}
    assert cuts(200, 31) == cuts(83, 83) == cuts(200, 200, 201) == {500}


def test_the_mean_return_is_known_only_with_rewards():
    assert fit([episode(rewards=np.ones(3)), episode(4, rewards=np.ones(4))]).mean_return == 3.5
    assert fit([episode()]).mean_return is None


def test_actions_past_the_bounds_are_clipped_with_a_warning():
    with pytest.warns(InputWarning, match="50.0% of action values"):
        expert = fit([episode(1, action=20.5), episode(1, action=0.0)], CONTINUOUS)
    assert expert.actions.tolist() == [[1], [-1]]


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        (episode(observation=(0, 0, 0)), "3 values"),
        (episode(action=(1, 1)), "2 values"),
        (episode(action=0), "step 0 of episode 1 is 0.* from 1 to 2"),
        (episode(action=1.5), "is 1.5"),
        (episode(observation=(0, 7)), "outside the environment's observation space"),
    ],
)
def test_another_environments_episodes_are_refused(wrong, cause):
    with pytest.raises(InputError, match=f"demos.csv does not fit --env_id=Task-v0.*{cause}"):
        fit([episode(), wrong])


def test_a_constant_observation_is_not_divided_by_zero():
    normaliser = Normaliser(OBSERVATIONS)
    normaliser.fit(np.array([[0.1, 0.7], [0.3, 0.7]], np.float32))
    np.testing.assert_allclose(normaliser(np.array([[0.4, 0.8]])), [[2, 0.1]], rtol=1e-5)


def test_discrete_actions_are_refused_for_a_continuous_task():
    with pytest.raises(InputError, match="its actions are discrete"):
        fit([episode(action=0), episode(action=1)], CONTINUOUS)
