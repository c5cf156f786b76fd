"""Pairs the tool calls in a Claude Code transcript with their results."""

from pathlib import Path

import msgspec
from msgspec import Raw
from msgspec.json import Decoder
from msgspec.structs import replace

from closeout.domain.events import (
    GAP,
    Ending,
    Event,
    FileWriting,
    Output,
    Session,
    ShellEnded,
    ShellStarted,
)
from closeout.domain.patterns import regex
from closeout.hosts.claude_code import results
from closeout.hosts.claude_code.log_format import Block, Input, Line, Polled, TextBlock, Viewed
from closeout.hosts.claude_code.results import EDITORS, SHELLS, Response
from closeout.hosts.logs.lines import decode
from closeout.hosts.logs.paths import resolve
from closeout.hosts.result import Result

_FOLLOWED = frozenset({*SHELLS, *EDITORS, "TaskOutput"})
_INPUT, _RESPONSE, _POLLED = Decoder(Input), Decoder(Response), Decoder(Polled)
_VIEWED = Decoder(Viewed)
_TASK_FILE = regex(r"[\\/]tasks[\\/](\w+)\.output$")
_SHOWS = regex(r"(?:cat|(?P<tail>tail)(?: -(?:n ?)?\d+)?) (?P<path>/[\w./-]+)(?: 2>&1)?")
_TEXT: "Decoder[str | list[TextBlock] | None]" = Decoder(str | list[TextBlock] | None)


def text_of(content: Raw) -> str:
    value = decode(_TEXT, content) if content else ""
    return value if isinstance(value, str) else "".join(block.text for block in value or ())


class _Open(msgspec.Struct, gc=False):
    name: str
    input: Input
    at: int
    cwd: str
    number: int


class Calls:
    """A call's start is given with its result, since only the calls before it tell when and where
    it began: those of one message run in turn, and a line's `cwd` is stamped late."""

    def __init__(self, session: Session, transcript: Path) -> None:
        self.session = session
        self.cwd = session.cwd
        self._transcript = transcript
        self._open: dict[str, _Open] = {}
        self._count = 0
        self._tasks: dict[str, str] = {}
        self._notified: dict[str, int] = {}
        self._unread: dict[str, Result] = {}
        """How the tasks ended whose output file is gone. The agent may have looked at it."""

    def called(self, at: int, block: Block) -> None:
        if block.input and (block.name in _FOLLOWED or (self._unread and block.name == "Read")):
            self._count += 1
            arguments = decode(_INPUT, block.input)
            self._open[block.id] = _Open(block.name, arguments, at, self.cwd, self._count)

    def returned(self, at: int, entry: Line, blocks: list[Block]) -> list[Event]:
        events: list[Event] = []
        self.cwd = entry.cwd or self.cwd
        for block in blocks:
            id = block.tool_use_id
            call = self._open.pop(id, None)
            if call is None:
                continue
            for later in self._open.values():
                if later.number > call.number:
                    later.at, later.cwd = max(later.at, at), self.cwd
            if call.name in SHELLS:
                result = self._result(entry, block, alone=len(blocks) == 1)
                if result.job:
                    self._tasks[result.job] = id
                events += self._started(id, call), self._ended(at, id, result)
                if self._unread and result.exit_code == 0:
                    events += self._shown(call.input.command, result.output.text)
            elif block.is_error:
                continue
            elif call.name == "Read":
                events += self._viewed(call.input.file_path or "", entry.tool_use_result)
            elif call.name in EDITORS:
                path = call.input.file_path or call.input.notebook_path
                events.append(FileWriting(self.session, at, id, path and resolve(call.cwd, path)))
            elif entry.tool_use_result:
                events += self._polled(at, decode(_POLLED, entry.tool_use_result))
        return events

    def notified(self, at: int, prompt: str) -> list[Event]:
        events: list[Event] = []
        for notice in results.notifications(prompt) if self._tasks else ():
            if notice.task in self._tasks and notice.task not in self._notified:
                self._notified[notice.task] = at
                result = results.notified(notice)
                if result.output.text == GAP and not self._open:  # an open call may be too early
                    self._unread[notice.task] = result
                events.append(self._ended(at, self._tasks[notice.task], result))
        return events

    def finish(self) -> list[Event]:
        calls, self._open = self._open, {}
        return [
            event
            for id, call in calls.items()
            if call.name in SHELLS
            for event in (self._started(id, call), self._ended(call.at, id, Result("lost")))
        ]

    def _result(self, entry: Line, block: Block, *, alone: bool) -> Result:
        if entry.executed_input:
            return Result("lost")  # a hook changed the command, and the log does not say how
        if block.is_error:
            stopped = entry.tool_call_ended == "stopped_during_run"
            return results.failed(text_of(block.content), interrupted=stopped)
        if alone and entry.tool_use_result:
            try:
                response = decode(_RESPONSE, entry.tool_use_result)
            except msgspec.ValidationError:
                return results.shown(text_of(block.content))
            return results.succeeded(response, self._transcript)
        return results.shown(text_of(block.content))

    def _polled(self, at: int, polled: Polled) -> list[Event]:
        task = polled.task
        if not task or task.task_id not in self._tasks or task.status in ("running", "pending"):
            return []
        text = task.output
        if text.startswith("[Truncated."):
            text = GAP + text.partition("\n")[2]
        ending: Ending = "killed" if task.status == "killed" else "exited"
        result = Result(ending, task.exit_code, Output(text), results.EXCUSED)
        ended = self._notified.pop(task.task_id, at)
        return [self._ended(ended, self._tasks.pop(task.task_id), result)]

    def _shown(self, command: str, text: str) -> list[Event]:
        found = _SHOWS.fullmatch(command)
        return self._recovered(found["path"], GAP * bool(found["tail"]) + text) if found else []

    def _viewed(self, path: str, result: Raw) -> list[Event]:
        file = decode(_VIEWED, result).file if result and _TASK_FILE.search(path) else None
        if file is None:
            return []
        more = file.start_line + file.num_lines <= file.total_lines
        return self._recovered(path, GAP * (file.start_line > 1) + file.content + GAP * more)

    def _recovered(self, path: str, text: str) -> list[Event]:
        """The task's end once more, now with its output."""
        found = _TASK_FILE.search(path)
        task = found[1] if found else ""
        if task not in self._unread or task not in self._tasks:
            return []
        ended = self._unread[task] if text.endswith(GAP) else self._unread.pop(task)
        result = replace(ended, output=results.task_output(text))
        return [self._ended(self._notified[task], self._tasks[task], result)]

    def _started(self, id: str, call: _Open) -> ShellStarted:
        command, shell = call.input.command, SHELLS[call.name]
        return ShellStarted(self.session, call.at, id, command, call.cwd or None, shell)

    def _ended(self, at: int, id: str, result: Result) -> ShellEnded:
        return result.event(self.session, at, id)
