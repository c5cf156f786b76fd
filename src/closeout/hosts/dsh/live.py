"""From what the bridge reports to neutral events."""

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
    """A background job's end."""

    status: str
    detail: str | None = None
    chunks: tuple[values.Chunk, ...] = ()
    lossy: bool = True

    def event(self) -> ShellEnded:
        result = values.job(self.status, self.detail, self.chunks, self.lossy)
        return result.event(self.session, self.at, self.call)


class Writing(Call, frozen=True):
    path: str | None

    def event(self) -> FileWriting:
        return FileWriting(self.session, self.at, self.call, self.path)


class Logged(Record, frozen=True):
    session: Session
    event: Row


@dataclass
class _State:
    turns: Turns
    reset: bool = False
    """The persistent shell has ended, so the next call starts a new one."""


class Live:
    """Reads the reports whose meaning depends on what came before in their session."""

    def __init__(self) -> None:
        self._states: dict[str, _State] = {}

    def started(self, call: Started) -> ShellStarted:
        continues = False
        if call.persistent:
            state = self._state(call.session)
            continues = call.used and not state.reset
            state.reset = False
        return ShellStarted(
            call.session,
            call.at,
            call.call,
            call.command,
            # Such a shell is where its own commands took it, whatever DSH's directory has become.
            cwd=None if continues else call.cwd,
            shell="bash" if call.tool == "bash" else "powershell",
            persistent=continues,
        )

    def ended(self, call: Ended) -> ShellEnded:
        match call.value:
            case values.ShellValue():
                result = values.one_shot(call.value)
            case str() if call.cancelled:
                result = Result("killed")
            case str():
                result = results.persistent(call.value, call.tool, call.format)
            case None:
                result = results.failed(call.failure)
        if result.reset or (call.cancelled and result.ending == "killed"):
            self._state(call.session).reset = True
        return result.event(call.session, call.at, call.call)

    def logged(self, logged: Logged) -> list[Event]:
        return self._state(logged.session).turns.feed(logged.event)

    def _state(self, session: Session) -> _State:
        states = self._states
        known = states.pop(session.id, None)
        states[session.id] = known or _State(Turns(session))
        if len(states) > SESSIONS_KEPT:
            del states[next(iter(states))]
        return states[session.id]
