"""One task's part of the report."""

from typing import Any

from closeout.confirm.item import Item
from closeout.domain.contract import Contract, Criterion
from closeout.domain.evidence import JudgedClaim, Run
from closeout.domain.text import Text, listing, say
from closeout.domain.verification import Judgement, Outcome
from closeout.insights.cost import Cost
from closeout.service.reporting.reports import TaskReport
from closeout.service.reporting.timeline import Ran
from closeout.views import items, words
from closeout.views.outcome import labelled, next_step, progress, results_of, short_id
from closeout.views.report import charts, timeline
from closeout.views.report.overview import folder_name
from closeout.views.report.wording import CLAIMS, CRITERIA, VERDICTS, Chip, Clock, Tone, flowed

UNFOLDED = 12
"""How many of the timeline's latest entries show at once, at the least."""

_TONES: dict[str, Tone] = {"good": "good", "open": "open", "faint": "faint"}


def section(task: TaskReport, clock: Clock) -> dict[str, Any]:
    outcome, contract = task.outcome, task.outcome.contract
    runs = {each.run.id: each.run for each in task.timeline.entries if isinstance(each, Ran)}
    entries = timeline.entries(task.timeline, outcome, clock)
    fold = min(len(entries) - UNFOLDED, *(n for n, entry in enumerate(entries) if entry.matters))
    fold = fold if fold > 2 else 0
    return {
        "goal": flowed(contract.title),
        "identity": identity(contract),
        "workspace": folder_name(contract.workspace),
        "verdict": VERDICTS[outcome.status],
        "progress": progress(outcome),
        "remarks": remarks(outcome),
        "axes": _axes(outcome),
        "criteria": {
            "title": say("Criteria"),
            "empty": say("No criteria yet. Add one, such as: closeout criterion add-test"),
            "evidence": say("evidence"),
            "rows": [_criterion(*each, runs, clock) for each in results_of(outcome)],
        },
        "timeline": {
            "title": say("Timeline"),
            "caption": say("A run counts while the workspace holds the content that it ran on."),
            "cut": task.timeline.cut and say("Only the latest runs are shown."),
            "fold": say("{n} earlier entries", n=fold),
            "more_files": say("more files"),
            "earlier": entries[:fold],
            "later": entries[fold:],
        },
        "claims": {
            "title": say("What the agent claimed"),
            "empty": say("Its last message made no claim about checks."),
            "rows": [_claim(each) for each in outcome.claims],
        },
        "questions": _questions(task.items),
        "cost": _cost(task.cost),
    }


def identity(contract: Contract) -> Text:
    return say("task {id}, revision {n}", id=short_id(contract), n=contract.revision)


def remarks(outcome: Outcome) -> list[Text]:
    """What the verdict does, and does not, mean."""
    found = []
    if outcome.status == "passed":
        found.append(say("These criteria are evidenced. The rest is yours to judge."))
    if outcome.verification and outcome.verification.shortfall:
        found.append(outcome.verification.shortfall)
    if outcome.contract.author == "agent":
        found.append(say("The agent wrote these criteria, not the user."))
    if outcome.disposition.closed and outcome.status != "passed":
        found.append(say("The task is closed. This verdict is for the files as they are now."))
    return found


def _axes(outcome: Outcome) -> list[tuple[Text, Text]]:
    return [
        (say("execution"), words.EXECUTION[outcome.execution]),
        (say("verification"), words.VERDICT[outcome.status]),
        (say("your verdict"), words.DISPOSITION[outcome.disposition.status]),
        (say("strength of evidence"), words.STRENGTH[outcome.strength]),
        (say("data"), words.ELIGIBILITY[outcome.contract.policy.eligibility]),
    ]


def _criterion(
    number: int, criterion: Criterion, result: Judgement, runs: dict[str, Run], clock: Clock
) -> dict[str, Any]:
    cited = [runs[id] for id in result.evidence + result.stale if id in runs]
    return {
        "number": number,
        "name": labelled(criterion),
        "status": CRITERIA[result.status],
        "stale": Chip(say("stale"), "stale") if result.stale else None,
        "reason": result.reason,
        "warnings": result.warnings,
        "step": next_step(result),
        "evidence": [(f"run-{run.id}", run.check.label, clock.full(run.ended)) for run in cited],
    }


def _cost(cost: Cost) -> dict[str, Any]:
    used = cost.usage
    tokens, requests = f"{used.total:,}", f"{used.calls:,}"
    return {
        "id": "cost",
        "title": say("Cost"),
        "caption": say("Tokens: {tokens}. Requests: {requests}.", tokens=tokens, requests=requests),
        "amount": cost.amounts and _amount(cost),
        "empty": say("No model request is on record."),
        "chart": charts.tokens(used),
    }


def _amount(cost: Cost) -> Text | str:
    sums = cost.amounts.items()
    amount = " + ".join(f"{n:,.{2 if n >= 1 else 4}f} {currency}" for currency, n in sums)
    return say("at least {amount}", amount=amount) if cost.unpriced else amount


def _claim(judged: JudgedClaim) -> dict[str, Any]:
    return {
        "title": say("“{claim}”", claim=words.CLAIMED[judged.claim.kind]),
        "status": CLAIMS[judged.status],
        "lines": [judged.reason],
    }


def _question(item: Item) -> dict[str, Any]:
    standing = items.standing(item)
    changed = [say("changed: {paths}", paths=listing(item.changed))] if item.changed else []
    return {
        "title": say("{id}: {question}", id=item.id, question=flowed(item.question)),
        "status": Chip(standing.text, _TONES.get(standing.style, "plain")),
        "lines": [*changed, *items.remarks(item)],
    }


def _questions(asked: tuple[Item, ...]) -> dict[str, Any]:
    shown = items.shown(asked)
    hidden = len(asked) - len(shown)
    return {
        "title": say("The agent's questions"),
        "empty": say("It asked none."),
        "caption": hidden and say("For {n} older ones: closeout status --json", n=hidden),
        "rows": [_question(item) for item in shown],
    }
