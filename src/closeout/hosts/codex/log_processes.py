"""A Codex command's end, from the replies to its call and to the polls that follow it."""

import re
from collections.abc import Sequence

import msgspec

from closeout.domain.events import GAP, Ending, Output, Session, ShellEnded
from closeout.domain.patterns import regex
from closeout.domain.record import Record
from closeout.hosts.codex.log_format import Arguments
from closeout.hosts.result import Result

CUT_NOTE = regex(r"(?:Warning: truncated output [^\n]*\n)?Total output lines: \d+\n\n")
_CUTS = {
    " truncated…": regex(r"…\d+ (?:tokens|chars) truncated…"),
    " ...\n": regex(
        r"\n\.\.\. (?:command output truncated for persistence|\d+ bytes omitted) \.\.\.\n"
    ),
    "[... omitted": regex(r"\[\.\.\. omitted \d+ of \d+ lines \.\.\.\]"),
}
"""Each by a literal that is quicker to look for."""
_EXITED = regex(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = regex(r"^Process running with session ID (\d{1,18})$", re.MULTILINE)
_KILLED = -1
"""The exit code of a command that Codex killed as it shut down."""
_CTRL_C = "\x03"


class Reply(Record, frozen=True):
    """To a command or a poll."""

    ending: Ending = "lost"
    output: str = GAP
    """What was printed since the last reply."""
    exit_code: int | None = None
    process: int | None = None
    """The number to poll, while it runs."""


class _Process(msgspec.Struct):
    call: str
    output: list[str]
    interrupted: bool = False


def with_gaps(text: str) -> str:
    """Output with `GAP` where Codex cut it, in a rollout or a hook."""
    text = without_cut_note(text)
    for literal, cut in _CUTS.items():
        if literal in text:
            text = cut.sub(GAP, text)
    return text


def without_cut_note(text: str) -> str:
    note = CUT_NOTE.match(text)
    return text[note.end() :] if note else text


def exited(code: int | None, output: str) -> Result:
    if code == _KILLED:
        return Result("killed", output=Output(output))
    return Result("exited", code, Output(output))


def direct_reply(text: str) -> Reply:
    """Of a tool that the model called itself. Only the header above `Output:` is the host's own."""
    header, marked, output = text.partition("\nOutput:")
    output = with_gaps(output.removeprefix("\n"))
    if marked and (running := _RUNNING.search(header)):
        return Reply("running", output, process=int(running[1]))
    if marked and (code := _EXITED.search(header)):
        return Reply("exited", output, int(code[1]))
    return Reply()


class Processes:
    """The commands that have outlived their calls."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._running: dict[int | None, _Process] = {}

    def started(self, at: int, call: str, reply: Reply) -> ShellEnded:
        process = _Process(call, [reply.output])
        if reply.process is not None:
            self._running[reply.process] = process
        return self._ended(at, process, reply)

    def polled(self, at: int, poll: Arguments, reply: Reply) -> Sequence[ShellEnded]:
        process = self._running.get(poll.session_id)
        if process is None:
            return ()
        process.output.append(reply.output)
        process.interrupted |= _CTRL_C in (poll.chars or "")
        if reply.ending == "exited":
            del self._running[poll.session_id]
        return () if reply.ending == "running" else (self._ended(at, process, reply),)

    def lose_output(self) -> None:
        """A poll whose reply we cannot see may have taken some."""
        for process in self._running.values():
            process.output.append(GAP)

    def forget(self, call: str) -> bool:
        """Whether it was running."""
        numbers = [number for number, process in self._running.items() if process.call == call]
        for number in numbers:
            del self._running[number]
        return bool(numbers)

    def _ended(self, at: int, process: _Process, reply: Reply) -> ShellEnded:
        if reply.ending != "exited":
            return ShellEnded(self._session, at, process.call, reply.ending)
        output = "".join(process.output)
        result = exited(_KILLED if process.interrupted else reply.exit_code, output)
        return result.event(self._session, at, process.call)
