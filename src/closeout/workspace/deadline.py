"""How a snapshot gives up."""

import time

from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, say


def refusal(reason: Text) -> CloseoutError:
    return CloseoutError("workspace-unreadable", reason)


def check_deadline(deadline: float | None, *, needing: float = 0) -> None:
    """Raises unless `needing` more seconds are left before a `time.monotonic` value."""
    if deadline is not None and time.monotonic() + needing >= deadline:
        raise refusal(
            say(
                "The workspace could not be read in time. The next try carries on from here; "
                "listing large generated folders in .gitignore helps."
            )
        )
