"""Faults, and what the user and the agent are told."""

import json
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from closeout.cli.slash import answer
from closeout.hosts.claude_code.live import ClaudeCodeAdapter
from closeout.hosts.codex.live import CodexAdapter
from closeout.hosts.hooks.conductor import Conductor
from closeout.hosts.hooks.process import forget_host_keys, in_agents_shell
from closeout.service.context import connect
from support.desk import Desk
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


@contextmanager
def locked(desk):
    with closing(sqlite3.connect(desk.ctx.ledger.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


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


def test_a_call_whose_start_was_missed_proves_nothing(desk, hook):
    with locked(desk):
        hook("PreToolUse")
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


@pytest.mark.parametrize(
    "names, agents",
    [
        ("CLAUDECODE CLAUDE_PROJECT_DIR", False),
        ("CLAUDECODE CLAUDE_CODE_EXECPATH", True),
        ("CODEX_THREAD_ID", True),
        ("HOME", False),
    ],
)
def test_a_server_started_by_the_host_is_told_from_one_started_by_its_agent(names, agents):
    assert in_agents_shell(dict.fromkeys(names.split(), "1")) is agents


def test_hosts_keys_reach_no_child(monkeypatch):
    names = ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "OPENAI_API_KEY", "DATABASE_KEY"]
    for name in names:
        monkeypatch.setenv(name, "dummy")
    forget_host_keys()
    assert subprocess.check_output(["env"], text=True).count("=dummy") == 1
