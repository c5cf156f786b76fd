"""How a shell call ended, as read from a host's hook or log."""

from closeout.domain.events import Ending, Output, Session, ShellEnded
from closeout.domain.record import Record


class Result(Record, frozen=True):
    ending: Ending
    exit_code: int | None = None
    output: Output = Output()
    excused: tuple[str, ...] = ()
    job: str | None = None
    """The host's id for the background job that the command became."""
    reset: bool = False
    """The persistent shell ended with it, so that the next call starts afresh."""

    def event(self, session: Session, at: int, call: str) -> ShellEnded:
        return ShellEnded(session, at, call, self.ending, self.exit_code, self.output, self.excused)
