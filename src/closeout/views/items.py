"""Confirmation items: the agent's questions, and what became of them."""

from collections.abc import Sequence
from typing import Any

from closeout.confirm.item import Ending, Item, Method, State
from closeout.domain.text import Text, listing, say
from closeout.views import words
from closeout.views.page import Cell, Page, Span, Table, warning

MOST_SHOWN = 50

_STATES: dict[State | Ending, Span] = {
    "PENDING": Span(say("waits for your answer"), "open"),
    "AWAITING_APPROVAL": Span(say("waits for your approval"), "open"),
    "AWAITING_EXECUTION": Span(say("decided, not yet done"), "open"),
    "kept": Span(say("left as you wished"), "faint"),
    "declined": Span(say("your request was declined")),
    "verified": Span(say("changed, verified in scope"), "good"),
    "claimed": Span(say("changed, says the agent")),
    "withdrawn": Span(say("withdrawn"), "faint"),
    "superseded": Span(say("superseded"), "faint"),
}
_METHODS: dict[Method, Text] = {
    "replaced": say("the agent's method replaced yours"),
    "insisted": say("by your method, as you insisted"),
}


def page(items: Sequence[Item], now: int, *, brief: bool = False) -> Page:
    """`brief` gives only the numbers of the open ones, for a reply that a host will log."""
    if brief:
        ids = [item.id for item in items if item.open]
        return [say("Open questions: {ids}", ids=listing(ids, MOST_SHOWN))] if ids else []
    if not items:
        return []
    rows = [row for item in shown(items) for row in _rows(item, now)]
    hidden = max(len(items) - MOST_SHOWN, 0)
    more = [say("{count} older ones are in --json.", count=hidden)] if hidden else []
    return [Span(say("The agent's questions"), "strong"), Table(rows, indent=2), *more]


def shown(items: Sequence[Item]) -> list[Item]:
    """As many as there is room for, in their order. Open ones are kept first, then the newest."""
    kept = set(sorted(items, key=lambda item: (item.open, item.at))[-MOST_SHOWN:])
    return [item for item in items if item in kept]


def standing(item: Item) -> Span:
    return _STATES[item.ending or item.state]


def remarks(item: Item) -> list[Text]:
    """What the user would not learn from its standing alone."""
    found = [_METHODS[item.change.method]] if item.change and item.change.method in _METHODS else []
    if item.breached:
        found.append(say("protected, yet changed: {paths}", paths=listing(item.breached)))
    if item.strayed:
        found.append(say("also changed, outside its scope: {paths}", paths=listing(item.strayed)))
    return found


def data(items: Sequence[Item]) -> list[dict[str, Any]]:
    return [
        {
            "id": item.id,
            "round": item.round,
            "session": item.session,
            "question": item.question,
            "current_state": item.current_state,
            "state": item.state,
            "ending": item.ending,
            "method": item.change.method if item.change else None,
            "approval_reported": bool(item.change and item.change.approved),
            "evidence_reported": item.attested,
            "changed": item.changed,
            "strayed": item.strayed,
            "breached": item.breached,
            "at": item.at,
        }
        for item in items
    ]


def _rows(item: Item, now: int) -> list[list[Cell]]:
    below: list[list[Cell]] = [["", "", "", warning(remark)] for remark in remarks(item)]
    when = Span(words.ago(item.at, now), "faint")
    return [[item.id, standing(item), when, item.question], *below]
