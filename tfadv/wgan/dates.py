"""Dates as seconds since 1970, and back in the form in which a table writes them."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAYS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d/%m/%y", "%m/%d/%y", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y"),
)
_TIMES = (
    *("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %H:%M:%S%z", " %I:%M %p", " %I:%M:%S %p"),
    *("T%H:%M", "T%H:%M:%S", "T%H:%M:%S.%f", "T%H:%M:%SZ", "T%H:%M:%S.%fZ"),
)
_FORMATS = (*(day + time for day in _DAYS for time in _TIMES), "%Y-%m-%dT%H:%M:%S%z")


def date_seconds(text: str, date_format: str) -> float | None:
    """None if the text is no date of that form. A time without a zone counts as UTC."""
    try:
        moment = datetime.strptime(text, date_format)
    except ValueError:
        return None
    return float((moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(seconds=1))


def date_text(seconds: float, date_format: str) -> str:
    moment = _EPOCH + timedelta(seconds=seconds)
    # Some systems' strftime writes the year 1 with one digit.
    return moment.strftime(date_format.replace("%Y", f"{moment.year:04}"))


def fitting_formats(texts: Sequence[str], given: str | None) -> list[str]:
    """The formats that fit every text: `given` if it does, and two if day and month may be swapped."""

    def fits(date_format: str) -> bool:
        return all(date_seconds(text, date_format) is not None for text in texts)

    if given and fits(given):
        return [given]
    if not any(character.isdigit() for character in texts[0]):
        return []
    found = list(filter(fits, _FORMATS))
    # %z reads a Z too, but would not write it back.
    return [each for each in found if "%z" not in each] or found
