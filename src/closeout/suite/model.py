"""What is remembered of a test file, a configuration or a script: names, digests and counts."""

from typing import Literal

from closeout.domain.evidence import Check, Language
from closeout.domain.record import Record

VERSION = 7
"""Changes whenever the same file would be outlined differently."""
EARLIER_VERSIONS = (6,)
"""Their outlines still serve as a task's start. What they overlooked is taken for new."""
ALWAYS = "always"
"""In `Case.skips`: skipped on no condition."""
BY_MARK = "@"
"""In the `Setting.name` of a hook: it skips only the tests with the mark that follows."""
THE_TEST = "*"
"""In `StandIn.target`: the module of whichever test is running."""


class Case(Record, frozen=True):
    """One test. Its digests ignore layout, comments and the style of quotes."""

    name: str
    """With the classes or groups around it, joined by ` > `."""
    body: str = ""
    shape: str = ""
    """The body without its identifiers, which survives renaming the code under test."""
    calls: tuple[str, ...] = ()
    """What it calls, assertions aside."""
    inputs: tuple[str, ...] = ()
    """The literal arguments of its first calls."""
    helpers: tuple[str, ...] = ()
    """What it calls that its own file defines."""
    uses: tuple[str, ...] = ()
    """The decorators, fixtures and base classes that it takes from other files."""
    assertions: tuple[str, ...] = ()
    """Those that can fail it, with those of the helpers in its file."""
    muted: tuple[str, ...] = ()
    """Those that cannot: always true, never reached, or caught."""
    guarded: tuple[str, ...] = ()
    """Those that are made on some condition, as they would be without it."""
    exits: int = 0
    """Conditional returns that come before an assertion."""
    skips: tuple[str, ...] = ()
    """The conditions on which it is skipped or expected to fail."""
    rows: tuple[str, ...] = ()
    """Its parameter sets, table rows and subtests."""
    marks: tuple[str, ...] = ()
    """Names of the marks and tags by which a runner can select it."""
    collected: bool = True
    """False if its class, or a later test of the same name, keeps the runner from it."""
    inherited: bool = False
    """It stands for the tests of a base class in another file, of which there may be none."""


Rule = Literal["loosens", "tightens", "level", "includes", "excludes", "members"]


class Setting(Record, frozen=True):
    """One thing in a configuration that decides how much a runner asks.

    - `loosens`: each of `values` asks less, as an ignored rule does.
    - `tightens`: each asks more, as a selected rule does.
    - `level`: a greater `level` asks more, as a coverage threshold does; `values` say where.
    - `includes`, `excludes`: `values` are globs, relative to the file's folder.
    - `members`: as `includes`, but having none narrows nothing that was there: a workspace's list.

    A value covers those that begin with it, as the rule `E` covers `E501`.
    """

    runner: str
    name: str
    rule: Rule
    values: tuple[str, ...] = ()
    level: float = 0
    default: float | None = None
    """The level without this setting; None if that is not known."""
    language: Language | None = None
    tests: bool = True
    """Its globs choose among test files, and not among all source files."""


class Step(Record, frozen=True):
    """One command of a task."""

    check: Check
    decisive: bool = True
    """If it fails, so does the task."""
    guards: int = 0
    """How many conditions stand between the task's start and this command."""
    lenient: bool = False
    """An argument makes it check nothing, or exit 0 whatever it finds."""
    negated: bool = False
    """The task fails if it succeeds, as with a search for something forbidden."""
    calls: str = ""
    """The task or script that it runs, if it is one: `package.json#unit`, `check.sh#`."""


class Task(Record, frozen=True):
    steps: tuple[Step, ...] = ()
    """The commands that can be reached and may check something."""
    followed: bool = False
    """Its tool's rules for it were understood, and not only its text."""


class Program(Record, frozen=True):
    """A check that is written in Python or JavaScript, and run as a script."""

    traps: tuple[str, ...] = ()
    """The statements by which it can fail, and the rows of the tables that they go through."""
    launches: tuple[str, ...] = ()
    """Those by which it starts another program, or a runner."""
    bypasses: int = 0
    """Early exits with success."""


class StandIn(Record, frozen=True):
    """Something that set-up code replaces for tests. It need not be the project's."""

    target: str
    """A module's path, or how that ends, and then the names within it: `app/calc/mul`."""
    via: str = ""
    """The fixture, function, class or set-up file that does it, unless every test gets it."""


class Outline(Record, frozen=True):
    language: Language | None = None
    tests: tuple[Case, ...] = ()
    settings: tuple[Setting, ...] = ()
    helpers: tuple[Case, ...] = ()
    """In a file without tests: what it defines for the tests of other files."""
    tasks: dict[str, Task] = {}  # noqa: RUF012 - msgspec copies an empty default
    program: Program | None = None
    stand_ins: tuple[StandIn, ...] = ()
    unreadable: str = ""
    """A digest of the content, if it could not be outlined."""
