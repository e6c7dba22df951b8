import json

import h5py
import numpy as np
import pytest
from data.layouts import make_episodes, minari

from tfadv.core.errors import InputError, InputWarning
from tfadv.data.demos import read_demos

pytestmark = pytest.mark.filterwarnings("error")

EPISODES = make_episodes([2, 2])
PARTS = {
    "observations": None,
    "observations/arm/joints": np.full((3, 1, 2), 0.5),
    **{f"observations/cards/_index_{position}": np.full(3, position) for position in range(11)},
}
CARDS = {"type": "Tuple", "subspaces": 11 * [{"type": "Discrete", "n": 11}]}


def space(**subspaces):
    return {"observation_space": json.dumps({"type": "Dict", "subspaces": subspaces})}


@pytest.mark.parametrize("place", ["", "data", "data/main_data.hdf5"])
def test_parts_follow_the_order_of_the_space(tmp_path, place):
    minari(tmp_path, EPISODES, space(**{"cards": CARDS, "arm/joints": {"type": "Box"}}), **PARTS)
    episode, _ = read_demos(tmp_path / place)
    assert episode.observations.tolist() == 2 * [[*range(11), 0.5, 0.5]]
    assert episode.final_observation.shape == (13,)


def test_parts_are_sorted_where_the_space_is_unknown(tmp_path):
    (minari(tmp_path, EPISODES, **PARTS) / "data/metadata.json").unlink()
    assert read_demos(tmp_path)[0].observations.tolist() == 2 * [[0.5, 0.5, *range(11)]]


def test_lost_episodes_get_a_warning(tmp_path):
    with pytest.warns(InputWarning, match=r"has 2 episodes, but metadata\.json says 3"):
        read_demos(minari(tmp_path, EPISODES, {"total_episodes": 3}))


def test_a_termination_inside_an_episode_gets_a_warning(tmp_path):
    with pytest.warns(InputWarning, match="before the last step"):
        episodes = read_demos(minari(tmp_path, EPISODES, terminations=[True, False]))
    assert [each.terminated for each in episodes] == [False, False]


@pytest.mark.parametrize(
    ("metadata", "changes", "message"),
    [
        ({"data_format": "parquet"}, {}, "Minari's parquet storage"),
        ({"observation_space": "{"}, {}, r"metadata\.json is cut short"),
        ({"observation_space": {"dtype": "uint8", "shape": [32, 32]}}, {}, "JPEG"),
        (space(cards=CARDS), PARTS, "has 'arm', which its space"),
        (space(cards=CARDS, arm={}, leg={}), PARTS, "no array 'episode_0/observations/leg'"),
        ({}, PARTS | {"observations/leg": np.zeros(2)}, "'episode_0/observations' differ in length"),
        ({}, {"actions": None}, "no array 'episode_0/actions'"),
        ({}, {"actions": ["left", "right"]}, "'episode_0/actions' holds object"),
        ({}, {"actions": h5py.ExternalLink("other.hdf5", "actions")}, "'episode_0/actions' is a link"),
    ],
)
def test_refusals(tmp_path, metadata, changes, message):
    with pytest.raises(InputError, match=message):
        read_demos(minari(tmp_path, EPISODES, metadata, **changes))


@pytest.mark.parametrize("variable", ["MINARI_DATASETS_PATH", "HOME"])
def test_ids_of_local_data_sets(tmp_path, monkeypatch, variable):
    root = tmp_path / ".minari/datasets"
    minari(root / "toy/walk/expert-v0", EPISODES)
    monkeypatch.delenv("MINARI_DATASETS_PATH", raising=False)
    monkeypatch.setenv(variable, str(tmp_path if variable == "HOME" else root))
    monkeypatch.chdir(tmp_path)
    assert len(read_demos("toy/walk/expert-v0")) == len(read_demos(tmp_path / "toy/walk/expert-v0")) == 2
    with pytest.raises(InputError, match=r"'toy/walk/expert-v0'.*minari download toy/walk/expert-v1"):
        read_demos("toy/walk/expert-v1")
    minari(tmp_path / "toy/walk/expert-v0", EPISODES[:1])
    assert len(read_demos("toy/walk/expert-v0")) == 1
