import numpy as np
import pytest

from tfadv.core.errors import InputError, InputWarning
from tfadv.data.demos import read_demos

pytestmark = pytest.mark.filterwarnings("error")

HEADER = "episode,obs_0,obs_1,action,reward,terminated,truncated\n"
ROWS = ["10,0.5,1,0,1,0,0\n", "10,1.5,2,2,-1,1,0\n", "2,2.5,3,1,0.5,0,0\n", "2,3.5,4,1,2,0,1\n"]
DEMOS = HEADER + "".join(ROWS)
OWN = "Run,Pole angle,x,push,reward,terminated,truncated\n" + "".join(ROWS)
OWN_COLUMNS = {"obs_columns": ["pole_angle", "X"], "action_columns": ["push"], "episode_column": "run"}


def assert_demos(episodes):
    assert [each.observations.tolist() for each in episodes] == [[[0.5, 1], [1.5, 2]], [[2.5, 3], [3.5, 4]]]
    assert [each.actions.tolist() for each in episodes] == [[0, 2], [1, 1]]
    assert [each.rewards.tolist() for each in episodes] == [[1, -1], [0.5, 2]]
    assert [each.terminated for each in episodes] == [True, False]


def test_episodes_keep_the_order_of_the_file(save):
    episodes = read_demos(save(DEMOS, "misnamed.npz"))
    assert_demos(episodes)
    assert (episodes[0].observations.dtype, episodes[0].actions.dtype) == (np.float64, np.int64)
    assert episodes[0].final_observation is None


def test_a_european_spreadsheet_gives_the_same(save):
    text = DEMOS.upper().replace("_", " ").replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    assert_demos(read_demos(save(text.encode("utf-16"))))


def test_one_fraction_makes_every_action_a_float(save):
    first, second = read_demos(save("episode,obs_0,action_1,action_0\n007,0,1,2\n7,0,0.5,3\n"))
    assert first.actions.dtype == np.float64
    assert (first.actions.tolist(), second.actions.tolist()) == ([[2, 1]], [[3, 0.5]])
    assert (first.rewards, first.terminated) == (None, None)


def test_columns_sort_by_number(save):
    numbers = sorted(map(str, range(12)))
    [episode] = read_demos(save(f"episode,action,obs_{',obs_'.join(numbers)}\na,0,{','.join(numbers)}\n"))
    assert episode.observations.tolist() == [list(range(12))]


def test_interleaved_episodes_are_gathered_with_a_warning(save):
    with pytest.warns(InputWarning, match="interleaved"):
        assert_demos(read_demos(save(HEADER + "".join(ROWS[::2] + ROWS[1::2]))))


def test_unknown_columns_get_one_warning(save):
    with pytest.warns(InputWarning, match="'time', 'note'") as warnings:
        assert_demos(read_demos(save("time,note," + HEADER + "".join(f"1,x,{row}" for row in ROWS))))
    assert len(warnings) == 1


@pytest.mark.parametrize(("flag", "endings"), [("terminated", [False, True]), ("truncated", [None, False])])
def test_one_flag_column(save, flag, endings):
    episodes = read_demos(save(f"episode,obs_0,action,{flag}\na,0,0,0\nb,0,0,1\n"))
    assert [episode.terminated for episode in episodes] == endings


def test_an_unfinished_last_episode_is_truncated(save):
    with pytest.warns(InputWarning, match="episode '2', so it is treated as truncated"):
        episodes = read_demos(save(HEADER + "".join(ROWS[:3])))
    assert [episode.terminated for episode in episodes] == [True, False]


def test_every_cut_inside_a_row_is_refused(save):
    first_episode = HEADER + "".join(ROWS[:2])
    for length in range(1, len(ROWS[2])):
        with pytest.raises(InputError, match="line 4"):
            read_demos(save(first_episode + ROWS[2][:length]))


@pytest.mark.parametrize(
    ("cell", "fault"),
    [("nan", "NaN"), ("-inf", "infinite"), ("1e39", "float32"), ("", "empty"), ("x", "'x'")],
)
def test_a_bad_value_is_located(save, cell, fault):
    with pytest.raises(InputError, match=f"line 4, column 'obs_0'.*{fault}"):
        read_demos(save(DEMOS.replace("2.5", cell)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER, "no rows"),
        ("run,obs_0,action\n0,0,0\n", "no column 'episode'.*--episode_column"),
        (DEMOS.replace("obs_", "x_"), "no column 'obs_0'.*--obs_columns"),
        (DEMOS.replace("action", "move"), "no column 'action'"),
        (DEMOS.replace("obs_1", "obs_2"), "'obs_2' but no 'obs_1'"),
        (DEMOS.replace("obs_1", "obs_00"), "obs_0 twice"),
        (DEMOS.replace("reward", "action_0"), "both"),
        (DEMOS.replace("10,1.5", ",1.5"), "line 3, column 'episode'"),
        (DEMOS + "".join(ROWS), "line 3, column 'terminated': episode '10' ends here"),
        (HEADER + "".join(ROWS[:3]).rstrip(), "cut short"),
    ],
)
def test_refusals(save, content, message):
    with pytest.raises(InputError, match=message):
        read_demos(save(content))


def test_own_column_names(save):
    assert_demos(read_demos(save(OWN), **OWN_COLUMNS))


@pytest.mark.parametrize(
    ("standard", "columns"),
    [
        ("episode", {"episode_column": "own"}),
        ("obs_0", {"obs_columns": ("own", "obs_1")}),
        ("action", {"action_columns": "own"}),
    ],
)
def test_each_role_can_be_named_alone(save, standard, columns):
    assert_demos(read_demos(save(DEMOS.replace(standard, "own")), **columns))


def test_named_columns_come_in_the_order_given(save):
    with pytest.warns(InputWarning, match="unknown columns 'obs_0'"):
        [episode] = read_demos(
            save("episode,obs_0,a,b,c,d\n0,9,1,2,3,4\n"), obs_columns=["b", "a"], action_columns=["d", "c"]
        )
    assert (episode.observations.tolist(), episode.actions.tolist()) == ([[2, 1]], [[4, 3]])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"obs_columns": ["x", "y"]}, "no column 'y', which --obs_columns names.*'Pole angle'"),
        ({"action_columns": ["y"]}, "no column 'y', which --action_columns names"),
        ({"episode_column": "y"}, "no column 'y', which --episode_column names"),
        ({"obs_columns": ["x", "Push"]}, "'push' is used twice"),
    ],
)
def test_wrong_column_names(save, changes, message):
    with pytest.raises(InputError, match=message):
        read_demos(save(OWN), **OWN_COLUMNS | changes)


def test_end_flags_stand_in_for_an_episode_column(save):
    lines = [line.partition(",")[2] for line in (HEADER, *ROWS)]
    assert_demos(read_demos(save("".join(lines))))
    with pytest.warns(InputWarning, match="episode '1', so it is treated as truncated"):
        assert [len(each.actions) for each in read_demos(save("".join(lines[:4])))] == [2, 1]
    with pytest.warns(InputWarning, match="read as one episode"):
        assert len(read_demos(save("".join(lines[:2])))) == 1
