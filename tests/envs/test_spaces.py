import numpy as np
import pytest
from gymnasium import spaces

from tfadv import InputError
from tfadv.envs.codecs import action_codec, as_batch, codec_from, observation_codec


@pytest.mark.parametrize(
    "space",
    [
        spaces.Discrete(3, start=1),
        spaces.Discrete(4, start=-2),
        spaces.Box(np.array([2, -1, 5], np.float32), np.array([6, 0.1, 5], np.float32)),
        spaces.Box(-1, 3, (2, 2), np.float64),
    ],
    ids=str,
)
def test_actions_survive_encoding_and_stay_in_their_space(space):
    codec = codec_from(action_codec(space).describe())
    actions = codec.uniform(np.random.default_rng(0), 50)
    assert all(space.contains(codec.native(action)) for action in actions)
    np.testing.assert_allclose(codec.decode(codec.encode(actions)), actions, atol=1e-6)


def test_a_discrete_start_is_the_first_choice():
    assert action_codec(spaces.Discrete(3, start=1)).encode(np.array([1, 3])).tolist() == [
        [1, 0, 0],
        [0, 0, 1],
    ]


@pytest.mark.parametrize(
    ("make", "space", "cause"),
    [
        (observation_codec, spaces.Text(3), "Text"),
        (observation_codec, spaces.Box(0, 1, (210, 160, 3)), "limit"),
        (action_codec, spaces.MultiBinary(2), "MultiBinary"),
        (action_codec, spaces.Box(-np.inf, np.inf, (1,)), "bounded"),
    ],
)
def test_other_spaces_are_refused_by_name(make, space, cause):
    with pytest.raises(InputError, match=cause):
        make(space)


@pytest.mark.parametrize(
    ("values", "rows", "single"),
    [(0.5, 1, True), ([0.5], 1, True), ([0.5, 0], 2, False), ([[0.5]], 1, False)],
)
def test_one_number_a_step_may_be_flat_or_a_column(values, rows, single):
    batch, was_single = as_batch(values, action_codec(spaces.Box(0, 1, (1,))), "actions")
    assert (batch.shape, was_single) == ((rows, 1), single)
