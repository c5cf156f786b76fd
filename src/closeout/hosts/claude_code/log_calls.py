"""Pairs the tool calls in a Claude Code transcript with their results."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Raw
from msgspec.json import Decoder
from msgspec.structs import replace

from closeout.domain.events import Event, FileWriting, Session, ShellStarted, WorkUnseen
from closeout.domain.patterns import regex
from closeout.hosts.claude_code import results
from closeout.hosts.claude_code.log_format import Block, Input, Line, TextBlock
from closeout.hosts.claude_code.log_tasks import Tasks
from closeout.hosts.claude_code.results import EDITORS, SHELLS, Response
from closeout.hosts.logs.lines import decode
from closeout.hosts.logs.paths import likely_shell, resolve
from closeout.hosts.result import Result

_DELEGATES = ("Agent", "Task")
_FOLLOWED = frozenset({*SHELLS, *EDITORS, *_DELEGATES, "TaskOutput"})
_FOREIGN_SHELL = regex(r"(?i)mcp__.*__\w*(?:exec(?:ute)?|bash|shell|command|terminal|process)")
"""Its commands may run anywhere, and it may sum up their output."""
_TYPED_OUTPUT = regex(r"(?s)<bash-stdout>(.*?)</bash-stdout><bash-stderr>(.*)</bash-stderr>")
_INPUT, _RESPONSE = Decoder(Input), Decoder(Response)
_TEXT: "Decoder[str | list[TextBlock] | None]" = Decoder(str | list[TextBlock] | None)


def text_of(content: Raw) -> str:
    value = decode(_TEXT, content) if content else ""
    return value if isinstance(value, str) else "".join(block.text for block in value or ())


class _Call(msgspec.Struct, gc=False):
    name: str
    input: Input
    at: int
    cwd: str
    number: int


class ToolCalls:
    """A call's start is given with its result, since only the calls before it tell when and where
    it began: those of one message run in turn, and a line's `cwd` is stamped late."""

    def __init__(self, session: Session, transcript: Path) -> None:
        self.cwd = session.cwd
        self.delegated: dict[str, _Call] = {}
        """The calls that started a subagent, none of whose steps have been seen."""
        self._session = session
        self._transcript = transcript
        self._open: dict[str, _Call] = {}
        self._count = 0
        self._shell = likely_shell(session.cwd)
        self._tasks = Tasks(session)
        self._typed: ShellStarted | None = None

    def called(self, at: int, block: Block) -> None:
        name = block.name
        if block.input and (name in _FOLLOWED or (self._tasks.unread and name == "Read")):
            arguments = decode(_INPUT, block.input)
        elif name.startswith("mcp__") and _FOREIGN_SHELL.fullmatch(name):
            arguments = Input()
        else:
            return
        self._count += 1
        call = _Call(name, arguments, at, self.cwd, self._count)
        (self.delegated if name in _DELEGATES else self._open)[block.id] = call

    def returned(self, at: int, entry: Line, blocks: list[Block]) -> list[Event]:
        events: list[Event] = []
        self.cwd = entry.cwd or self.cwd
        for block in blocks:
            id = block.tool_use_id
            if call := self._open.pop(id, None):
                for later in self._open.values():
                    if later.number > call.number:
                        later.at, later.cwd = max(later.at, at), self.cwd
                if call.name in SHELLS:
                    events += self._ran(at, id, call, self._result(entry, block, len(blocks)))
                elif not block.is_error:
                    events += self._succeeded(at, id, call, entry.tool_use_result)
            elif block.is_error:
                self.delegated.pop(id, None)
            elif id in self.delegated:
                self.delegated[id].at = at
        return events

    def notified(self, at: int, prompt: str) -> list[Event]:
        events: list[Event] = []
        for notice in results.notifications(prompt):
            events += self._tasks.notified(at, notice)
            if call := self.delegated.get(notice.call or ""):
                call.at = at
        return events

    def typed(self, at: int, id: str, text: str) -> Sequence[Event]:
        """The user's own `!command`, or its output. No exit code is recorded."""
        started, self._typed = self._typed, None
        if text.startswith("<bash-input>"):
            command = text.removeprefix("<bash-input>").removesuffix("</bash-input>")
            self._typed = ShellStarted(
                self._session, at, id, command, self.cwd or None, self._shell
            )
        elif started and (printed := _TYPED_OUTPUT.match(text)):
            result = results.shown("\n".join(filter(None, printed.groups())))
            if printed[2].startswith(results.STOPPED):
                result = Result("killed")
            return started, replace(result, exit_code=None).event(self._session, at, started.call)
        return ()

    def shown_inline(self, id: str) -> str:
        """The steps of this call's subagent turn up. Gives its directory, if that is known."""
        call = self.delegated.pop(id, None)
        return call.cwd if call and not (call.input.isolation or call.input.cwd) else ""

    def unseen_subagents(self) -> list[Event]:
        return [WorkUnseen(self._session, call.at, id) for id, call in self.delegated.items()]

    def finish(self) -> list[Event]:
        calls, self._open = self._open, {}
        shells = ((id, call) for id, call in calls.items() if call.name in SHELLS)
        return [
            event for id, call in shells for event in self._ran(call.at, id, call, Result("lost"))
        ]

    def _result(self, entry: Line, block: Block, blocks: int) -> Result:
        if entry.executed_input:
            return Result("lost")  # a hook changed the command, and the log does not say how
        if block.is_error:
            stopped = entry.tool_call_ended == "stopped_during_run"
            return results.failed(text_of(block.content), interrupted=stopped)
        if blocks == 1 and entry.tool_use_result:
            try:
                response = decode(_RESPONSE, entry.tool_use_result)
            except msgspec.ValidationError:
                return results.shown(text_of(block.content))
            return results.succeeded(response, self._transcript)
        return results.shown(text_of(block.content))

    def _ran(self, at: int, id: str, call: _Call, result: Result) -> list[Event]:
        command = call.input.command
        shell = self._shell if call.name == "Bash" else SHELLS[call.name]
        started = ShellStarted(self._session, call.at, id, command, call.cwd or None, shell)
        events: list[Event] = [started, result.event(self._session, at, id)]
        if result.job:
            events += self._tasks.started(result.job, id)
        if self._tasks.unread and result.exit_code == 0:
            events += self._tasks.shown(call.at, command, result.output.text)
        return events

    def _succeeded(self, at: int, id: str, call: _Call, response: Raw) -> Sequence[Event]:
        path = call.input.file_path or call.input.notebook_path
        if call.name in EDITORS:
            return (FileWriting(self._session, at, id, path and resolve(call.cwd, path)),)
        if call.name == "Read":
            return self._tasks.viewed(call.at, path or "", response) if response else ()
        if call.name == "TaskOutput":
            return self._tasks.polled(at, response) if response else ()
        return (WorkUnseen(self._session, at, id),)
