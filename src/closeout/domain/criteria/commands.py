"""Criteria that name a command: by its exit code, or by the diagnostics that it counts."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from closeout.domain.contract import CommandExit, Criterion, DiagnosticCount
from closeout.domain.evidence import Run, Want
from closeout.domain.facts import Facts
from closeout.domain.paths import within_any
from closeout.domain.scope import Relation, as_passed, failed_tests, places, relation
from closeout.domain.text import say
from closeout.domain.verification import Judgement
from closeout.domain.weighing import Proof, Vote, current, weigh
from closeout.domain.wording import (
    diagnosed,
    exited,
    only_a_part,
    only_within,
    otherwise,
    result_of,
)

Voter = Callable[[Run, Relation], Vote]


def judge_exit(criterion: Criterion, spec: CommandExit, facts: Facts) -> Judgement:
    want = facts.wants[criterion.id]
    if spec.expect_exit_code == 0:
        return judge_want(criterion, facts, want, _vote_on_success)

    def vote(run: Run, how: Relation) -> Vote:
        code = run.reading.exit_code
        if how != "same":
            return Vote(run, "nothing", only_a_part(run))
        if code is None:
            return Vote(run, "nothing", exited(run.reading))
        return Vote(run, "pass" if code == spec.expect_exit_code else "fail", exited(run.reading))

    return judge_want(criterion, facts, Want(want.check), vote)


def judge_diagnostics(criterion: Criterion, spec: DiagnosticCount, facts: Facts) -> Judgement:
    def vote(run: Run, how: Relation) -> Vote:
        reading, found = run.reading, run.reading.diagnostics
        if found is None:
            return Vote(run, "nothing", reading.doubt or say("its output was not seen whole"))
        reason = diagnosed(found.errors, found.warnings)
        if found.errors > spec.max_errors or found.warnings > spec.max_warnings:
            return Vote(run, "fail" if how != "wider" else "nothing", reason)
        if how == "narrower":
            return Vote(run, "nothing", only_a_part(run))
        if found.partial:
            return Vote(run, "nothing", say("its output was not seen whole"))
        if reading.result == "fail" and not found.errors and not found.warnings:
            return Vote(run, "spoilt", say("it failed, yet no diagnostic was counted"))
        return Vote(run, "pass", reason)

    return judge_want(criterion, facts, through_sole_part(facts.wants[criterion.id]), vote)


def through_sole_part(want: Want) -> Want:
    """Counts do not add up as exit codes do: only a task's one part can stand in for it."""
    if want.exact and len(want.parts) == 1:
        return Want(want.check, (through_sole_part(want.parts[0]),), exact=True)
    return replace(want, parts=(), exact=False)


def judge_want(criterion: Criterion, facts: Facts, want: Want, voter: Voter) -> Judgement:
    nodes = list(_stand_ins(want))
    votes = {node: _votes(criterion, facts, node, voter) for node in nodes}
    fresh = {node: current(votes[node], criterion, facts) for node in nodes}

    def prove(node: Want) -> Proof | None:
        if passes := [vote for vote in fresh[node] if vote.says == "pass"]:
            best = max(passes, key=lambda vote: (vote.run.origin != "log", vote.run.started))
            return Proof((best.run,), best.reason)
        parts = [prove(part) for part in node.parts] if node.exact else []
        proofs = [proof for proof in parts if proof]
        if not parts or len(proofs) < len(parts):
            return None
        reason = proofs[0].reason if len(proofs) == 1 else say("each of its commands passed")
        return Proof(tuple(run for proof in proofs for run in proof.runs), reason)

    proof = prove(want)
    aside = current(_lone_parts(criterion, facts, nodes, voter, proof), criterion, facts)

    def answers(failure: Run) -> Sequence[Run]:
        repeats = [
            vote.run
            for vote in chain(aside, *fresh.values())
            if vote.run.reading.result == "pass"
            and vote.says not in ("fail", "spoilt")
            and relation(failure.check, vote.run.check, facts.suite.files) in ("same", "narrower")
        ]
        return [*repeats, *(proof.runs if proof else ())]

    every = [vote for node in nodes for vote in votes[node]]
    if not proof:  # a part that passed must not be given as the reason why the whole did not
        every = [
            _as_part(vote) if node is not want and prove(node) else vote
            for node in nodes
            for vote in votes[node]
        ]
        seen = {vote.run.id for vote in every}
        misses = [vote for vote in _near_misses(nodes, facts) if vote.run.id not in seen]
        every += current(misses, criterion, facts) if every else misses
    return weigh(criterion, facts, every + aside, proof, answers)


def _lone_parts(
    criterion: Criterion, facts: Facts, nodes: Sequence[Want], voter: Voter, proof: Proof | None
) -> list[Vote]:
    """`jest` cannot stand in for a task of `tsc && jest`, but it can fail it.

    Not before the task itself passed, though: it may have lacked an earlier step.
    """
    task = nodes[0].check
    since = max(run.ended for run in proof.runs) if proof else 0
    known = {node.check for node in nodes}
    parts = [part for part in _stand_ins(facts.wants[criterion.id]) if part.check not in known]
    return [
        voter(run, "narrower")
        for run in facts.runs
        if run.started > since and run.check.kind == task.kind and not run.within
        if any(_relation(run, part, facts) in ("same", "narrower") for part in parts)
    ]


def _votes(criterion: Criterion, facts: Facts, want: Want, voter: Voter) -> list[Vote]:
    related = [(run, how) for run in facts.runs if (how := _relation(run, want, facts))]
    own = [voter(run, how) for run, how in related if how != "wider"]
    passed_alone = any(vote.says == "pass" for vote in current(own, criterion, facts))

    def vote_on_wider(run: Run) -> Vote:
        """Its failure stands against a pass, unless it is known to lie elsewhere."""
        if run.reading.result != "fail" or voter(run, "same").says != "fail":
            return voter(run, "wider")
        if (failed := failed_tests(run, facts.suite.files)) is None:
            elsewhere = passed_alone
        else:
            inside = (name for file, name in failed if within_any(file, places(want.check)))
            elsewhere = not any(want.pick.lower() in name.lower() for name in inside)
        return Vote(run, "nothing" if elsewhere else "spoilt", only_within(run))

    return own + [vote_on_wider(run) for run, how in related if how == "wider"]


def _relation(run: Run, want: Want, facts: Facts) -> Relation | None:
    check = as_passed(run.check, want.check) if run.reading.result == "pass" else run.check
    how = relation(check, want.check, facts.suite.files)
    if how or not want.unfiltered or not (run.reading.all_passed or run.reading.result == "fail"):
        return how
    wider = relation(check, want.unfiltered, facts.suite.files) in ("same", "wider")
    return "wider" if wider else None


def _near_misses(nodes: Sequence[Want], facts: Facts) -> list[Vote]:
    """Runs of the right program that answer another question."""
    asked = {node.check.key: node.check for node in nodes}
    return [
        Vote(run, "nothing", otherwise(run.check, asked[run.check.key]))
        for run in facts.runs
        if run.check.key in asked and run.started >= facts.started
    ]


def _as_part(vote: Vote) -> Vote:
    return Vote(vote.run, "nothing", only_a_part(vote.run)) if vote.says == "pass" else vote


def _stand_ins(want: Want) -> Iterator[Want]:
    yield want
    for part in want.parts if want.exact else ():
        yield from _stand_ins(part)


def _vote_on_success(run: Run, how: Relation) -> Vote:
    reading, counts = run.reading, run.reading.counts
    if how == "wider":
        if reading.exit_code == 0 and reading.result == "pass" and not (counts and counts.skipped):
            return Vote(run, "pass", say("exit 0, as part of {command}", command=run.check.label))
        return Vote(run, "nothing", only_within(run))
    if reading.summary == "fail" or (counts and counts.failed):
        return Vote(run, "fail", result_of(reading))
    if how == "narrower":  # its exit code may only mean that the selection was empty
        return Vote(run, "nothing", only_a_part(run))
    if reading.nonzero:
        return Vote(run, "fail", exited(reading))
    if counts and not counts.passed and not counts.partial:
        return Vote(run, "nothing", say("no test ran"))
    if reading.exit_code == 0:
        return Vote(run, "pass", exited(reading))
    if counts:
        reason = say("{result}, but {why}", result=result_of(reading), why=exited(reading))
        return Vote(run, "nothing", reason)
    return Vote(run, "nothing", exited(reading))
