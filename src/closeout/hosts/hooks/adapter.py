"""What a host's live adapter makes of a hook, and the record of calls that both adapters keep."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from closeout.domain.events import (
    Event,
    FileWriting,
    ModelUsed,
    Session,
    ShellEnded,
    ShellStarted,
    TurnEnded,
)
from closeout.domain.record import Record
from closeout.hosts.hooks.settings import Json
from closeout.hosts.logs.lines import Reader, Tail

LOOK_BACK = 256 * 1024
"""Bytes of a resumed session's log that are read, for the settings of the turn that has begun."""
MOST_OPEN = 1000


class Heard(Record, frozen=True):
    """One hook, in words that no host owns."""

    session: Session
    events: Sequence[Event] = ()
    command: str | None = None
    """The rest of a prompt that starts with our command's name."""
    typed: bool = True
    """False if the agent arranged for that prompt to be sent."""
    stopping: TurnEnded | None = None
    """The user's own agent means to stop, and can be sent back."""


class UnknownHookError(ValueError):
    pass


class Adapter(Protocol):
    command_name: str
    calls: "Calls"

    def hear(self, payload: Json, meta: Json, now: int) -> Heard:
        """`meta` is that of the MCP call, if the hook came as one."""

    def catch_up(self) -> list[Event]:
        """What the host's logs have gained and no hook tells."""

    def caller(self, meta: Json) -> Session | None:
        """Whose call to the confirmation tool this is."""


@dataclass
class Calls:
    """The shell calls that hooks announced and that are still open, and the logs to watch."""

    open: dict[str, ShellStarted] = field(default_factory=dict)
    running: set[str] = field(default_factory=set)
    _logs: dict[str, tuple[Tail, int]] = field(default_factory=dict)

    def start(self, event: ShellStarted) -> list[Event]:
        self.open[event.call] = event
        oldest = next(iter(self.open.values()))
        crowded = self.lose([oldest.call], event.at) if len(self.open) > MOST_OPEN else []
        return [*crowded, event]

    def correct(self, call: str, **facts: str | None) -> list[Event]:
        """Another hook may have rewritten the call after ours saw it."""
        announced = self.open.get(call)
        if announced is None or (actual := replace(announced, **facts)) == announced:
            return []
        return self.start(actual)

    def end(self, event: ShellEnded) -> list[Event]:
        """Nothing for a call that no hook announced: what it ran on is not known."""
        started = self.open.get(event.call)
        if started is None or (event.ending == "running" and event.call in self.running):
            return []
        if event.ending == "running":
            self.running.add(event.call)
        else:
            del self.open[event.call]
            self.running.discard(event.call)
        return [replace(event, session=started.session)]

    def lose(self, calls: Sequence[str], now: int) -> list[Event]:
        starts = [self.open[call] for call in calls if call in self.open]
        ends = [ShellEnded(start.session, now, start.call, "lost") for start in starts]
        return [event for end in ends for event in self.end(end)]

    def overlap(self, event: FileWriting) -> list[Event]:
        """No hook announces a file tool, but the log tells if one wrote while a call ran."""
        return [event] * any(start.at < event.at for start in self.open.values())

    def follow(self, session: Session, log: Path, reader: Reader, now: int) -> None:
        """From now on. A subagent's log is new, and is read from its start."""
        if session.id in self._logs and self._logs[session.id][0].path == log:
            return
        if session.parent:
            self._logs[session.id] = Tail(log, reader), 0
        else:
            size = log.stat().st_size if log.is_file() else 0
            self._logs[session.id] = Tail(log, reader, max(0, size - LOOK_BACK)), now

    def forget(self, session: Session) -> None:
        if not any(start.session.id == session.id for start in self.open.values()):
            self._logs.pop(session.id, None)

    def logged(self) -> Iterator[Event]:
        for tail, since in self._logs.values():
            if tail.path.is_file() and tail.path.stat().st_size > tail.offset:
                for event in tail.events():
                    if event.at >= since or not isinstance(event, ModelUsed | TurnEnded):
                        yield event
