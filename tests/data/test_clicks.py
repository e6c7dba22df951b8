import numpy as np
import pytest

from tfadv import InputError, InputWarning
from tfadv.data.clicks import read_clicks

SLATE_HEADER = "session_num;query_num;click_item;rec_list;purchase\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **columns):
        (tmp_path / "log.csv").write_bytes(text.encode(encoding))
        return read_clicks(str(tmp_path / "log.csv"), **columns)

    return read


def named(log, rows):
    return [[log.names[code] for code in row] for row in np.split(rows.values, rows.starts[1:])]


def visits(log):
    return list(zip(log.visit_ids, named(log, log.clicks), strict=True))


@pytest.mark.parametrize(
    "header",
    [
        "SessionId\tItemId\tTime",
        "session_id:token\titem_id:token\ttimestamp:float",
        "sessionId\titemId\ttimeframe",
        "Session ID\tItem ID\tTimestamp",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_clicks_are_in_time_order_and_ids_are_text(read, header, encoding):
    log = read(f"{header}\r\nb\t7\t100\r\na\té\t30\r\nb\t007\t9\r\na\t7.0\t20\r\nb\t7\t50\r\n", encoding)
    assert visits(log) == [("b", ["007", "7", "7"]), ("a", ["7.0", "é"])]
    assert log.slates is None


@pytest.mark.parametrize(
    "times",
    [
        ("999.5", "1000.25", "1000.5"),
        ("999,5", "1.000,25", "1.000,5"),
        ("2014-04-07T10:51:09.277Z", "2014-04-07T10:51:09.5Z", "2014-04-08"),
        ("2014-04-07 12:00+05:30", "2014-04-07 07:00Z", "2014-04-07 03:00-05:00"),
        ("2014/4/7 9:00:00 UTC", "2014/4/7 10:00 +0030", "2014/4/7 9:45"),
        ("13.01.2024 9:05", "02.02.2024 8:00", "01.03.2024"),
        ("1/13/2024 12:05 AM", "1/13/2024 11:00 am", "1/13/2024 1:00 PM"),
        ("1/2/24 9:00", "1/2/24 10:00", "1/2/24 11:00"),  # Ambiguous, but in one order either way.
        ("9 Jan 2024", "Feb 1, 2024", "2-March-2024"),
    ],
)
def test_times_as_people_write_them(read, times):
    log = read("visit;item;time\n1;c;{2}\n1;a;{0}\n1;b;{1}\n".format(*times))
    assert visits(log) == [("1", ["a", "b", "c"])]


@pytest.mark.parametrize(("name", "early", "late"), [("timeframe", "9", "10"), ("time", "9:00", "10:00")])
def test_days_complete_times_that_lack_them(read, name, early, late):
    rows = f"1;c;{early};2016-05-09\n2;b;{late};2016-05-08\n2;a;{early};2016-05-08\n3;d;{late};2016-05-07\n"
    log = read(f"session_id;item_id;{name};eventdate\n{rows}")
    assert visits(log) == [("3", ["d"]), ("2", ["a", "b"]), ("1", ["c"])]


def test_columns_named_by_flags(read):
    log = read("who,item,sku,at\n1,x,b,2\n1,x,a,1\n", visit="WHO", item="sku", time="at")
    assert visits(log) == [("1", ["a", "b"])]


@pytest.mark.parametrize("slate", ["7,007,7,x", "['7', '007', 'x']", "7|007|x", "7 007 x", "7, 007, x,"])
def test_slates_keep_a_click_from_outside(read, slate):
    with pytest.warns(InputWarning, match="1 of 2 clicks are outside their slates.*line 2"):
        log = read(f"{SLATE_HEADER}1;10;y;{slate}; 1\n1;9;007;{slate}; 0\n")
    assert visits(log) == [("1", ["007", "y"])]
    assert named(log, log.slates) == [["7", "007", "x"], ["7", "007", "x", "y"]]
    assert log.purchases.tolist() == [False, True]


def test_tied_times_are_counted(read):
    with pytest.warns(InputWarning, match="1 clicks have the same time.*line 3"):
        assert visits(read("visit,item,time\n1,b,5\n1,a,5\n2,c,5\n"))[0] == ("1", ["b", "a"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SessionId,Time\n1,2\n", "no item column.*--item_column.*'SessionId', 'Time'"),
        ("SessionId,ItemId\n1,2\n", "no time column"),
        ("visit,item,time\n", "no clicks"),
        ("visit,item,time\n1,a,1\n1,,2\n", "line 3, column 'item': the id is empty"),
        ("visit,item,time\n1,a,soon\n1,b,2\n1,c,3\n", "line 2, column 'time': 'soon'"),
        ("visit,item,time\n1,a,1\n1,b,nan\n", "line 3, column 'time': 'nan' is not a time"),
        ("visit,item,time\n1,a,2024-01-01\n1,b,2024-02-30\n", "line 3, column 'time'"),
        ("visit,item,time\n1,a,2024-01-01\n1,b,2024-01-01 25:00\n", "line 3, column 'time'"),
        ("visit,item,time\n1,a,1/2/2024\n1,b,2/1/2024\n", "line 2.*day or the month first"),
        (f"{SLATE_HEADER}1;1;a;a,b;maybe\n", "line 2, column 'purchase'"),
        (f"{SLATE_HEADER}1;1;0;{'|'.join(map(str, range(1001)))};0\n", "line 2.*limit is 1,000"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_named_column_must_exist_and_serve_once(read):
    with pytest.raises(InputError, match="no column 'sku'"):
        read("visit,item,time\n1,a,1\n", item="sku")
    with pytest.raises(InputError, match="a column each"):
        read("visit,item,time\n1,a,1\n", item="visit")


def test_a_day_orders_times_that_are_small_numbers(read):
    log = read("visit,item,date,time\nv,b,2024-01-02,000100\nv,a,2024-01-01,235900\n")
    assert visits(log) == [("v", ["a", "b"])]


def test_an_empty_slate_is_one_that_was_not_logged(read):
    with pytest.warns(InputWarning, match="2 of 3 clicks have no slate"):
        log = read(f"{SLATE_HEADER}1;1;a;;0\n1;2;b;a,b;0\n1;3;c;NaN;0\n")
    assert (named(log, log.slates), sorted(log.names)) == ([[], ["a", "b"], []], ["a", "b", "c"])
    with pytest.warns(InputWarning, match="1 of 1"):
        assert read(f"{SLATE_HEADER}1;1;a;;0\n").slates is None
