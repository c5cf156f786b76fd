"""The badge and the panel in a host's web page. The page only draws what is put together here."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from closeout.confirm.item import Item
from closeout.domain.contract import Criterion, Manual
from closeout.domain.evidence import JudgedClaim
from closeout.domain.record import Record
from closeout.domain.text import Text, say
from closeout.domain.verification import Judgement, Outcome
from closeout.views import items, words
from closeout.views import outcome as view
from closeout.views.page import Cell, Span, warning
from closeout.views.terminal import printable


class Press(Record, frozen=True):
    """What a button does, tied to what the user had before them."""

    verb: Literal["accept", "reject", "confirm", "waive"]
    task: str
    revision: int
    criterion: str = ""
    shown: tuple[str, ...] = ()


class Button(NamedTuple):
    label: Text
    press: Press
    question: Text | None = None
    """Asked before it takes effect."""


class Row(NamedTuple):
    mark: Cell
    name: Cell
    lines: Sequence[Cell] = ()
    buttons: Sequence[Button] = ()


class Section(NamedTuple):
    heading: Text
    rows: Sequence[Row]


class Panel(NamedTuple):
    """Without a badge, the page shows nothing."""

    badge: Sequence[Cell] = ()
    title: Cell = ""
    sections: Sequence[Section] = ()
    notes: Sequence[Cell] = ()
    buttons: Sequence[Button] = ()


def panel(outcome: Outcome | None, asked: Sequence[Item], now: int) -> Panel:
    waiting = sum(item.open for item in asked)
    count = [Span(say("open questions: {count}", count=waiting), "open")] if waiting else []
    rows = [_question(item) for item in items.shown(asked)]
    questions = [Section(say("The agent's questions"), rows)] if rows else []
    if outcome is None:
        return Panel(count, sections=questions)
    contract, disposition = outcome.contract, outcome.disposition
    badge: list[Cell] = [words.verdict(outcome.status), view.progress(outcome), *count]
    if any(judged.status == "contradicted" for judged in outcome.claims):
        badge.append(Span(say("a claim is contradicted"), "bad"))
    if contract.author == "agent":
        badge.append(Span(say("the agent's own criteria"), "open"))
    if disposition.status != "none":
        badge.append(words.DISPOSITION[disposition.status])
    sections = [
        Section(
            say("Criteria"),
            [_criterion(outcome, *entry, now) for entry in view.results_of(outcome)],
        ),
        Section(say("What the agent claimed"), [_claim(judged) for judged in outcome.claims]),
        *questions,
    ]
    return Panel(
        badge,
        contract.title,
        [section for section in sections if section.rows],
        view.notes(replace(outcome, claims=())),
        list(_verdict_buttons(outcome)),
    )


def fault(cause: Text) -> Panel:
    return Panel([Span(say("no verdict"), "open")], notes=[cause])


def presses(shown: Panel) -> set[Press]:
    rows = (row for section in shown.sections for row in section.rows)
    buttons = (*shown.buttons, *(button for row in rows for button in row.buttons))
    return {button.press for button in buttons}


def drawn(part: object, translate: Callable[[str], str]) -> object:
    """Any part of a panel as JSON, in which every cell is `{text, style}`."""
    match part:
        case Span(text, style):
            plain = text.render(translate) if isinstance(text, Text) else text
            return {"text": printable(plain), "style": style}
        case Text() | str():
            return drawn(Span(part), translate)
        case Panel() | Section() | Row() | Button():
            return drawn(part._asdict(), translate)
        case dict():
            return {key: drawn(value, translate) for key, value in part.items()}
        case list() | tuple():
            return [drawn(value, translate) for value in part]
        case _:
            return part


def _criterion(
    outcome: Outcome, number: int, criterion: Criterion, result: Judgement, now: int
) -> Row:
    where = outcome.contract.id, outcome.contract.revision, criterion.id
    buttons = []
    if result.waivable:
        question = say("Waive what is listed here? A later change is not covered.")
        buttons.append(Button(say("Waive"), Press("waive", *where, result.waivable), question))
    elif isinstance(criterion.spec, Manual) and result.status in ("unknown", "fail"):
        buttons.append(Button(say("Confirm"), Press("confirm", *where)))
    if buttons:  # that step is the button's command
        result = replace(result, user_step=None)
    symbol, style = words.MARK[result.status]
    lines = view.explained(result, now)
    return Row(Span(f"{symbol} {number}", style), view.labelled(criterion), lines, buttons)


def _claim(judged: JudgedClaim) -> Row:
    status = {"supported": "pass", "contradicted": "fail"}.get(judged.status, "unknown")
    line = say("{status}: {reason}", status=words.CLAIM_STATUS[judged.status], reason=judged.reason)
    return Row(Span(*words.MARK[status]), words.CLAIMED[judged.claim.kind], [line])


def _question(item: Item) -> Row:
    remarks = map(warning, items.remarks(item))
    return Row(Span(item.id, "faint"), item.question, [items.standing(item), *remarks])


def _verdict_buttons(outcome: Outcome) -> Iterator[Button]:
    where = outcome.contract.id, outcome.contract.revision
    shown = tuple(result.status for _, _, result in view.results_of(outcome))
    if outcome.disposition.status != "rejected":
        yield Button(say("Reject"), Press("reject", *where, shown=shown))
    if outcome.disposition.status != "accepted":
        yield Button(say("Accept"), Press("accept", *where, shown=shown))
