"""Evidence that the ledger lost, or could not take. It may have been a failure."""

from msgspec.structs import replace

from closeout.domain.contract import Criterion, TestReport
from closeout.domain.evidence import Run
from closeout.domain.facts import Facts
from closeout.domain.record import digest
from closeout.domain.scope import checks_in
from closeout.domain.text import say
from closeout.domain.verification import Judgement
from closeout.domain.weighing import bears_on


def despite_losses(criterion: Criterion, judgement: Judgement, facts: Facts) -> Judgement:
    """A pass that rests on evidence does not stand alone where some was lost."""
    if judgement.status != "pass" or not judgement.evidence:
        return judgement
    lost = {digest("lost", run.id): run for run in facts.lost if _may_count(run, criterion, facts)}
    if not (waivable := tuple(id for id in lost if id not in criterion.waived)):
        return judgement
    why = lost[waivable[0]].unplaced or say(
        "a damaged record may have held a failure on the same content"
    )
    reason = say("{result}, but {why}", result=judgement.reason, why=why)
    return replace(judgement, status="unknown", reason=reason, conflict=True, waivable=waivable)


def _may_count(run: Run, criterion: Criterion, facts: Facts) -> bool:
    if any(bears_on(path, criterion) for path in facts.changes.get(run.snapshot or "", ())):
        return False
    want = facts.wants.get(criterion.id)
    keys = {"", *(check.key for check in (checks_in(want) if want else ()))}
    any_test = run.check.kind == "test" and isinstance(criterion.spec, TestReport)
    return any_test or run.check.key in keys
