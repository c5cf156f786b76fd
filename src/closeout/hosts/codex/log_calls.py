"""Commands and patches in a Codex rollout: from its items, else from the calls' own results."""

import re
import shlex
from collections.abc import Sequence
from pathlib import PureWindowsPath
from urllib.parse import unquote

import msgspec
from msgspec.json import Decoder

from closeout.domain.events import (
    GAP,
    Ending,
    Event,
    FileWriting,
    Output,
    Session,
    Shell,
    ShellEnded,
    ShellStarted,
)
from closeout.domain.patterns import regex
from closeout.hosts.codex.log_format import Arguments, Change, Item, Part, Payload
from closeout.hosts.logs.lines import decode
from closeout.hosts.logs.paths import resolve

_SHELL_TOOLS = ("exec_command", "shell_command", "shell")
_STAMPED_WITHIN_MS = 2000
_STRING, _ARGUMENTS = Decoder(str), Decoder(Arguments)
_TEXT: "Decoder[str | list[Part]]" = Decoder(str | list[Part])
_EXITED = regex(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = regex(r"^Process running with session ID (\d{1,18})$", re.MULTILINE)
_CUT = regex(
    r"…\d+ (?:tokens|chars) truncated…|\n\.\.\. (?:command output truncated for persistence"
    r"|\d+ bytes omitted) \.\.\.\n|\[\.\.\. omitted \d+ of \d+ lines \.\.\.\]"
)
_CUT_NOTE = regex(r"\A(?:Warning: truncated output [^\n]*\n)?Total output lines: \d+\n\n")
_PATCHED = regex(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_SCRIPTED = regex(r'exec_command\(\{\s*"?cmd"?\s*:\s*("(?:[^"\\\n]|\\["\\nt])*")')


def with_gaps(text: str) -> str:
    """Output with `GAP` where Codex cut it, in a rollout or a hook."""
    cut = "truncated" in text or "omitted" in text
    return _CUT.sub(GAP, _CUT_NOTE.sub("", text)) if cut else text


def command_of(argv: Sequence[str]) -> tuple[str, Shell]:
    if len(argv) >= 3 and argv[-2].lower() in ("-c", "-lc", "-command"):
        return argv[-1], _shell(argv[0])
    return shlex.join(argv), "bash"


def _shell(program: str) -> Shell:
    name = PureWindowsPath(program).stem.lower()
    return "powershell" if name in ("pwsh", "powershell") else "bash"


def _path(uri: str) -> str:
    if not uri.startswith("file://"):
        return uri
    path = unquote(uri.removeprefix("file://"))
    return str(PureWindowsPath(path[1:])) if path[2:3] == ":" else path


class _Process(msgspec.Struct):
    call: str
    output: list[str]


class Calls:
    def __init__(self, session: Session, *, itemised: bool) -> None:
        self.session = session
        self.cwd = session.cwd
        self._itemised = itemised
        self._ready = 0
        self._open: dict[str, ShellStarted] = {}
        self._polls: dict[str, int] = {}
        self._processes: dict[int, _Process] = {}
        self._patches: dict[str, list[str]] = {}

    def feed(self, at: int, payload: Payload) -> Sequence[Event]:
        if payload.type in ("function_call", "custom_tool_call"):
            self._ready = at
        match payload.type:
            case "item_completed" if payload.item:
                ended = payload.completed_at_ms or at
                return self._item(payload.item, payload.started_at_ms or ended, ended)
            case "function_call" if payload.name in (*_SHELL_TOOLS, "write_stdin"):
                self._called(at, payload)
            case "custom_tool_call" if not self._itemised:
                return self._scripted(at, payload)
            case "function_call_output" | "custom_tool_call_output":
                return self._returned(at, payload)
            case "patch_apply_end":
                self._patches.pop(payload.call_id, None)
                return (
                    self._changed(at, payload.call_id, payload.changes) if payload.success else ()
                )
        return ()

    def finish(self) -> list[Event]:
        calls, self._open = self._open.values(), {}
        return [
            event for call in calls for event in (call, self._ended(call.at, call.call, "lost"))
        ]

    def _item(self, item: Item, started: int, ended: int) -> Sequence[Event]:
        # A quick command's start is stamped only once it has run.
        if started - _STAMPED_WITHIN_MS < self._ready < started:
            started = self._ready
        if item.type in ("FileChange", "CommandExecution"):
            self._ready = max(self._ready, ended)
        if item.type == "FileChange" and item.status != "declined":
            return self._changed(ended, item.id, item.changes)
        if item.type != "CommandExecution":
            return ()
        if item.status == "declined":
            end = self._ended(ended, item.id, "not-run")
        else:
            end = self._exited(ended, item.id, item.exit_code, item.aggregated_output or "")
        for number, process in self._processes.items():
            if process.call == item.id:
                del self._processes[number]
                return (end,)
        self._open.pop(item.id, None)
        command, shell = command_of(item.command)
        cwd = _path(item.cwd) if item.cwd else None
        return ShellStarted(self.session, started, item.id, command, cwd, shell), end

    def _called(self, at: int, payload: Payload) -> None:
        try:
            arguments = decode(_ARGUMENTS, decode(_STRING, payload.arguments).encode())
        except msgspec.DecodeError:
            return  # the model's fault, not the log's; the host refuses the call
        command, id = arguments.cmd or arguments.command, payload.call_id
        if command:
            default = "powershell" if PureWindowsPath(self.cwd).drive else "bash"
            shell = _shell(arguments.shell or default)
            text, shell = (command, shell) if isinstance(command, str) else command_of(command)
            cwd = resolve(self.cwd, arguments.workdir)
            self._open[id] = ShellStarted(self.session, at, id, text, cwd, shell)
        elif arguments.session_id in self._processes:
            self._polls[id] = arguments.session_id

    def _scripted(self, at: int, payload: Payload) -> list[Event]:
        """Without items, what a script ran is known but not how it ended: it writes its result."""
        source = decode(_STRING, payload.input) if payload.input else ""
        if payload.name == "apply_patch":
            self._patches[payload.call_id] = _PATCHED.findall(source)
            return []
        events: list[Event] = []
        for number, literal in enumerate(_SCRIPTED.findall(source)):
            id, command = f"{payload.call_id}:{number}", _STRING.decode(literal.replace("\t", " "))
            events += ShellStarted(self.session, at, id, command, None), self._ended(at, id, "lost")
        return events

    def _returned(self, at: int, payload: Payload) -> Sequence[Event]:
        id = payload.call_id
        if id in self._patches:
            paths = self._patches.pop(id)
            applied = "Success" in _text(payload)
            return self._changed(at, id, dict.fromkeys(paths, Change())) if applied else ()
        if started := self._open.pop(id, None):
            return started, self._progress(at, _Process(id, []), _text(payload))
        if process := self._processes.pop(self._polls.pop(id, -1), None):
            end = self._progress(at, process, _text(payload))
            return () if end.ending == "running" else (end,)
        return ()

    def _progress(self, at: int, process: _Process, text: str) -> ShellEnded:
        """Only the header above `Output:` is the host's own."""
        header, marked, output = text.partition("\nOutput:")
        process.output.append(with_gaps(output.removeprefix("\n")))
        if marked and (running := _RUNNING.search(header)):
            self._processes[int(running[1])] = process
            return self._ended(at, process.call, "running")
        if marked and (exited := _EXITED.search(header)):
            return self._exited(at, process.call, int(exited[1]), "".join(process.output))
        return self._ended(at, process.call, "lost")

    def _exited(self, at: int, id: str, code: int | None, text: str) -> ShellEnded:
        output = Output(with_gaps(text))
        if code == -1:  # killed at shutdown
            return ShellEnded(self.session, at, id, "killed", output=output)
        return ShellEnded(self.session, at, id, "exited", code, output)

    def _ended(self, at: int, id: str, ending: Ending) -> ShellEnded:
        return ShellEnded(self.session, at, id, ending)

    def _changed(self, at: int, id: str, changes: dict[str, Change]) -> list[Event]:
        paths = [*changes, *(change.move_path for change in changes.values() if change.move_path)]
        return [FileWriting(self.session, at, id, resolve(self.cwd, path)) for path in paths]


def _text(payload: Payload) -> str:
    value = decode(_TEXT, payload.output) if payload.output else ""
    return value if isinstance(value, str) else "".join(part.text for part in value)
