import csv
import io
import re

import numpy as np
import pytest

from tfadv.core.errors import InputError, InputWarning
from tfadv.wgan import Config, train
from tfadv.wgan.columns import csv_pieces
from tfadv.wgan.reading import read_columns, read_rows

pytestmark = pytest.mark.filterwarnings("error::tfadv.InputWarning")


@pytest.fixture
def read(tmp_path):
    def read(columns, **settings):
        with open(tmp_path / "table.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        return read_columns(str(tmp_path / "table.csv"), Config(**settings))

    return read


def written(columns, rows, escape=False):
    return list(csv.reader(io.StringIO("".join(csv_pieces(columns, [rows], escape)))))


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1.5", "", "-2.0"], "continuous"),
        (["3", "", "-4"], "integer"),
        (["007", "12", "12"], "categorical"),
        (["1234567890123456789", "1", "1"], "categorical"),
        (["1", "2", "3+"], "categorical"),
        (["NA", "None", 'a, "b"\nc'], "categorical"),
        (["", "", ""], "categorical"),
        (["2024-02-29", "", "1969-12-31"], "date"),
        (["0001-01-01", "", "9999-12-31"], "date"),
        (["13/01/2024 23:59", "01/02/2024 00:00", ""], "date"),
        (["2024-01-01T10:00:00Z", "", ""], "date"),
    ],
)
def test_kinds_are_inferred_and_cells_come_back_as_they_were(read, cells, kind):
    columns, rows = read({"a": cells, "b": "xyz"})
    assert columns[0].kind == kind
    assert [row[0] for row in written(columns, rows)] == ["a", *cells]


def test_flags_override_kinds(read):
    table = {"Zip Code": [1, 2], "b": [1, 2], "c": ["01", "02"], "d": [1, 2]}
    columns, _ = read(table, categorical=["zip_code"], continuous=["b"], integer=["c"], ignore=["d"])
    assert [column.kind for column in columns] == ["categorical", "continuous", "integer"]


def test_na_is_empty_among_words_only_if_it_is_among_numbers(read):
    with pytest.warns(InputWarning, match="'NA' as an empty cell"):
        columns, rows = read({"a": ["1", "NA", "3"], "b": ["x", "NA", "None"]})
    np.testing.assert_array_equal(columns[0].values(rows[:, 0]), [1, np.nan, 3])
    assert columns[1].values(rows[:, 1]).tolist() == ["x", None, "None"]


def test_a_currency_sign_is_taken_off(read):
    with pytest.warns(InputWarning, match="plain numbers"):
        _, rows = read({"a": ["$1,200.50", "-$3.25"], "b": "xy"})
    assert rows[:, 0].tolist() == [1200.5, -3.25]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("row", range(101, 141)),
        ("customerId", [n * 7919 for n in range(40)]),
        ("note", [f"seen on visit {n}" for n in range(40)]),
    ],
)
def test_ids_and_free_text_are_left_out_unless_a_flag_keeps_them(read, name, cells):
    table = {name: cells, "paid": [n**3 for n in range(40)]}
    with pytest.warns(InputWarning, match=f"left out the column '{name}'"):
        assert [column.name for column in read(table)[0]] == ["paid"]
    assert len(read(table, categorical=[name])[0]) == 2


def test_formulas_stay_text(read):
    columns, rows = read({"=a": ["=1+1", "-5", "-"], "b": [-1, -2, -3]})
    assert columns[0].values(rows[:, 0]).tolist() == ["=1+1", "-5", "-"]
    assert written(columns, rows)[:2] == [["=a", "b"], ["=1+1", "-1"]]
    with pytest.warns(InputWarning, match="apostrophe"):
        assert written(columns, rows, escape=True) == [
            ["'=a", "b"],
            ["'=1+1", "-1"],
            ["-5", "-2"],
            ["-", "-3"],
        ]


def test_an_ambiguous_date_needs_its_format(read):
    table = {"day": ["01/02/2024", "02/02/2024"], "b": "xy"}
    with pytest.raises(InputError, match="--date_format='%d/%m/%Y' or"):
        read(table)
    assert np.ptp(read(table, date_format="%m/%d/%Y")[1][:, 0]) == 31 * 86400


def test_held_out_rows_are_read_with_the_tables_columns(read, tmp_path):
    columns, _ = read({"a": [1, 2, 3], "b": "xyy"})
    (tmp_path / "test.csv").write_text("B;other;a\nx;0;\nnew;0;5\n")
    np.testing.assert_array_equal(read_rows(str(tmp_path / "test.csv"), columns), [[np.nan, 1], [5, 2]])


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("", {}, "is empty"),
        ("a,b\n", {}, "has no rows"),
        ("a,b\n1,2\n", {}, "only one row"),
        ("a,b\n1,2\n3,-inf\n", {}, "line 3, column 'b': '-inf' is infinite"),
        ("a,b\n1,2\n3,1e999\n", {}, "'1e999' is infinite"),
        ("a,b\n" + "".join(f"{n}.5,1\n" for n in range(30)) + "1O.5,1\n", {}, "line 32, column 'a': '1O.5'"),
        ("a,b\n1,2\n3,4.5\n", {"integer": ["b"]}, "'4.5' is not a whole number"),
        ("a,b\n1,2\n3,x\n", {"continuous": ["b"]}, "'x' is not a number"),
        ("a,b\n1,2\n3,4\n", {"ignore": ["c"]}, "has no column 'c'"),
        ("a,b\n1,2\n3,4\n", {"ignore": ["a"], "integer": ["A"]}, "both name"),
        ("a,b\n1,2\n3,4\n", {"ignore": ["a", "b"]}, "no column left"),
        ("a,b\n1,2\n3,4\n", {"task": "ring"}, "Leave one out"),
        ("a,b\n1,2\n3,4\n", {"train_file": None, "ignore": ["a"]}, "--ignore goes with --train_file"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, text, settings, message):
    (tmp_path / "table.csv").write_text(text)
    with pytest.raises(InputError, match=re.escape(message)):
        train(Config(**{"train_file": tmp_path / "table.csv", "run_dir": tmp_path / "run", **settings}))
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("other", ["CAFÉ", "café.", "cafe\u0301"])
def test_two_spellings_of_a_category_stay_apart_with_a_warning(read, other):
    with pytest.warns(InputWarning, match="two categories"):
        (column,), _ = read({"place": ["café", "café", other]})
    assert column.categories == ["café", other]


def test_a_row_of_totals_is_pointed_out(read):
    with pytest.warns(InputWarning, match="line 4.*totals"):
        read({"kind": ["cat", "dog", "Total"], "size": [1, 2, 3]})


def test_a_spreadsheets_error_is_an_empty_cell(read):
    with pytest.warns(InputWarning, match="#DIV/0!"):
        (column,), _ = read({"size": [1.5, "#DIV/0!", 2.5]})
    assert (column.kind, column.has_empty) == ("continuous", True)


def test_a_column_of_none_alone_empties_no_category(read):
    columns, _ = read({"damage": ["None", "None"], "diet": ["None", "vegan"]})
    assert columns[1].categories == ["None", "vegan"]


def test_a_date_format_that_fits_nothing_is_pointed_out(read):
    with pytest.warns(InputWarning, match="fits no column"):
        read({"day": ["1 Mai", "2 Mai"]}, date_format="%d.%m.")
