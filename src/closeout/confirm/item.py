"""A question and what became of it. The agent's own question is the only prose in here."""

from typing import Literal

from closeout.confirm.request import Level, Scope
from closeout.domain.record import Record

State = Literal["PENDING", "AWAITING_APPROVAL", "AWAITING_EXECUTION", "RESOLVED"]
Ending = Literal["kept", "declined", "verified", "claimed", "withdrawn", "superseded"]
"""`kept` is the user's wish, `declined` the table's. A change is `verified` only if the workspace
changed within the named paths; anything else that the agent says leaves it `claimed`."""
Method = Literal["requested", "insisted", "replaced", "proposed"]
"""Whose way won: the user's on merit or by insisting; the agent's instead, or for want of one."""


class Bounds(Record, frozen=True):
    """Files, folders or globs, relative to `root`."""

    root: str
    paths: tuple[str, ...] = ()
    protected: tuple[str, ...] = ()


class Baseline(Record, frozen=True):
    """The workspace's content when a change was allowed."""

    snapshot: str
    at: int
    ignored: tuple[tuple[str, str], ...] = ()
    """Named files that no snapshot covers, such as `.env`, each with a digest of its own."""
    unwatched: tuple[str, ...] = ()
    """Named paths in which a change would not be seen."""


class Change(Record, frozen=True):
    """The facts of a chosen candidate."""

    approach: str
    """A salted digest: it ties an approval to one approach without keeping its words."""
    method: Method
    scope: Scope
    side_effect_risk: Level
    approved: bool = False
    """The agent reports that the user accepted its risk."""


class Item(Record, frozen=True):
    """One round of one number."""

    session: str
    id: str
    round: int
    question: str
    current_state: str
    at: int
    """When it last changed."""
    workspace: str = ""
    contract: str | None = None
    state: State = "PENDING"
    revision: int = 0
    """Rises with each decision and carries on through later rounds, so an old one never fits."""
    quality: Level | None = None
    usage: Level | None = None
    change: Change | None = None
    bounds: Bounds | None = None
    baseline: Baseline | None = None
    ending: Ending | None = None
    attested: bool = False
    """The agent said how it checked the change. That is its word, and is not kept."""
    changed: tuple[str, ...] = ()
    """The first few files that changed in scope."""
    strayed: tuple[str, ...] = ()
    """The first few that changed outside it."""
    breached: tuple[str, ...] = ()
    """The first few protected files that had changed when a decision was dropped."""

    @property
    def open(self) -> bool:
        return self.state != "RESOLVED"

    @property
    def awaits_user(self) -> bool:
        return self.state in ("PENDING", "AWAITING_APPROVAL")

    @property
    def number(self) -> int:
        return int(self.id[1:])
