"""Answers the web page: what to show, after doing what the user pressed."""

import time

import msgspec

from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, say
from closeout.service.confirming import confirmations
from closeout.service.context import Context
from closeout.service.judging import verifying
from closeout.service.tasks import criteria
from closeout.views import language
from closeout.views import panel as view
from closeout.views.panel import Panel, Press

SHORTEST_PAUSE_MS = 2_000
LONGEST_PAUSE_MS = 30_000
REST_PER_WORK = 20

_LOCKED = say(
    "This version of DSH has no login. To use the buttons, open the link that closeout printed "
    "in DSH's terminal."
)


def answer(ctx: Context, began: int, locale: str, press: object, *, locked: bool) -> object:
    """`began` is when the session did. A `locked` page has not shown that it is the user's."""
    started, setting, refusal = time.thread_time(), "auto", None
    try:
        setting = ctx.config.language
        if press is not None:
            refusal = _LOCKED if locked else _try(ctx, began, press)
        panel = _present(ctx, began)
    except CloseoutError as error:
        panel = view.fault(error.text)
    chosen = language.chosen(setting, locale)
    reply = {
        "panel": panel,
        "refusal": refusal,
        "locked": _LOCKED if locked and view.presses(panel) else None,
        "cancel": say("Cancel"),
        "unreachable": view.fault(say("closeout is not answering. Run `closeout doctor`.")),
    }
    return {
        "view": view.drawn(reply, language.translator(chosen)),
        "language": chosen,
        "pause": pause_after(time.thread_time() - started),
    }


def pause_after(seconds: float) -> int:
    """The milliseconds until the page asks again: a large workspace is looked at less often."""
    return min(max(int(seconds * 1000 * REST_PER_WORK), SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS)


def _present(ctx: Context, began: int) -> Panel:
    outcome = verifying.current(ctx, began)
    asked = confirmations.of_interest(ctx, outcome.contract.id if outcome else None)
    return view.panel(outcome, asked, ctx.now())


def _try(ctx: Context, began: int, sent: object) -> Text | None:
    """Only a button that the panel would show at this moment works. Returns why it did not."""
    try:
        press = msgspec.convert(sent, Press)
    except msgspec.ValidationError as error:
        return say("The panel has no such button: {cause}", cause=str(error))
    if press not in view.presses(_present(ctx, began)):
        return say("That has changed since it was shown. Look at it again.")
    try:
        match press.verb:
            case "accept":
                verifying.dispose(ctx, "accepted", press.task)
            case "reject":
                verifying.dispose(ctx, "rejected", press.task)
            case "confirm":
                criteria.confirm(ctx, press.criterion, press.task)
            case "waive":
                criteria.waive(ctx, press.criterion, press.task, shown=press.shown)
    except CloseoutError as error:
        return error.text
    return None
