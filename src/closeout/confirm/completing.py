"""The `complete` step. Only the workspace can verify a change; the agent's word is a claim."""

from collections.abc import Iterable
from typing import Literal

from msgspec.structs import replace

from closeout.confirm import guidance
from closeout.confirm.bounds import Changes
from closeout.confirm.item import Item
from closeout.confirm.request import Request
from closeout.confirm.result import Result
from closeout.confirm.step import PATHS_KEPT, Seen, Step, closed, named, refuse
from closeout.domain.paths import matches


def complete(item: Item, request: Request, seen: Seen, others: Iterable[Item]) -> Step:
    if item.awaits_user:
        return refuse("ITEM_NOT_AWAITING_EXECUTION", item, item.state)
    if request.decision_revision not in (None, item.revision):
        return refuse("STALE_DECISION_REVISION", item, str(item.revision))
    if not item.open:
        reason = f"Already closed as {item.ending}. Nothing was recorded."
        return Step(Result(status="REGISTERED", selection_reason=reason))

    scope = item.bounds.paths if item.bounds else ()
    unwatched = item.baseline.unwatched if item.baseline else ()
    changes = seen.changes or Changes()
    if changes.protected:
        return refuse("PROTECTED_PATH_CHANGED", item, named(changes.protected))
    may_have_changed = changes.inside or changes.generated or set(scope) & set(unwatched)
    if seen.changes and scope and not may_have_changed:
        return refuse("NOTHING_IN_SCOPE_CHANGED", item, named(scope))

    doubts = {
        "decide named no paths": not scope,
        "the workspace could not be compared": not seen.changes,
        f"changes in {named(unwatched)} cannot be seen": unwatched,
        "only a check's own output changed in scope": not changes.inside,
        f"{named(item.breached)} changed while protected": item.breached,
    }
    doubt = next((doubt for doubt, holds in doubts.items() if holds), None)
    ending: Literal["verified", "claimed"] = "claimed" if doubt else "verified"
    strayed = _unexplained(changes.outside, item, others) if scope else ()
    result = Result(
        status="REGISTERED",
        completion=ending,
        selection_reason=guidance.completion(doubt, attested=bool(request.evidence)),
        changed_paths=changes.inside[:PATHS_KEPT] or None,
        warnings=(guidance.STRAYED.format(paths=named(strayed)),) if strayed else (),
        notes=guidance.COMPLETED,
    )
    item = replace(
        closed(item, ending),
        attested=bool(request.evidence),
        changed=changes.inside[:PATHS_KEPT],
        strayed=strayed[:PATHS_KEPT],
    )
    return Step(result, (item,))


def _unexplained(outside: Iterable[str], item: Item, others: Iterable[Item]) -> tuple[str, ...]:
    """Those that are not in the scope of an item that was being carried out at the same time."""
    allowed = [
        path
        for other in others
        if other.bounds and other.change and not other.awaits_user
        if other.open or other.at >= item.at
        for path in other.bounds.paths
    ]
    return tuple(path for path in outside if not matches(path, allowed))
