"""Reads documents and their keyphrases from JSON Lines or CSV."""

import ast
import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tfadv.core.errors import InputError
from tfadv.data.encoding import read_text
from tfadv.data.table import column_key, list_names, quote, read_table

_BODY_FIELDS = ("abstract", "text")
_PHRASE_FIELDS = ("keywords", "keyword", "keyphrases")

# A table's title may begin with a bracket too, but not with a bracket and then a name in quotes.
_JSON_START = re.compile(r"""\s*(\[\s*)?\{\s*["'}]""")
_FILLED = re.compile(r"\S")
_LIST_START = re.compile(r"""\[\s*["'\]]""")

# A record's line, and its values under their `column_key`.
_Record = tuple[int, dict[str, Any]]


class Document(NamedTuple):
    id: Any
    title: str
    body: str
    keyphrases: tuple[str, ...] = ()


def read_documents(path: str | os.PathLike[str], labelled: bool) -> list[Document]:
    """Every record must have keyphrases if `labelled`, though the list may be empty. Else they are not read.

    A document without an `id` gets its place in the file, from 0.
    """
    path = os.fspath(path)
    return _documents(path, _records(path), labelled)


def read_test_documents(path: str | os.PathLike[str]) -> list[Document]:
    """Reads the keyphrases too, if any record has them."""
    path = os.fspath(path)
    records = list(_records(path))
    labelled = any(name in record for _, record in records for name in _PHRASE_FIELDS)
    return _documents(path, iter(records), labelled)


def document_from(record: Mapping[Any, Any], number: int, where: str) -> Document:
    """An unlabelled document from a record that a program holds. `where` names it in an error."""
    return _document(_keyed(record), number, False, where)


def _keyed(record: Mapping[Any, Any]) -> dict[str, Any]:
    return {column_key(str(name)): value for name, value in record.items()}


def _documents(path: str, records: Iterator[_Record], labelled: bool) -> list[Document]:
    documents = [
        _document(record, number, labelled, f"{path}, line {line}")
        for number, (line, record) in enumerate(records)
    ]
    if not documents:
        raise InputError(f"{path} holds no documents. Add some, or give another file.")
    return documents


def _records(path: str) -> Iterator[_Record]:
    text = read_text(path)
    if _JSON_START.match(text) or path.lower().endswith((".jsonl", ".ndjson", ".json")):
        return _json_records(path, text)
    return _table_records(path)


def _table_records(path: str) -> Iterator[_Record]:
    table = read_table(path, prose=_BODY_FIELDS)
    columns = _keyed(table.columns)
    for row, line in enumerate(table.lines):
        yield int(line), {name: cells[row] for name, cells in columns.items()}


def _json_records(path: str, text: str) -> Iterator[_Record]:
    for line, value in _json_values(path, text):
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                raise InputError(
                    f"{path}, line {line}: {quote(json.dumps(record))} is not a JSON object. "
                    'Write one document a line, as {"text": "...", "keywords": ["..."]}.'
                )
            yield line, _keyed(record)


def _json_values(path: str, text: str) -> Iterator[tuple[int, Any]]:
    """Each value with its first line. One may take several lines, as it does after an editor indents it."""
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while following := _FILLED.search(text, end):
        line, start = line + text.count("\n", start, following.start()), following.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{path}, line {line}: the JSON is broken ({error}). Mend or remove the record."
            ) from None
        yield line, value


def _document(record: dict[str, Any], number: int, labelled: bool, where: str) -> Document:
    body = _text(record, _field(record, _BODY_FIELDS, where), where)
    keyphrases = _keyphrases(record, _field(record, _PHRASE_FIELDS, where), where) if labelled else ()
    name = record.get("id")
    return Document(number if name in (None, "") else name, _text(record, "title", where), body, keyphrases)


def _field(record: dict[str, Any], names: tuple[str, ...], where: str) -> str:
    """The first of `names` that the record fills, or else that it has."""
    if present := [name for name in names if name in record]:
        return next(filter(record.get, present), present[0])
    raise InputError(
        f"{where}: the field {' or '.join(map(repr, names))} is missing. Add it or rename one; "
        f"the record has {list_names(record) or 'no fields'}."
    )


def _text(record: dict[str, Any], name: str, where: str) -> str:
    value = record.get(name)
    if not isinstance(value, str | None):
        raise InputError(f"{where}: {name!r} must be text, not {quote(repr(value))}.")
    return _whole(value or "", name, where)


def _keyphrases(record: dict[str, Any], name: str, where: str) -> tuple[str, ...]:
    value = [] if record[name] is None else record[name]
    if isinstance(value, str):
        value = _written_list(value) if _LIST_START.match(value) else value.split(";")
    if not isinstance(value, list) or not all(isinstance(phrase, str) for phrase in value):
        raise InputError(
            f"{where}: {name!r} must be a list of texts, or one text with ; between the phrases, "
            f"not {quote(json.dumps(record[name]))}."
        )
    return tuple(filter(None, (_whole(phrase, name, where) for phrase in value)))


def _written_list(cell: str) -> Any:
    """A list as JSON or pandas writes one into a cell. None if it is neither."""
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        pass
    # NumPy leaves out the commas, and Python would join such texts into one.
    cell = re.sub(r"""(?<=["'])\s+(?=["'])""", ",", cell)
    try:
        return ast.literal_eval(cell)
    except (ValueError, TypeError, SyntaxError, RecursionError):
        return None


def _whole(text: str, name: str, where: str) -> str:
    if re.search("[\ud800-\udfff]", text):
        raise InputError(f"{where}: {name!r} holds half of a \\u pair, which is no character. Remove it.")
    return text.strip()
