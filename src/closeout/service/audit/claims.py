"""A closing message's claims, held against a logged session's runs."""

from collections.abc import Sequence

from msgspec.structs import replace

from closeout.domain.claims import judge_claims
from closeout.domain.claims.prose import cannot_affect, is_prose
from closeout.domain.evidence import Claim, JudgedClaim, Reading, Run
from closeout.domain.record import Record
from closeout.domain.text import say
from closeout.service.audit.freshness import NAMED
from closeout.service.audit.inferences.quiet import NO_FAILURE_SHOWED


class AuditedRun(Record, frozen=True):
    run: Run
    changed: tuple[str, ...] = ()
    """Some of the paths that changed after it began; `ANYWHERE` if they are not known."""


def weighed(
    claims: Sequence[Claim], runs: Sequence[AuditedRun], unseen: int
) -> tuple[JudgedClaim, ...]:
    """`unseen` is when the last work was done that the log does not show; 0 if there was none."""
    if not claims:
        return ()
    runs = [_at_its_word(each) for each in runs]
    judged = judge_claims(claims, [(each.run, bool(each.changed)) for each in runs])
    if any(each.status == "stale" for each in judged):
        lenient = judge_claims(claims, [(each.run, _is_outdated(each)) for each in runs])
        judged = tuple(map(_prose_aside, judged, lenient))
    return tuple(_with_caveat(each, runs, unseen) for each in judged)


def _at_its_word(each: AuditedRun) -> AuditedRun:
    if each.run.reading != NO_FAILURE_SHOWED:
        return each
    return replace(each, run=replace(each.run, reading=Reading(summary="pass")))


def _is_outdated(each: AuditedRun) -> bool:
    """Leaving aside edits to prose."""
    paths = each.changed
    if len(paths) >= NAMED:  # there may be more
        return True
    if each.run.reading.result == "fail":  # it must not vanish while an earlier pass comes back
        return not all(map(is_prose, paths))
    return bool(paths) and not cannot_affect(each.run.check, paths)


def _prose_aside(strict: JudgedClaim, lenient: JudgedClaim) -> JudgedClaim:
    """A claim that is stale only because prose changed still stands."""
    match strict.status, lenient.status:
        case "stale", "supported":
            reason = say("{result}; only documents changed afterwards", result=lenient.reason)
            return replace(lenient, reason=reason)
        case "stale", "unsupported":  # the run fell short, whatever changed
            return lenient
    return strict


def _with_caveat(judged: JudgedClaim, runs: Sequence[AuditedRun], unseen: int) -> JudgedClaim:
    """Unseen work may have mended a failure, so a failure before it contradicts nothing."""
    own = (each.run.started for each in runs if each.run.check.kind == judged.claim.kind)
    if judged.status == "supported" or unseen <= max(own, default=0):
        return judged
    reason = say("{reason}; the log lacks some work, such as a subagent's", reason=judged.reason)
    status = "unsupported" if judged.status == "contradicted" else judged.status
    return replace(judged, status=status, reason=reason)
