"""A page as lines of text."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from closeout.domain.patterns import regex
from closeout.domain.text import Text
from closeout.views.page import Cell, Page, Span, Style, Table

_COLOURS = {"good": "32", "bad": "31", "open": "33", "faint": "2", "strong": "1"}
# Control characters, line separators and the marks that reorder text.
_UNSAFE = regex(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_WIDE = "\u2e80-\u9fff\uff00-\uffef"
# What a line may not break inside: a Chinese character or a word, with its punctuation.
_UNBROKEN = rf"[（“《]?(?:[{_WIDE}]|[^ {_WIDE}]+)[，。；：！？、）”》]* *| +"
PLAIN_MARKS = str.maketrans("✔✘→", "+x>")
"""For a terminal whose encoding lacks them, where a tick and a cross would both become "?"."""
_GUTTER = 2
_LEAST_ROOM = 24
_UNWRAPPED = 120
"""Where nothing wraps, columns are still laid out as for a window this wide."""


class Screen(NamedTuple):
    translate: Callable[[str], str] = str
    colour: bool = False
    width: int | None = None
    """None never wraps."""


class _Piece(NamedTuple):
    text: str
    style: Style
    width: int


def printable(text: str) -> str:
    """The text with whatever a terminal would obey spelt out."""
    if text.isprintable():
        return text
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def render(page: Page, screen: Screen) -> str:
    lines: list[str] = []
    for block in page:
        table = block if isinstance(block, Table) else Table([[block]])
        rows = [[_resolve(cell, screen) for cell in row] for row in table.rows if row]
        stops = _stops(rows, table.indent, screen.width or _UNWRAPPED)
        lines += (line.rstrip() for row in rows for line in _lines(row, stops, screen))
    return "\n".join(lines)


def _stops(rows: Sequence[Sequence[_Piece]], indent: int, width: int) -> list[int]:
    """Where the columns start. Those that the window has no room for get no stop."""
    stops = [indent]
    for column in range(max(map(len, rows), default=0) - 1):
        going_on = [row[column:] for row in rows if len(row) > column + 1]
        rest = max(sum(piece.width + _GUTTER for piece in row[1:]) - _GUTTER for row in going_on)
        room = width - stops[-1] - _GUTTER
        if room < rest + max(row[0].width for row in going_on):
            room = min(room - min(rest, _LEAST_ROOM), max(room - rest, width * 2 // 5))
        # One long cell does not push the whole column out: it takes a line of its own.
        fitting = [row[0].width for row in going_on if row[0].width <= room]
        written = sum(row[0].width > 0 for row in going_on)
        if room <= 0 or sum(map(bool, fitting)) * 2 < written:
            break
        stops.append(stops[-1] + max(fitting) + _GUTTER)
    return stops


def _lines(row: Sequence[_Piece], stops: Sequence[int], screen: Screen) -> Iterator[str]:
    """Each cell starts at its stop. Those without one follow on, or go under the last stop."""
    line, used = "", 0
    for column, (text, style, width) in enumerate(row):
        if not text:
            continue
        start = stops[min(column, len(stops) - 1)]
        after = used + _GUTTER if line else 0
        if column >= len(stops) and after + width <= (screen.width or _UNWRAPPED):
            start = max(start, after)
        if start < after:
            yield line
            line, used = "", 0
        *full, last = _wrap(text, screen.width - start) if screen.width else [text]
        for part in full:
            yield line + " " * (start - used) + _paint(part, style, screen)
            line, used = "", 0
        line += " " * (start - used) + _paint(last, style, screen)
        # Nothing follows on the last line of a wrapped cell, where it would read as a part of it.
        used = screen.width if full and screen.width else start + width
    yield line


def _resolve(cell: Cell, screen: Screen) -> _Piece:
    text, style = cell if isinstance(cell, Span) else Span(cell)
    shown = printable(text.render(screen.translate) if isinstance(text, Text) else text)
    return _Piece(shown, style, _cells(shown))


def _paint(text: str, style: Style, screen: Screen) -> str:
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if screen.colour and style else text


def _cells(text: str) -> int:
    if text.isascii() or text.translate(PLAIN_MARKS).isascii():  # rich is slow to import
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _wrap(text: str, room: int) -> list[str]:
    """rich breaks lines only at spaces, which Chinese does not have."""
    if _cells(text) <= room:
        return [text]
    from rich.cells import chop_cells

    room = max(room, 8)
    hang = "  " if text.startswith(("! ", "→ ")) else ""
    lines = [""]
    for word in re.findall(_UNBROKEN, text):
        whole = _cells(word.rstrip()) <= room - len(hang)
        for part in [word] if whole else chop_cells(word, room - len(hang)):
            if _cells(lines[-1] + part.rstrip()) > room and part.strip():
                lines.append(hang)
            lines[-1] += part
    return [line.rstrip() for line in lines]
