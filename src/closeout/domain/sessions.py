"""What is kept about an agent's session and its turns."""

from collections.abc import Mapping

from closeout.domain.events import TurnReason
from closeout.domain.evidence import Claim
from closeout.domain.record import Record
from closeout.domain.verification import Execution


class SessionState(Record, frozen=True):
    id: str
    host: str
    workspace: str
    began: int
    seen: int
    start: str | None = None
    """The snapshot from before the agent's first write."""
    wrote: int | None = None
    """When it first wrote, or may have."""
    sent_back_on: str = ""
    """Digest of the evidence on which the gate last sent the agent back."""
    told: str = ""
    """Digest of the last line that the user was shown."""


class Turn(Record, frozen=True):
    session: str
    id: str
    started: int
    ended: int | None = None
    reason: TurnReason | None = None
    claims: tuple[Claim, ...] = ()
    position: int | None = None
    sent_back: int = 0
    standing: Mapping[str, str] = {}
    """For each kind of claim, its status as the turn ended. Empty unless that was seen live."""

    @property
    def execution(self) -> Execution:
        match self.reason:
            case None:
                return "active"
            case "aborted" | "blocked":
                return self.reason
            case _:
                return "ended"
