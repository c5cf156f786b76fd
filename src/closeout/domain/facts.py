"""All that a verdict is drawn from, beside the contract."""

from collections.abc import Mapping

from closeout.domain.contract import Disposition
from closeout.domain.evidence import Counts, Language, Run, Want, Weakening
from closeout.domain.notes import Note
from closeout.domain.record import Record
from closeout.domain.rules import Rules
from closeout.domain.text import Text


class FileSeen(Record, frozen=True):
    exists: bool
    digest: str | None = None


class SchemaChecked(Record, frozen=True):
    violations: tuple[str, ...]
    """Where in the document, as JSON pointers."""


class PathsChanged(Record, frozen=True):
    paths: tuple[str, ...]
    """Since the task's start."""


class ReportRead(Record, frozen=True):
    counts: Counts
    written: int


class Unseen(Record, frozen=True):
    why: Text


Look = FileSeen | SchemaChecked | PathsChanged | ReportRead | Unseen
"""What was seen in the workspace for one criterion."""


class Suite(Record, frozen=True):
    """The project's tests as they are now."""

    files: Mapping[str, Language] = {}
    commands: tuple[tuple[str, Want], ...] = ()
    """The commands by which the project itself runs them."""
    original_tasks: frozenset[str] = frozenset()
    """Of the tasks that runs went through, those that existed at the task's start."""
    weakenings: tuple[Weakening, ...] = ()
    sizes: Mapping[str, int] = {}
    """For some of the files, how many tests they are sure to hold."""


class Facts(Record, frozen=True):
    now: int
    runs: tuple[Run, ...] = ()
    """Oldest first."""
    lost: tuple[Run, ...] = ()
    """All that is known of the runs whose record or snapshot was damaged, or never stored."""
    changes: Mapping[str, tuple[str, ...]] = {}
    """For each run's snapshot, the paths that differ now, harmless changes aside."""
    outside: Mapping[str, int] = {}
    """When files last changed that the workspace only links to, as far as runs came before."""
    blind: Text | None = None
    """Why the present content is not known, if it is not."""
    baseline: str | None = None
    started: int = 0
    """When the task did."""
    wants: Mapping[str, Want] = {}
    """By criterion id."""
    looks: Mapping[str, Look] = {}
    """By criterion id."""
    suite: Suite = Suite()
    disposition: Disposition = Disposition()
    notes: tuple[Note, ...] = ()
    """Those that are linked to a criterion, oldest first."""
    troubles: Mapping[str, Text] = {}
    """Why closeout's own attempt to run a check gave no evidence, by criterion id."""
    rules: Rules = Rules()
