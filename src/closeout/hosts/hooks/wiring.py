"""The entries that tie a host to closeout: how it starts the server, and its table of hooks."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from closeout.domain.text import say
from closeout.hosts.settings import Json, member
from closeout.hosts.setup import PROGRAM, Diagnosis, Setup

SERVER = "closeout"
HOOK_TOOL = "hook"
"""The server does not list it, so neither host lets a model call it."""

PROBE = "CloseoutProbe"
"""The event with which `doctor` asks whether hooks are served."""
HOOK_TIMEOUT = 30
"""Seconds after which the host carries on without a hook's answer."""


def server_entry(host: str, setup: Setup) -> Json:
    only = ["--only", setup.only] if setup.only else []
    return {
        "command": PROGRAM[0],
        "args": [*PROGRAM[1:], "mcp", "--host", host, *only],
        "env": {"CLOSEOUT_HOME": str(setup.home)},
    }


def setup_of(entry: Json, home: Path) -> Setup:
    """Which halves a server's entry was installed with."""
    match entry.get("args"):
        case [*_, "--only", "ledger" | "confirm" as only]:
            return Setup(home, only=only)
    return Setup(home)


def out_of_date(host: str) -> Diagnosis:
    text = say(
        "Some of closeout's settings are missing or out of date. "
        "Run `closeout install {host}` again.",
        host=host,
    )
    return Diagnosis(False, text)


def runs_only(line: str, verb: str) -> bool:
    """Whether a shell line is one command of ours, with nothing of the user's around it."""
    word = r"""(?:[^\s'"|;&$()]|'[^']*'|"[^"]*")+"""
    return bool(re.fullmatch(f"{word} {' '.join(PROGRAM[1:])} {verb} --home {word}", line))


def command_line(argv: Iterable[str]) -> str:
    return subprocess.list2cmdline(argv) if os.name == "nt" else shlex.join(argv)


def timeout_of(event: str) -> int:
    """Seconds. A prompt's hook answers `outcome verify --run`, which lasts as its checks do."""
    return {"UserPromptSubmit": 600, "Interrupt": 3, "SessionEnd": 3}.get(event, HOOK_TIMEOUT)


def tool_hook(event: str, fields: Iterable[str]) -> Json:
    """A hook that hands these fields of its payload to the server."""
    return {
        "type": "mcp_tool",
        "server": SERVER,
        "tool": HOOK_TOOL,
        "input": {field: f"${{{field}}}" for field in fields},
        "timeout": timeout_of(event),
    }


def group(hook: Json, matcher: str | None = None) -> Json:
    return ({"matcher": matcher} if matcher else {}) | {"hooks": [hook]}


def is_ours(hook: Any) -> bool:
    return isinstance(hook, dict) and (
        (hook.get("server"), hook.get("tool")) == (SERVER, HOOK_TOOL)
        or "import closeout_hook" in str(hook.get("command"))
    )


def our_hooks(settings: Json) -> dict[str, Json]:
    """For each event that has a hook of ours, that hook in a group of its own."""
    with member(settings, "hooks", dict) as table:
        return {
            event: group(hook, entry.get("matcher"))
            for event, groups in table.items()
            if isinstance(groups, list)
            for entry in groups
            for hook in _hooks_in(entry)
            if is_ours(hook)
        }


def set_hooks(settings: Json, wanted: Mapping[str, Json]) -> None:
    """Make these groups, one for each event, the only hooks of ours in the settings."""
    events = dict.fromkeys([*wanted, *our_hooks(settings)])
    with member(settings, "hooks", dict) as table:
        for event in events:
            with member(table, event, list) as groups:
                groups[:] = _replacing_ours(groups, wanted.get(event))


def _replacing_ours(groups: list[Any], new: Json | None) -> list[Any]:
    """Ours keeps its place, because Codex remembers by position which hooks the user trusts."""
    result = []
    for entry in groups:
        hooks = _hooks_in(entry)
        theirs = [hook for hook in hooks if not is_ours(hook)]
        if theirs == hooks:
            result.append(entry)
        elif theirs:
            result.append(entry | {"hooks": theirs})
        elif new:
            result.append(new)
            new = None
    return [*result, new] if new else result


def _hooks_in(entry: Any) -> list[Any]:
    hooks = entry.get("hooks") if isinstance(entry, dict) else None
    return hooks if isinstance(hooks, list) else []
