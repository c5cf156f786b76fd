"""Wiring closeout into Claude Code: an MCP server, hooks that call it, /outcome, a status line."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from closeout.confirm.prompt import TOOL
from closeout.domain.text import Text, say
from closeout.hosts import folder
from closeout.hosts.claude_code import HOST, claude_home
from closeout.hosts.hooks import probe, wiring
from closeout.hosts.hooks.wiring import SERVER
from closeout.hosts.settings import (
    Json,
    editing_json,
    member,
    read_json,
    read_text,
    write_text,
)
from closeout.hosts.setup import PROGRAM, Diagnosis, Setup

CONFIRMATION = f"mcp__{SERVER}__{TOOL}"
SHELLS = "Bash|PowerShell"
STATUS_LINE = "status-line"

COMMON = ("hook_event_name", "session_id", "transcript_path", "cwd", "prompt_id", "agent_id")
CALL = ("tool_name", "tool_use_id", "tool_input")
FIELDS = {
    "UserPromptSubmit": ("prompt", "source"),
    "PreToolUse": CALL,
    "PostToolUse": (*CALL, "tool_response"),
    "PostToolUseFailure": (*CALL, "error", "is_interrupt"),
    "Stop": ("last_assistant_message", "background_tasks", "session_crons"),
    "StopFailure": (),
    "SubagentStop": ("agent_transcript_path",),
}

# The hook answers before this is expanded. The file only makes the name known to Claude Code, and
# is kept out of the list of commands that the model is given.
COMMAND = """\
---
description: Is the task really done? Ask closeout, with no model call
argument-hint: new | criterion | verify | status | accept | --help
disable-model-invocation: true
---
The user typed a command for closeout, which did not answer. Do nothing on its behalf. Tell the
user to run `closeout doctor` in a terminal.
"""


def install(setup: Setup) -> list[Text]:
    _wire(setup)
    notes = [say("closeout is set up in {path}. Restart Claude Code.", path=str(claude_home()))]
    if setup.only != "confirm" and not _is_our_status(read_json(_settings())):
        text = say(
            "Your status line is kept. To show the verdict in it, pipe its input to: {command}",
            command=_status_command(setup),
        )
        notes.append(text)
    return notes


def uninstall(setup: Setup) -> list[Text]:
    if not installed(setup):
        return [say("closeout is not set up in Claude Code.")]
    _wire(None)
    return [say("closeout is taken out of Claude Code. The ledger is kept.")]


def installed(setup: Setup) -> bool:
    return bool(_server() or wiring.our_hooks(read_json(_settings())))


def doctor(setup: Setup) -> list[Diagnosis]:
    settings, entry = read_json(_settings()), _server()
    if not entry:
        return [wiring.out_of_date(HOST)]
    chosen = wiring.setup_of(entry, setup.home)
    if wiring.our_hooks(settings) != _hooks(chosen):
        return [wiring.out_of_date(HOST)]
    found = [Diagnosis(False, text) for text in _switched_off()]
    found = found or [Diagnosis(True, say("Hooks are set in {path}.", path=str(_settings())))]
    return found + probe.server(entry, setup.home, HOST, confirm=chosen.only != "ledger")


def _wire(setup: Setup | None) -> None:
    """Make closeout's entries those of this set-up, or remove them."""
    ledger = setup is not None and setup.only != "confirm"
    with editing_json(_settings()) as settings, editing_json(_servers()) as state:
        wiring.set_hooks(settings, _hooks(setup) if setup else {})
        _allow_confirmation(settings, setup is not None and setup.only != "ledger")
        _show_status(settings, _status_command(setup) if setup and ledger else None)
        with member(state, "mcpServers", dict) as servers:
            if setup:
                # Without `alwaysLoad`, an early first request would say "still connecting".
                entry = wiring.server_entry(HOST, setup)
                servers[SERVER] = {"type": "stdio", **entry, "alwaysLoad": True}
            else:
                servers.pop(SERVER, None)
    _offer_command(ledger)


def _switched_off() -> Iterator[Text]:
    project = Path.cwd() / ".claude"
    for path in {_settings(), project / "settings.json", project / "settings.local.json"}:
        if read_json(path).get("disableAllHooks"):
            yield say("disableAllHooks is set in {path}, so no hook runs.", path=str(path))
    here = read_json(_servers()).get("projects", {}).get(Path.cwd().as_posix(), {})
    if SERVER in here.get("disabledMcpServers", ()):
        yield say("The closeout server is disabled for this project. Enable it with /mcp.")
    if any(SERVER in each.get("mcpServers", ()) for each in (here, read_json(Path(".mcp.json")))):
        yield say("This project has its own MCP server named closeout, which hides ours.")


def _settings() -> Path:
    return claude_home() / "settings.json"


def _servers() -> Path:
    """Where `claude mcp add --scope user` writes."""
    return folder("CLAUDE_CONFIG_DIR", "~") / ".claude.json"


def _server() -> Json | None:
    with member(read_json(_servers()), "mcpServers", dict) as servers:
        entry: Json | None = servers.get(SERVER)
    return entry


def _hooks(setup: Setup) -> dict[str, Json]:
    # The hook before a confirmation call is how the server learns whose call it is.
    before = {"ledger": SHELLS, "confirm": CONFIRMATION, None: f"{SHELLS}|{CONFIRMATION}"}
    matchers = {
        "PreToolUse": before[setup.only],
        "PostToolUse": SHELLS,
        "PostToolUseFailure": SHELLS,
    }
    return {
        event: wiring.group(wiring.tool_hook(event, COMMON + FIELDS[event]), matchers.get(event))
        for event in (["PreToolUse"] if setup.only == "confirm" else FIELDS)
    }


def _allow_confirmation(settings: Json, wanted: bool) -> None:
    with member(settings, "permissions", dict) as rules, member(rules, "allow", list) as allowed:
        if wanted and CONFIRMATION not in allowed:
            allowed.append(CONFIRMATION)
        elif not wanted and CONFIRMATION in allowed:
            allowed.remove(CONFIRMATION)


def _status_command(setup: Setup) -> str:
    return wiring.command_line([*PROGRAM, STATUS_LINE, "--home", setup.home.as_posix()])


def _is_our_status(settings: Json) -> bool:
    match settings.get("statusLine"):
        case {"command": str(command)}:
            return wiring.runs_only(command, STATUS_LINE)
    return False


def _show_status(settings: Json, command: str | None) -> None:
    if command and "statusLine" not in settings:
        settings["statusLine"] = {"type": "command", "command": command}
    elif command and _is_our_status(settings):
        settings["statusLine"]["command"] = command
    elif _is_our_status(settings):
        del settings["statusLine"]


def _offer_command(wanted: bool) -> None:
    """A command of this name that the user wrote is left as it is."""
    path = claude_home() / "commands" / "outcome.md"
    present = read_text(path)
    if not present or "a command for closeout" in present:
        write_text(path, COMMAND if wanted else "")
    if present and not wanted:
        with suppress(OSError):  # only if it is empty now
            path.parent.rmdir()
