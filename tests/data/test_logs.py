import numpy as np
import pytest

from tfadv.core.errors import InputError, InputWarning
from tfadv.data.logs import read_log

pytestmark = pytest.mark.filterwarnings("error")

LOG = (
    "ep/steps,disc/rE,Loss,whole,count,phase\n1000,,nan,1.0,9007199254740993,warm\n2000,1e-05,-inf,2.0,-3,\n"
)


def test_columns_keep_their_names_and_types(save):
    log = read_log(save(LOG, "progress.csv").parent)
    expected = {
        "ep/steps": [1000, 2000],
        "disc/rE": [np.nan, 1e-5],
        "Loss": [np.nan, -np.inf],
        "whole": [1.0, 2.0],
        "count": [2**53 + 1, -3],
        "phase": ["warm", ""],
    }
    assert list(log) == list(expected)
    for key, values in expected.items():
        np.testing.assert_array_equal(log[key], np.array(values), strict=True)


def test_a_log_that_went_through_a_spreadsheet(save):
    log = read_log(save("EP/STEPS;DISC/RE\r\n1 000;0,5\r\n2000,0;1,125\r\n"))
    np.testing.assert_array_equal(log["ep/steps"], np.array([1000, 2000]), strict=True)
    assert log["disc/rE"].tolist() == [0.5, 1.125]


def test_a_header_alone_gives_empty_arrays(save):
    log = read_log(save("ep/steps,pi/div\n"))
    assert {key: values.shape for key, values in log.items()} == {"ep/steps": (0,), "pi/div": (0,)}


def test_a_torn_last_line_is_left_out(save):
    row = "2000,1.5e-05"
    for length in range(1, len(row) + 1):
        with pytest.warns(InputWarning, match="line 3: left out"):
            log = read_log(save("ep/steps,pi/div\n1000,0.5\n" + row[:length]))
        assert log["pi/div"].tolist() == [0.5]


def test_the_authors_keys_get_their_prefixes(save):
    log = read_log(save("rE,steps,tdiv,r,alpha,loss,fps\n1,2,3,4,5,6,7\n"))
    assert list(log) == ["disc/rE", "ep/steps", "pi/tdiv", "disc/r", "pi/alpha", "disc/loss", "fps"]
    assert [values[0] for values in log.values()] == [1, 2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize(
    "header",
    [
        "episode,total_steps,steps,total_reward,running_average_reward",
        "total_steps,epsilon,steps,total_reward",
        "seed,alpha,loss",
        "pi/div,div",
    ],
)
def test_other_logs_are_not_renamed(save, header):
    assert list(read_log(save(header + "\n"))) == header.split(",")


def test_text_among_numbers_is_reported(save):
    with pytest.raises(InputError, match="line 3, column 'pi/div'"):
        read_log(save("pi/div\n0.5\nn/a\n"))
    with pytest.warns(InputWarning, match=r"line 3, column 'score'.*read as text"):
        assert read_log(save("score\n0.5\nn/a\n"))["score"].tolist() == ["0.5", "n/a"]


def test_a_folder_without_a_log_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"progress\.csv does not exist"):
        read_log(tmp_path)
