"""The MCP server, through the official SDK's client."""

import json
import signal
import subprocess
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters

from closeout.cli.slash import answer
from closeout.confirm.prompt import INSTRUCTIONS, TOOL
from closeout.hosts.claude_code.live import ClaudeCodeAdapter
from closeout.hosts.hooks.conductor import Conductor
from closeout.hosts.mcp_server import build, in_agents_shell
from closeout.service.context import connect
from support.hosts import ASK


@pytest.fixture
def context(tmp_path):
    with connect(cwd=tmp_path) as context:
        yield context


@pytest.fixture
def conductor(context):
    return Conductor(context, ClaudeCodeAdapter(), answer, str)


def talk(server, *calls):
    """Its tools, its instructions, and its result for each (tool, arguments, meta)."""

    async def run():
        async with Client(server) as client:
            tools = [tool.name for tool in (await client.list_tools()).tools]
            results = [await client.call_tool(name, args, meta=meta) for name, args, meta in calls]
            return tools, client.instructions, results

    return anyio.run(run)


def test_any_client_gets_the_confirmation_tool_and_no_other(context, tmp_path):
    program = StdioServerParameters(
        command=sys.executable,
        args=["-m", "closeout", "mcp"],
        env={"CLOSEOUT_HOME": str(context.home)},
        cwd=tmp_path,
    )

    tools, instructions, (first, again, hook) = talk(
        program, (TOOL, ASK, None), (TOOL, ASK, None), ("hook", {}, None)
    )

    assert (tools, instructions) == ([TOOL], INSTRUCTIONS)
    assert "REGISTERED" in first.content[0].text and first.structured_content is None
    assert context.ledger.rows("SELECT count(*) FROM items") == [(1,)] and not again.is_error
    assert hook.is_error


def test_half_a_surrogate_pair_is_answered_and_a_signal_ends_the_server(tmp_path):
    client = {"name": "test", "version": "1"}
    opening = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
    typed = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(tmp_path)}
    call = {"name": "hook", "arguments": typed | {"prompt": "/outcome new cut \ud83d"}}
    messages = [
        {"id": 1, "method": "initialize", "params": opening},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    argv, pipe = [sys.executable, "-m", "closeout", "mcp", "--host", "claude-code"], subprocess.PIPE
    with subprocess.Popen(argv, stdin=pipe, stdout=pipe, text=True) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        _, reply = server.stdout.readline(), server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0
    assert "Started task" in reply


def test_the_standing_instruction_fits_both_clients():
    assert len(INSTRUCTIONS.partition("\n")[0]) <= 250 and len(INSTRUCTIONS) < 4096


def test_bad_arguments_are_a_tool_error(context):
    *_, (result,) = talk(build(context, None), (TOOL, {"action": "obey"}, None))
    assert result.is_error and result.content[0].text.startswith("INVALID_ARGS")


def test_each_thread_has_its_own_items(context):
    talk(build(context, None), *[(TOOL, ASK, {"threadId": thread}) for thread in "ab"])
    assert context.ledger.rows("SELECT session FROM items ORDER BY 1") == [("a",), ("b",)]


def test_after_clear_a_call_belongs_to_the_session_that_its_hook_named(context, conductor):
    hook = {"hook_event_name": "PreToolUse", "session_id": "cleared", "cwd": context.cwd}
    hook |= {"tool_name": f"mcp__closeout__{TOOL}", "tool_use_id": "toolu_1"}
    server = build(context.acting(session="stale"), conductor)

    talk(server, ("hook", hook, None), (TOOL, ASK, {"claudecode/toolUseId": "toolu_1"}))

    assert context.ledger.rows("SELECT session FROM items") == [("cleared",)]


@pytest.mark.parametrize("mark", ["claudecode/toolUseId", "callId"])
def test_a_models_call_to_the_hook_tool_is_refused(context, conductor, mark):
    hook = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": context.cwd}
    hook["prompt"] = "/outcome new planted"

    tools, instructions, (result,) = talk(
        build(context, conductor, confirm=False), ("hook", hook, {mark: "1"})
    )

    assert (tools, instructions, result.is_error) == ([], None, True)
    assert context.ledger.rows("SELECT count(*) FROM contracts") == [(0,)]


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
    assert in_agents_shell(names.split()) is agents
