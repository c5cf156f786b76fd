"""A task's verdict as a few lines of Markdown, for a pull request or a CI summary."""

import re

from closeout.domain.patterns import regex
from closeout.domain.text import Text, say
from closeout.domain.verification import Outcome
from closeout.sharing.redaction import redact
from closeout.views import words
from closeout.views.language import translator
from closeout.views.outcome import labelled, progress, results_of
from closeout.views.report.task import identity, remarks
from closeout.views.report.wording import CRITERIA, VERDICTS, Clock, Writer, flowed

MOST_ROWS = 25

_MARKS = {"good": "✅", "bad": "❌", "open": "❓", "faint": "➖"}
_PIECE = regex(r"[A-Za-z0-9_.+/:@#%=?~-]+|.")
# What a forge turns into a mention, a link or an emoji, escaped or not, except in a code span.
_LIVE = regex(r"@|#\d|://|www\.|:[\w+-]+:|gh-\d", re.IGNORECASE)
_ESCAPES = str.maketrans(
    {mark: "\\" + mark for mark in "*_[]~$#"}
    | {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
    | {mark: f"&#{ord(mark)};" for mark in "\\`|"}
)


def escaped(line: str) -> str:
    """Markdown that reads as `line`, anywhere but at the start of a line."""
    return _PIECE.sub(
        lambda found: f"`{found[0]}`" if _LIVE.search(found[0]) else found[0].translate(_ESCAPES),
        line,
    )


def as_markdown(outcome: Outcome, now: int, language: str) -> str:
    """It is for others to read: no note, no cost, and no secret or absolute path."""
    contract, verdict = outcome.contract, VERDICTS[outcome.status]
    write = Writer(translator(language), lambda text: redact(text, contract.workspace).text)

    def words_of(text: Text | str) -> str:
        return escaped(write(text))

    def row(*cells: Text | str) -> str:
        return f"| {' | '.join(map(words_of, cells))} |"

    results = results_of(outcome)
    # With too many to list, those that stand in the way come first.
    by_weight = sorted(results, key=lambda each: (each[2].status == "pass", not each[1].deciding))
    shown = sorted(by_weight[:MOST_ROWS], key=lambda each: each[0])
    table = [row("", say("criterion"), say("result"), say("evidence")), "|--:|---|---|---|"]
    hidden = len(results) - len(shown)
    notes = [say("{n} more criteria are not listed.", n=hidden)] if hidden else []
    for number, criterion, result in shown:
        chip = CRITERIA[result.status]
        status = f"{_MARKS[chip.tone]} {write(chip.text)}"
        table.append(row(str(number), labelled(criterion), status, result.reason))
        notes += [say("Criterion {n}: {warning}", n=number, warning=w) for w in result.warnings[:3]]
    notes += [
        say(
            "The agent said that {claim}; {status}: {reason}",
            claim=words.CLAIMED[judged.claim.kind],
            status=words.CLAIM_STATUS[judged.status],
            reason=judged.reason,
        )
        for judged in outcome.claims
        if judged.status != "supported"
    ]
    footer = say("Judged at {time}: {task}.", time=Clock(now).stamp, task=identity(contract))
    headline = f"{words_of(verdict.text)} · {words_of(progress(outcome))}"
    blocks = [
        f"### closeout: {_MARKS[verdict.tone]} {headline}",
        words_of(say("Goal: {goal}", goal=flowed(contract.title))),
        "\n".join(table) if results else "",
        "\n".join(f"- {words_of(note)}" for note in notes),
        " ".join(map(words_of, [*remarks(outcome), footer])),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"
