"""The parts of a document. They hold plain text, and each format escapes it in its own way."""

from collections.abc import Sequence
from typing import NamedTuple


class Heading(NamedTuple):
    level: int
    text: str


class Paragraph(NamedTuple):
    text: str


class Cell(NamedTuple):
    text: str
    is_number: bool = False
    probability: float | None = None  # Shades the cell on the page.


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    @property
    def number_columns(self) -> list[bool]:
        return [any(cell.is_number for cell in column) for column in zip(*self.rows, strict=True)]


class Picture(NamedTuple):
    file_name: str
    description: str
    svg: str


class Folded(NamedTuple):
    """Detail that is hidden until it is asked for."""

    title: str
    blocks: Sequence[Paragraph | Table]


Block = Heading | Paragraph | Table | Picture | Folded


def printable(text: str) -> str:
    """Spells out line breaks and control characters, which would break a row, a terminal or an SVG."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
