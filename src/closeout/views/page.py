"""What a command shows, before it is translated, measured and coloured."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from closeout.domain.text import Text, say

Style = Literal["", "good", "bad", "open", "faint", "strong"]


class Span(NamedTuple):
    text: Text | str
    """A `str` is shown as it is; only a `Text` is translated."""
    style: Style = ""


Cell = Span | Text | str


class Table(NamedTuple):
    """Aligned columns. A row may be short; the last cell of a row wraps."""

    rows: Sequence[Sequence[Cell]]
    indent: int = 0


Page = Sequence[Cell | Table]


def headed(headings: Sequence[Text], rows: Sequence[Sequence[Cell]]) -> Table:
    return Table([[Span(heading, "faint") for heading in headings], *rows])


def warning(text: Text) -> Span:
    return Span(say("! {warning}", warning=text), "open")
