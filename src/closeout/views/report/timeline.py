"""A task's timeline, entry by entry."""

from collections.abc import Sequence
from typing import NamedTuple

from closeout.domain.claims.judging import how_it_went
from closeout.domain.contract import Contract, Disposition
from closeout.domain.sessions import Turn
from closeout.domain.text import Text, listing, say
from closeout.domain.verification import Outcome
from closeout.service.reporting.timeline import Edited, Happening, Ran, Timeline, Verified, time_of
from closeout.views import words
from closeout.views.outcome import progress, results_of
from closeout.views.report.wording import CLAIMS, DISPOSITIONS, VERDICTS, Chip, Clock, Tone, flowed

_HOW = {"added": say("added"), "changed": say("changed"), "removed": say("removed")}
_ORIGINS = {
    "live": say("by the agent"),
    "log": say("from the agent's log"),
    "person": say("with closeout run"),
    "active": say("by closeout"),
}
_TONES: dict[str, Tone] = {"pass": "good", "fail": "bad", "unknown": "open"}


class Entry(NamedTuple):
    icon: str
    tone: Tone
    title: Text | str
    """A `str` is a command."""
    lines: Sequence[Text | str] = ()
    chips: Sequence[Chip] = ()
    files: Sequence[tuple[Text, str, bool]] = ()
    """How each changed, its path, and whether it outdates evidence."""
    more: Text | None = None
    aside: Text | None = None
    anchor: str = ""
    matters: bool = False
    """The verdict rests on it, so it is never folded away."""
    day: str = ""
    time: str = ""
    """An edit has none: it is only known to lie between its neighbours."""


def entries(timeline: Timeline, outcome: Outcome, clock: Clock) -> list[Entry]:
    def timed(entry: Entry, at: int) -> Entry:
        return entry._replace(day=clock.day(at), time=clock.time(at))

    found = [
        _edit(each) if isinstance(each, Edited) else timed(_entry(each, outcome), time_of(each))
        for each in timeline.entries
    ]
    verdict = VERDICTS[outcome.status]
    now = Entry("now", verdict.tone, say("Now"), [progress(outcome)], [verdict], matters=True)
    return [*found, timed(now, clock.now)]


def _entry(happening: Happening, outcome: Outcome) -> Entry:
    match happening:
        case Contract():
            return Entry("flag", "plain", say("The task started"))
        case Ran():
            return _run(happening, outcome)
        case Turn(standing=standing):
            chips = [
                Chip(
                    say(
                        "{claim}: {status} at the time",
                        claim=words.CLAIMED[kind],
                        status=CLAIMS[status].text,
                    ),
                    "plain" if status == "supported" else CLAIMS[status].tone,
                )
                for kind, status in standing.items()
            ]
            return Entry("speech", "plain", say("The agent claimed"), chips=chips)
        case Verified(verification=verification, holds=holds):
            chip = VERDICTS[verification.status if holds else "outdated"]
            met = sum(result.status == "pass" for result in verification.results)
            total = len(verification.results)
            then = say("{met} of {total} criteria were met then", met=met, total=total)
            return Entry("lens", "plain", say("Verification"), [then], [chip])
        case Disposition(status=status, note=note):
            lines = [flowed(note)] if note else []
            return Entry("person", "plain", say("Your verdict"), lines, [DISPOSITIONS[status]])


def _run(ran: Ran, outcome: Outcome) -> Entry:
    run, results = ran.run, results_of(outcome)
    used = [str(number) for number, _, result in results if run.id in result.evidence]
    stale = [str(number) for number, _, result in results if run.id in result.stale]
    counts = bool(used) or (ran.current and not stale)
    chips = []
    if used:
        chips.append(
            Chip(say("evidence for criterion {numbers}", numbers=listing(used, 8)), "plain")
        )
    if stale:
        chips.append(Chip(say("stale for criterion {numbers}", numbers=listing(stale, 8)), "stale"))
    elif not counts and run.snapshot:
        chips.append(Chip(say("on earlier content"), "stale"))
    lines = [say("it is still running") if run.running else how_it_went(run.reading)]
    if run.hidden:
        lines.append(say("It failed, yet the call that held it returned 0."))
    if run.unplaced and not run.running:
        lines.append(run.unplaced)
    aside = _ORIGINS[run.origin]
    if run.within:
        aside = say("{origin}, through {task}", origin=aside, task=run.within[0].label)
    tone = _TONES[run.reading.result]
    tone = "stale" if tone == "good" and not counts else tone
    cited = bool(used or stale)
    anchor = f"run-{run.id}"
    return Entry(
        tone, tone, run.check.label, lines, chips, aside=aside, anchor=anchor, matters=cited
    )


def _edit(edit: Edited) -> Entry:
    numbers = listing(map(str, edit.outdates), 8)
    why = Chip(say("outdates the evidence for criterion {numbers}", numbers=numbers), "stale")
    hidden = edit.count - len(edit.files)
    return Entry(
        "pencil",
        "stale" if edit.outdates else "plain",
        say("1 file changed") if edit.count == 1 else say("{n} files changed", n=f"{edit.count:,}"),
        chips=[why] if edit.outdates else [],
        files=[(_HOW[file.how], file.path, file.outdates) for file in edit.files],
        more=say("and {n} more", n=hidden) if hidden else None,
        matters=bool(edit.outdates),
    )
