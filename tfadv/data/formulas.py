"""Keeps a user's text from being run as a formula when a spreadsheet opens our CSV."""

import re
from collections.abc import Iterable

from tfadv.core.errors import warn
from tfadv.data.numbers import parse_number
from tfadv.data.table import list_names

_FORMULA = re.compile(r"\s*[=+\-@].*\w", re.DOTALL)


def inert(text: str) -> str:
    """With an apostrophe in front, if it needs one. A number, or a lone sign, does not."""
    return f"'{text}" if _FORMULA.match(text) and parse_number(text) is None else text


def escapes(texts: Iterable[str]) -> dict[str, str]:
    """What to write in place of those `texts` that need it, with a warning that names them."""
    changed = {text: inert(text) for text in sorted(set(texts)) if inert(text) != text}
    if changed:
        warn(
            f"wrote an apostrophe before {list_names(changed)}, which a spreadsheet would otherwise run "
            "as a formula. --noescape_formulas leaves it out."
        )
    return changed
