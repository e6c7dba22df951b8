"""A document as one HTML page, with no script and nothing to fetch."""

import base64
import html
from collections.abc import Iterable

from tfadv.experiments.report.document import (
    Block,
    Cell,
    Folded,
    Heading,
    Paragraph,
    Picture,
    Table,
    printable,
)

_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>tfadv report</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1d232a; background: #fff;
  max-width: 76rem; margin: 2rem auto; padding: 0 1.25rem; overflow-wrap: break-word; }
h2 { margin-top: 2.5rem; padding-bottom: .25rem; border-bottom: 2px solid #1d232a; }
h3, h4 { margin: 1.75rem 0 .25rem; }
p { max-width: 52rem; margin: .5rem 0; color: #414b56; }
img { max-width: 100%; }
details { margin: .75rem 0; }
summary { cursor: pointer; color: #0b5c9c; }
.scrolls { overflow-x: auto; margin: .75rem 0; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .6rem; text-align: left; border-bottom: 1px solid #e2e6ea; }
th { vertical-align: bottom; border-bottom-color: #1d232a; }
tbody tr:hover { background: #f3f5f7; }
.number { text-align: right; }
td.number { white-space: nowrap; }
td.chance { text-align: left; }
</style>
"""
_WINS, _LOSES = "0 114 178", "213 94 0"


def as_html(blocks: Iterable[Block]) -> str:
    return _HEAD + "\n".join(map(_html, blocks)) + "\n</html>\n"


def _html(block: Block) -> str:
    match block:
        case Heading():
            return f"<h{block.level}>{_escaped(block.text)}</h{block.level}>"
        case Paragraph():
            return f"<p>{_escaped(block.text)}</p>"
        case Picture():
            source = f"data:image/svg+xml;base64,{base64.b64encode(block.svg.encode()).decode()}"
            return f'<img alt="{_escaped(block.description)}" src="{source}">'
        case Folded():
            inside = "\n".join(map(_html, block.blocks))
            return f"<details><summary>{_escaped(block.title)}</summary>\n{inside}\n</details>"
        case Table():
            header = "".join(
                _cell("th", Cell(name, is_number))
                for name, is_number in zip(block.header, block.number_columns, strict=True)
            )
            rows = "\n".join(f"<tr>{''.join(_cell('td', cell) for cell in row)}</tr>" for row in block.rows)
            table = f"<table><thead><tr>{header}</tr></thead><tbody>\n{rows}\n</tbody></table>"
            return f'<div class="scrolls">{table}</div>'


def _cell(tag: str, cell: Cell) -> str:
    attributes = ' class="number"' if cell.is_number else ""
    if cell.probability is not None:
        colour, strength = _WINS if cell.probability > 0.5 else _LOSES, abs(cell.probability - 0.5) * 0.8
        attributes = f' class="chance" style="background: rgb({colour} / {strength:.2f})"'
    text = _escaped(cell.text)
    # A heading such as reg_type=tsallis may break in two, which keeps a wide table on the page.
    return f"<{tag}{attributes}>{text.replace('=', '=<wbr>', 1) if tag == 'th' else text}</{tag}>"


def _escaped(text: str) -> str:
    return html.escape(printable(text))
