"""Facts about what ran, and on what content. None of them holds command or output text."""

from typing import Literal

from closeout.domain.record import Record
from closeout.domain.text import Text

Kind = Literal["test", "lint", "typecheck", "build", "setup", "other"]
"""`setup` changes the environment and not the content: an install, a service started.
With `targets`, it is an edit by hand to those ignored files."""
CHECK_KINDS: tuple[Kind, ...] = ("test", "lint", "typecheck", "build")
Language = Literal["python", "javascript", "go", "rust", "java", "dotnet", "ruby", "php", "cpp"]
Result = Literal["pass", "fail", "unknown"]
Strength = Literal["strong", "medium", "weak"]
WEAKEST_FIRST: tuple[Strength, ...] = ("weak", "medium", "strong")
Origin = Literal["live", "log", "person", "active"]


class Check(Record, frozen=True):
    """What a command asks, however it was spelt. Paths are relative to the workspace, with `/`."""

    key: str
    """Salted digest of the program: a runner and its subcommand, a task, or any other command
    with all of its words. Wrappers and display flags leave it alone."""
    label: str
    """For people. Built from an allow-list; every other word appears only as a short digest."""
    kind: Kind = "other"
    runner: str = ""
    """The runner module's name, if the program is one."""
    language: Language | None = None
    """Whose test files it runs."""
    directory: str | None = ""
    """Where it acts: "" is the root, None is outside the workspace or not known."""
    options: tuple[str, ...] = ()
    """Sorted digests of arguments that ask another question, such as `--release`."""
    targets: tuple[str, ...] = ()
    """Sorted files and folders that it was pointed at; `pkg/*` is a folder without those below.
    Empty when it takes all that it would by default in `directory`."""
    filters: tuple[str, ...] = ()
    """Sorted digests of arguments and variables that may leave something out, such as `-k x`.
    An argument that nobody knows is both an option and a filter."""
    reach: tuple[str, ...] = ()
    """Files and folders ("" is the root) in which it is known to run every conventionally named
    test file. Empty if the runner's configuration may leave some out."""
    setting: str = ""
    """Digest of its surroundings: the launcher (`uv run`) and variables that may matter."""
    variables: tuple[str, ...] = ()
    """Sorted digests of those variables, one each: a criterion that sets one asks for it."""
    task: str = ""
    """If the project defines it: `package.json#test`, `Makefile#lint`, `scripts/check.sh#`."""
    stricter: tuple[str, ...] = ()
    """Those of its `options` that can only turn a pass into a failure: `--strict-markers`."""


class Counts(Record, frozen=True):
    passed: int = 0
    failed: int = 0
    """Errors count as failures."""
    skipped: int = 0
    deselected: int = 0
    failures: tuple[str, ...] = ()
    """Names of up to 20 failing tests, without their parameters."""
    unit: Literal["tests", "groups"] = "tests"
    """`groups` where only packages or files were counted, so that `passed` is a lower bound."""
    partial: bool = False
    """It stopped early or some output is missing: more may have failed or passed."""


class Diagnostics(Record, frozen=True):
    errors: int = 0
    warnings: int = 0
    partial: bool = False


class Reading(Record, frozen=True):
    """What is proven about one execution of a check."""

    exit_code: int | None = None
    """Its own code, if proven."""
    nonzero: bool = False
    """It is proven to have ended with a code other than 0, whether or not we know which."""
    counts: Counts | None = None
    diagnostics: Diagnostics | None = None
    summary: Literal["pass", "fail"] | None = None
    """What the runner itself said in the end. `pass` only from a whole, unfiltered summary."""
    doubt: Text | None = None
    """Why something is missing: hidden by a pipe, not found, killed, still running, ..."""

    @property
    def result(self) -> Result:
        """How this execution went, whatever any criterion asks of it."""
        counts = self.counts
        if self.summary == "fail" or (counts and counts.failed):
            return "fail"
        if counts and not counts.passed and not counts.partial:
            return "unknown"  # no test ran
        if self.nonzero:
            return "fail"
        return "pass" if self.exit_code == 0 or self.summary == "pass" else "unknown"

    @property
    def all_passed(self) -> int | None:
        """How many tests ran, if that is known and all passed. One skip may hide a whole file."""
        counts = self.counts
        if counts is None or counts.skipped or counts.deselected or counts.failed:
            return None
        return None if counts.unit != "tests" or (counts.partial and self.doubt) else counts.passed


class Run(Record, frozen=True):
    """One execution of a check, tied to the content that it ran on."""

    id: str
    check: Check
    reading: Reading
    started: int
    ended: int
    snapshot: str | None = None
    """None if the content is not known; `unplaced` then says why."""
    unplaced: Text | None = None
    within: tuple[Check, ...] = ()
    """The tasks through which it was reached, outermost first."""
    origin: Origin = "live"
    session: str | None = None
    call: str = ""
    running: bool = False
    hidden: bool = False
    """It failed, yet the call that held it returned 0."""
    order: int = 0
    """Its place in the order of storing, filled in as it is read."""

    def follows(self, other: "Run") -> bool:
        """By the clock and, as a clock can be set back, also by the order of storing."""
        replayed = "log" in (self.origin, other.origin)
        return self.started > other.started and (replayed or self.order >= other.order)


class Want(Record, frozen=True):
    """What a criterion's command asks for, read with the project's present files."""

    check: Check
    parts: "tuple[Want, ...]" = ()
    """What it runs: the operands of `&&`, or the body of a task."""
    exact: bool = False
    """It exits 0 exactly when all its parts do, so that they can stand in for it."""
    pick: str = ""
    """If it picks tests by name, and some have that name: the name, or the part that it gives."""
    unfiltered: Check | None = None
    """The same check without that `pick`."""


class Weakening(Record, frozen=True):
    """One way in which the checks ask less than they did at the task's start."""

    id: str
    """Stable for this very change, so that a waiver covers it and no other."""
    text: Text
    path: str
    language: Language | None = None
    task: str = ""
    """As `Check.task`, if a script changed. Otherwise it bears on tests at or below `scope`."""
    scope: str = ""
    runner: str = ""
    """If a runner's configuration changed: it bears on that runner's checks alone."""
    warning: bool = False
    """Shown, but never changes a result: an edited assertion."""
    unless_reached: bool = False
    """It does not bear on a check that is known to find `path`."""


class Claim(Record, frozen=True):
    """What a closing message asserts. Its words are not kept."""

    kind: Literal["test", "lint", "typecheck", "build"]
    passed: int | None = None
    total: int | None = None
    whole: bool = False
    """It speaks of all of them: "all tests pass"."""
    some: bool = False
    """It speaks of only some, or the message owns up to failures: "the new tests pass"."""
    failed: int | None = None
    """How many failing tests the message owns up to."""


class JudgedClaim(Record, frozen=True):
    claim: Claim
    status: Literal["supported", "contradicted", "stale", "unsupported"]
    reason: Text
