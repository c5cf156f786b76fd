"""Bad input is refused by name, with the valid choices, and changes nothing (F6, F12)."""

import pytest

from closeout.confirm.arguments import InvalidArguments
from closeout.service.confirming.confirmations import resolve
from support.confirming import COSTLY, HARMLESS, QUESTION, way


def one(**fields):
    return {"candidate_solutions": [way("x") | fields]}


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ({"quality_impakt": "LOW"}, "'quality_impakt' (did you mean quality_impact?)"),
        ({"quality_impact": "low"}, "quality_impact: 'low' is not one of NONE, LOW, MEDIUM, HIGH"),
        ({"quality_impact": ["LOW"]}, "an array is not one of NONE"),
        ({"action": "finish"}, "register, decide, complete, withdraw"),
        ({"user_stance": "no"}, "keep, insist, approve"),
        ({"user_reply": 3}, "user_reply: must be of type string, not 3"),
        ({"user_reply": "x" * 10_001}, "longer than 10000"),
        ({"current_state": "\ud800"}, "surrogate"),
        ({"preference_only": "true"}, "preference_only: must be of type boolean"),
        ({"decision_revision": True}, "must be of type integer"),
        ({"quality_dimensions": {"layuot": "lost"}}, "valid keys: correctness, completeness"),
        ({"quality_dimensions": {"layout": "worse"}}, "quality_dimensions.layout: 'worse'"),
        ({"quality_dimensions": {"layout": {"level": "HIGH"}}}, "an object is not one of"),
        ({"user_impact_dimensions": {"blocked": True}}, "valid keys: core_task_blocked"),
        ({"user_impact_dimensions": '{"inaccessible": true}'}, "must be of type object"),
        ({"user_impact_dimensions": {"inaccessible": 0}}, "0 is not one of"),
        ({"user_impact_dimensions": {"inaccessible": "否"}}, "'否' is not one of"),
        ({"user_impact_dimensions": {"inaccessible": "CRITICAL"}}, "high, true, false, no"),
        (one(violates_constraint=True), "candidate_solutions[0]: unknown key"),
        (one(side_effects={"security": "HIGH"}), "valid keys: functional, visual"),
        (one(side_effects={"visual": "CRITICAL"}), "side_effects.visual: 'CRITICAL'"),
        (one(approach=" "), "candidate_solutions[0].approach: is blank"),
        (one(approach=None), "approach: is required"),
        (one(scale="300%"), "scale: must be of type number"),
        (one(scale=float("nan")), "scale: must be of type number"),
        (one(scale=10**400), "scale: is too large"),
        ({"candidate_solutions": [way("x")] * 51}, "more than 50 entries"),
        ({"confirmation_id": None}, "confirmation_id: is required"),
        ({"action": "register"}, "original_confirmation: is required to register"),
        ({"paths": "src"}, "paths: must be of type array"),
        ({"paths": [" "]}, "a path is blank"),
        ({"paths": ["../other"]}, "'../other' is not inside the workspace"),
        ({"paths": ["src"], "protected_paths": ["./src/"]}, "src cannot be in both"),
    ],
)
def test_f6_bad_input_is_named_and_changes_nothing(agent, args, said):
    agent.decide(**HARMLESS)
    before = agent.rows()
    with pytest.raises(InvalidArguments, match=r"^INVALID_ARGS") as refusal:
        agent.call(**{"confirmation_id": "C1", "user_reply": "Yes"} | args)
    assert said in str(refusal.value)
    assert agent.rows() == before


@pytest.mark.parametrize("args", [None, [], "C1", {"items": []}, {"items": ["C1"]}])
def test_f6_a_call_of_another_shape_is_refused(agent, args):
    with pytest.raises(InvalidArguments):
        resolve(agent.ctx, args)


def test_f6_all_faults_are_named_at_once(agent):
    with pytest.raises(InvalidArguments, match=r"user_goal: .*quality_impact: "):
        agent.decide(user_goal=1, quality_impact="SOME")


@pytest.mark.parametrize("empty", [{}, None, {"inaccessible": None}])
def test_f6_empty_evidence_is_absent_and_closes_nothing(agent, empty):
    result = agent.decide(quality_impact="LOW", user_impact_dimensions=empty)
    assert "USER_IMPACT_IF_UNCHANGED_UNDECIDABLE" in result.missing_information


@pytest.mark.parametrize("typed", ["c1", "Ｃ１", "ｃ１", "C01", "C 1", " C　1\n"])
def test_f12_ids_are_read_as_people_type_them(agent, typed):
    result = agent.decide(way("x"), id=typed, **COSTLY)
    assert (result.confirmation_id, result.action) == ("C1", "MODIFY")


@pytest.mark.parametrize(
    "typed", ["C1, C2", "C1 2", "1", "C", "Q1", "C1a", "C-1", "C" + "9" * 5000]
)
def test_f12_an_id_is_c_and_one_number(fresh, typed):
    assert "INVALID_CONFIRMATION_ID" in fresh.register(typed).selection_reason
    assert fresh.rows() == []


def test_f12_a_blank_question_is_refused(fresh):
    assert "EMPTY_QUESTION" in fresh.register(question=" \n").selection_reason


def test_f12_a_trailing_space_does_not_make_a_new_question(fresh):
    fresh.register(question=QUESTION + " ")
    fresh.decide(user_stance="keep")
    assert "ITEM_ALREADY_RESOLVED" in fresh.register().selection_reason
