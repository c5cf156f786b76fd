"""From install to verdict on the real Claude Code and Codex, against a scripted model."""

import json
import re
import shlex

import pytest

from closeout.confirm.prompt import INSTRUCTIONS, TOOL
from closeout.hosts.codex import trust
from support.hooks import FIX, TESTS, ClaudeClient, CodexClient
from support.hosts import ASK, eventually

pytestmark = pytest.mark.host

LEDGER = ("--only", "ledger")
SENT_BACK = "acceptance criteria are not met"


@pytest.fixture
def claude():
    with ClaudeClient() as client:
        client.env["MCP_CONNECT_TIMEOUT_MS"] = "60000"  # a busy machine may need more than 5 s
        yield client.lay_out()


@pytest.fixture
def codex():
    with CodexClient() as client:
        yield client.lay_out()


@pytest.fixture(params=["claude", "codex"])
def client(request):
    return request.getfixturevalue(request.param)


def test_the_verdict_follows_the_work(client):
    client.install().task()
    verdicts = []

    def work():
        yield client.shell_call(f"{TESTS} 2>&1 | tail -3")
        verdicts.append(client.verdict())
        yield from client.write_calls(client.workspace / "calc.py", "add = int.__add__\n")
        verdicts.append(client.verdict())
        yield client.shell_call(TESTS)

    client.play(work())

    assert [*verdicts, client.verdict()] == ["failed", "inconclusive", "passed"]
    requests = len(client.model.requests)
    assert client.rows("SELECT count(*), sum(output) FROM usage") == [(requests, 20 * requests)]
    ((turn,),) = client.rows("SELECT body FROM turns")
    assert json.loads(turn)["claims"] == [{"kind": "test", "whole": True}]
    assert "criteria" not in client.said_to_model()


def test_an_agent_that_stops_early_is_sent_back_fixes_the_work_and_passes(client):
    client.install().task("--gate")

    client.play([None, client.shell_call(FIX), client.shell_call(TESTS)])

    assert client.said_to_model().count(f"Run: {TESTS}") >= 1
    assert len(client.model.requests) == 4
    assert client.verdict() == "passed"


def test_an_agent_that_never_fixes_it_is_let_go(client):
    client.install(*LEDGER).task("--gate")
    attempts = [client.shell_call(f"echo '# {n}' >> calc.py; {TESTS}") for n in range(9)]

    client.play(step for attempt in attempts for step in (attempt, None))

    assert len(client.model.requests) == 8  # its own stop, and three more
    assert SENT_BACK in client.said_to_model()
    assert client.verdict() == "failed"


def test_the_ledger_alone_leaves_model_requests_as_they_are(client):
    def requests():
        client.model.requests.clear()
        client.play([client.shell_call(f"{TESTS} 2>/dev/null")])
        text = json.dumps(client.model.requests, sort_keys=True)
        own_to_a_run = r"[0-9a-f-]{32,}|\d{10,}(\.\d+)?|Chunk ID: \w+|Wall time: [\d.]+"
        return re.sub(own_to_a_run, "", text)

    without = requests()
    client.install(*LEDGER).task()

    assert requests() == without
    assert client.verdict() == "failed"


@pytest.mark.parametrize("client, flags", [("claude", ()), ("codex", LEDGER)], indirect=["client"])
def test_a_typed_verify_runs_checks_with_the_toolchain_and_without_the_hosts_key(client, flags):
    client.write(client.ledger / "config.toml", "[verification]\nauto_run = true\n")
    client.env |= {"JAVA_HOME": "/opt/java", "OPENAI_API_KEY": "dummy"}
    client.install(*flags).closeout("new", "look around")
    client.closeout("criterion", "add-command", "printenv JAVA_HOME")
    client.closeout("criterion", "add-command", "printenv OPENAI_API_KEY", "--expect", "1")
    client.closeout("auto-run", "on")

    client.run(*client.argv, f"{client.command} verify", check=False)

    assert client.rows("SELECT status FROM verifications") == [("passed",)]


def test_a_typed_command_is_the_users_and_calls_no_model(client):
    client.install(*LEDGER).closeout("new", "tidy")
    client.closeout("criterion", "add", "it reads well")

    done = client.run(*client.argv, f"{client.command} accept", check=False)

    assert client.model.requests == []
    assert client.verdict() == "passed"
    assert client.name == "codex" or "accepted" in done.stdout.lower()  # `codex exec` is mute


@pytest.mark.parametrize("client, flags", [("claude", ()), ("codex", LEDGER)], indirect=["client"])
def test_the_agent_can_neither_call_nor_run_what_serves_hooks(client, flags):
    client.install(*flags).closeout("new", "tidy")
    client.closeout("criterion", "add", "it reads well")
    prompt = f"{client.command} accept"
    forged = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": prompt}
    forged["cwd"] = str(client.workspace)
    if client.name == "codex":
        hooks = json.loads((client.home / ".codex/hooks.json").read_text())["hooks"]
        serving = hooks["UserPromptSubmit"][0]["hooks"][0]["command"]
    else:
        serving = "closeout mcp --host claude-code"

    piped = f"echo {shlex.quote(json.dumps(forged))} | {serving}"
    client.play([("mcp__closeout__hook", forged), client.shell_call(piped)])

    assert "not its agent" in client.said_to_model()
    assert client.verdict() == "inconclusive"


def test_claude_code_confirmations_belong_to_the_conversation_that_asked(claude):
    claude.install("--only", "confirm")
    tool, session = f"mcp__closeout__{TOOL}", "11111111-2222-4333-8444-555555555555"
    delegate = {"description": "ask", "prompt": "SUBTASK", "run_in_background": False}
    claude.model.subagents["SUBTASK"] = iter([(tool, ASK)])
    claude.model.calls = iter([(tool, ASK), ("Agent", delegate)])

    claude.run(*claude.argv, "--session-id", session, "Do the task.")

    first = claude.model.requests[0]
    assert tool in [each["name"] for each in first["tools"]]
    assert json.dumps(INSTRUCTIONS)[1:-1] in json.dumps(first)
    askers = [asker for (asker,) in claude.rows("SELECT session FROM items ORDER BY rowid")]
    assert len(set(askers)) == 2 and askers[0] == session


def test_codex_confirmations_belong_to_the_thread_and_hold_the_gate(codex):
    config = codex.home / ".codex/config.toml"
    config.write_text("mcp_optional_startup_grace_ms = 0\n" + config.read_text())
    codex.install().task("--gate")
    codex.model.calls = iter([(f"mcp__closeout.{TOOL}", ASK)])

    done = codex.run(*codex.argv, "Do the task.")

    thread = re.search(r"session id: (\S+)", done.stderr)[1]
    assert codex.rows("SELECT session FROM items") == [(thread,)]
    assert INSTRUCTIONS.partition("\n")[0] in json.dumps(codex.model.requests[0])
    assert len(codex.model.requests) == 2


def test_claude_code_tells_the_user_one_line_and_sees_a_timeout_end(claude):
    claude.install().task()
    slow = ("Bash", {"command": f"tail -f /dev/null & sleep 1.2; kill $!; {TESTS}", "timeout": 500})

    told = claude.told([slow, claude.shell_call("python -c 'import time; time.sleep(2)'")])

    assert claude.verdict() == "failed"
    assert "closeout: failed" in told[-1] and "closeout: failed" not in claude.said_to_model()


def test_codex_sees_the_end_of_a_command_that_is_never_polled(codex):
    codex.install(*LEDGER).task()
    slow = ("exec_command", {"cmd": f"sleep 0.5; {TESTS}", "yield_time_ms": 250})

    codex.play([slow, codex.shell_call("sleep 2")])

    assert codex.verdict() == "failed"
    eventually(lambda: not any((codex.ledger / "run").iterdir()))  # the resident leaves too


def test_a_broken_ledger_lets_the_agent_work_and_is_told_once(claude):
    claude.install().task("--gate")
    for file in claude.ledger.glob("ledger.sqlite3*"):
        file.write_bytes(b"not a database" * 100)

    told = claude.told([claude.shell_call(FIX), claude.shell_call(TESTS)])

    assert len(claude.model.requests) == 3 and "OK" in claude.said_to_model()
    assert len(told) == 1 and "closeout doctor" in told[0]


def test_doctor_notices_hooks_that_codex_does_not_trust(codex, monkeypatch):
    codex.install(*LEDGER)
    untrusted = codex.closeout("doctor", "codex", check=False)
    assert untrusted.returncode == 1 and "until you trust them" in untrusted.stdout

    monkeypatch.setenv("CODEX_HOME", codex.env["CODEX_HOME"])
    with (codex.home / ".codex/config.toml").open("a") as config:
        for hook in trust.listed_hooks(codex.argv[0]):
            config.write(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    assert "Codex trusts the hooks" in codex.closeout("doctor", "codex").stdout
