"""A document as Markdown, and as plain text for a terminal."""

import html
import re
from collections.abc import Callable, Iterable

from tfadv.experiments.report.document import Block, Folded, Heading, Paragraph, Picture, Table, printable

# An underscore inside a word is never emphasis, and names stay readable without the backslash.
_MARKUP = re.compile(r"[\\`*\[\]|#]|(?<![^\W_])_|_(?![^\W_])")
# Not every dialect takes a backslash before these.
_ENTITIES = str.maketrans({"$": "&#36;", "~": "&#126;"})


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_markdown, blocks)) + "\n"


def as_plain_text(blocks: Iterable[Heading | Paragraph | Table]) -> str:
    return "\n\n".join(
        "\n".join("  ".join(row).rstrip() for row in _aligned(block, printable))
        if isinstance(block, Table)
        else printable(block.text)
        for block in blocks
    )


def _markdown(block: Block) -> str:
    match block:
        case Heading():
            return f"{'#' * block.level} {_escaped(block.text)}"
        case Paragraph():
            return _escaped(block.text)
        case Picture():
            return f"![{_escaped(block.description)}]({block.file_name})"
        case Folded():
            title = html.escape(printable(block.title))
            return f"<details><summary>{title}</summary>\n\n{as_markdown(block.blocks)}\n</details>"
        case Table():
            header, *rows = _aligned(block, _escaped)
            rule = [
                "-" * max(len(name) - 1, 1) + (":" if is_number else "-")
                for name, is_number in zip(header, block.number_columns, strict=True)
            ]
            return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def _escaped(text: str) -> str:
    return html.escape(_MARKUP.sub(r"\\\g<0>", printable(text)), quote=False).translate(_ENTITIES)


def _aligned(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    rows = [list(map(escape, table.header)), *([escape(cell.text) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust if is_number else str.ljust for is_number in table.number_columns]
    return [[pad(text, width) for pad, text, width in zip(pads, row, widths, strict=True)] for row in rows]
