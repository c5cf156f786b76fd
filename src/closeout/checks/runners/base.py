"""What every runner module provides."""

import shlex
from collections.abc import Callable, Mapping
from typing import Literal, Protocol

from closeout.checks.runners.place import Place
from closeout.domain.evidence import Counts, Diagnostics, Kind, Language
from closeout.domain.record import Record


class Command(Record, frozen=True):
    """A command line that may be a runner's."""

    program: str
    """A bare name."""
    args: list[str]
    env: Mapping[str, str]
    """The variables that the call set."""
    place: Place
    """Where it starts."""

    def variable(self, name: str) -> list[str]:
        """The arguments in a variable such as PYTEST_ADDOPTS; an unknown flag if it is garbled."""
        value = self.env.get(name, "")
        try:
            return shlex.split(value) if value else []
        except ValueError:
            return [f"--{value}"]


class Threshold(Record, frozen=True):
    """A demand for coverage, which can fail a run whose summary is green."""

    failure: str
    """An example of the line that says so."""
    above: str = ""
    """Text on or above that line, if it comes before the summary, where `tail` may cut it."""


class Manner(Record, frozen=True, kw_only=True):
    """How a check behaves, whatever it is asked."""

    inert: bool = False
    """It checks nothing: `--version`, `--collect-only`, a watcher."""
    edits: bool = False
    """It rewrites source files: `--fix`, `-u`."""
    lenient: bool = False
    """Its exit code is 0 whatever it finds: `--exit-zero`."""
    silent: bool = False
    """It prints whatever it finds, so a run to the end that printed nothing at all has passed."""
    sums_up: bool = False
    """A run to the end always prints a summary, so an exit code without one is no result."""
    single: bool = False
    """It runs one project of a runner that sums up each apart, so its summary is `closed`."""
    threshold: Threshold | None = None
    """Set if this run measures coverage against one."""
    census: Callable[[], int | None] | None = None
    """Counts the tests that it must find, if its files tell that exactly."""


class Request(Manner, frozen=True):
    """What a runner's arguments ask of it. Words are raw here; the caller digests them."""

    kind: Kind
    program: str
    """The runner with its subcommand, in one spelling: `pytest`, `cargo clippy`."""
    directory: str | None = None
    """Where it acts if not where it was started (`-C`, `--manifest-path`), as typed."""
    options: tuple[str, ...] = ()
    stricter: tuple[str, ...] = ()
    """Those of the options that can only turn a pass into a failure."""
    targets: tuple[str, ...] = ()
    """Relative to where it acts, or absolute; `pkg/*` is a folder without those below it."""
    filters: tuple[str, ...] = ()
    reach: tuple[str, ...] = ()
    """As `Check.reach`, but relative to where it acts, which is ".". """
    shown: tuple[str, ...] = ()
    """The words that a label may show: known flags, without values that users choose."""


class Summary(Record, frozen=True):
    """What one execution of a runner said about itself."""

    start: int
    end: int
    """The span, in the text given, of the lines that this was read from."""
    verdict: Literal["pass", "fail"] | None
    """`pass` needs the runner's closing words, whole. Any sure sign of failure gives `fail`."""
    counts: Counts | None = None
    diagnostics: Diagnostics | None = None
    closed: bool = True
    """False if the runner prints a line per package or binary and no total, so that a `pass`
    holds only if none of its output is missing."""
    tail_tells: bool = False
    """Though not `closed`, a failure anywhere would show in its last lines, on either stream."""
    short: bool = False
    """It would be a `pass`, if only its counts were known to take in every test."""
    failure_lines: tuple[str, ...] = ()
    """In place of the runner's `FAILURE_LINES`, if it spoke another language."""


class Runner(Protocol):
    """A runner is a module with these names."""

    NAME: str
    KIND: Kind
    """What its output is taken for when no command line tells."""
    LANGUAGE: Language | None
    STREAM: Literal["stdout", "stderr", "both"]
    """Where its summary goes."""
    FAILURE_LINES: tuple[str, ...]
    """One example of each shape of line that alone tells of a failure in its summary. A filter
    such as `grep` hides no failure if it lets all of these through."""

    def request(self, command: Command) -> Request | None:
        """None if the command is not this runner's."""

    def summaries(self, text: str) -> list[Summary]:
        """One per execution found, in order. `text` has no colour, CRLF or line prefixes."""

    def is_result(self, exit_code: int) -> bool:
        """False for the codes that mean "could not run": bad usage, interrupted."""


def unless_signalled(exit_code: int) -> bool:
    """`is_result` for a runner with no code of its own for bad usage."""
    return exit_code not in (126, 127, 129, 130, 137, 143)


def zero_or_one(exit_code: int) -> bool:
    """`is_result` for a runner that keeps every higher code for its own troubles."""
    return exit_code in (0, 1)
