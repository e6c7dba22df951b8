import errno
import time

import numpy as np
import pytest

from tfadv.core.errors import InputError
from tfadv.data.demos import read_demos
from tfadv.data.episode import Episode
from tfadv.data.recording import check_recording_path, write_demos

pytestmark = pytest.mark.filterwarnings("error")


def played(action_shape=(), lengths=(3, 1, 2)):
    random, episodes = np.random.default_rng(0), []
    for length in lengths:
        seen = random.normal(size=(length + 1, 2)).astype(np.float32)
        seen[0, 0] = 1.125  # Could pass for a number with grouped thousands.
        actions = (
            random.normal(size=(length, *action_shape)) if action_shape else random.integers(3, size=length)
        )
        episodes.append(Episode(seen[:-1], actions, random.normal(size=length) / 1e9, seen[-1], length == 1))
    return episodes


@pytest.mark.parametrize("name", ["demos.npz", "demos.CSV"])
@pytest.mark.parametrize("action_shape", [(), (1,), (3,)])
@pytest.mark.parametrize("lengths", [(3, 1, 2), (4,)])
def test_what_is_written_reads_back_equal(tmp_path, name, action_shape, lengths):
    episodes = played(action_shape, lengths)
    write_demos(str(tmp_path / name), episodes)
    for read, written in zip(read_demos(tmp_path / name), episodes, strict=True):
        np.testing.assert_array_equal(read.observations, written.observations)
        np.testing.assert_array_equal(read.actions, written.actions, strict=True)
        np.testing.assert_array_equal(read.rewards, written.rewards, strict=True)
        assert read.terminated == written.terminated
        if name == "demos.npz":
            np.testing.assert_array_equal(read.final_observation, written.final_observation, strict=True)


def test_the_npz_has_all_that_imitation_loads_and_no_pickle(tmp_path):
    write_demos(str(tmp_path / "demos.npz"), played())
    with np.load(tmp_path / "demos.npz", allow_pickle=False) as file:
        rows = {name: len(array) for name, array in file.items()}
        assert rows == {"obs": 9, "acts": 6, "rews": 6, "infos": 6, "terminal": 3, "indices": 2}
        np.testing.assert_array_equal(file["indices"], np.array([3, 4]), strict=True)


def test_the_npz_does_not_depend_on_the_clock(tmp_path, monkeypatch):
    write_demos(str(tmp_path / "now.npz"), played())
    monkeypatch.setattr(time, "time", lambda: 1e9)
    write_demos(str(tmp_path / "then.npz"), played())
    assert (tmp_path / "now.npz").read_bytes() == (tmp_path / "then.npz").read_bytes()


def test_a_full_disk_leaves_the_old_file(save, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = save("old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(InputError, match=r"--record=.*No space left"):
        write_demos(str(path), played())
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("demos.pkl", r"\.npz or \.csv"), ("absent/demos.csv", "does not exist"), ("folder.csv", "is a folder")],
)
def test_bad_paths(tmp_path, name, message):
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(InputError, match=f"--record=.*{message}"):
        check_recording_path(str(tmp_path / name))
