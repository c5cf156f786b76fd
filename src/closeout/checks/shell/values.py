"""What words and variables hold: text, of which some parts may not be known."""

from closeout.checks.shell.steps import Code, Piece, Status
from closeout.domain.record import Record


class Unknown(Record, frozen=True):
    """Text that is not known. `source` stands for it in a command's identity."""

    source: str
    likely: bool = False
    """`source` is what it is unless the surrounding environment says otherwise."""


Value = tuple[str | Code | Unknown | Piece, ...]
UNKNOWN_ARGUMENTS: Value = (Unknown("$@"),)


class Vague(str):
    """A command's word that is only partly known, as `spelt` gives it."""


def word_of(value: Value) -> str:
    if len(value) == 1 and type(value[0]) is str:
        return value[0]
    vague = any(not isinstance(p, str) and not (isinstance(p, Unknown) and p.likely) for p in value)
    return Vague(spelt(value)) if vague else spelt(value)


def value_of(word: str) -> Value:
    return (Unknown(word) if isinstance(word, Vague) else word,)


def known(value: Value) -> str | None:
    text = ""
    for part in value:
        if type(part) is not str:
            return None
        text += part
    return text


def spelt(value: Value) -> str:
    """The text, with a stand-in that starts with `$` for each part that is not known."""
    text = ""
    for part in value:
        text += part if isinstance(part, str) else part.source if type(part) is Unknown else "$?"
    return text


def status_text(status: Status) -> str | Code:
    return str(status) if isinstance(status, int) else status


def status_in(value: Value) -> Status | None:
    """The exit code that a value is, if it is nothing else."""
    parts = [part for part in value if part != ""]
    if len(parts) == 1 and isinstance(parts[0], Code):
        return parts[0]
    text = known(value) or ""
    return int(text) % 256 if text.isascii() and text.isdecimal() and len(text) < 10 else None
