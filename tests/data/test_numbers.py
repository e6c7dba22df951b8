import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfadv.data.numbers import parse_number


@pytest.mark.parametrize(
    "cell",
    [
        "-1234.5",
        "-1234,5",
        "-1,2345E+03",
        "-1,234.5",
        "-1.234,5",
        "-1\xa0234,5",
        "-1'234.5",
        "−1234.5",
        "－１２３４．５",
        "(1234.5)",
        "1234.5-",
    ],
)
def test_spellings_of_one_number(cell):
    assert parse_number(cell) == -1234.5


@pytest.mark.parametrize("cell", ["", "-", "n/a", "1_2", "10²", "1,2,3", "12,34.5", "1 2", "(-1)", "5%"])
def test_other_text_is_no_number(cell):
    assert parse_number(cell) is None


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.floats(allow_nan=False))
def test_either_decimal_mark_gives_the_exact_value(value):
    assert parse_number(repr(value)) == parse_number(repr(value).replace(".", ",")) == value
