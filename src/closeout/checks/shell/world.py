"""One way in which a call may have gone: what ran, what each code can be, and what was printed.

A program's exit code is a `Code`, an unknown. A world splits in two wherever the shell's path
depends on one, and each half remembers what the code must then have been.
"""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Literal

from msgspec.structs import replace

from closeout.checks.model import NO_WRITES, Writes
from closeout.checks.runners.base import Runner, Threshold
from closeout.checks.shell import limits
from closeout.checks.shell.syntax import Node
from closeout.domain.evidence import Check, Kind
from closeout.domain.record import Record

Site = tuple[int, ...]
"""A place in the call, after loops, functions and tasks are unfolded. Prefixes enclose.
Children count up from 0; negative numbers keep a construct's own unknowns apart from theirs."""
Codes = int
"""A set of exit codes, one bit each."""
ANY: Codes = (1 << 256) - 1
ZERO: Codes = 1
NONZERO: Codes = ANY - ZERO
EMPTY: Mapping[Any, Any] = MappingProxyType({})

CHECK_KINDS: tuple[Kind, ...] = ("test", "typecheck", "lint", "build")
CHECKING = ("runner", "task", "unknown")
"""The roles of the steps that count as checks even if no criterion names them."""
STDOUT, STDERR, NOWHERE = "<stdout>", "<stderr>", "/dev/null"


class Code(Record, frozen=True):
    site: Site


Status = int | Code


class Step(Record, frozen=True, eq=False):
    """One execution of a program, a task, the whole call, or a statement that a criterion names."""

    site: Site
    role: Literal["runner", "task", "unknown", "plain", "statement"]
    check: Check | None = None
    """None for a statement, and for the opening of a file."""
    node: Node | None = None
    cwd: str | None = None
    words: Sequence[str] = ()
    """Of a plain command, which is given a label only if a criterion names it."""
    names: tuple[str, ...] = ()
    """The words by which the shell or a launcher would complain that it could not be started."""
    sink: str = ""
    """The file that it opens for another step's output."""
    runner: Runner | None = None
    writes: Writes = NO_WRITES
    inert: bool = False
    lenient: bool = False
    silent: bool = False
    sums_up: bool = False
    single: bool = False
    edits: bool = False
    threshold: Threshold | None = None
    """These seven are as in a runner's `Request`."""
    followed: bool = False
    """A task whose body is known."""
    timed: bool = False
    """`timeout` may have stopped it, without a word."""
    complaint: str = ""
    """A pattern for the line with which a task's tool reports a failure."""

    @property
    def opaque(self) -> bool:
        """It may run anything."""
        return self.role == "unknown" or (self.role == "task" and not self.followed)

    @property
    def kind(self) -> Kind:
        return self.check.kind if self.check else "other"

    def holds(self, other: "Step") -> bool:
        return other.site == self.site or self.encloses(other)

    def encloses(self, other: "Step") -> bool:
        size = len(self.site)
        return self.role in ("task", "statement") and other.site[:size] == self.site


class Ran(Record, frozen=True):
    step: Step
    status: Status | None
    """None if it may have run any number of times, or never."""
    beside: bool = False
    """It may have run at the same time as any later step."""


class View(Record, frozen=True):
    """What the filters on its way may have done to some output."""

    loses_start: bool = False
    loses_end: bool = False
    room: int = 1 << 30
    """`head` and `tail` lost nothing if fewer lines than this came through."""
    sieves: tuple[tuple[str, bool], ...] = ()
    """Regular expressions, each with whether a line must match it, or must not, to be kept."""
    mangled: bool = False
    unordered: bool = False


WHOLE = View()


class Piece(Record, frozen=True):
    """Something printed.

    `said` is text that the call spells out, and `value` is text that we work out, such as a path.
    `output` is a step's own. `hearsay` could be anything, such as an old log. `chatter` is not
    known either, but could not be taken for a result: a listing, a date.
    """

    kind: Literal["said", "value", "output", "hearsay", "chatter"]
    text: tuple[str | Code, ...] = ()
    step: Step | None = None
    stream: Literal["stdout", "stderr"] = "stdout"
    view: View = WHOLE


HEARSAY, CHATTER = Piece("hearsay"), Piece("chatter")


class Unknown(Record, frozen=True):
    """Text that is not known. `source` stands for it in a command's identity."""

    source: str
    likely: bool = False
    """`source` is what it is unless the surrounding environment says otherwise."""


Value = tuple[str | Code | Unknown | Piece, ...]
UNKNOWN_ARGUMENTS: Value = (Unknown("$@"),)


class Shell(Record, frozen=True):
    """What a subshell inherits and cannot hand back."""

    cwd: str | None
    variables: Mapping[str, Value] = EMPTY
    exported: frozenset[str] = frozenset()
    functions: Mapping[str, Node | None] = EMPTY
    """None for an alias."""
    arguments: tuple[Value, ...] = ()
    script: str = ""
    folders: tuple[str | None, ...] = ()
    descriptors: Mapping[int, str] = MappingProxyType({0: NOWHERE, 1: STDOUT, 2: STDERR})
    options: frozenset[str] = frozenset()
    """Of `set -o`; `posix` is a shell that may not be bash, and `zsh` is that one."""
    on_exit: Node | None = None
    launchers: tuple[str, ...] = ()
    lost: bool = False
    """Something that we could not read may have redefined anything."""


class World(Record, frozen=True):
    shell: Shell
    status: Status = 0
    pipestatus: tuple[Status, ...] = (0,)
    flow: Literal["on", "exit", "return", "break", "continue"] = "on"
    facts: Mapping[Code, Codes] = EMPTY
    trace: tuple[Ran, ...] = ()
    sinks: Mapping[str, tuple[Piece, ...]] = EMPTY
    """What has gone to the terminal, to each pipe, and to each file by its absolute path."""
    jobs: tuple[tuple[Site, Status], ...] = ()
    """Background jobs that nothing has waited for."""

    def codes(self, status: Status) -> Codes:
        return 1 << status if isinstance(status, int) else self.facts.get(status, ANY)

    def given(self, status: Status, codes: Codes) -> "World | None":
        """This world if `status` is one of `codes`; None if it cannot be."""
        possible = self.codes(status)
        if not possible & codes:
            return None
        if isinstance(status, int) or not possible & ~codes:
            return self
        return replace(self, facts={**self.facts, status: possible & codes})

    def ending(self, status: Status) -> "World":
        return replace(self, status=status, pipestatus=(status,))

    def having(self, **changes: object) -> "World":
        return replace(self, shell=replace(self.shell, **changes))

    def assigned(self, name: str, value: Value) -> "World":
        shell = self.shell
        exported = shell.exported
        if "allexport" in shell.options or name == "PATH":
            exported |= {name}
        return self.having(variables={**shell.variables, name: value}, exported=exported)

    def exporting(self, name: str, word: str | None) -> "World":
        """None takes the variable away."""
        exported = self.shell.exported
        world = self.having(exported=exported - {name} if word is None else exported | {name})
        return world.assigned(name, value_of(word or ""))

    def poured(self, sink: str, pieces: Iterable[Piece]) -> "World":
        if sink == NOWHERE:
            return self
        held = (*self.sinks.get(sink, ()), *pieces)
        if len(held) > limits.WORDS:
            raise limits.too_long()
        return replace(self, sinks={**self.sinks, sink: held})

    def printing(self, *pieces: Piece, descriptor: int = 1) -> "World":
        sink = self.shell.descriptors.get(descriptor, NOWHERE)
        return self.poured(sink, (HEARSAY,) if self.shell.lost else pieces)

    def refilled(self, sink: str, pieces: tuple[Piece, ...]) -> "World":
        """Replace a file's content. What it held is kept aside, to tell whose log it was."""
        return replace(self, sinks={**self.sinks, sink: pieces, f"<was>{sink}": self.held(sink)})

    def held(self, sink: str) -> tuple[Piece, ...]:
        return (*self.sinks.get(f"<was>{sink}", ()), *self.sinks.get(sink, ()))

    def after(self, step: Step, status: Status | None) -> "World":
        status = None if self.shell.lost else status
        return replace(self, trace=(*self.trace, Ran(step, status)))

    def exiting(self, step: Step) -> "World":
        """After a program, whose code could be any."""
        code = Code(step.site)
        return self.after(step, code).ending(code)


def split(worlds: Iterable[World]) -> tuple[list[World], list[World], list[World]]:
    """Those in which the last command succeeded, those in which it failed, and those that left."""
    good, bad, gone = [], [], []
    for world in worlds:
        if world.flow != "on":
            gone.append(world)
            continue
        if succeeded := world.given(world.status, ZERO):
            good.append(succeeded)
        if failed := world.given(world.status, NONZERO):
            bad.append(failed)
    return good, bad, gone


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
    for part in value:
        if type(part) is not str:
            return None
    return spelt(value)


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
