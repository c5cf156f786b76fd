"""What one step of the state machine is given, and what it gives back."""

from collections.abc import Sequence

from msgspec.structs import replace

from closeout.confirm import guidance
from closeout.confirm.bounds import Changes
from closeout.confirm.item import Baseline, Bounds, Ending, Item
from closeout.confirm.result import Refusal, Result
from closeout.domain.record import Record
from closeout.domain.text import listing

PATHS_KEPT = 10


class Call(Record, frozen=True):
    """Whose call of the tool this is, and when."""

    session: str
    now: int
    salt: bytes = b""
    workspace: str = ""
    contract: str | None = None


class Seen(Record, frozen=True):
    """What was seen of the workspace for one request."""

    bounds: Bounds | None = None
    """The paths that hold if this request allows a change."""
    baseline: Baseline | None = None
    """Their present content. None if no snapshot could be taken."""
    changes: Changes | None = None
    """Since the item's baseline. None if it has none, or they could not be compared."""
    unmatched: tuple[str, ...] = ()
    """Protected paths under which there is no file: perhaps misspelt."""
    fault: str = ""
    """Why the workspace could not be read."""


class Step(Record, frozen=True):
    result: Result
    writes: tuple[Item, ...] = ()


def refuse(code: Refusal, item: Item | None = None, detail: str = "") -> Step:
    cause, advice = guidance.REFUSALS[code]
    result = Result(
        status="NOT_APPLICABLE",
        round=item.round if item else None,
        selection_reason=f"{code}: {cause.format(detail)}",
        notes=advice,
    )
    return Step(result)


def closed(item: Item, ending: Ending) -> Item:
    return replace(item, state="RESOLVED", ending=ending, baseline=None)


def released(item: Item, seen: Seen) -> tuple[Item, tuple[str, ...]]:
    """The item without its decision, and a warning if that decision had been broken.

    Dropping a decision is always allowed, since someone else may have touched the protected
    file. It does not wipe the slate: the breach stays on the record.
    """
    breached = seen.changes.protected if seen.changes else ()
    kept = tuple(dict.fromkeys(item.breached + breached))[:PATHS_KEPT]
    fresh = replace(
        item,
        state="PENDING",
        change=None,
        baseline=None,
        ending=None,
        attested=False,
        changed=(),
        strayed=(),
        breached=kept,
    )
    return fresh, (guidance.BREACHED.format(paths=named(breached)),) if breached else ()


def named(paths: Sequence[str]) -> str:
    return str(listing(paths, PATHS_KEPT))
