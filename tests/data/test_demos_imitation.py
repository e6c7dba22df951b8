import io
import warnings
import zipfile

import numpy as np
import pytest

from tfadv.core.errors import InputError, InputWarning
from tfadv.data.demos import read_demos

pytestmark = pytest.mark.filterwarnings("error")

OBSERVATIONS = np.arange(14, dtype=np.float32).reshape(7, 2)
ARRAYS = {
    "obs": OBSERVATIONS,
    "acts": np.arange(5),
    "rews": np.arange(5, dtype=np.float32),
    "terminal": np.array([True, False]),
    "indices": np.array([2]),
}


class Unloadable:
    def __reduce__(self):
        return pytest.fail, ("The file was unpickled.",)


def archive(**changes):
    """The bytes of an .npz of two episodes; a change to None removes an array."""
    stream = io.BytesIO()
    arrays = {name: array for name, array in (ARRAYS | changes).items() if array is not None}
    np.savez_compressed(stream, **arrays)
    return stream.getvalue()


def test_each_episode_keeps_its_own_last_observation(save):
    first, second = read_demos(save(archive(infos=np.array([Unloadable()])), "misnamed.csv"))
    np.testing.assert_array_equal(first.observations, OBSERVATIONS[:2], strict=True)
    np.testing.assert_array_equal(first.final_observation, OBSERVATIONS[2])
    np.testing.assert_array_equal(second.observations, OBSERVATIONS[3:6])
    np.testing.assert_array_equal(second.final_observation, OBSERVATIONS[6])
    np.testing.assert_array_equal(second.rewards, np.array([2.0, 3.0, 4.0]), strict=True)
    assert (first.actions.tolist(), second.actions.tolist()) == ([0, 1], [2, 3, 4])
    assert (first.terminated, second.terminated) == (True, False)


@pytest.mark.parametrize("shape", [(), (3, 3, 2)])
def test_one_episode_with_only_the_needed_arrays(save, shape):
    observations = np.ones((6, *shape), np.uint8)
    [episode] = read_demos(save(archive(obs=observations, indices=np.cumsum([]), rews=None, terminal=None)))
    np.testing.assert_array_equal(episode.observations, observations[:5], strict=True)
    assert (episode.rewards, episode.terminated) == (None, None)


def test_a_column_of_integer_actions_stays_a_column(save):
    first, _ = read_demos(save(archive(acts=np.arange(5)[:, None])))
    assert first.actions.shape == (2, 1)


def test_unknown_arrays_get_a_warning(save):
    with pytest.warns(InputWarning, match="'rewards'"):
        read_demos(save(archive(rews=None, rewards=np.ones(5))))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"indices": None}, "no array 'indices'"),
        ({"obs": np.array([Unloadable()])}, "'obs' holds pickled objects"),
        ({"acts": np.array(list("abcde"))}, "'acts' holds str"),
        ({"acts": np.zeros(0)}, "'acts' is empty"),
        ({"obs": OBSERVATIONS[:6]}, "'obs' has shape .* need 7 rows"),
        ({"rews": np.ones((5, 2))}, "'rews' has shape"),
        ({"terminal": np.ones(5)}, "'terminal' has shape"),
        ({"terminal": np.array([0, 2])}, "other than 0 and 1"),
        ({"indices": np.array([2, 2])}, "episode 1 has no steps"),
        *(({"indices": np.array(bad)}, "does not fit") for bad in ([9], [-1], [3, 2], [1.5], [np.nan], 2)),
        ({"obs": np.where(OBSERVATIONS == 7, np.nan, 0)}, "episode 1, step 0, array 'obs', column 1.*NaN"),
        ({"acts": np.array([0, 1e39, 0, 0, 0])}, "episode 0, step 1, array 'acts'.*float32"),
        ({"rews": np.array([0, 0, 0, 0, np.inf])}, "episode 1, step 2, array 'rews'.*infinite"),
    ],
)
def test_refusals(save, changes, message):
    with pytest.raises(InputError, match=message):
        read_demos(save(archive(**changes)))


def test_every_cut_is_refused(save):
    content = archive()
    for length in range(1, len(content)):
        with pytest.raises(InputError, match="cut short"):
            read_demos(save(content[:length]))


def test_a_damaged_byte_never_changes_the_steps(save):
    content = archive()
    for position in range(0, len(content), 3):
        damaged = bytearray(content)
        damaged[position] ^= 0x55
        try:
            with warnings.catch_warnings(action="ignore", category=InputWarning):
                _, second = read_demos(save(damaged))
        except InputError:
            continue
        np.testing.assert_array_equal(second.observations, OBSERVATIONS[3:6])
        assert second.actions.tolist() == [2, 3, 4]


def test_the_limit_is_on_the_unpacked_size(save, monkeypatch):
    monkeypatch.setattr("tfadv.data.arrays.MAX_ARRAY_BYTES", 100_000)
    content = archive(obs=np.zeros((7, 10_000)))
    assert len(content) < 100_000
    with pytest.raises(InputError, match="the limit is 100,000"):
        read_demos(save(content))


def test_a_shape_larger_than_its_data_is_not_allocated(save):
    path = save(archive(obs=None))
    with zipfile.ZipFile(path, "a") as file, file.open("obs.npy", "w") as member:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**15,)}
        np.lib.format.write_array_header_1_0(member, header)
    with pytest.raises(InputError, match="damaged"):
        read_demos(path)
