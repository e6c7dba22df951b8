import unicodedata

import h5py
import numpy as np
import pytest
from data.layouts import (
    authors,
    d4rl_hdf5,
    d4rl_npz,
    end_flags,
    make_episodes,
    next_observations,
    stable_baselines,
)

from tfadv.core.errors import InputError, InputWarning
from tfadv.data.demos import read_demos

pytestmark = pytest.mark.filterwarnings("error")

EPISODES = make_episodes([3, 4, 2])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "demos"


def outline(episodes):
    return [(len(each.actions), each.terminated) for each in episodes]


def test_flags_may_be_columns_of_floats(path):
    flags = {"terminals": end_flags(EPISODES, True), "timeouts": end_flags(EPISODES, False)}
    d4rl_hdf5(path, EPISODES, rewards=None, **{name: 1.0 * flags[name][:, None] for name in flags})
    assert outline(read_demos(path)) == [(3, True), (4, False), (2, True)]


def test_a_tail_with_no_end_flag_is_an_episode(path):
    with pytest.warns(InputWarning, match="last episode, of 4 steps"):
        episodes = read_demos(d4rl_npz(path, EPISODES[:2], timeouts=None, next_observations=None))
    assert outline(episodes) == [(3, True), (4, False)]


def test_a_break_with_no_flag_ends_an_episode(path):
    with pytest.warns(InputWarning, match="first after row 6"):
        episodes = read_demos(d4rl_npz(path, EPISODES, timeouts=None))
    assert outline(episodes) == [(3, True), (4, False), (2, True)]


def test_rounding_is_no_break(path):
    observations = np.concatenate([each.observations for each in EPISODES]).astype(np.float64) * (1 + 1e-10)
    assert len(read_demos(d4rl_npz(path, EPISODES, observations=observations))) == 3


def test_breaks_at_most_rows_are_not_believed(path):
    with pytest.warns(InputWarning, match="end flags alone"):
        assert (
            len(read_demos(d4rl_npz(path, EPISODES, next_observations=next_observations(EPISODES) + 1))) == 3
        )


def test_end_flags_in_place_of_starts_get_a_warning(path):
    with pytest.warns(InputWarning, match="not set on the first row"):
        read_demos(stable_baselines(path, EPISODES, episode_starts=end_flags(EPISODES, True)))


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_either_spelling_of_the_authors_next_state(path, form):
    episodes = read_demos(authors(path, EPISODES, unicodedata.normalize(form, "ś")))
    assert outline(episodes) == [(3, None), (4, None), (2, None)]
    assert episodes[0].rewards is None


@pytest.mark.parametrize(
    ("write", "changes", "message"),
    [
        (d4rl_npz, {"terminals": None}, "no array 'terminals'.*D4RL"),
        (d4rl_npz, {"terminals": np.full(9, np.nan)}, "'terminals' holds values other than 0 and 1"),
        (d4rl_npz, {"actions": np.array(9 * [{}])}, "'actions' holds pickled objects"),
        (d4rl_hdf5, {"timeouts": np.zeros(8)}, "'timeouts' has shape"),
        (d4rl_hdf5, {"next_observations": np.zeros((9, 3))}, r"'next_observations' \(9, 3\)"),
        (d4rl_hdf5, {"actions": np.void(b"\x80\x04N.")}, "'actions' holds void"),
        (d4rl_hdf5, {"actions": 3}, "'actions' is empty"),
        (d4rl_hdf5, {"actions": None, "actions/left": np.zeros(9)}, "'actions' holds a group"),
        (d4rl_hdf5, {"actions": h5py.SoftLink("rewards")}, "'actions' is a link"),
        (stable_baselines, {"obs": np.array(9 * ["frame.jpg"])}, "'obs' holds str"),
    ],
)
def test_refusals(path, write, changes, message):
    with pytest.raises(InputError, match=message):
        read_demos(write(path, EPISODES, **changes))


@pytest.mark.parametrize("kind", ["link", "external", "virtual"])
def test_values_in_other_files_are_not_followed(path, kind):
    other = str(d4rl_hdf5(path.with_name("other"), EPISODES))
    with h5py.File(d4rl_hdf5(path, EPISODES, rewards=None), "a") as file:
        if kind == "link":
            file["rewards"] = h5py.ExternalLink(other, "rewards")
        elif kind == "external":
            file.create_dataset("rewards", (9,), "u1", external=[(other, 0, 9)])
        else:
            layout = h5py.VirtualLayout((9,), "f8")
            layout[:] = h5py.VirtualSource(other, "rewards", (9,))
            file.create_virtual_dataset("rewards", layout)
    with pytest.raises(InputError, match=r"'rewards' is .* not followed"):
        read_demos(path)


def test_a_huge_declared_shape_is_not_allocated(path):
    with h5py.File(d4rl_hdf5(path, EPISODES, rewards=None), "a") as file:
        file.create_dataset("rewards", (10**14,), "f8", chunks=(10,))
    with pytest.raises(InputError, match="the limit is"):
        read_demos(path)
