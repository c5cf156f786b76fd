"""The shell's grammar, reduced to what bears on exit codes, output and writes.

A statement's key in the ledger is the digest of its `repr`, so names here must stay as they are.
"""

import re
from typing import Literal

from closeout.domain.patterns import regex
from closeout.domain.record import Record

_QUOTED = regex(r"""'([^']*)'|"([^"]*)\"""")
_C_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "e": "\x1b", "033": "\x1b", "\\": "\\", "'": "'"}


class Parameter(Record, frozen=True):
    """`$name`, `${name[index]}` or `${name:-default}`."""

    name: str
    quoted: bool
    index: str = ""
    default: "Word | None" = None


class Substitution(Record, frozen=True):
    """`$(body)`."""

    body: "Node"
    quoted: bool


class Arithmetic(Record, frozen=True):
    expression: str


class Array(Record, frozen=True):
    """`(a b)`, as it is assigned."""

    words: "tuple[Word, ...]"


class Pattern(Record, frozen=True):
    """Unquoted text with `*` or `?`, for which the shell may put file names."""

    text: str


class Obscure(Record, frozen=True):
    """An expansion that is not followed."""

    source: str


Part = str | Parameter | Substitution | Arithmetic | Array | Pattern | Obscure
Word = tuple[Part, ...]


class Redirect(Record, frozen=True):
    operator: str
    """As written, but `<<` for every here-document and here-string."""
    target: Word
    descriptor: int | None = None
    process: "Node | None" = None
    """The command in `> >(command)`."""


class Command(Record, frozen=True):
    words: tuple[Word, ...] = ()
    assignments: tuple[tuple[str, Word], ...] = ()


class Redirected(Record, frozen=True):
    body: "Node"
    redirects: tuple[Redirect, ...]


class Pipeline(Record, frozen=True):
    stages: "tuple[Node, ...]"


class Not(Record, frozen=True):
    body: "Node"


class Chain(Record, frozen=True):
    first: "Node"
    rest: "tuple[tuple[Literal['&&', '||'], Node], ...]"


class Block(Record, frozen=True):
    statements: "tuple[Node, ...]" = ()


class Subshell(Record, frozen=True):
    body: "Node"


class Background(Record, frozen=True):
    body: "Node"


class If(Record, frozen=True):
    condition: "Node"
    then: "Node"
    otherwise: "Node"


class For(Record, frozen=True):
    name: str
    values: tuple[Word, ...]
    body: "Node"


class Loop(Record, frozen=True):
    """A loop whose number of rounds is not known."""

    condition: "Node"
    body: "Node"


class Case(Record, frozen=True):
    subject: Word
    arms: "tuple[tuple[tuple[Word, ...], Node], ...]"


class Function(Record, frozen=True):
    name: str
    body: "Node"


Node = (
    Command
    | Redirected
    | Pipeline
    | Not
    | Chain
    | Block
    | Subshell
    | Background
    | If
    | For
    | Loop
    | Case
    | Function
)


def block(statements: list[Node]) -> Node:
    return statements[0] if len(statements) == 1 else Block(tuple(statements))


def unquote(word: str) -> str:
    """For a word without escapes or expansions."""
    return _QUOTED.sub(r"\1\2", word) if "'" in word or '"' in word else word


def unescape(text: str) -> str | None:
    """Read C escapes, as `printf` does. None if one of them is not known."""
    try:
        return re.sub(r"\\(033|.)", lambda found: _C_ESCAPES[found[1]], text)
    except KeyError:
        return None


def last_program(node: Node) -> str:
    """The name of the command that ends the text, if it is spelt out."""
    match node:
        case Command(words=((str(name),), *_)):
            return name
        case Pipeline(stages=(*_, last)) | Block(statements=(*_, last)):
            return last_program(last)
        case Chain(rest=(*_, (_, last))):
            return last_program(last)
        case If(then=then, otherwise=otherwise):
            return last_program(otherwise) or last_program(then)
        case Redirected() | Not() | Subshell() | For() | Loop():
            return last_program(node.body)
    return ""
