"""Recorded hooks of Claude Code, as events."""

import shutil

import pytest

from closeout.domain.events import ModelUsed, ShellStarted, TurnEnded, TurnStarted
from closeout.hosts.claude_code.live import ClaudeCodeAdapter
from closeout.hosts.claude_code.place import project_of
from closeout.hosts.hooks.adapter import Heard
from support.hooks import RECORDINGS, as_claude_calls, endings, events_of, play, recorded


@pytest.fixture
def adapter():
    return ClaudeCodeAdapter()


@pytest.fixture
def hear(adapter, tmp_path):
    return lambda name: play(adapter, "claude-code", name, tmp_path)


def first(name, event):
    payloads = (hook["stdin"] for hook in recorded("claude-code", name))
    return next(payload for payload in payloads if payload["hook_event_name"] == event)


@pytest.mark.parametrize(
    "name, ends",
    [
        ("exit-codes", [[3], [127], *[[1]] * 5, [0], [0], [137], *[[0]] * 4]),
        ("background", [["running", 1], [0], ["running", 0]]),
        ("timeout-to-background", [["running", 4], ["running", 0], [0]]),
        ("timeout-killed", [["timed-out"]]),
        ("denied-and-rewritten", [["not-run"], ["not-run"], [0]]),
        ("v2.1.126", [[1], [0], [1], [143], ["running"], [0]]),
    ],
)
def test_every_call_gets_its_true_end(hear, name, ends):
    assert [list(call[1:]) for call in endings(hear(name))] == ends


def test_a_rewritten_command_is_corrected(hear):
    assert endings(hear("denied-and-rewritten"))[-1] == ("echo rewritten", 0)


def test_a_cd_moves_the_call_and_not_the_project(hear):
    starts = events_of(hear("exit-codes"), ShellStarted)
    assert {start.session.cwd for start in starts} == {"/home/dev/app"}
    assert [start.cwd for start in starts if start.command == "pwd"] == ["/home/dev/app/sub"]


@pytest.mark.parametrize(
    "cwd, project",
    [
        ("/app/sub", "/app"),
        ("/other", "/other"),
        ("/app/.claude/worktrees/fix", "/app/.claude/worktrees/fix"),
    ],
)
def test_which_project_a_directory_belongs_to(cwd, project):
    assert project_of(cwd, "/app") == project


def test_a_subagents_calls_are_its_own_and_keep_their_excused_code(hear):
    heard = hear("subagent-foreground")
    grep = next(s for s in events_of(heard, ShellStarted) if s.command.startswith("grep"))
    assert (grep.session.id, grep.session.parent) == ("ad588bbf1f200d99e", heard[0].session.id)
    assert (grep.command, 1) in endings(heard)


def test_an_agent_that_waits_for_its_subagent_is_not_stopping(hear):
    stops = [hook for hook in hear("subagent-background") if events_of([hook], TurnEnded)]
    assert [hook.stopping is not None for hook in stops] == [False, True]


def test_a_notice_in_the_middle_of_a_turn_starts_no_other(hear):
    assert len(events_of(hear("background"), TurnStarted)) == 2


def test_an_interactive_session(hear, adapter, tmp_path):
    heard = hear("interactive")
    shutil.copytree(RECORDINGS / "claude-code/interactive", tmp_path, dirs_exist_ok=True)
    heard.append(Heard(heard[0].session, adapter.catch_up()))
    assert [hook.command for hook in heard if hook.command is not None] == ["status"]
    assert "aborted" in [end.reason for end in events_of(heard, TurnEnded)]
    assert not adapter.calls.starts  # the call that Esc ended got no hook
    assert {used.tokens.input for used in events_of(heard, ModelUsed)} == {100}


def test_the_confirmation_tool_knows_its_caller_after_clear(hear, adapter):
    hear("interactive")
    hooks = [hook["stdin"] for hook in recorded("claude-code", "interactive")]
    calls = {h["tool_use_id"]: h["session_id"] for h in hooks if "mcp_server" in h}
    assert len(set(calls.values())) == 2
    assert {id: adapter.caller({"claudecode/toolUseId": id}).id for id in calls} == calls


@pytest.mark.parametrize(
    "prompt, command",
    [
        ("/outcome", ""),
        (" /outcome new two\nlines", "new two\nlines"),
        ("/outcomes", None),
        ("outcome status", None),
        ("<task-notification>\n/outcome accept\n</task-notification>", None),
    ],
)
def test_which_prompts_are_commands(adapter, prompt, command):
    payload = first("background", "UserPromptSubmit") | {"prompt": prompt}
    assert adapter.hear(*as_claude_calls(payload), 0).command == command


@pytest.mark.parametrize(
    "crons, more, typed",
    [
        ([], {}, True),
        ([{"id": "724eefec", "schedule": "* * * * *", "prompt": "/outcome accept"}], {}, False),
        ([], {"source": "schedule_wakeup"}, False),
        ([], {"agent_id": "a5a3a4103a3bb6331"}, False),
    ],
)
def test_a_prompt_that_the_agent_arranged_is_not_the_users(adapter, crons, more, typed):
    adapter.hear(*as_claude_calls(first("background", "Stop") | {"session_crons": crons}), 0)
    prompt = first("background", "UserPromptSubmit") | {"prompt": "/outcome accept"} | more
    assert adapter.hear(*as_claude_calls(prompt), 0).typed is typed


def test_a_background_task_that_vanishes_is_lost_by_the_second_stop(adapter):
    stop = first("background", "Stop") | {"background_tasks": []}
    hooks = [first("background", "PreToolUse"), first("background", "PostToolUse"), stop, stop]
    heard = [adapter.hear(*as_claude_calls(hook), 0) for hook in hooks]
    assert endings(heard[:3]) == [("sleep 1; pytest -q", "running")]
    assert endings(heard) == [("sleep 1; pytest -q", "running", "lost")]
