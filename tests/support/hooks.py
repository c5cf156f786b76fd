"""Recorded hooks played to an adapter, and the real clients with closeout installed."""

import json
from pathlib import Path

from closeout.domain.events import ShellEnded, ShellStarted
from closeout.hosts.claude_code import installer as claude
from closeout.hosts.codex import installer as codex
from support.hosts import ClaudeCode, Codex

RECORDINGS = Path(__file__).parent.parent / "fixtures/hooks"

TESTS = "python -m unittest"
FIX = "sed -i.bak 's/a - b/a + b/' calc.py && rm calc.py.bak"
PROJECT = {
    "calc.py": "def add(a, b):\n    return a - b\n",
    "test_calc.py": (
        "import unittest\n\nfrom calc import add\n\n\nclass Calc(unittest.TestCase):\n"
        "    def test_add(self):\n        self.assertEqual(add(1, 2), 3)\n"
    ),
}


def as_claude_calls(payload):
    """The arguments of the installed hook's MCP call: text only, and "" for what is missing."""
    names = claude.COMMON + claude.FIELDS[payload["hook_event_name"]]
    values = {name: payload.get(name, "") for name in names}
    return {k: v if isinstance(v, str) else json.dumps(v) for k, v in values.items()}, {}


def as_codex_calls(payload):
    """Codex keeps each field's type, and names the thread beside them."""
    names = codex.COMMON + codex.FIELDS[payload["hook_event_name"]]
    thread = payload.get("agent_id", payload["session_id"])
    return {name: payload[name] for name in names}, {"threadId": thread}


def recorded(host, name):
    lines = (RECORDINGS / host / name / "hooks.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def logs_of(host, name):
    """The folder with a recording's logs, which the tests of the log readers may share."""
    shared = RECORDINGS.with_name("logs") / host / name
    return shared if shared.is_dir() else RECORDINGS / host / name


def play(adapter, host, name, folder):
    """What the adapter makes of each hook, with the log as long as it was at that moment."""
    as_call = as_codex_calls if host == "codex" else as_claude_calls
    heard = []
    for hook in recorded(host, name):
        payload = hook["stdin"]
        if host == "codex" and payload.get("tool_name", "Bash") != "Bash":
            continue
        if "PostToolUse" in payload["hook_event_name"] and payload["tool_name"] != "Bash":
            continue
        log = logs_of(host, name) / Path(payload["transcript_path"]).name
        if log.exists():
            lines = log.read_bytes().splitlines(keepends=True)[: hook["lines"]]
            (folder / log.name).write_bytes(b"".join(lines))
        payload["transcript_path"] = str(folder / log.name)
        if own := payload.get("agent_transcript_path"):
            payload["agent_transcript_path"] = str(log.with_name(Path(own).name))
        heard.append(adapter.hear(*as_call(payload), int(hook["t"] * 1000)))
    return heard


def events_of(heard, kind):
    return [event for hook in heard for event in hook.events if isinstance(event, kind)]


def endings(heard):
    """Each call's command, and every end that was told of it: an exit code, or else the ending."""
    calls = {event.call: [event.command] for event in events_of(heard, ShellStarted)}
    for end in events_of(heard, ShellEnded):
        calls[end.call].append(end.ending if end.exit_code is None else end.exit_code)
    return [tuple(call) for call in calls.values()]


class Client:
    """A real client in a project whose one test fails."""

    def lay_out(self):
        for path, text in PROJECT.items():
            self.write(self.workspace / path, text)
        self.run("sh", "-c", "git init -qb main && git add -A && git commit -qm start")
        return self

    def task(self, *flags):
        self.closeout("new", "make add add", *flags)
        self.closeout("criterion", "add-command", TESTS)
        return self

    def verdict(self):
        return json.loads(self.closeout("verify", "--json", check=False).stdout)["status"]

    def said_to_model(self):
        """The conversation as the model last saw it."""
        request = self.model.requests[-1]
        return json.dumps(request.get("messages") or request["input"])


class ClaudeClient(Client, ClaudeCode):
    command = "/outcome"

    def told(self, calls):
        """Play a turn, and return the lines that hooks showed the user."""
        self.model.calls = iter(calls)
        done = self.run(*self.argv, "Do the task.", "--output-format", "stream-json", "--verbose")
        lines = map(json.loads, done.stdout.splitlines())
        return [line["content"] for line in lines if line.get("subtype") == "informational"]


class CodexClient(Client, Codex):
    command = "outcome"
