import zipfile
from pathlib import Path

import numpy as np
import pytest

from tfadv.core.errors import InputError
from tfadv.data.demos import describe_demos, read_demos
from tfadv.data.episode import Episode

pytestmark = pytest.mark.filterwarnings("error")

RECORDINGS = Path(__file__).resolve().parents[2].parent / "shared" / "data" / "demos"


@pytest.mark.skipif(not RECORDINGS.is_dir(), reason="Other people's recordings are not part of the project.")
@pytest.mark.parametrize(
    ("name", "count", "mean_return"),
    [
        ("cartpole_imitation.npz", 57, 473),
        ("pendulum_imitation.npz", 56, -189),
        ("pendulum_imitation_arrow", 5, -255),
        ("cartpole_stable_baselines.npz", 100, 495),
        ("acrobot.csv", 10, -83),
        ("hopper_cs285.hdf5", 2, 3718),
        ("halfcheetah_cs285.npz", 2, 4035),
        ("walker2d_cs285.npz", 2, 5383),
        ("hopper_minari", 11, 3729),
    ],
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
        (b"\x89HDF\r\n\x1a\n", "cut short"),
        (b"\x80\x04\x95", "pickle.*Save the demonstrations"),
    ],
    ids=["empty", "junk", "HDF5", "pickle"],
)
def test_other_files_are_refused(save, content, message):
    with pytest.raises(InputError, match=message):
        read_demos(save(content))


def test_an_excel_workbook_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "demos.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "")
    with pytest.raises(InputError, match=r"Excel workbook.*CSV"):
        read_demos(tmp_path / "demos.xlsx")


def test_an_unknown_archive_is_told_the_layouts(tmp_path):
    np.savez(tmp_path / "demos.npz", weights=np.zeros(3))
    with pytest.raises(InputError, match=r"holds 'weights'.*obs, acts, indices.*D4RL"):
        read_demos(tmp_path / "demos.npz")


def test_an_unknown_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"a folder with neither imitation's state\.json nor Minari's"):
        read_demos(tmp_path)


def test_columns_are_named_only_in_a_csv(tmp_path):
    np.savez(tmp_path / "demos.npz", obs=np.zeros(3), acts=np.zeros(3), indices=[])
    with pytest.raises(InputError, match=r"not a CSV.*Remove --obs_columns\."):
        read_demos(tmp_path / "demos.npz", obs_columns=["x"])


def test_the_description_names_what_is_missing():
    steps = np.zeros(1200)
    assert describe_demos([Episode(steps, steps)]) == "1 episode, 1,200 steps, no rewards, no end flags"
    for reward, shown in ((1.0, "1200"), (-0.001, "-1.2")):
        episodes = 2 * [Episode(steps, steps, steps + reward, terminated=False)]
        assert describe_demos(episodes) == f"2 episodes, 2,400 steps, mean return {shown}"
