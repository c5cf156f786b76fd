"""The life of items in the ledger (F9-F11, F15-F17)."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from closeout.confirm.arguments import InvalidArguments
from closeout.service.confirming import confirmations
from support.confirming import COSTLY, HARMLESS, POINTLESS, QUESTION, STATE, Agent, way


def test_f9_a_gap_takes_back_the_earlier_permission(agent):
    agent.decide(**HARMLESS)
    assert agent.decide().confirmation_state == "PENDING"
    assert "ITEM_NOT_AWAITING_EXECUTION" in agent.complete().selection_reason


def test_f10_items_survive_a_restart(agent, app):
    agent.ctx.close()
    with (resumed := Agent(app)).ctx:
        assert resumed.decide(**HARMLESS).original_confirmation == QUESTION


def test_f11_a_withdrawn_question_frees_its_number_and_may_be_asked_again(agent):
    assert agent.withdraw().confirmation_state == "RESOLVED"
    assert "ITEM_ALREADY_RESOLVED" in agent.withdraw().selection_reason
    assert agent.register().round == 2


def test_f11_only_an_explicit_supersede_replaces_an_open_question(agent):
    agent.decide(**HARMLESS)
    assert "STILL_OPEN" in agent.register(question="Dark mode?").selection_reason
    result = agent.register(question="Dark mode?", supersede=True)
    assert (result.round, result.confirmation_state) == (2, "PENDING")
    assert [item.question for item in confirmations.open_items(agent.ctx)] == ["Dark mode?"]
    assert agent.complete().status == "NOT_APPLICABLE"


def test_f11_an_answer_to_another_question_is_refused(agent):
    result = agent.decide(original_confirmation="Dark mode?", **HARMLESS)
    assert result.status == "NOT_APPLICABLE"
    assert result.selection_reason.startswith("QUESTION_MISMATCH")
    assert result.selection_reason.endswith(QUESTION)


def test_f11_texts_may_be_omitted_but_not_blank(agent):
    assert "current_state" in agent.decide(current_state="", **HARMLESS).missing_information
    result = agent.decide(**HARMLESS)
    assert (result.action, result.current_state) == ("MODIFY", STATE)


def test_f15_a_stale_revision_is_refused(agent):
    first, second = agent.decide(**HARMLESS), agent.decide(way("toolbar"), **COSTLY)
    assert "STALE" in agent.complete(decision_revision=first.decision_revision).selection_reason
    assert agent.complete(decision_revision=second.decision_revision).status == "REGISTERED"


def test_f15_a_revision_of_an_earlier_round_never_fits(agent):
    old = agent.decide(**HARMLESS).decision_revision
    agent.register(question="Dark mode?", supersede=True)
    agent.decide(**HARMLESS)
    assert "STALE" in agent.complete(decision_revision=old).selection_reason


@pytest.mark.parametrize("evidence", ["", "I ran the tests and they pass"])
def test_f15_the_agents_word_closes_the_item_but_only_as_claimed(agent, evidence):
    agent.decide(**HARMLESS)
    result = agent.complete(evidence=evidence)
    assert (result.confirmation_state, result.completion) == ("RESOLVED", "claimed")
    assert ("your own report" in result.selection_reason) == bool(evidence)


def test_f16_a_missing_reply_reports_the_true_state(agent):
    assert "UNKNOWN_CONFIRMATION_ITEM" in agent.decide(id="C2", user_reply="").selection_reason
    agent.decide(**HARMLESS)
    assert agent.decide(user_reply="").confirmation_state == "AWAITING_EXECUTION"
    assert agent.complete().confirmation_state == "RESOLVED"
    assert "ITEM_ALREADY_RESOLVED" in agent.decide(user_reply="").selection_reason


def test_f16_a_full_ledger_has_its_own_code_and_the_oldest_closed_item_makes_room(fresh):
    for number in range(1, 51):
        fresh.register(f"C{number}")
    full = fresh.register("C51")
    assert (full.status, full.confirmation_state) == ("NOT_APPLICABLE", "UNCHANGED")
    assert "TOO_MANY_OPEN_ITEMS" in full.selection_reason
    fresh.withdraw("C9")
    fresh.withdraw("C2")
    states = fresh.register("C51").states
    assert list(states) == [f"C{number}" for number in range(1, 52) if number != 9]
    assert "UNKNOWN_CONFIRMATION_ITEM" in fresh.complete("C9").selection_reason
    assert fresh.register("C9").round == 2


def test_f16_a_call_without_a_session_has_its_own_code(app):
    with (nobody := Agent(app, session=None)).ctx:
        assert "NO_CALLING_SESSION" in nobody.register().selection_reason
        assert nobody.rows() == []


def asked(id):
    return {"confirmation_id": id, "original_confirmation": f"{id}?", "current_state": "As is"}


def test_f17_a_round_of_three_items_takes_three_calls(fresh):
    fresh.call(action="register", items=[asked("C1"), asked("C2"), asked("C3")])
    change = {"user_goal": "Find it", **HARMLESS}
    decided = fresh.call(
        user_reply="C1 and C2 yes, C3 no",
        items=[
            {"confirmation_id": "C1", **change},
            {"confirmation_id": "C2", **change},
            {"confirmation_id": "C3", "user_stance": "keep"},
        ],
    )
    assert [result.action for result in decided] == ["MODIFY", "MODIFY", "KEEP_CURRENT"]
    done = fresh.call(action="complete", items=[{"confirmation_id": id} for id in ("C1", "C2")])
    assert set(done[-1].states.values()) == {"RESOLVED"}


def test_f17_a_refused_item_does_not_hold_up_the_others(agent):
    results = agent.call(action="register", items=[asked("C1"), asked("C2")])
    assert [result.status for result in results] == ["NOT_APPLICABLE", "REGISTERED"]


@pytest.mark.parametrize("second", [asked("C2") | {"colour": "red"}, asked("c1")])
def test_f17_a_malformed_item_stops_the_whole_call(fresh, second):
    with pytest.raises(InvalidArguments):
        fresh.call(action="register", items=[asked("C1"), second])
    assert fresh.rows() == []


def test_of_two_processes_that_register_one_number_only_one_succeeds(fresh, app):
    def register(_):
        with (rival := Agent(app)).ctx:
            return rival.register().status

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(register, range(4))).count("REGISTERED") == 1


def test_open_items_are_the_sessions_or_else_the_workspaces(agent, tmp_path):
    other = agent.ctx.acting(session="s2")
    confirmations.resolve(other, {"action": "register", **asked("C7")})
    outside = agent.ctx.acting(session=None)
    assert [item.id for item in confirmations.open_items(other)] == ["C7"]
    assert [item.id for item in confirmations.open_items(outside)] == ["C1", "C7"]
    assert confirmations.open_items(outside.acting(cwd=str(tmp_path))) == []
    assert not confirmations.waiting(outside)


def test_the_user_is_awaited_until_they_have_answered_and_approved(agent):
    assert confirmations.waiting(agent.ctx)
    agent.decide(way("x", stability_risk="HIGH"), **COSTLY)
    assert confirmations.waiting(agent.ctx)
    agent.decide(user_stance="approve")
    assert not confirmations.waiting(agent.ctx)


def test_only_the_agents_question_is_stored_as_prose(agent):
    texts = ("user_reply", "user_goal", "user_proposed_solution", "do_not_change")
    secrets = dict.fromkeys((*texts, "relevant_context", "available_constraints"), "hush")
    agent.decide(**POINTLESS, **secrets)
    risky = way("hush", user_proposed=True, stability_risk="HIGH")
    agent.decide(risky, user_stance="insist", **secrets)
    agent.decide(risky, user_stance="approve", **secrets)
    assert agent.complete(evidence="hush").completion == "claimed"
    stored = b"".join(path.read_bytes() for path in agent.ctx.home.glob("ledger.sqlite3*"))
    assert QUESTION.encode() in stored
    assert b"hush" not in stored
