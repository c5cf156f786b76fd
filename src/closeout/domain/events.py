"""What happens in an agent's session, in words that no host owns.

A host's live adapter and its log reader give the same events with the same `session` and `call`
ids, which is how a replayed call is counted once. Times are Unix epoch milliseconds. Events hold
command and message text, so they are never stored.
"""

from typing import Literal

from closeout.domain.record import Record

Shell = Literal["bash", "zsh", "powershell"]
Ending = Literal["exited", "running", "killed", "timed-out", "not-run", "lost"]
TurnReason = Literal["completed", "aborted", "blocked", "error", "max-tokens", "interrupted"]

GAP = "\n\0\n"
"""Stands in `Output` wherever the host left something out, at the start and the end too."""


class Session(Record, frozen=True):
    id: str
    host: str
    cwd: str
    parent: str | None = None
    """For a subagent, the user's own session that it works for. A user's fork has none."""


class Output(Record, frozen=True):
    """What a call printed, without the host's own markers."""

    text: str = ""
    stderr: str | None = None
    """None where the host merges it into `text`."""

    @property
    def both(self) -> str:
        return f"{self.text}\n{self.stderr}" if self.stderr else self.text


class ShellStarted(Record, frozen=True):
    session: Session
    at: int
    call: str
    command: str
    cwd: str | None
    """Absolute; None if the host does not tell and it cannot be worked out."""
    shell: Shell = "bash"
    persistent: bool = False
    """Exports, functions and the directory carry over from this session's earlier calls."""


class ShellEnded(Record, frozen=True):
    """A call returned. After `running`, another one for the same call gives its real end."""

    session: Session
    at: int
    call: str
    ending: Ending
    exit_code: int | None = None
    """Of the whole call. None if the host withholds it, even though the call exited."""
    output: Output = Output()
    excused: tuple[str, ...] = ()
    """Programs whose exit 1 this host reports as 0 when they end the command line."""


class FileWriting(Record, frozen=True):
    """One of the host's own tools is about to change a file or, in a log, has changed it."""

    session: Session
    at: int
    call: str
    path: str | None = None


class WorkUnseen(Record, frozen=True):
    """A log tells of work that it does not show, such as that of a subagent whose log is gone."""

    session: Session
    at: int
    call: str


class TurnStarted(Record, frozen=True):
    session: Session
    at: int
    turn: str


class TurnEnded(Record, frozen=True):
    session: Session
    at: int
    turn: str
    reason: TurnReason = "completed"
    closing: str = ""
    """The agent's last message."""
    position: int | None = None
    """Where the host's log stood, if it numbers its events."""


class Tokens(Record, frozen=True):
    input: int = 0
    """Uncached input only."""
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    @property
    def total(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write


class ModelUsed(Record, frozen=True):
    session: Session
    at: int
    request: str
    """Unique within the session; a repeat replaces the earlier figures."""
    provider: str
    model: str
    tokens: Tokens


class MessageRated(Record, frozen=True):
    session: Session
    at: int
    message: str
    rating: Literal["positive", "negative"] | None
    """None withdraws it."""


Event = (
    ShellStarted
    | ShellEnded
    | FileWriting
    | TurnStarted
    | TurnEnded
    | ModelUsed
    | MessageRated
    | WorkUnseen
)
