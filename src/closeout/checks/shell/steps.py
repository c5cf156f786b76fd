"""What a call runs, and what it prints."""

from collections.abc import Sequence
from typing import Literal

from closeout.checks.model import NO_WRITES, Writes
from closeout.checks.runners.base import Manner, Runner
from closeout.checks.shell.syntax import Node
from closeout.domain.evidence import Check, Kind
from closeout.domain.record import Record

Site = tuple[int, ...]
"""A place in the call, after loops, functions and tasks are unfolded. Prefixes enclose.
Children count up from 0; negative numbers keep a construct's own unknowns apart from theirs."""
CHECKING = ("runner", "task", "unknown")
"""The roles of the steps that count as checks even if no criterion names them."""


class Code(Record, frozen=True):
    """An exit code that is not known yet."""

    site: Site


Status = int | Code


class Excuse(Record, frozen=True):
    """How a tool may exit 0 without having run its task."""

    notice: str
    """A pattern for the words with which it says so."""
    denial: str = ""
    """One for words that it prints only if the task ran."""
    muted: bool = False
    """A flag keeps the notice back."""
    replays: bool = False
    """It prints the output of an earlier run."""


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
    manner: Manner = Manner()
    followed: bool = False
    """A task whose body is known."""
    unread: str = ""
    """A task's body, if we have its text but could not follow it."""
    timed: bool = False
    """`timeout` may have stopped it, without a word."""
    complaint: str = ""
    """A pattern for the line with which a task's tool reports a failure."""
    excuse: Excuse | None = None

    @property
    def opaque(self) -> bool:
        """It may run anything."""
        return self.role == "unknown" or (self.role == "task" and not self.followed)

    @property
    def inert(self) -> bool:
        return self.manner.inert

    @property
    def lenient(self) -> bool:
        return self.manner.lenient

    @property
    def edits(self) -> bool:
        return self.manner.edits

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

    `literal` is text that the call spells out, and `value` is text that we work out, such as a
    path. `output` is a step's own. `arbitrary` could be anything, such as an old log. `harmless` is
    not known either, but could not be taken for a result: a listing, a date.
    """

    kind: Literal["literal", "value", "output", "arbitrary", "harmless"]
    text: tuple[str | Code, ...] = ()
    step: Step | None = None
    stream: Literal["stdout", "stderr"] = "stdout"
    view: View = WHOLE
    document: str = ""
    """The file of the workspace that `arbitrary` text is from, if it can be looked at."""
    indented: bool = False
    """`arbitrary` text whose lines are set off by four spaces, as commit messages are."""


ARBITRARY, HARMLESS = Piece("arbitrary"), Piece("harmless")
INDENTED = Piece("arbitrary", indented=True)
