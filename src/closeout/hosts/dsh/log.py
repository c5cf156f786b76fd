"""Reads a DSH session log."""

from collections.abc import Sequence

import msgspec
from msgspec.json import Decoder

from closeout.domain.errors import CloseoutError
from closeout.domain.events import (
    Event,
    FileWriting,
    Output,
    Session,
    ShellStarted,
    TurnEnded,
    WorkUnseen,
)
from closeout.domain.text import say
from closeout.hosts.dsh import HOST, results
from closeout.hosts.dsh import log_format as shapes
from closeout.hosts.dsh.log_format import Arguments, Row
from closeout.hosts.dsh.log_turns import TYPES, Turns
from closeout.hosts.logs.lines import decode
from closeout.hosts.logs.paths import resolve
from closeout.hosts.result import Result

SHELLS = ("bash", "pwsh")
EDITORS = ("write", "edit", "str_replace_editor")

_DELEGATING = ("subagent", "subagent_fork")
_HEADER, _ROW, _STRING = Decoder(shapes.Header), Decoder(Row), Decoder(str)
_CALL, _ARGUMENTS, _RETURNED = Decoder(shapes.Call), Decoder(Arguments), Decoder(shapes.Returned)
_SETTLED, _MESSAGE = Decoder(shapes.Settled), Decoder(shapes.Message)
_META = Decoder(shapes.Meta)


class _Open(msgspec.Struct):
    """A call that has not returned."""

    name: str
    arguments: Arguments
    at: int
    settled: Result | None = None


class _Job(msgspec.Struct):
    """A command that outlived its call."""

    call: str
    output: Output
    ended: int | None = None


class DshReader:
    """`root` is the user's own session, for the log of a subagent's subagent."""

    def __init__(self, root: str | None = None, *, has_subagents: bool = False) -> None:
        self.session: Session | None = None
        self.began = 0
        self.origin = ""
        self._root = root
        self._has_subagents = has_subagents
        self._stepless: Sequence[Event] = ()
        self._calls: _Calls | None = None

    def feed(self, line: bytes) -> Sequence[Event]:
        if self._calls is None:
            self._begin(decode(_HEADER, line))
            return ()
        row = decode(_ROW, line)
        if row.type == "working-directory/change":
            self._calls.cwd = decode(_META, row.data).cwd or self._calls.cwd
        elif row.time > self._copied_until and (row.seq or 0) >= self._first_own:
            return self._own(row, self._calls)
        return ()

    def finish(self) -> Sequence[Event]:
        return self._calls.finish() if self._calls else ()

    def _own(self, row: Row, calls: "_Calls") -> Sequence[Event]:
        events = self._turns.feed(row) if row.type in TYPES else calls.feed(row)
        if row.type == "turn/start":
            self._stepless = events
            return ()
        if self._stepless and (events or row.type == "step/start"):
            started, self._stepless = self._stepless, ()
            # A turn that is blocked before its first step was a typed command, not the agent's.
            typed = any(isinstance(end, TurnEnded) and end.reason == "blocked" for end in events)
            return () if typed else [*started, *events]
        return events

    def _begin(self, header: shapes.Header) -> None:
        if header.version not in shapes.VERSIONS:
            raise CloseoutError(
                "schema-version-unsupported",
                say("DSH log format {version} is not known", version=header.version),
            )
        parent = (self._root or header.parent_session) if header.origin == "subagent" else None
        self.session = Session(header.id, HOST, header.cwd, parent)
        self._turns, self._calls = (
            Turns(self.session),
            _Calls(self.session, header.version, self._has_subagents),
        )
        self.began = header.created_at
        # Not the `session/end-seed` marker: a fork of a fork copies its parent's marker too.
        self._copied_until = header.created_at if header.is_seeded else -1
        self._first_own = header.seed_length


class _Calls:
    def __init__(self, session: Session, version: int, has_subagents: bool) -> None:
        self.session = session
        self._version = version
        self._has_subagents = has_subagents
        self.cwd = session.cwd
        self._open: dict[str, _Open] = {}
        self._jobs: dict[str, _Job] = {}
        self._reset = True

    def feed(self, row: Row) -> Sequence[Event]:
        match row.type:
            case "tool/call" | "tool/ptc-dispatch-start" | "tool/code-dispatch-start":
                call = decode(_CALL, row.data)
                if call.name in _DELEGATING and not self._has_subagents:
                    return (WorkUnseen(self.session, row.time, call.sub_call_id or call.call_id),)
                self._called(row.time, call)
            case "tool/result" | "tool/ptc-dispatch" | "tool/code-dispatch":
                # Pruning writes an old result again, as a replacement.
                if self._open and row.surface_op == "append":
                    return self._returned(row.time, decode(_RETURNED, row.data))
            case "session/end-seed":  # resumed, in a new process
                self._reset = True
            case "job/settled":
                return self._settled(row.time, decode(_SETTLED, row.data))
            case "user/message" if self._jobs:
                message = decode(_MESSAGE, row.data)
                from_jobs = "tool-jobs" in (message.source.kind, message.source.plugin)
                if from_jobs and (result := results.notice(message.text)):
                    return self._job_ended(row.time, result.job or "", result)
        return ()

    def finish(self) -> list[Event]:
        calls, self._open = self._open, {}
        return [
            event
            for id, call in calls.items()
            if call.name in SHELLS
            for event in (
                self._started(id, call, None),
                Result("lost").event(self.session, call.at, id),
            )
        ]

    def _called(self, at: int, call: shapes.Call) -> None:
        if call.name not in (*SHELLS, *EDITORS, "job_output"):
            return
        data = bytes(call.arguments) if call.sub_call_id else decode(_STRING, call.arguments)
        try:
            arguments = decode(_ARGUMENTS, data if isinstance(data, bytes) else data.encode())
        except msgspec.DecodeError:
            return  # the model's fault, not the log's; the host refuses the call
        self._open[call.sub_call_id or call.call_id] = _Open(call.name, arguments, at)

    def _returned(self, at: int, returned: shapes.Returned) -> Sequence[Event]:
        message = returned.message or shapes.Message("", returned.content)
        id = returned.sub_call_id or message.source.call_id
        call = self._open.pop(id, None)
        if call is None:
            return ()
        meta, arguments = returned.meta or shapes.Meta(), call.arguments
        failure = None
        if returned.is_error or message.failed:
            failure = results.failed(returned.error.code if returned.error else None)
        if call.name in SHELLS:
            started = self._started(id, call, meta.cwd)
            result = failure or self._result(id, call, message.text)
            return started, result.event(self.session, at, id)
        if call.name == "job_output":
            return () if failure else self._job_read(at, arguments.job_id, message.text)
        if arguments.command == "view" or (failure and failure.ending == "not-run"):
            return ()
        path = meta.path or arguments.file_path or arguments.path
        return (FileWriting(self.session, at, id, path and resolve(self.cwd, path)),)

    def _started(self, id: str, call: _Open, cwd: str | None) -> ShellStarted:
        arguments = call.arguments
        # A shell that carries on is where its own commands took it.
        continues = _is_persistent(call) and not self._reset
        return ShellStarted(
            self.session,
            call.at,
            id,
            arguments.command,
            None if continues else cwd or resolve(self.cwd, arguments.workdir),
            "bash" if call.name == "bash" else "powershell",
            persistent=continues,
        )

    def _result(self, id: str, call: _Open, text: str) -> Result:
        if _is_persistent(call):
            result = results.persistent(text, call.name, self._version)
            self._reset = result.reset
        else:
            result = results.rendered(text, call.arguments.command)
        settled = call.settled
        if result.job:
            self._jobs[result.job] = _Job(id, result.output)
            if settled:  # it ended before its result was written
                return Result(settled.ending, settled.exit_code, results.unfinished(result.output))
        elif settled and result.ending != "timed-out":
            return Result(settled.ending, settled.exit_code, result.output)
        return result

    def _settled(self, at: int, settled: shapes.Settled) -> Sequence[Event]:
        """This event is the one record of an exit code that output cannot imitate."""
        result = results.job_status(settled.status, settled.detail)
        if settled.tool_call and (call := self._open.get(settled.tool_call.call_id)):
            call.settled = result
        return self._job_ended(at, settled.job_id, result)

    def _job_ended(self, at: int, id: str, result: Result) -> Sequence[Event]:
        job = self._jobs.get(id)
        if job is None or job.ended is not None:
            return ()
        job.ended = at
        partial = Result(result.ending, result.exit_code, results.unfinished(job.output))
        return (partial.event(self.session, at, job.call),)

    def _job_read(self, at: int, id: str, text: str) -> Sequence[Event]:
        job = self._jobs.get(id)
        if job is None:
            return ()
        result = results.job_output(text)
        job.output = results.joined(job.output, result.output)
        if result.ending == "running":
            return ()
        del self._jobs[id]
        whole = Result(result.ending, result.exit_code, job.output)
        return (whole.event(self.session, job.ended or at, job.call),)


def _is_persistent(call: _Open) -> bool:
    """Both shells are named `bash`, but the ordinary one requires a description."""
    return call.arguments.description is None and call.settled is None
