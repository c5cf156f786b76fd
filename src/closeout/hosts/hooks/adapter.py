"""What a host with hooks must provide: hooks say when things happen, and its logs fill them in."""

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from closeout.domain.events import Event, ModelUsed, Session, Shell, ShellStarted, TurnEnded
from closeout.domain.record import Record
from closeout.hosts.hooks.calls import OpenCalls
from closeout.hosts.logs.lines import Reader, Tail
from closeout.hosts.settings import Json

LOOK_BACK = 256 * 1024
"""Bytes of a resumed session's log that are read, for the settings of the turn that has begun."""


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


def users_shell(chosen: str | None = None) -> Shell:
    """No hook says which POSIX shell runs a call. Unless the user's is bash, zsh is preferred."""
    name = Path(chosen or os.environ.get("SHELL", "")).name
    return "zsh" if "zsh" in name or ("bash" not in name and shutil.which("zsh")) else "bash"


class Adapter(ABC):
    command_name: str

    def __init__(self) -> None:
        self.calls = OpenCalls()
        self._logs: dict[str, tuple[Tail, int]] = {}

    @abstractmethod
    def hear(self, payload: Json, meta: Json, now: int) -> Heard:
        """`meta` is that of the MCP call, if the hook came as one."""

    @abstractmethod
    def from_log(self, event: Event) -> list[Event]:
        """What to pass on for an event in the host's log: only what no hook tells."""

    def caller(self, meta: Json) -> Session | None:
        """Whose call to the confirmation tool this is, if the call itself does not say."""
        return None

    def catch_up(self) -> list[Event]:
        """What the logs have gained."""
        events: list[Event] = []
        for tail, since in self._logs.values():
            if tail.path.is_file() and tail.path.stat().st_size > tail.offset:
                for event in tail.events():
                    if event.at >= since or not isinstance(event, ModelUsed | TurnEnded):
                        events += self.from_log(event)
        return events

    def start(self, event: ShellStarted) -> list[Event]:
        """A call that ended with no hook is closed first, or this one would seem to overlap it."""
        ended = self.catch_up() if self.calls.starts else []
        return [*ended, *self.calls.start(event)]

    def follow(self, session: Session, log: Path, reader: Reader, now: int) -> None:
        """From now on. A subagent's log is new, and is read from its start."""
        if session.id in self._logs and self._logs[session.id][0].path == log:
            return
        if session.parent:
            self._logs[session.id] = Tail(log, reader), 0
        else:
            size = log.stat().st_size if log.is_file() else 0
            self._logs[session.id] = Tail(log, reader, max(0, size - LOOK_BACK)), now

    def unfollow(self, session: Session) -> None:
        """Unless its log has yet to tell how a call ended."""
        if all(start.session.id != session.id for start in self.calls.starts.values()):
            self._logs.pop(session.id, None)
