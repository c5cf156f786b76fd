"""Faults, and what the user and the agent are told."""

import json
import subprocess
from unittest.mock import Mock

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from closeout.cli.slash import answer
from closeout.domain.events import ModelUsed, ShellEnded
from closeout.hosts.claude_code.live import ClaudeCodeAdapter
from closeout.hosts.codex.live import CodexAdapter
from closeout.hosts.hooks import conductor as conducting
from closeout.hosts.hooks.conductor import Conductor
from closeout.service.context import connect
from support.desk import Desk
from support.faults import locked
from support.hooks import as_claude_calls, recorded

RECORDED = [hook["stdin"] for hook in recorded("claude-code", "exit-codes")]


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    desk.task('add-command "sh lint.sh"')
    return desk


@pytest.fixture
def hook(desk):
    conductor = Conductor(connect(patience=0.01), ClaudeCodeAdapter(), answer, str)

    def send(event, **fields):
        payload = next(each for each in RECORDED if each["hook_event_name"] == event)
        call = {"tool_input": {"command": "sh lint.sh"}, "tool_use_id": "toolu_1"}
        payload = payload | call | {"cwd": str(desk.root), "transcript_path": ""} | fields
        return json.loads(conductor.hook(*as_claude_calls(payload)) or "{}")

    send.conductor = conductor
    return send


def test_a_locked_ledger_is_told_once_and_the_result_is_stored_afterwards(desk, hook):
    desk.closeout("new gated --gate")
    desk.closeout('criterion add-command "sh lint.sh"')
    hook("PreToolUse")

    with locked(desk):
        replies = [hook("PostToolUseFailure", error="Exit code 1"), hook("Stop")]

    assert list(replies[0]) == ["systemMessage"] and "locked" in replies[0]["systemMessage"]
    assert replies[1] == {}
    hook("UserPromptSubmit")
    assert desk.json("verify")["status"] == "failed"


def test_a_failure_behind_a_refused_event_leaves_no_older_pass_standing(desk, hook):
    desk.agent("sh lint.sh")

    with locked(desk):
        hook("UserPromptSubmit")
        hook("PreToolUse")
        hook("PostToolUseFailure", error="Exit code 1")
        hook.conductor.close()

    assert desk.json("verify")["status"] == "inconclusive"


def test_a_call_that_the_host_may_not_have_held_back_proves_nothing(desk, hook, monkeypatch):
    monkeypatch.setattr(conducting, "HOOK_TIMEOUT", 0)
    monkeypatch.setattr(conducting, "BACKLOG_SECONDS", 600)
    hook("UserPromptSubmit", prompt="/outcome verify")

    assert "checks were running" in hook("PreToolUse")["systemMessage"]
    hook("PostToolUse", tool_response={"stdout": ""})

    assert desk.json("verify")["status"] == "inconclusive"


def test_an_unknown_payload_is_told_once(hook):
    replies = [hook("PostToolUse", tool_response=["new", "shape"]), hook.conductor.hook({"x": 1})]
    assert "does not know" in replies[0]["systemMessage"] and replies[1] == ""


values = st.recursive(
    st.none() | st.integers() | st.text(max_size=5), lambda inner: st.lists(inner, max_size=2)
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.sampled_from(RECORDED), st.data())
def test_no_damage_to_a_payload_stops_the_agent(tmp_path, payload, data):
    arguments = as_claude_calls(payload | {"cwd": str(tmp_path)})[0]
    arguments[data.draw(st.sampled_from(sorted(arguments.keys() - {"cwd"})))] = data.draw(values)
    with connect() as context:
        for adapter in ClaudeCodeAdapter(), CodexAdapter(()):
            reply = Conductor(context, adapter, answer, str).hook(arguments)
            assert set(json.loads(reply or "{}")) <= {"systemMessage"}


def test_the_line_at_the_end_of_a_turn_comes_only_when_there_is_news(hook):
    assert "inconclusive" in hook("Stop")["systemMessage"]
    assert hook("Stop") == {}
    hook("PreToolUse")
    hook("PostToolUse", tool_response={"stdout": ""})
    assert "passed" in hook("Stop")["systemMessage"]


def test_a_command_never_reaches_the_model_even_if_the_ledger_is_locked(desk, hook):
    with locked(desk):
        reply = hook("UserPromptSubmit", prompt="/outcome accept")
    assert reply["decision"] == "block" and "locked" in reply["reason"]


def test_a_scheduled_command_is_not_carried_out(desk, hook):
    desk.task('add "it reads well"')
    hook("Stop", session_crons=[{"prompt": "/outcome accept"}])

    reply = hook("UserPromptSubmit", prompt="/outcome accept")

    assert reply["decision"] == "block" and "scheduled" in reply["reason"]
    assert desk.json("verify")["status"] == "inconclusive"


def test_closing_leaves_no_run_running(desk, hook):
    hook("PreToolUse")
    hook("PostToolUse", tool_response={"stdout": "", "backgroundTaskId": "b1"})
    assert "running" in desk.json("verify")["criteria"][0]["reason"]
    hook.conductor.close()
    assert "running" not in desk.json("verify")["criteria"][0]["reason"]


def test_the_status_line_follows_the_open_task(desk):
    def line():
        given = {"cwd": str(desk.root / "tests"), "workspace": {"project_dir": str(desk.root)}}
        command = ["closeout", "status-line", "--home", str(desk.ctx.home)]
        run = {"env": desk.env | {"CLOSEOUT_HOME": ""}, "capture_output": True, "text": True}
        return subprocess.run(command, input=json.dumps(given), check=True, **run).stdout

    desk.agent("sh lint.sh")
    assert line().startswith("closeout: passed") and line().count("\n") == 1
    desk.closeout("accept")
    assert line() == ""


def test_a_command_is_answered_even_if_the_hosts_log_cannot_be_read(hook, monkeypatch):
    monkeypatch.setattr(hook.conductor.adapter, "catch_up", Mock(side_effect=OSError("no log")))

    reply = hook("UserPromptSubmit", prompt="/outcome accept")

    assert reply["decision"] == "block" and "accepted" in reply["reason"].lower()
    assert "no log" in reply["systemMessage"]


def test_a_fault_in_one_event_costs_no_other(desk, hook, monkeypatch):
    hook("PreToolUse")
    ((call, start),) = hook.conductor.adapter.calls.starts.items()
    unstorable = ModelUsed(start.session, start.at, "request", "provider", "model", tokens=None)
    events = [unstorable, ShellEnded(start.session, start.at, call, "exited", 0)]
    monkeypatch.setattr(hook.conductor.adapter, "catch_up", lambda: events)

    hook.conductor.tick()

    assert desk.json("verify")["status"] == "passed"


@pytest.mark.parametrize(("shell", "status"), [("bash", "passed"), ("zsh", "inconclusive")])
def test_a_call_is_read_as_the_users_shell_would_run_it(desk, monkeypatch, request, shell, status):
    monkeypatch.setenv("SHELL", f"/bin/{shell}")
    hook = request.getfixturevalue("hook")
    call = {"tool_input": {"command": "sh lint.sh | tail; exit ${PIPESTATUS[0]}"}}

    hook("PreToolUse", **call)
    hook("PostToolUse", **call, tool_response={"stdout": ""})

    assert desk.json("verify")["status"] == status


@pytest.mark.parametrize(
    ("then", "meanwhile", "status"),
    [
        ("", "", "passed"),
        (" && rm calc.py", "", "inconclusive"),
        ("", "echo '# edited' >> calc.py", "inconclusive"),
    ],
)
def test_a_call_that_turns_out_to_be_a_check_counts_only_if_nothing_changed(
    desk, hook, then, meanwhile, status
):
    hook("PreToolUse", tool_input={"command": "ls"})  # which another hook rewrites
    command = f"sh lint.sh{then}"
    subprocess.run(f"sleep 0.05; {command}; {meanwhile}", shell=True, cwd=desk.root, check=True)

    hook("PostToolUse", tool_input={"command": command}, tool_response={"stdout": ""})

    assert desk.json("verify")["status"] == status
