import codecs
import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tfadv.core.errors import InputError, InputWarning
from tfadv.data.table import read_table

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "item id,price,sold\n007,1.5,1\ncafé,-2.125,0\n"
SAME_AS_CLEAN = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'item id,price,sold\n007,"1,5",1\ncafé,"-2,125",0\n',
    "UTF-8 mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "UTF-32": CLEAN.encode("utf-32"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n \n,,\n"),
    "spaces": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": "item id,price,sold\n007,1.5,1,\ncafé,-2.125,0,\n",
    "header case": CLEAN.replace("item id,price", "Item_ID,PRICE"),
    "savetxt header": "# " + CLEAN,
    "column order": "sold,price,item id\n1,1.5,007\n0,-2.125,café\n",
    "index": ",item id,price,sold\n0,007,1.5,1\n1,café,-2.125,0\n",
    "index saved twice": ",Unnamed: 0,item id,price,sold\n0,1,007,1.5,1\n1,2,café,-2.125,0\n",
    "flag words": "item id,price,sold\n007,1.5,TRUE\ncafé,-2.125,False\n",
}


def assert_clean(table):
    assert len(table.columns) == 3
    assert table.text("item_id").tolist() == ["007", "café"]
    assert table.numbers("price").tolist() == [1.5, -2.125]
    assert table.flags("sold").tolist() == [True, False]


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_forms_give_the_clean_table(save, form):
    assert_clean(read_table(save(SAME_AS_CLEAN[form])))


@pytest.mark.parametrize("form", ["clean", "decimal commas", "index"])
@pytest.mark.parametrize("title", ["Sales", "Sales, March\n", "Sales,,\n,,", "sep=;", "Seed,3\nBy: me; you"])
def test_a_title_is_skipped_with_a_warning(save, title, form):
    with pytest.warns(InputWarning, match="skipped the text above"):
        assert_clean(read_table(save(f"{title}\n{SAME_AS_CLEAN[form]}")))


def test_an_unnamed_column_with_content_is_dropped_with_a_warning(save):
    with pytest.warns(InputWarning, match="column 1, which has no name"):
        assert_clean(read_table(save(",item id,price,sold\nx,007,1.5,1\ny,café,-2.125,0\n")))


@pytest.mark.parametrize("separator", ";\t")
def test_commas_inside_cells_do_not_choose_the_separator(save, separator):
    table = read_table(save("visit;slate\nu;a,b,c,d\nv;e,f,g,h\n".replace(";", separator)))
    assert table.text("slate").tolist() == ["a,b,c,d", "e,f,g,h"]


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("a\n1,5\n2,25\n", [1.5, 2.25]),
        ("a;b\n1.250;2\n", [1.25]),
        ("a;b\n1,250;0,5\n", [1.25]),
        ("a;b\n1.250;7518,71\n0.5;3,4\n", [1.25, 0.5]),
    ],
)
def test_the_decimal_mark_is_taken_from_the_column_and_then_the_table(save, content, values):
    assert read_table(save(content)).numbers("a").tolist() == values


@pytest.mark.parametrize("content", ['a,b\n"1,250",0.5\n', "a;b\n1.250;0,5\n", "a;b\n1,250;2\n"])
def test_an_ambiguous_number_is_refused(save, content):
    with pytest.raises(InputError, match=r"line 2, column 'a'.*decimals or thousands"):
        read_table(save(content)).numbers("a")


def test_errors_count_the_lines_of_the_file(save):
    table = read_table(save('Note,Size\n"two\nlines",1\n\nx,big\n'))
    with pytest.raises(InputError, match=r"file\.csv, line 5, column 'Size': 'big' is not a number"):
        table.numbers("size")
    with pytest.raises(InputError, match="line 5, column 'Size': 'big' is not a flag"):
        table.flags("size")
    with pytest.raises(InputError, match=r"no column 'mass'.*'Note', 'Size'"):
        table.text("mass")


def test_empty_cells_are_nan_only_on_request(save):
    table = read_table(save("a,b\n1,\n2,3\n"))
    np.testing.assert_array_equal(table.numbers("b", allow_empty=True), [np.nan, 3])
    with pytest.raises(InputError, match="an empty cell"):
        table.numbers("b")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        (codecs.BOM_UTF8, "is empty"),
        (bytes(range(256)), "binary"),
        (CLEAN.encode("utf-16")[:-1], "cut short"),
        (gzip.compress(CLEAN.encode(), mtime=0), "gzip"),
        ("1.5,2\n3,4\n", "Add a row of column names"),
        ("a,b,A \n1,2,3\n", "'A' twice"),
        ("a,b\n1,2\n3", "line 3.*cut short"),
        ("a,b\n1,2\n3,4,5\n", "line 3.*decimal commas"),
        ('a,b\n1,"2\n3,4\n', "line 2.*quotation mark"),
    ],
)
def test_refusals(save, content, message):
    with pytest.raises(InputError, match=message):
        read_table(save(content))


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        read_table(tmp_path)


@pytest.mark.parametrize("limit", ["encoding.MAX_TEXT_BYTES", "table.MAX_ROWS", "table.MAX_COLUMNS"])
def test_limits(save, monkeypatch, limit):
    monkeypatch.setattr(f"tfadv.data.{limit}", 2)
    with pytest.raises(InputError, match="the limit"):
        read_table(save(CLEAN))


def test_rows_stay_in_order_across_batches(save):
    table = read_table(save("a,b\n" + "".join(f"{row},x\n" for row in range(25_000))))
    np.testing.assert_array_equal(table.numbers("a"), np.arange(25_000))
    np.testing.assert_array_equal(table.lines, np.arange(25_000) + 2)


@settings(
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.text('a1é,;\t"\n =').map(str.strip), max_size=5), st.sampled_from(",;\t"))
def test_any_text_survives(save, notes, separator):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows([("row", "note"), *enumerate(notes)])
    assert read_table(save(stream.getvalue())).text("note").tolist() == notes


@pytest.mark.parametrize(
    ("content", "cells"),
    [
        ('a\n1\n""\n\n2\n', ["1", "", "2"]),
        ('a\tb\n"Smart" grids\t1\n"x\ty"\t2\n', ['"Smart" grids', "x\ty"]),
        ("a,b\n" + "x" * 200_000 + ",1\n", ["x" * 200_000]),
    ],
    ids=["empty", "unquoted", "long"],
)
def test_unusual_cells_are_kept(save, content, cells):
    assert read_table(save(content)).text("a").tolist() == cells
