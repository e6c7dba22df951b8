import numpy as np
import pytest
from gymnasium import spaces
from support import Lock

from tfadv import InputError
from tfadv.envs.codecs import action_codec, as_batch, codec_from, observation_codec, spaces_difference
from tfadv.envs.normaliser import Normaliser, RunningMoments

PLANE = spaces.Box(-9, 9, (2, 2))


@pytest.mark.parametrize(
    "space",
    [
        spaces.MultiDiscrete([2, 4, 3], start=[0, -1, 7]),
        spaces.MultiDiscrete([[2, 3], [4, 2]]),
        spaces.Tuple([spaces.Discrete(3, start=1), PLANE]),
        spaces.Dict([("z", PLANE), ("a", spaces.Dict({"inner": spaces.Discrete(2)}))]),
    ],
    ids=str,
)
def test_features_are_those_of_gymnasiums_own_flattening(space):
    space.seed(0)
    codec, observations = codec_from(observation_codec(space).describe()), [space.sample() for _ in range(9)]
    features = codec.encode(np.array([codec.row(each) for each in observations]))
    np.testing.assert_allclose(features, [spaces.flatten(space, each) for each in observations])
    for given, single in ((observations[0], True), (observations, False)):
        batch, was_single = as_batch(given, codec, "observation")
        assert was_single == single
        np.testing.assert_array_equal(codec.encode(batch)[0], features[0])


def test_a_caller_may_give_parts_batched_or_rows():
    codec = observation_codec(Lock.observation_space)
    parts = {"code": [0, 2], "rest": ([[0, 1], [1, 2]], [[0, 1], [0, 1]]), "stage": [5, 6]}
    rows = [[0, 0, 1, 0, 1, 5], [2, 1, 2, 0, 1, 6]]
    assert as_batch(parts, codec, "")[0].tolist() == as_batch(rows, codec, "")[0].tolist() == rows
    with pytest.raises(InputError, match="KeyError: 'rest'"):
        as_batch({"code": 1}, codec, "observation")
    with pytest.raises(InputError, match="not in the observation space"):
        as_batch([0, 0, 1, 0, 1, 7], codec, "observation")


@pytest.mark.parametrize(
    ("space", "cause"),
    [
        (spaces.Tuple([PLANE, spaces.Dict({"log": spaces.Sequence(PLANE)})]), r"\[1\]\['log'\] is Sequence"),
        (spaces.Dict({}), "empty Dict"),
        (spaces.MultiDiscrete([10**12]), "limit"),
    ],
)
def test_a_part_that_cannot_be_handled_is_named(space, cause):
    with pytest.raises(InputError, match=cause):
        observation_codec(space)


def test_only_continuous_features_are_scaled():
    codec = observation_codec(spaces.Tuple([spaces.Discrete(2), spaces.Box(0, 9, (1,))]))
    rows, normaliser = np.array([[0, 2], [0, 2], [0, 6], [1, 6]]), Normaliser(codec)
    normaliser.fit(codec.encode(rows))
    assert normaliser(rows[-1:]).tolist() == [[0, 1, 1]]


def test_running_moments_equal_those_of_all_the_rows():
    rows, moments = np.random.default_rng(0).normal(1000, 0.1, (50, 3)).astype(np.float32), RunningMoments(3)
    for block in np.split(rows, [1, 20]):
        moments.add(block)
    np.testing.assert_allclose(
        [moments.mean, moments.spread], [f(rows.astype(float), 0) for f in (np.mean, np.std)]
    )


def test_spaces_may_differ_only_in_the_bounds_of_continuous_observations():
    narrow, wide = spaces.Box(-1, 1, (2,)), spaces.Box(-2, 2, (2,))
    stored = {
        "observations": observation_codec(narrow).describe(),
        "actions": action_codec(narrow).describe(),
    }
    assert spaces_difference(stored, observation_codec(wide), action_codec(narrow)) is None
    assert "to [2.0, 2.0]" in spaces_difference(stored, observation_codec(narrow), action_codec(wide))
