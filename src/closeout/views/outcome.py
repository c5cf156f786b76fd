"""An outcome: as a page, as one line, and as data."""

from typing import Any

from closeout.domain.contract import Contract, Criterion, Manual
from closeout.domain.evidence import JudgedClaim
from closeout.domain.text import Text, say
from closeout.domain.verification import Judgement, Outcome
from closeout.domain.wording import described
from closeout.views import words
from closeout.views.page import Cell, Page, Span, Table, warning


def results_of(outcome: Outcome) -> list[tuple[int, Criterion, Judgement]]:
    """Each criterion, numbered, with its result in the outcome's verification."""
    results = {r.criterion: r for r in outcome.verification.results} if outcome.verification else {}
    if outcome.outdated:
        results = {
            id: Judgement(
                "unknown", say("when last verified: {result}", result=words.CRITERION[r.status])
            )
            for id, r in results.items()
        }
    unverified = Judgement("unknown", say("not verified yet"))
    return [
        (number, criterion, results.get(criterion.id, unverified))
        for number, criterion in enumerate(outcome.contract.criteria, 1)
    ]


def progress(outcome: Outcome) -> Text:
    results = [result for _, _, result in results_of(outcome)]
    met = sum(result.status == "pass" for result in results)
    return say("{met} of {total} criteria met", met=met, total=len(results))


def next_step(result: Judgement) -> Text | None:
    return say("run: {command}", command=result.command) if result.command else result.user_step


def page(outcome: Outcome, now: int, *, brief: bool = False) -> Page:
    """`brief` leaves out all that the user wrote or decided, for a reply that a host will log."""
    return _page(_heading(outcome), outcome, notes(outcome), now, brief)


def pending_page(stored: Outcome, present: Outcome, now: int, *, brief: bool = False) -> Page:
    """For a task whose verification is missing or outdated: how its criteria stand at present."""
    why = (
        say("! the last verification no longer holds: {why}", why=stored.outdated)
        if stored.outdated
        else say("! this task has not been verified yet")
    )
    step = say(
        "→ closeout verify, which would now say: {verdict}", verdict=words.VERDICT[present.status]
    )
    below = [*_cautions(present), Span(why, "open"), step]
    return _page(_heading(stored), present, below, now, brief)


def _heading(outcome: Outcome) -> Span:
    return Span(say("outdated"), "open") if outcome.outdated else words.verdict(outcome.status)


def _page(verdict: Span, outcome: Outcome, below: list[Cell], now: int, brief: bool) -> Page:
    contract = outcome.contract
    title = [] if brief else [Span(contract.title, "strong")]
    count = [progress(outcome)] if contract.criteria and not outcome.outdated else []
    rows = [row for entry in results_of(outcome) for row in _rows(*entry, now, brief)]
    if brief:
        id = short_id(contract)
        below.append(say("Full view: the panel, or `closeout status {id}` in a terminal", id=id))
    return [
        Table([[verdict, *title, *count]]),
        Table(rows, indent=2),
        Table([[note] for note in below], indent=2),
    ]


def notes(outcome: Outcome) -> list[Cell]:
    """What to know beside the criteria, such as a claim that the evidence does not bear out."""
    found = _cautions(outcome)
    if not outcome.contract.criteria:
        found.append(say("No criteria yet. Add one, such as: closeout criterion add-test"))
    elif outcome.verification is None:
        found.append(say("→ closeout verify"))
    elif outcome.status == "passed" and not outcome.outdated:
        found.append(
            Span(say("These criteria are evidenced. The rest is yours to judge."), "faint")
        )
    return found


def _cautions(outcome: Outcome) -> list[Cell]:
    found: list[Cell] = [_claim(claim) for claim in outcome.claims if claim.status != "supported"]
    if outcome.outdated:
        found.insert(0, Span(say("! {why} → closeout verify", why=outcome.outdated), "open"))
    elif outcome.verification and outcome.verification.shortfall:
        found.append(warning(outcome.verification.shortfall))
    if outcome.contract.author == "agent":
        found.append(Span(say("! the agent wrote this contract, not you"), "open"))
    return found


def axes(outcome: Outcome, now: int) -> Page:
    contract, disposition, last = outcome.contract, outcome.disposition, outcome.verification
    rows: list[list[Text | str]] = [
        [say("task"), say("{id}, revision {n}", id=contract.id, n=contract.revision)],
        [say("execution"), words.EXECUTION[outcome.execution]],
        [say("verified"), words.ago(last.at, now) if last else say("never")],
        [say("your verdict"), words.DISPOSITION[disposition.status]],
        [say("your note"), disposition.note] if disposition.note else [],
        [say("strength of evidence"), words.STRENGTH[outcome.strength]],
        [say("data"), words.ELIGIBILITY[contract.policy.eligibility]],
    ]
    return ["", Table([[Span(row[0], "faint"), row[1]] for row in rows if row], indent=2)]


def line(outcome: Outcome) -> Text:
    """The verdict and the first thing in its way."""
    verdict = words.VERDICT[outcome.status]
    blocking = [
        (number, result)
        for number, criterion, result in results_of(outcome)
        if criterion.deciding and result.status in ("fail", "unknown")
    ]
    if not blocking:
        return say("closeout: {verdict}, {progress}", verdict=verdict, progress=progress(outcome))
    number, result = min(blocking, key=lambda entry: entry[1].status != "fail")
    return say(
        "closeout: {verdict}, {progress}. Criterion {number}: {reason}",
        verdict=verdict,
        progress=progress(outcome),
        number=number,
        reason=result.reason,
    )


def data(outcome: Outcome) -> dict[str, Any]:
    contract, last = outcome.contract, outcome.verification
    return {
        "id": contract.id,
        "goal": contract.title,
        "revision": contract.revision,
        "author": contract.author,
        "status": outcome.status,
        "outdated": outcome.outdated,
        "policy": last.shortfall if last else None,
        "verified_at": last.at if last else None,
        "execution": outcome.execution,
        "disposition": outcome.disposition.status,
        "strength": outcome.strength,
        "eligibility": contract.policy.eligibility,
        "criteria": [
            criterion_data(number, criterion)
            | {
                "status": result.status,
                "reason": result.reason,
                "next": next_step(result),
                "conflict": result.conflict,
                "stale": bool(result.stale),
                "waivable": bool(result.waivable),
                "warnings": result.warnings,
            }
            for number, criterion, result in results_of(outcome)
        ],
        "claims": [
            {"kind": judged.claim.kind, "status": judged.status, "reason": judged.reason}
            for judged in outcome.claims
        ],
    }


def criterion_data(number: int, criterion: Criterion) -> dict[str, Any]:
    return {
        "id": criterion.id,
        "number": number,
        "kind": criterion.spec.kind,
        "description": described(criterion),
        "required": criterion.required,
        "severity": criterion.severity,
    }


def short_id(contract: Contract) -> str:
    return contract.id.removeprefix("olc-")[:8]


def labelled(criterion: Criterion) -> Text:
    name = described(criterion)
    if criterion.severity == "warning":
        return say("{criterion} (warning)", criterion=name)
    return name if criterion.required else say("{criterion} (optional)", criterion=name)


def explained(result: Judgement, now: int) -> list[Span]:
    """A result's reason, then its warnings, then its next step."""
    reason = result.reason
    if result.at is not None and result.status != "unknown":
        reason = say("{reason}, {when}", reason=reason, when=words.ago(result.at, now))
    below = [warning(text) for text in result.warnings]
    if step := next_step(result):
        below.append(Span(say("→ {step}", step=step), "faint"))
    return [Span(reason), *below]


def _rows(
    number: int, criterion: Criterion, result: Judgement, now: int, brief: bool
) -> list[list[Cell]]:
    symbol, style = words.MARK[result.status]
    mark = Span(f"{symbol} {number}", style)
    if brief:
        row: list[Cell] = [mark, criterion.spec.kind, _brief_reason(criterion, result)]
        # A command to run would be in the user's words; a step of ours is not.
        step = result.user_step if result.status == "unknown" else None
        return [row, ["", "", say("→ {step}", step=step)] if step else []]
    reason, *below = explained(result, now)
    rows: list[list[Cell]] = [["", "", cell] for cell in below]
    return [[mark, labelled(criterion), reason], *rows]


def _brief_reason(criterion: Criterion, result: Judgement) -> Text:
    if isinstance(criterion.spec, Manual) and result.status != "unknown":
        return words.CRITERION[result.status]
    return result.reason


def _claim(judged: JudgedClaim) -> Span:
    text = say(
        "! the agent said that {claim}; {status}: {reason}",
        claim=words.CLAIMED[judged.claim.kind],
        status=words.CLAIM_STATUS[judged.status],
        reason=judged.reason,
    )
    return Span(text, "bad" if judged.status == "contradicted" else "open")
