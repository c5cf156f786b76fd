from contextlib import suppress
from typing import get_args

from hypothesis import event, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from closeout.confirm import machine
from closeout.confirm.arguments import InvalidArguments, parse
from closeout.confirm.render import for_model
from closeout.confirm.request import LEVELS, Candidate, Request, Reversibility, Scope
from closeout.confirm.step import Call, Seen

levels = st.sampled_from(LEVELS)
mostly = st.sampled_from([True] * 5 + [False])
candidates = st.builds(
    Candidate,
    approach=st.just(""),
    user_proposed=st.booleans(),
    user_benefit=st.sampled_from(["LOW", "HIGH"]),
    quality_loss=st.sampled_from([None, "NONE", "LOW"]),
    side_effects=st.dictionaries(st.sampled_from(["visual", "layout"]), levels, max_size=1),
    system_consistency=st.sampled_from(["NONE", "LOW"]),
    stability_risk=st.sampled_from(["NONE", "HIGH"]),
    complexity=st.sampled_from(["LOW", "HIGH"]),
    reversibility=st.sampled_from(get_args(Reversibility)),
    scope=st.sampled_from(get_args(Scope)),
    solves_user_problem=mostly,
    addresses_root_cause=mostly,
)

SAFE = {"user_reply": "Yes", "user_goal": "Ease", "quality_impact": "NONE"}
RISKY = (Candidate("Drop it", user_proposed=True, reversibility="irreversible"),)
MOVES = [
    {"action": "register", "original_confirmation": "A?", "current_state": "Now"},
    {
        "action": "register",
        "original_confirmation": "B?",
        "current_state": "Now",
        "supersede": True,
    },
    {**SAFE, "user_proposed_solution": "Do it"},
    {**SAFE, "candidate_solutions": RISKY},
    {**SAFE, "quality_impact": "LOW", "user_impact_if_unchanged": "NONE"},
    {**SAFE, "original_confirmation": "C?", "user_proposed_solution": "Do it"},
    SAFE,
    {},
    {"user_reply": "No", "user_stance": "keep"},
    {"user_reply": "Go on", "user_stance": "approve"},
    {"user_reply": "My way", "user_stance": "insist", "user_proposed_solution": "Do it"},
    {"action": "complete"},
    *({"action": "complete", "decision_revision": revision} for revision in (1, 2)),
    {"action": "withdraw"},
]
requests = st.builds(
    lambda id, move: Request(id, **move),
    st.sampled_from(["C1", "C1", "c1", "C2"]),
    st.sampled_from(MOVES),
)


def play(calls):
    book = {}
    for now, request in enumerate(calls):
        step = machine.advance(book, request, Call("s", now), Seen())
        book = machine.written(book, step.writes)
        yield request, step


@settings(max_examples=200)
@given(st.lists(requests, min_size=10, max_size=40))
def test_no_sequence_completes_an_item_without_a_current_modify(calls):
    """What is current is worked out from the results alone, as an agent would."""
    allowed, asked = {}, set()
    for request, step in play([Request("C1", **MOVES[0]), *calls]):
        result, id = step.result, step.result.confirmation_id
        if any(item.ending in ("verified", "claimed") for item in step.writes):
            event("completed")
            assert request.action == "complete"
            assert id in allowed
            assert request.decision_revision in (None, allowed[id])
        if result.status == "NOT_APPLICABLE" or "REQUIRED_FOR_DECIDE" in result.missing_information:
            assert step.writes == ()
            continue
        if result.execution_required and result.selected_solution != "Do it":
            assert id in asked
            assert request.user_stance in ("approve", "insist")
        allowed.pop(id, None)
        asked.discard(id)
        if result.action == "MODIFY":
            allowed[id] = result.decision_revision
        elif result.action == "REQUEST_APPROVAL":
            asked.add(id)


def decide(field, cost, stance):
    request = Request("C1", user_reply="Yes", user_goal="Ease", user_stance=stance)
    rated = replace(
        request, quality_impact=cost, user_impact_if_unchanged="LOW", candidate_solutions=field
    )
    *_, (_, step) = play([Request("C1", **MOVES[0]), rated])
    return step.result


@settings(max_examples=200)
@given(st.lists(candidates, min_size=2, max_size=4), levels, st.booleans(), st.data())
def test_the_order_of_candidates_matters_only_in_a_full_tie(drawn, cost, insist, data):
    twins = [*drawn, drawn[0]]
    field = [replace(one, approach=str(n), label=str(n)) for n, one in enumerate(twins)]
    shuffled = data.draw(st.permutations(field))
    first, second = (
        decide(tuple(f), cost, "insist" if insist else None) for f in (field, shuffled)
    )

    def ratings(result):
        one = twins[int(result.selected_solution)]
        weighed = (one.user_benefit, one.quality_loss or cost, one.side_effect_risk, one.scope)
        risks = (one.system_consistency, one.stability_risk, one.complexity, one.reversibility)
        return *weighed, *risks, one.user_proposed

    assert (first.action, first.missing_information) == (second.action, second.missing_information)
    assert set(first.rejected_candidates) == set(second.rejected_candidates)
    if first.action:
        assert ratings(first) == ratings(second)


names = st.sampled_from([*Request.__struct_fields__, *Candidate.__struct_fields__, "items", "x"])
words = st.sampled_from(["C1", "LOW", "register", "", "\n"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(names, values, max_size=3))
def test_any_json_is_either_answered_or_refused_by_name(args):
    with suppress(InvalidArguments):
        call = parse({"confirmation_id": "C1"} | args)
        for _, step in play(call if isinstance(call, tuple) else [call]):
            assert step.result.status in for_model(step.result)
