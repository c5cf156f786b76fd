"""Recorded evidence: weighed as runs are, then set against what closeout saw for itself."""

from collections.abc import Sequence

from msgspec.structs import replace

from closeout.domain import contract as c
from closeout.domain import notes as n
from closeout.domain.evidence import WEAKEST_FIRST, Check, Counts, Reading, Result, Run
from closeout.domain.facts import Facts
from closeout.domain.record import digest
from closeout.domain.text import Text, listing, say
from closeout.domain.verification import Judgement
from closeout.domain.weighing import Proof, Vote, current, weigh
from closeout.domain.wording import WAIVED, conflicting, counted, diagnosed


def as_run(note: n.Note) -> Run:
    """The note's place in time and content, in the form that freshness is worked out on."""
    return Run(note.id, Check("", ""), Reading(), note.at, note.at, note.snapshot, note.unplaced)


def with_recorded(criterion: c.Criterion, seen: Judgement, facts: Facts) -> Judgement:
    """`seen` is the criterion's result without any recorded evidence."""
    notes = [note for note in facts.notes if note.criterion == criterion.id]
    if not notes or (isinstance(criterion.spec, c.Manual) and seen.status != "unknown"):
        return seen
    told = _weighed(criterion, notes, facts)
    if seen.conflict or (told.status == "unknown" and not told.conflict):
        return told if isinstance(criterion.spec, c.Custom) else seen
    # An unknown result with a time rests on a current run that went wrong.
    if told.conflict or (seen.status == "unknown" and seen.at is None):
        return seen if seen.status == "fail" else told
    if {seen.status, told.status} == {"pass", "fail"}:
        return _opposed(criterion, seen, told)
    return told if seen.status == "unknown" and told.status == "fail" else seen


def implied(spec: c.Spec, fact: n.Fact) -> tuple[Result, Text]:
    """What a fact says about a criterion, were it current."""
    match spec, fact:
        case c.Custom(provider_id=name), n.VerifierFact() if fact.provider_id != name:
            pass
        case _, n.VerifierFact(provider_id=name, verdict="unknown"):
            return "unknown", say("{name} could not tell", name=name)
        case _, n.VerifierFact(provider_id=name, verdict="pass"):
            return "pass", say("{name} passed it", name=name)
        case _, n.VerifierFact(provider_id=name):
            return "fail", say("{name} failed it", name=name)
        case c.CommandExit(expect_exit_code=wanted), n.CommandFact(exit_code=code) if code >= 0:
            return _met(code == wanted), say("exit {code}", code=code)
        case c.TestReport() as report, n.TestsFact() as tests:
            sound = tests.failed <= report.max_failed and tests.passed >= report.min_passed
            result = "unknown" if sound and not tests.passed else _met(sound)
            return result, counted(Counts(tests.passed, tests.failed, tests.skipped or 0))
        case c.DiagnosticCount() as limits, n.DiagnosticsFact(errors=errors, warnings=warnings):
            met = errors <= limits.max_errors and warnings <= limits.max_warnings
            return _met(met), diagnosed(errors, warnings)
        case c.GitScope(), n.ScopeFact(violations=strays) if strays:
            return "fail", say("out of scope: {files}", files=listing(strays))
        case c.Manual(), n.ConfirmationFact(disposition="accepted"):
            return "pass", say("you confirmed it")
        case c.Manual(), n.ConfirmationFact(disposition="rejected" | "revised"):
            return "fail", say("you did not accept it")
    return "unknown", say("the recorded fact does not settle this criterion")


def _met(met: bool) -> Result:
    return "pass" if met else "fail"


def _weighed(criterion: c.Criterion, notes: Sequence[n.Note], facts: Facts) -> Judgement:
    asked = n.question(criterion.spec)

    def vote(note: n.Note) -> Vote:
        run = as_run(note)
        if note.asked != asked:
            run = replace(run, snapshot=None, unplaced=say("the criterion changed afterwards"))
        result, reason = implied(criterion.spec, note.fact)
        if not isinstance(note.fact, n.VerifierFact):
            reason = say("recorded: {result}", result=reason)
        return Vote(run, "nothing" if result == "unknown" else result, reason)

    votes = [vote(note) for note in notes]
    rank = {note.id: WEAKEST_FIRST.index(note.strength) for note in notes}
    passes = [vote for vote in current(votes, criterion, facts) if vote.says == "pass"]
    best = max(passes, key=lambda vote: (rank[vote.run.id], vote.run.started), default=None)
    proof = Proof((best.run,), best.reason) if best else None
    told = weigh(criterion, facts, votes, proof, lambda _: [vote.run for vote in passes])
    strength = min((rank[id] for id in told.evidence), default=0)
    return replace(told, strength=WEAKEST_FIRST[strength])


def _opposed(criterion: c.Criterion, seen: Judgement, told: Judgement) -> Judgement:
    passed, failed = (seen, told) if seen.status == "pass" else (told, seen)
    if failed is seen and not seen.evidence:
        return seen  # the files were looked at just now, which no report outweighs
    conflict = digest("opposed", failed.evidence)
    if conflict in criterion.waived:
        return replace(passed, warnings=(WAIVED,))
    reason = conflicting(failed.reason)
    evidence = seen.evidence + told.evidence
    return Judgement("unknown", reason, evidence=evidence, conflict=True, waivable=(conflict,))
