"""From what each run says to one result: freshness, history and conflict."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from closeout.domain.contract import Criterion
from closeout.domain.evidence import Run
from closeout.domain.facts import Facts
from closeout.domain.history import installed_between, is_history
from closeout.domain.paths import matches, within_any
from closeout.domain.record import digest
from closeout.domain.scope import failed_tests
from closeout.domain.text import Text, listing, say
from closeout.domain.verification import Judgement
from closeout.domain.wording import WAIVED, conflicting


class Vote(NamedTuple):
    """What one run says about a criterion, were it current."""

    run: Run
    says: Literal["pass", "fail", "spoilt", "nothing"]
    """`spoilt` went wrong in a way that proves no failure, yet stands against a pass."""
    reason: Text


class Proof(NamedTuple):
    """Current runs that together settle a criterion."""

    runs: tuple[Run, ...]
    reason: Text
    status: Literal["pass", "fail"] = "pass"


def staleness(run: Run, criterion: Criterion, facts: Facts) -> Text | None:
    """Why the run does not speak for the present, if it does not."""
    if run.snapshot is None:
        return run.unplaced or say("the content that it ran on is not known")
    if run.snapshot not in facts.changes:
        return facts.blind or say("the workspace changed afterwards")
    outside = (path for path, at in facts.outside.items() if at > run.started)
    changed = (*facts.changes[run.snapshot], *outside)
    if criterion.depends_on or criterion.ignores:
        changed = tuple(path for path in changed if bears_on(path, criterion))
    if changed:
        return say("{files} changed afterwards", files=listing(changed))
    if criterion.max_age_ms and not 0 <= facts.now - run.ended <= criterion.max_age_ms:
        return say("that is older than this criterion allows")
    return None


def bears_on(path: str, criterion: Criterion) -> bool:
    """Whether a change to this path outdates the criterion's runs."""
    watched = not criterion.depends_on or matches(path, criterion.depends_on)
    return watched and not matches(path, criterion.ignores)


def current(votes: Iterable[Vote], criterion: Criterion, facts: Facts) -> list[Vote]:
    return [vote for vote in votes if not staleness(vote.run, criterion, facts)]


def weigh(
    criterion: Criterion,
    facts: Facts,
    votes: Sequence[Vote],
    proof: Proof | None,
    answers: Callable[[Run], Sequence[Run]],
) -> Judgement:
    """`answers` gives the current runs that did all that a failed run did, and succeeded."""
    fresh = current(votes, criterion, facts)

    def rivals_of(failure: Run) -> Sequence[Run]:
        return answers(failure) or _reruns(failure, fresh, facts)

    against = [vote for vote in fresh if vote.says in ("fail", "spoilt")]
    outlived, conflicts, failures = [], [], []
    for vote in against:
        rivals = rivals_of(vote.run)
        if is_history(vote.run, rivals, facts.runs):
            outlived.append(vote)
        elif any(not installed_between(rival, vote.run, facts.runs) for rival in rivals):
            conflicts.append(vote)
        else:
            failures.append(vote)
    if failures:
        vote = max(failures, key=lambda vote: (vote.says == "fail", vote.run.started))
        status: Literal["fail", "unknown"] = "fail" if vote.says == "fail" else "unknown"
        return _resting_on([vote.run], Judgement(status, vote.reason))
    if unwaived := [v for v in conflicts if _conflict_id(v.run) not in criterion.waived]:
        runs = [vote.run for vote in unwaived]
        reason = conflicting(unwaived[-1].reason)
        waivable = tuple(map(_conflict_id, runs))
        judgement = Judgement("unknown", reason, conflict=True, waivable=waivable)
        return _resting_on([*runs, *rivals_of(runs[-1])], judgement)
    if proof:
        waived = (WAIVED,) if conflicts else ()
        return _resting_on(proof.runs, Judgement(proof.status, proof.reason, warnings=waived))
    return _unproven(criterion, facts, votes, outlived)


def _reruns(failure: Run, votes: Sequence[Vote], facts: Facts) -> list[Run]:
    """Narrower runs in which the file of each of its failed tests passed whole."""
    failed, check = failed_tests(failure, facts.suite.files), failure.check
    return [
        run
        for run, _, _ in votes
        if failed
        and (run.check.key, run.check.options, run.check.filters) == (check.key, check.options, ())
        and run.reading.all_passed
        and all(within_any(file, run.check.targets) for file, _ in failed)
    ]


def _conflict_id(failure: Run) -> str:
    return digest("conflict", failure.id)


def _resting_on(runs: Sequence[Run], judgement: Judgement) -> Judgement:
    return replace(
        judgement,
        evidence=tuple(dict.fromkeys(run.id for run in runs)),
        at=max(run.ended for run in runs),
        strength="medium" if any(run.origin == "log" for run in runs) else "strong",
    )


def _unproven(
    criterion: Criterion, facts: Facts, votes: Sequence[Vote], outlived: Sequence[Vote]
) -> Judgement:
    """Explain by the run that came closest: the latest, and of one call's the most telling.

    Of stale runs, one that would have decided says more than a later one that would not.
    """
    if not votes:
        return Judgement("unknown", facts.blind or say("it has not been run"))
    last = max(votes, key=lambda vote: vote.run.started).run
    if not last.running and last.snapshot and staleness(last, criterion, facts):
        telling = (vote.run for vote in votes if vote.says != "nothing")
        last = max(telling, key=lambda run: run.started, default=last)
    vote = max(
        (vote for vote in votes if vote.run.call == last.call),
        key=lambda vote: (vote.says != "nothing", vote.run.started),
    )
    running = any(vote.run.running for vote in votes)
    if vote.run.running:
        return Judgement("unknown", say("it is still running"), running=True)
    if stale := staleness(vote.run, criterion, facts):
        reason = (
            say("{result}; also, {why}", result=vote.reason, why=stale)
            if vote.says == "nothing"
            else say("{result}, but {why}", result=vote.reason, why=stale)
        )
        return Judgement("unknown", reason, stale=(vote.run.id,), running=running)
    reason = vote.reason
    if vote in outlived:
        reason = say("{result}, but the environment changed afterwards", result=reason)
    return Judgement("unknown", reason, evidence=(vote.run.id,), running=running)
