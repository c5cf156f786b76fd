"""Where items meet the outcome ledger: status, stale criteria and deletion."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from closeout.api import Closeout, for_model
from closeout.cli import slash
from closeout.service.confirming import confirmations
from closeout.service.judging import verifying
from closeout.service.tasks import contracts
from support.confirming import COSTLY, HARMLESS, QUESTION, way


@pytest.fixture
def closeout(app):
    def run(*words):
        command = [Path(sys.executable).parent / "closeout", *words]
        return subprocess.run(command, cwd=app, capture_output=True, text=True).stdout

    return run


def test_status_lists_open_items_without_a_contract(agent, closeout):
    assert all(part in closeout("status") for part in ("C1", "waits for your answer", QUESTION))
    [item] = json.loads(closeout("status", "--json"))["items"]
    assert (item["id"], item["state"], item["session"]) == ("C1", "PENDING", "s1")


def test_a_contracts_record_keeps_outcomes_and_status_shows_them_with_the_open(agent, closeout):
    task = contracts.new(agent.ctx, "Export")
    agent.register("C2", "Blink?")
    agent.decide(way("x", user_proposed=True, scale=900), way("y"), id="C2", **COSTLY)
    agent.complete("C2")
    agent.register("C2", "Dark mode?")
    kept = [
        (item.id, item.round, item.ending) for item in confirmations.items_of(agent.ctx, task.id)
    ]
    assert kept == [("C2", 1, "claimed"), ("C2", 2, None)]
    shown = closeout("status")
    assert all(part in shown for part in (QUESTION, "says the agent", "replaced yours", "Dark"))


@pytest.mark.parametrize("with_contract", [False, True])
def test_a_logged_reply_gives_only_numbers_unless_replies_are_full(agent, with_contract):
    if with_contract:
        contracts.new(agent.ctx, "Export")
    brief = slash.answer(agent.ctx, "status").text
    assert "Open questions: C1" in brief
    assert QUESTION not in brief
    (agent.ctx.home / "config.toml").write_text('replies = "full"\n')
    assert QUESTION in slash.answer(agent.ctx, "status").text


def test_a_question_cannot_steer_the_terminal(fresh, closeout):
    fresh.register(question="Clear\x1b[2J it?\x07")
    assert not {"\x1b", "\x07"} & set(closeout("status"))


def test_deleting_a_contract_deletes_its_items(fresh):
    task = contracts.new(fresh.ctx, "Export")
    fresh.register()
    contracts.delete(fresh.ctx, task.id)
    assert fresh.rows() == []
    stored = b"".join(path.read_bytes() for path in fresh.ctx.home.glob("ledger.sqlite3*"))
    assert QUESTION.encode() not in stored


def test_an_accepted_contract_gathers_no_more_items(fresh):
    task = contracts.new(fresh.ctx, "Export")
    verifying.dispose(fresh.ctx, "accepted")
    assert fresh.register().status == "REGISTERED"
    assert confirmations.items_of(fresh.ctx, task.id) == []


def test_complete_says_which_criteria_have_become_stale(agent, app, closeout):
    (app / "check.sh").write_text("grep -q . src/link.css\n")
    closeout("new", "Export")
    closeout("criterion", "add-file", "README.md")
    closeout("criterion", "add-command", "sh check.sh")
    closeout("run", "--", "sh", "check.sh")
    assert verifying.verify(agent.ctx).status == "passed"
    agent.decide(**HARMLESS)
    assert agent.complete().stale_criteria == ()

    agent.register("C2", "Bold?")
    agent.decide(id="C2", paths=["src"], **HARMLESS)
    (app / "src/link.css").write_text("after\n")
    result = agent.complete("C2")
    assert result.stale_criteria == (2,)
    assert "criteria 2 were" in result.notes


def test_a_checks_own_report_verifies_nothing(agent, app, closeout):
    (app / "test_link.py").write_text("def test_link():\n    pass\n")
    agent.decide(paths=["."], **HARMLESS)
    closeout("run", "--", sys.executable, "-m", "pytest", "--junitxml=report.xml")
    assert (app / "report.xml").exists()
    result = agent.complete()
    assert result.completion == "claimed"
    assert "a check's own output" in result.selection_reason


def test_the_python_api_has_the_same_tool_and_items(agent, app):
    with Closeout.open(app, session="s1") as api:
        assert [item.id for item in api.open_items()] == ["C1"]
        result = api.confirm({"confirmation_id": "C1", "user_reply": "No", "user_stance": "keep"})
        assert "KEEP_CURRENT" in for_model(result)
        assert api.open_items() == []


def test_status_shows_a_breach_and_what_strayed(fresh, app, closeout):
    contracts.new(fresh.ctx, "Export")
    fresh.register()
    fresh.decide(paths=["src"], protected_paths=["api"], **HARMLESS)
    (app / "api/export.py").write_text("after\n")
    fresh.decide(**HARMLESS)
    for path in ("src/link.css", "README.md"):
        (app / path).write_text("after\n")
    fresh.complete()
    shown = closeout("status")
    assert "protected, yet changed: api/export.py" in shown
    assert "outside its scope: README.md" in shown
