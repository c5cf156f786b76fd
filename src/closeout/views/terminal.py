"""A page as lines of text."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from closeout.domain.text import Text
from closeout.views.page import Cell, Page, Span, Style, Table

_COLOURS = {"good": "32", "bad": "31", "open": "33", "faint": "2", "strong": "1"}
# Control characters, line separators and the marks that reorder text.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_GUTTER = 2
_LEAST_ROOM = 24


class Screen(NamedTuple):
    translate: Callable[[str], str] = str
    colour: bool = False
    width: int | None = None
    """None never wraps."""


def printable(text: str) -> str:
    """The text with whatever a terminal would obey spelt out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def render(page: Page, screen: Screen) -> str:
    lines: list[str] = []
    for block in page:
        lines += _table(block if isinstance(block, Table) else Table([[block]]), screen)
    return "\n".join(line.rstrip() for line in lines)


def _table(table: Table, screen: Screen) -> Iterator[str]:
    rows = [[_resolve(cell, screen) for cell in row] for row in table.rows if row]
    widths: dict[int, int] = {}
    for row in rows:
        for column, (text, _) in enumerate(row[:-1]):
            widths[column] = max(widths.get(column, 0), _cells(text) + _GUTTER)
    for row in rows:
        line, used = " " * table.indent, table.indent
        for column, (text, style) in enumerate(row[:-1]):
            if screen.width and used + widths[column] + _LEAST_ROOM > screen.width:
                # Too narrow for columns: the rest of the row goes underneath.
                for piece in _wrap(text, screen.width - used) if text else ():
                    yield line + _paint(piece, style, screen)
                    line = " " * used
                continue
            line += _paint(text, style, screen) + " " * (widths[column] - _cells(text))
            used += widths[column]
        text, style = row[-1]
        for piece in _wrap(text, screen.width - used) if screen.width else [text]:
            yield line + _paint(piece, style, screen)
            line = " " * used


def _resolve(cell: Cell, screen: Screen) -> tuple[str, Style]:
    text, style = cell if isinstance(cell, Span) else Span(cell)
    return printable(text.render(screen.translate) if isinstance(text, Text) else text), style


def _paint(text: str, style: Style, screen: Screen) -> str:
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if screen.colour and style and text else text


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _wrap(text: str, room: int) -> list[str]:
    if _cells(text) <= room:
        return [text]
    from rich.console import Console
    from rich.text import Text as RichText

    return [line.plain.rstrip() for line in RichText(text).wrap(Console(), max(room, 8))]
