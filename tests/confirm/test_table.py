"""Where the decision table corrects the original's (F2-F5, F7, F8, F13, F14)."""

import pytest

from closeout.confirm.render import for_model
from closeout.confirm.result import as_json
from support.confirming import COSTLY, HARMLESS, rejected, way


def test_f2_evidence_counts_even_in_a_matter_of_taste(agent):
    result = agent.decide(
        way("toolbar"),
        quality_impact="LOW",
        preference_only=True,
        user_impact_dimensions={"core_task_blocked": "HIGH"},
    )
    assert (result.action, result.user_impact_if_unchanged) == ("MODIFY", "HIGH")


def test_f3_taste_implies_no_harm(agent):
    result = agent.decide(way("blue"), preference_only=True)
    assert "QUALITY_IMPACT_UNDECIDABLE" in result.missing_information
    assert result.confirmation_state == "PENDING"


@pytest.mark.parametrize("word", ["same", "Unchanged", "none", "IMPROVED", "up"])
def test_f4_good_news_is_evidence_of_no_loss(agent, word):
    result = agent.decide(way("blue"), quality_dimensions={"clarity": word})
    assert (result.action, result.quality_impact) == ("MODIFY", "NONE")


@pytest.mark.parametrize("text", ["Support 400% zoom", "track width 250%", "see /2024%20plan"])
def test_f5_text_is_never_scanned_for_a_scale(agent, text):
    assert agent.decide({"approach": text}, quality_impact="NONE").selected_solution == text


def test_f5_the_number_alone_gates(agent):
    result = agent.decide(way("3x", scale=300), way("2x", scale=200), quality_impact="NONE")
    assert rejected(result) == [("3x", "SCALE_ABOVE_200")]


def test_f7_an_unrated_candidate_loses_to_an_honest_one(agent):
    result = agent.decide({"approach": "Unrated"}, way("honest", quality_loss="LOW"), **COSTLY)
    assert result.selected_solution == "Do it by honest"


def test_f7_a_bare_harmful_proposal_is_not_executed(agent):
    result = agent.decide(user_proposed_solution="Make it blink", **COSTLY)
    assert "ONLY_THE_USERS_OWN" in result.missing_information


def test_f7_the_proposal_joins_other_candidates_and_wins_a_full_tie(agent):
    assert agent.decide(way("toolbar"), **HARMLESS).selected_solution == "Enlarge the link"


def test_f7_the_proposal_is_not_added_twice(agent):
    theirs = way("blinking", user_proposed=True, scale=900)
    result = agent.decide(theirs, way("toolbar"), **HARMLESS)
    assert result.selected_solution == "Do it by toolbar"


def test_f7_a_proposal_that_was_rated_but_not_marked_keeps_its_ratings(agent):
    twin = {"approach": "Enlarge the link", "scale": 900}
    result = agent.decide(twin, way("toolbar"), **HARMLESS)
    assert result.selected_solution == "Do it by toolbar"
    assert "replaces their method" in result.tell_user


def test_f8_a_low_side_effect_never_blocks(agent):
    result = agent.decide(way("bold", side_effects={"visual": "LOW"}), quality_impact="NONE")
    assert (result.action, result.side_effect_risk) == ("MODIFY", "LOW")


STOPGAP = way("stopgap", addresses_root_cause=False, user_benefit="HIGH")


@pytest.mark.parametrize(
    ("others", "winner", "removed"),
    [
        ([], "stopgap", []),
        ([way("cure")], "cure", [("stopgap", "LEAVES_ROOT_CAUSE")]),
        ([way("cure", violates_constraints=True)], "stopgap", [("cure", "VIOLATES_CONSTRAINTS")]),
    ],
)
@pytest.mark.parametrize(("cost", "loss"), [("NONE", "NONE"), ("LOW", "NONE"), ("LOW", "LOW")])
def test_f8_a_stopgap_goes_exactly_when_a_cure_passes(agent, others, winner, removed, cost, loss):
    ratings = {"quality_impact": cost, "user_impact_if_unchanged": "LOW"}
    result = agent.decide(STOPGAP | {"quality_loss": loss}, *others, **ratings)
    assert (result.selected_solution, rejected(result)) == (f"Do it by {winner}", removed)


def test_f13_the_model_sees_round_conflict_gates_and_advice_on_success(agent):
    result = agent.decide(
        way("rewrite", expands_beyond_necessity=True),
        way("toolbar"),
        quality_dimensions={"layout": "broken"},
        **COSTLY,
    )
    text = for_model(result)
    assert "round 1" in text
    assert "CONTRADICTS_ITS_OWN_EVIDENCE (declared MEDIUM, evidence HIGH (layout))" in text
    assert "rewrite (BEYOND_NECESSITY)" in text
    assert result.notes in text


def test_f13_gates_are_named_when_all_fail_and_the_user_is_not_blamed(agent):
    theirs = way("blinking", user_proposed=True, solves_user_problem=False)
    result = agent.decide(theirs, way("elsewhere", within_permitted_scope=False), **COSTLY)
    assert "NO_FEASIBLE_SOLUTION_CANDIDATE" in result.missing_information
    gates = "blinking (DOES_NOT_SOLVE_PROBLEM), elsewhere (OUTSIDE_PERMITTED_SCOPE)"
    assert gates in for_model(result)


def test_f13_an_outranked_proposal_is_not_said_to_have_failed_a_gate(agent):
    theirs = way("blinking", user_proposed=True, quality_loss="LOW")
    result = agent.decide(theirs, way("toolbar"), **COSTLY)
    assert (result.selection_reason, rejected(result)) == (
        "toolbar beats blinking on quality_loss.",
        [],
    )


def test_f14_nothing_looks_like_a_verdict_where_there_is_none(fresh):
    for result in (fresh.register(), fresh.register(), fresh.decide(), fresh.complete()):
        verdicts = {"action", "quality_impact", "user_impact_if_unchanged", "side_effect_risk"}
        assert not verdicts & as_json(result).keys()
        assert "KEEP_CURRENT" not in for_model(result)
