"""Wiring closeout into Codex: hooks, and the MCP server that they call.

Any MCP server makes Codex add tools to the model's request. So the ledger alone has no server, and
its hooks are commands that relay to a resident process.
"""

from pathlib import Path

from closeout.domain.text import Text, say
from closeout.hosts.codex import HOST, codex_home, config, trust
from closeout.hosts.hooks import probe, wiring
from closeout.hosts.settings import Json, editing_json, read_json, read_text, write_text
from closeout.hosts.setup import PROGRAM, Diagnosis, Setup

# Codex fails a hook that names a field which its payload lacks.
COMMON = ("hook_event_name", "session_id", "transcript_path", "cwd", "turn_id")
CALL = ("tool_use_id", "tool_input")
FIELDS = {
    "UserPromptSubmit": ("prompt",),
    "PreToolUse": CALL,
    "PostToolUse": (*CALL, "tool_response"),
    "Stop": ("last_assistant_message",),
    "SubagentStop": ("agent_id", "agent_transcript_path"),
    "Interrupt": (),
}
MATCHERS = {"PreToolUse": "^Bash$", "PostToolUse": "^Bash$"}


def install(setup: Setup) -> list[Text]:
    entry = wiring.server_entry(HOST, setup) | {
        "startup_timeout_sec": 60,
        "default_tools_approval_mode": "approve",
    }
    _wire(_hooks(setup), None if setup.only == "ledger" else entry)
    done = say("closeout is set up in {path}. Restart Codex.", path=str(codex_home()))
    return [done] if setup.only == "confirm" else [done, trust.STEP]


def uninstall(setup: Setup) -> list[Text]:
    if not installed(setup):
        return [say("closeout is not set up in Codex.")]
    _wire({}, None)
    done = say("closeout is taken out of Codex. The ledger is kept.")
    moved = say("Codex may ask you to trust your other hooks again: it knows them by position.")
    return [done, moved] if read_json(_hooks_file()).get("hooks") else [done]


def installed(setup: Setup) -> bool:
    return bool(config.server() or wiring.our_hooks(read_json(_hooks_file())))


def doctor(setup: Setup) -> list[Diagnosis]:
    entry, hooks = config.server(), wiring.our_hooks(read_json(_hooks_file()))
    chosen = wiring.setup_of(entry, setup.home) if entry else Setup(setup.home, only="ledger")
    if hooks != _hooks(chosen):
        return [wiring.out_of_date(HOST)]
    if entry is None:
        found = [probe.command(hooks["Stop"]["hooks"][0]["command"], setup.home, HOST)]
    elif entry.get("enabled", True):
        found = probe.server(entry, setup.home, HOST, confirm=True)
    else:
        text = say("The closeout server is disabled in {path}.", path=str(config.path()))
        found = [Diagnosis(False, text)]
    return [*found, trust.diagnose()] if hooks else found


def _hooks_file() -> Path:
    return codex_home() / "hooks.json"


def _wire(hooks: dict[str, Json], server: Json | None) -> None:
    text = config.with_server(server)
    with editing_json(_hooks_file()) as settings:
        wiring.set_hooks(settings, hooks)
    if text != read_text(config.path()):
        write_text(config.path(), text)


def _hooks(setup: Setup) -> dict[str, Json]:
    match setup.only:
        case "confirm":
            hooks = {}
        case "ledger":
            hooks = {event: _relay(event, setup.home) for event in [*FIELDS, "SessionEnd"]}
        case None:
            hooks = {event: wiring.tool_hook(event, COMMON + FIELDS[event]) for event in FIELDS}
    return {event: wiring.group(hook, MATCHERS.get(event)) for event, hook in hooks.items()}


def _relay(event: str, home: Path) -> Json:
    # Imported and not run by path: Python exits 2 on a missing script, which blocks the agent.
    entry = "import sys;sys.path.append(sys.argv[1]);from relay import closeout_hook as h;h()"
    folder = Path(__file__).parent
    argv = [PROGRAM[0], "-I", "-S", "-c", entry, folder.as_posix(), home.as_posix()]
    command = wiring.command_line(argv + ["last"] * (event == "SessionEnd"))
    return {"type": "command", "command": command, "timeout": wiring.timeout_of(event)}
