"""The `decide` step: a decision applied to an item, and explained."""

from msgspec.structs import replace

from closeout.confirm import guidance, selection, table
from closeout.confirm.item import Change, Item
from closeout.confirm.request import Request
from closeout.confirm.result import Result
from closeout.confirm.step import Call, Seen, Step, closed, named, refuse, released
from closeout.confirm.table import Decision, Gap, Keep, Modify, Undecided
from closeout.domain.record import digest


def decide(item: Item, request: Request, call: Call, seen: Seen) -> Step:
    if not item.open and request.user_stance != "insist":
        return refuse("ITEM_ALREADY_RESOLVED", item)
    if request.original_confirmation and request.original_confirmation != item.question:
        return refuse("QUESTION_MISMATCH", item, item.question)
    if not request.user_reply:  # nothing was answered, so whatever was decided stands
        return Step(_missing(Result(status="INSUFFICIENT_CONTEXT"), (Gap.REPLY,)))
    item = replace(
        item, current_state=request.current_state or item.current_state, revision=item.revision + 1
    )
    if approval := _approval(item, request, call, seen):
        return approval

    # Back to PENDING first, so that no earlier permission outlives a gap.
    item, warnings = released(item, seen)
    reached = table.decide(request, item)
    result = replace(_rated(reached), warnings=warnings, decision_revision=item.revision)
    item = replace(
        item,
        quality=result.quality_impact or item.quality,
        usage=result.user_impact_if_unchanged or item.usage,
        bounds=seen.bounds,
    )
    match reached.verdict:
        case Undecided(gaps, rejected):
            gaps = (Gap.CONFLICT, *gaps) if result.conflict else gaps
            return Step(_missing(replace(result, rejected_candidates=rejected), gaps), (item,))
        case Keep(wished):
            return _keep(item, result, wished, seen)
        case Modify() as verdict:
            return _modify(item, result, verdict, request, call, seen)


def _rated(reached: Decision) -> Result:
    quality, usage = reached.quality, reached.usage
    contested = quality and quality.contested
    return Result(
        status="READY_TO_EXECUTE",
        quality_impact=quality.level if quality else None,
        quality_evidence=quality.source if quality else None,
        user_impact_if_unchanged=usage.level if usage else None,
        user_impact_evidence=usage.source if usage else None,
        conflict=guidance.conflict(quality) if quality and contested else None,
    )


def _missing(result: Result, gaps: tuple[Gap, ...]) -> Result:
    return replace(
        result,
        status="INSUFFICIENT_CONTEXT",
        missing_information="; ".join(gap.value for gap in gaps),
        notes=guidance.filling(gaps),
    )


def _keep(item: Item, result: Result, wished: bool, seen: Seen) -> Step:
    begun = seen.changes.inside if seen.changes else ()
    leftovers = (guidance.LEFT_OVER.format(paths=named(begun)),) if begun else ()
    result = replace(
        result,
        action="KEEP_CURRENT",
        selected_solution="KEEP_CURRENT",
        side_effect_risk="NONE",
        selection_reason=guidance.WISHED if wished else guidance.NOT_WORTH.format(item.quality),
        tell_user=None if wished else guidance.DECLINED,
        warnings=result.warnings + leftovers,
        notes=guidance.KEEP,
    )
    return Step(result, (closed(item, "kept" if wished else "declined"),))


def _modify(
    item: Item, result: Result, verdict: Modify, request: Request, call: Call, seen: Seen
) -> Step:
    winner = verdict.winner
    fingerprint = digest(winner.approach, salt=call.salt)
    change = Change(fingerprint, verdict.method, winner.scope, winner.side_effect_risk)
    item = replace(item, change=change)
    result = replace(
        result,
        selected_solution=winner.approach,
        selection_reason=verdict.reason,
        rejected_candidates=verdict.rejected,
        side_effect_risk=winner.side_effect_risk,
        tell_user=guidance.disclosure(verdict, item.quality),
    )
    if hazards := selection.hazards(winner):
        asking = replace(
            _missing(result, (Gap.APPROVAL,)),
            action="REQUEST_APPROVAL",
            warnings=(*result.warnings, guidance.RISKY.format(" and ".join(hazards))),
            notes=guidance.ASK_FIRST,
        )
        return Step(asking, (replace(item, state="AWAITING_APPROVAL"),))
    return _allow(item, change, result, request, seen)


def _approval(item: Item, request: Request, call: Call, seen: Seen) -> Step | None:
    """The go-ahead, if this is the user's yes to the very approach that they were asked about."""
    change = item.change
    if item.state != "AWAITING_APPROVAL" or not change:
        return None
    offered = selection.candidates(request, item.quality or "NONE")
    if request.user_stance == "insist" and change.method in ("requested", "insisted"):
        offered = [one for one in offered if one.user_proposed] or offered
    elif request.user_stance != "approve":
        return None
    same = [one for one in offered if digest(one.approach, salt=call.salt) == change.approach]
    if offered and not same:
        return None
    result = Result(
        status="READY_TO_EXECUTE",
        decision_revision=item.revision,
        quality_impact=item.quality,
        user_impact_if_unchanged=item.usage,
        selected_solution=same[0].approach if same else guidance.AS_APPROVED,
        selection_reason=guidance.APPROVED,
        side_effect_risk=change.side_effect_risk,
    )
    return _allow(item, replace(change, approved=True), result, request, seen)


def _allow(item: Item, change: Change, result: Result, request: Request, seen: Seen) -> Step:
    bounds, baseline = seen.bounds, seen.baseline
    caveats = {
        guidance.UNREADABLE.format(cause=seen.fault): bounds and not baseline,
        guidance.UNWATCHED.format(paths=named(baseline.unwatched if baseline else ())): (
            baseline and baseline.unwatched
        ),
        guidance.UNMATCHED.format(paths=named(seen.unmatched)): seen.unmatched,
    }
    bans = [request.do_not_change or guidance.GENERAL_BAN, request.available_constraints]
    result = replace(
        result,
        action="MODIFY",
        execution_required=True,
        execution_scope=guidance.SCOPE.format(change.scope),
        do_not_change="; ".join(dict.fromkeys(filter(None, bans))),
        paths=bounds.paths if bounds else None,
        protected_paths=bounds.protected if bounds else None,
        warnings=(*result.warnings, *(caveat for caveat, holds in caveats.items() if holds)),
        notes=guidance.MODIFY,
    )
    item = replace(
        item, state="AWAITING_EXECUTION", change=change, bounds=bounds, baseline=baseline
    )
    return Step(result, (item,))
