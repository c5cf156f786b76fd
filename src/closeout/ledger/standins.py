"""What holds the place of a damaged row, so that an older one is not taken for the newest."""

from closeout.domain.contract import Actor, Contract
from closeout.domain.verification import Verification

GOAL = "(this task's record was damaged)"


def contract(
    id: object, workspace: object, session: object, author: object, created: object
) -> Contract:
    """It has no criteria, so it cannot pass. The other columns may be damaged too."""
    at = created if isinstance(created, int) else 0
    by: Actor = "agent" if author == "agent" else "user"
    own = None if session is None else _text(session)
    return Contract(_text(id), _text(workspace), GOAL, at, at, session=own, author=by)


def verification(contract: str, id: object = "") -> Verification:
    """Of a revision that never was, so that it always counts as outdated."""
    return Verification(_text(id), _text(contract), 0, 0, "inconclusive", "unknown")


def _text(value: object) -> str:
    return str(value).encode(errors="replace").decode()
