"""Commands and patches in a Codex rollout: from its items, else from the calls' own results."""

import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING
from urllib.parse import unquote

import msgspec
from msgspec.json import Decoder

from closeout.domain.events import (
    Event,
    FileWriting,
    Session,
    Shell,
    ShellEnded,
    ShellStarted,
    WorkUnseen,
)
from closeout.domain.patterns import regex
from closeout.hosts.codex.log_format import Arguments, Change, Item, Part, Payload
from closeout.hosts.codex.log_processes import Processes, direct_reply, exited, with_gaps
from closeout.hosts.logs.lines import decode
from closeout.hosts.logs.paths import is_windows, likely_shell, resolve
from closeout.hosts.result import Result

if TYPE_CHECKING:
    from closeout.hosts.codex.log_cells import Cell

_FOLLOWED = ("exec_command", "shell_command", "shell", "write_stdin", "wait")
_DELEGATING = ("spawn_agent", "wait_agent")
_SHELLS: dict[str, Shell] = {"pwsh": "powershell", "powershell": "powershell", "zsh": "zsh"}
_STAMPED_WITHIN_MS = 2000
_STRING, _ARGUMENTS = Decoder(str), Decoder(Arguments)
_TEXTS: "Decoder[str | list[Part]]" = Decoder(str | list[Part])
_PATCHED = regex(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)


class ToolCalls:
    def __init__(self, session: Session, *, itemised: bool, has_subagents: bool) -> None:
        self._session = session
        self.cwd = session.cwd
        self.shell: Shell = "powershell" if is_windows(self.cwd) else likely_shell(self.cwd)
        self._itemised = itemised
        self._has_subagents = has_subagents
        self._ready = 0
        self._processes = Processes(session)
        self._open: dict[str, ShellStarted] = {}
        self._polls: dict[str, Arguments] = {}
        self._patches: dict[str, list[str]] = {}
        self._cells: dict[str | None, Cell] = {}
        """By the call that will answer for each or, between two waits, by its own id."""

    def feed(self, at: int, payload: Payload) -> Sequence[Event]:
        match payload.type:
            case "item_completed" if payload.item:
                ended = payload.completed_at_ms or at
                return self._item(payload.item, payload.started_at_ms or ended, ended)
            case "function_call":
                self._ready = at
                if payload.name in _FOLLOWED:
                    self._called(at, payload)
                elif payload.name in _DELEGATING and not self._has_subagents:
                    return (WorkUnseen(self._session, at, payload.call_id),)
            case "custom_tool_call":
                self._ready = at
                if payload.input and not self._itemised:
                    self._called_with_text(at, payload)
            case "function_call_output" | "custom_tool_call_output":
                return self._returned(at, payload)
            case "patch_apply_end":
                self._patches.pop(payload.call_id, None)
                if payload.success:
                    return self._changed(at, payload.call_id, _paths(payload.changes))
        return ()

    def finish(self) -> list[Event]:
        events: list[Event] = []
        for call in self._open.values():
            events += call, ShellEnded(self._session, call.at, call.call, "lost")
        for cell in self._cells.values():
            events += self._scripted(cell.began, cell)
        self._open, self._cells = {}, {}
        return events

    def _item(self, item: Item, started: int, ended: int) -> Sequence[Event]:
        # A quick command's start is stamped only once it has run.
        if started - _STAMPED_WITHIN_MS < self._ready < started:
            started = self._ready
        if item.type in ("FileChange", "CommandExecution"):
            self._ready = max(self._ready, ended)
        if item.type == "FileChange" and item.status != "declined":
            return self._changed(ended, item.id, _paths(item.changes))
        if item.type != "CommandExecution":
            return ()
        result = exited(item.exit_code, with_gaps(item.aggregated_output or ""))
        if item.status == "declined":
            result = Result("not-run")
        end = result.event(self._session, ended, item.id)
        if self._processes.forget(item.id):
            return (end,)
        self._open.pop(item.id, None)
        command, shell = _command(item.command)
        cwd = _path(item.cwd) if item.cwd else None
        return ShellStarted(self._session, started, item.id, command, cwd, shell), end

    def _called(self, at: int, payload: Payload) -> None:
        try:
            arguments = decode(_ARGUMENTS, decode(_STRING, payload.arguments).encode())
        except msgspec.DecodeError:
            return  # the model's fault, not the log's; the host refuses the call
        id = payload.call_id
        if started := self._started(at, id, arguments):
            self._open[id] = started
        elif arguments.session_id is not None:
            self._polls[id] = arguments
        elif cell := self._cells.pop(arguments.cell_id, None):
            self._cells[id] = cell

    def _called_with_text(self, at: int, payload: Payload) -> None:
        source = decode(_STRING, payload.input)
        if payload.name == "apply_patch":
            self._patches[payload.call_id] = _PATCHED.findall(source)
        elif "exec_command" in source or "write_stdin" in source:
            from closeout.hosts.codex.log_cells import Cell

            self._cells[payload.call_id] = Cell(payload.call_id, at, source)

    def _started(self, at: int, id: str, arguments: Arguments) -> ShellStarted | None:
        match arguments.cmd or arguments.command:
            case str(command) if command:
                shell = shell_named(arguments.shell) if arguments.shell else self.shell
            case list(argv) if argv:
                command, shell = _command(argv)
            case _:
                return None
        cwd = resolve(self.cwd, arguments.workdir)
        return ShellStarted(self._session, at, id, command, cwd, shell)

    def _returned(self, at: int, payload: Payload) -> Sequence[Event]:
        id = payload.call_id
        if started := self._open.pop(id, None):
            return started, self._processes.started(at, id, direct_reply("".join(_texts(payload))))
        if poll := self._polls.pop(id, None):
            return self._processes.polled(at, poll, direct_reply("".join(_texts(payload))))
        if paths := self._patches.pop(id, None):
            return self._changed(at, id, paths) if "Success" in "".join(_texts(payload)) else ()
        if cell := self._cells.pop(id, None):
            if not (running := cell.answered(at, _texts(payload))):
                return self._scripted(at, cell)
            self._cells[running] = cell
        return ()

    def _scripted(self, at: int, cell: "Cell") -> list[Event]:
        events: list[Event] = [] if cell.script else [WorkUnseen(self._session, at, cell.call)]
        if (cell.polls and not cell.script) or any(other.polls for other in self._cells.values()):
            self._processes.lose_output()
        for id, began, arguments, reply in cell.made():
            if started := self._started(began, id, arguments):
                events += started, self._processes.started(at, id, reply)
            else:
                events += self._processes.polled(at, arguments, reply)
        return events

    def _changed(self, at: int, id: str, paths: Iterable[str]) -> list[Event]:
        for cell in self._cells.values():
            cell.patched.append(at)
        return [FileWriting(self._session, at, id, resolve(self.cwd, path)) for path in paths]


def _command(argv: Sequence[str]) -> tuple[str, Shell]:
    if len(argv) >= 3 and argv[-2].lower() in ("-c", "-lc", "-command"):
        return argv[-1], shell_named(argv[0])
    return shlex.join(argv), "bash"


def shell_named(program: str) -> Shell:
    return _SHELLS.get(PureWindowsPath(program).stem.lower(), "bash")


def _path(uri: str) -> str:
    if not uri.startswith("file://"):
        return uri
    path = unquote(uri.removeprefix("file://"))
    return str(PureWindowsPath(path[1:])) if path[2:3] == ":" else path


def _paths(changes: dict[str, Change]) -> list[str]:
    return [*changes, *(change.move_path for change in changes.values() if change.move_path)]


def _texts(payload: Payload) -> list[str]:
    value = decode(_TEXTS, payload.output) if payload.output else []
    return [value] if isinstance(value, str) else [part.text for part in value]
