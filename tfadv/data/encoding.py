"""Reads a text file in whichever encoding an editor or a spreadsheet saved it."""

import codecs
import re

from tfadv.core.errors import InputError
from tfadv.data.files import binary_kind, read_bytes

MAX_TEXT_BYTES = 2**30

_BYTE_ORDER_MARKS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",  # Before UTF-16, whose mark begins this one.
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
    (codecs.BOM_UTF8,): "utf-8-sig",
}
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1a]")


def read_text(path: str) -> str:
    """The file's text, with every kind of line end turned into a newline."""
    content = read_bytes(path, MAX_TEXT_BYTES)
    if kind := binary_kind(content):
        raise InputError(f"{path} looks like {kind}, not text. Save its contents as CSV or plain text.")
    for encoding in _likely_encodings(content):
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        if not _CONTROL_CHARACTER.search(text):
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(
        f"{path} is not text in UTF-8, UTF-16 or Windows-1252: it holds binary data, such as NUL bytes, "
        "or is cut short. Check that it is the right file, and save it again as UTF-8."
    )


def _likely_encodings(content: bytes) -> list[str]:
    for marks, encoding in _BYTE_ORDER_MARKS.items():
        if content.startswith(marks):
            return [encoding]
    # Without a mark, UTF-16 shows in the zero byte beside each Latin letter.
    start = content[:200]
    for encoding, high_bytes in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
        if high_bytes.count(0) > len(high_bytes) / 2:
            return [encoding]
    return ["utf-8", "cp1252"]
