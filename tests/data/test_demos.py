from pathlib import Path

import numpy as np
import pytest

from tfadv.core.errors import InputError
from tfadv.data.demos import read_demos

pytestmark = pytest.mark.filterwarnings("error")

RECORDINGS = Path(__file__).resolve().parents[2].parent / "shared" / "data" / "demos"


@pytest.mark.skipif(not RECORDINGS.is_dir(), reason="Other people's recordings are not part of the project.")
@pytest.mark.parametrize(
    ("name", "count", "mean_return"),
    [("cartpole_imitation.npz", 57, 473), ("pendulum_imitation.npz", 56, -189), ("acrobot.csv", 10, -83)],
)
def test_real_recordings(name, count, mean_return):
    episodes = read_demos(RECORDINGS / name)
    assert len(episodes) == count
    assert round(np.mean([episode.rewards.sum() for episode in episodes])) == mean_return


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.npz does not exist"):
        read_demos(tmp_path / "absent.npz")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (np.random.default_rng(0).bytes(500), "binary"),
        (b"\x89HDF\r\n\x1a\n", "HDF5.*two layouts"),
        (b"\x80\x04\x95", "pickle.*two layouts"),
    ],
    ids=["empty", "junk", "HDF5", "pickle"],
)
def test_other_files_are_refused(save, content, message):
    with pytest.raises(InputError, match=message):
        read_demos(save(content))


@pytest.mark.parametrize(
    ("names", "layout"),
    [
        ("obs actions rewards episode_starts", "stable-baselines"),
        ("observations actions rewards terminals", "D4RL"),
        ("s a ś", "MD-AIRL authors"),
        ("weights", "archive of 'weights'"),
    ],
)
def test_other_archives_are_named(tmp_path, names, layout):
    np.savez(tmp_path / "demos.npz", **dict.fromkeys(names.split(), np.zeros(3)))
    with pytest.raises(InputError, match=f"{layout}.*two layouts"):
        read_demos(tmp_path / "demos.npz")


@pytest.mark.parametrize(
    ("member", "layout"), [("state.json", "Arrow"), ("data/metadata.json", "Minari"), ("notes", "a folder")]
)
def test_folders_are_named(tmp_path, member, layout):
    (tmp_path / "data").mkdir()
    (tmp_path / member).touch()
    with pytest.raises(InputError, match=f"{layout}.*two layouts"):
        read_demos(tmp_path)
