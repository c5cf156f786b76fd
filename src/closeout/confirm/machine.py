"""The life of an item.

register ─▶ PENDING ─ decide ─▶ AWAITING_EXECUTION ─ complete ─▶ RESOLVED
                        ├─▶ AWAITING_APPROVAL ─ decide ─▶ AWAITING_EXECUTION
                        └─▶ RESOLVED (a keep)
"""

from collections.abc import Mapping

from msgspec.structs import replace

from closeout.confirm import guidance
from closeout.confirm.arguments import item_id
from closeout.confirm.completing import complete
from closeout.confirm.deciding import decide
from closeout.confirm.item import Item
from closeout.confirm.request import MOST_ITEMS, Request
from closeout.confirm.result import Result
from closeout.confirm.step import Call, Seen, Step, closed, refuse, released

Book = Mapping[str, Item]
"""The latest round of each of a session's numbers, the least recently changed first."""


def advance(book: Book, request: Request, call: Call, seen: Seen) -> Step:
    """Apply one request. Its `writes` are the only way in which an item changes."""
    id = item_id(request.confirmation_id)
    known = remembered(book)
    item = known.get(id or "")
    if not call.session:
        step = refuse("NO_CALLING_SESSION")
    elif not id:
        step = refuse(
            "INVALID_CONFIRMATION_ID" if request.confirmation_id else "EMPTY_CONFIRMATION_ID"
        )
    elif request.action == "register":
        step = _register(book, id, request, call, seen)
    elif not item:
        step = refuse("UNKNOWN_CONFIRMATION_ITEM")
    elif request.action == "decide":
        step = decide(item, request, call, seen)
    elif request.action == "complete":
        step = complete(item, request, seen, known.values())
    else:
        step = _withdraw(item, seen)

    writes = tuple(replace(one, at=call.now) for one in step.writes)
    item = writes[-1] if writes else item
    after = sorted(remembered(written(book, writes)).values(), key=lambda one: one.number)
    result = replace(
        step.result,
        confirmation_id=id or request.confirmation_id,
        states={one.id: one.state for one in after},
        current_state=item.current_state if item else request.current_state,
        original_confirmation=item.question if item else request.original_confirmation,
        user_reply=request.user_reply or None,
        user_goal=request.user_goal or None,
    )
    if item and result.status != "NOT_APPLICABLE":
        result = replace(
            result,
            confirmation_state=item.state,
            round=item.round,
            do_not_change=result.do_not_change or item.current_state,
        )
    return Step(result, writes)


def written(book: Book, writes: tuple[Item, ...]) -> Book:
    latest = {item.id: item for item in writes}
    return {id: item for id, item in book.items() if id not in latest} | latest


def remembered(book: Book) -> Book:
    """The open items, and as many of the most recently closed as there is room for."""
    done = [id for id, item in book.items() if not item.open]
    displaced = set(done[: max(0, len(book) - MOST_ITEMS)])
    return {id: item for id, item in book.items() if id not in displaced}


def _register(book: Book, id: str, request: Request, call: Call, seen: Seen) -> Step:
    question = request.original_confirmation
    if not question:
        return refuse("EMPTY_QUESTION")
    writes: tuple[Item, ...] = ()
    warnings: tuple[str, ...] = ()
    if (known := remembered(book).get(id)) and known.open:
        if not request.supersede:
            return refuse("CONFIRMATION_ID_STILL_OPEN", known, known.question)
        dropped, warnings = released(known, seen)
        writes = (closed(dropped, "superseded"),)
    elif known and known.question == question and known.ending != "withdrawn":
        return refuse("ITEM_ALREADY_RESOLVED", known)
    elif sum(item.open for item in book.values()) >= MOST_ITEMS:
        return refuse("TOO_MANY_OPEN_ITEMS")
    last = book.get(id)
    item = Item(
        session=call.session,
        id=id,
        round=last.round + 1 if last else 1,
        question=question,
        current_state=request.current_state or "",
        at=call.now,
        workspace=call.workspace,
        contract=call.contract,
        revision=last.revision if last else 0,
    )
    result = Result(status="REGISTERED", warnings=warnings, notes=guidance.REGISTERED)
    return Step(result, (*writes, item))


def _withdraw(item: Item, seen: Seen) -> Step:
    if not item.open:
        return refuse("ITEM_ALREADY_RESOLVED", item)
    dropped, warnings = released(item, seen)
    result = Result(
        status="REGISTERED",
        selection_reason="Withdrawn. The number is free.",
        warnings=warnings,
        tell_user=guidance.WITHDRAWN,
    )
    return Step(result, (closed(dropped, "withdrawn"),))
