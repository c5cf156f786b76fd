"""From what the bridge reports to neutral events."""

from collections.abc import Iterator
from dataclasses import dataclass

from closeout.domain.events import Event, FileWriting, Session, ShellEnded, ShellStarted
from closeout.domain.record import Record
from closeout.hosts.dsh import results, values
from closeout.hosts.dsh.log_format import Row
from closeout.hosts.dsh.log_turns import Turns
from closeout.hosts.result import Result

SESSIONS_KEPT = 256


class Call(Record, frozen=True):
    session: Session
    at: int
    call: str


class Started(Call, frozen=True):
    tool: str
    command: str
    cwd: str
    persistent: bool
    used: bool
    """This session's persistent shell has run something before."""


class Ended(Call, frozen=True):
    tool: str
    format: int
    cancelled: bool
    value: values.ShellValue | str | None = None
    failure: str | None = None


class Settled(Call, frozen=True):
    status: str
    detail: str | None = None
    chunks: tuple[values.Chunk, ...] = ()
    lossy: bool = True


class Writing(Call, frozen=True):
    path: str | None


class Logged(Record, frozen=True):
    session: Session
    event: Row


@dataclass
class _State:
    turns: Turns
    reset: bool = False
    """The persistent shell has ended, so the next call starts a new one."""


class Live:
    def __init__(self) -> None:
        self._states: dict[str, _State] = {}
        self._unfinished: dict[tuple[str, str], Call] = {}

    def started(self, call: Started) -> list[Event]:
        continues = False
        if call.persistent:
            state = self._state(call.session)
            continues = call.used and not state.reset
            state.reset = False
        # Such a shell is where its own commands took it, whatever DSH's directory has become.
        cwd = None if continues else call.cwd
        self._unfinished[call.session.id, call.call] = Call(call.session, call.at, call.call)
        bash = call.tool == "bash"
        return [
            ShellStarted(
                *(call.session, call.at, call.call, call.command, cwd),
                shell="bash" if bash else "powershell",
                persistent=continues,
            )
        ]

    def ended(self, call: Ended) -> list[Event]:
        match call.value:
            case values.ShellValue():
                result = values.one_shot(call.value)
            case str() if call.cancelled:
                result = Result("killed")
            case str():
                marks_success = call.tool == "bash" and call.format >= 3
                result = results.persistent(call.value, marks_success=marks_success)
            case None:
                result = results.failed(call.failure)
        if result.reset or (call.cancelled and result.ending == "killed"):
            self._state(call.session).reset = True
        return self._ending(call, result)

    def settled(self, job: Settled) -> list[Event]:
        return self._ending(job, values.job(job.status, job.detail, job.chunks, job.lossy))

    def writing(self, call: Writing) -> list[Event]:
        return [FileWriting(call.session, call.at, call.call, call.path)]

    def logged(self, logged: Logged) -> list[Event]:
        return self._state(logged.session).turns.feed(logged.event)

    def abandoned(self, at: int) -> Iterator[Event]:
        """DSH has gone, so what was still running will never be heard of."""
        for call in self._unfinished.values():
            yield ShellEnded(call.session, at, call.call, "lost")

    def _ending(self, call: Call, result: Result) -> list[Event]:
        key = call.session.id, call.call
        if key not in self._unfinished:
            return []  # it began before this process did
        if result.ending != "running":
            del self._unfinished[key]
        where = call.session, call.at, call.call
        return [ShellEnded(*where, result.ending, result.exit_code, result.output)]

    def _state(self, session: Session) -> _State:
        states = self._states
        known = states.pop(session.id, None)
        states[session.id] = known or _State(Turns(session))
        if len(states) > SESSIONS_KEPT:
            del states[next(iter(states))]
        return states[session.id]
