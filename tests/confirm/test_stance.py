"""The user has the last word (F1), and is asked before anything risky (F15)."""

import pytest

from support.confirming import COSTLY, HARMLESS, POINTLESS, way

THEIRS = way("blinking", user_proposed=True, quality_loss="HIGH")
RISKY = way("dropping the table", reversibility="irreversible")


@pytest.mark.parametrize("ratings", [{}, HARMLESS])
def test_f1_an_explicit_keep_closes_the_item_whatever_the_ratings(agent, ratings):
    result = agent.call(confirmation_id="C1", user_reply="No", user_stance="keep", **ratings)
    assert (result.action, result.confirmation_state) == ("KEEP_CURRENT", "RESOLVED")
    assert (result.quality_impact, result.tell_user) == (None, None)


def test_f1_a_keep_still_needs_the_users_words(agent):
    result = agent.call(confirmation_id="C1", user_stance="keep")
    assert (result.status, result.confirmation_state) == ("INSUFFICIENT_CONTEXT", "PENDING")


def test_f1_a_declined_request_is_disclosed_and_insisting_reopens_it(agent):
    declined = agent.decide(**POINTLESS)
    assert "can insist" in declined.tell_user
    result = agent.decide(user_stance="insist", user_proposed_solution="Make it blink")
    assert (result.action, result.selected_solution) == ("MODIFY", "Make it blink")
    assert (result.confirmation_state, result.round) == ("AWAITING_EXECUTION", 1)
    assert "quality loss MEDIUM" in result.tell_user


def test_f1_a_replaced_method_is_disclosed_and_can_be_insisted_on_once_complete(agent):
    assert "replaces their method" in agent.decide(THEIRS, way("toolbar"), **COSTLY).tell_user
    agent.complete()
    result = agent.decide(THEIRS, way("toolbar"), user_stance="insist", **COSTLY)
    assert result.selected_solution == THEIRS["approach"]
    assert "overrides QUALITY_LOSS_ABOVE_CEILING" in result.selection_reason
    assert "quality loss HIGH" in result.tell_user


def test_f1_there_is_nothing_to_disclose_when_the_user_gets_what_they_asked(agent):
    assert agent.decide(**HARMLESS).tell_user is None


def test_f1_a_costly_request_is_disclosed_even_if_no_method_was_marked_as_the_users(agent):
    assert "not what they asked for" in agent.decide(way("toolbar"), **COSTLY).tell_user


@pytest.mark.parametrize(
    ("args", "missing"),
    [(COSTLY, "REQUIRED_TO_INSIST"), ({"user_proposed_solution": "Blink"}, "QUALITY_IMPACT_UND")],
)
def test_f1_insisting_needs_a_method_and_a_cost(agent, args, missing):
    result = agent.decide(way("toolbar"), user_stance="insist", **args)
    assert missing in result.missing_information
    assert not result.execution_required


@pytest.mark.parametrize(
    "risk",
    [
        {"reversibility": "irreversible"},
        {"stability_risk": "HIGH"},
        {"side_effects": {"functional": "HIGH"}},
    ],
)
@pytest.mark.parametrize("stance", [None, "insist", "approve"])
def test_f15_a_risky_winner_asks_first(agent, risk, stance):
    ratings = {"quality_impact": "HIGH", "user_impact_if_unchanged": "HIGH"}
    result = agent.decide(way("x", user_proposed=True, **risk), user_stance=stance, **ratings)
    assert (result.action, result.confirmation_state) == ("REQUEST_APPROVAL", "AWAITING_APPROVAL")
    assert not result.execution_required
    assert "ITEM_NOT_AWAITING_EXECUTION" in agent.complete().selection_reason


@pytest.mark.parametrize("again", [(), (RISKY,)])
def test_f15_approval_allows_it_and_is_labelled_as_reported(agent, again):
    agent.decide(RISKY, **COSTLY)
    result = agent.decide(*again, user_stance="approve")
    assert (result.action, result.quality_impact) == ("MODIFY", "MEDIUM")
    assert "You report" in result.selection_reason
    assert agent.complete().confirmation_state == "RESOLVED"


def test_f15_approval_does_not_pass_to_another_approach(agent):
    agent.decide(RISKY, **COSTLY)
    other = way("dropping the database", reversibility="irreversible")
    assert agent.decide(other, user_stance="approve", **COSTLY).action == "REQUEST_APPROVAL"


def test_f15_insisting_approves_the_users_own_method_but_not_the_agents(agent):
    agent.decide(RISKY, THEIRS, **COSTLY)
    assert agent.decide(RISKY, THEIRS, user_stance="insist").selected_solution == THEIRS["approach"]
    own = RISKY | {"user_proposed": True}
    assert agent.decide(own, **COSTLY).action == "REQUEST_APPROVAL"
    assert agent.decide(own, user_stance="insist").action == "MODIFY"


def test_f15_insisting_without_a_method_of_their_own_approves_nothing(agent):
    agent.decide(RISKY, **COSTLY)
    assert not agent.decide(RISKY, user_stance="insist").execution_required


def test_f15_the_user_may_refuse_the_risk(agent):
    agent.decide(RISKY, **COSTLY)
    assert agent.decide(user_stance="keep").confirmation_state == "RESOLVED"


def test_f15_constraints_join_what_must_not_change(agent):
    result = agent.decide(do_not_change="The columns", available_constraints="No JS", **HARMLESS)
    assert result.do_not_change == "The columns; No JS"
