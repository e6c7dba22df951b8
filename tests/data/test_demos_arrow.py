import json

import pyarrow as pa
import pytest
from data.layouts import arrow, make_episodes

from tfadv.core.errors import InputError, InputWarning
from tfadv.data.demos import read_demos

pytestmark = pytest.mark.filterwarnings("error")

EPISODES = make_episodes([1, 2])


def test_one_arrow_file_is_read_alone(tmp_path):
    shard = arrow(tmp_path / "demos", make_episodes()) / "data-10.arrow"
    assert [each.actions[0] for each in read_demos(shard)] == [100, 110]
    table = pa.ipc.open_stream(shard.read_bytes()).read_all()
    with pa.ipc.new_file(str(tmp_path / "feather"), table.schema) as file:
        file.write_table(table)
    assert [each.actions[0] for each in read_demos(tmp_path / "feather")] == [100, 110]


def test_infos_are_never_decoded(tmp_path):
    not_text = pa.array([b"\xff", b"\xfe"]).view(pa.string())
    assert len(read_demos(arrow(tmp_path / "demos", EPISODES, infos=not_text))) == 2


def test_any_kind_of_list_and_only_the_needed_columns(tmp_path):
    images = pa.array([[[[1, 2]]], [[[3, 4]], [[5, 6]]]], pa.large_list(pa.list_(pa.list_(pa.uint8(), 2))))
    path = arrow(tmp_path / "demos", EPISODES, obs=images, rews=None, terminal=None, notes=["a", "b"])
    with pytest.warns(InputWarning, match="'notes'"):
        _, episode = read_demos(path)
    assert (episode.observations.tolist(), episode.observations.dtype) == ([[[3, 4]], [[5, 6]]], "uint8")
    assert (episode.rewards, episode.terminated) == (None, None)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"acts": None}, "no column 'acts'"),
        ({"acts": [0, 1]}, "'acts' is not a list of steps"),
        ({"acts": [["a"], ["b", "c"]]}, "'acts' holds string"),
        ({"acts": [[[0]], [[0], [None]]]}, "episode 1: 'acts' has a missing value"),
        ({"acts": [[[0]], [[0], [1, 2]]]}, "episode 1: 'acts' has rows of different lengths"),
        ({"acts": [[0], []]}, "episode 1: 'acts' is empty"),
        ({"rews": [[0], [1]]}, "episode 1: 'rews' has shape"),
        ({"terminal": [True, None]}, "episode 1: 'terminal' has a missing value"),
    ],
)
def test_refusals(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        read_demos(arrow(tmp_path / "demos", EPISODES, **changes))


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({}, r"state\.json is cut short or damaged"),
        ({"_data_files": []}, "no episodes"),
        ({"_data_files": [{"filename": "lost.arrow"}]}, r"lost\.arrow does not exist"),
        ({"_data_files": [{"filename": "../other.arrow"}]}, "not in its folder"),
    ],
)
def test_a_bad_list_of_shards(save, state, message):
    with pytest.raises(InputError, match=message):
        read_demos(save(json.dumps(state), "state.json").parent)


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    path = arrow(tmp_path / "demos", EPISODES)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install '\.\[arrow\]'"):
        read_demos(path)
