"""Examining the settings and the ledger."""

from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, say
from closeout.service.context import Context


def examine(ctx: Context) -> list[tuple[bool, Text]]:
    """Each finding, and whether it is as it should be."""
    found: list[tuple[bool, Text]] = []
    try:
        _ = ctx.config
        with ctx.ledger.transaction():
            found.append((True, say("{path} can be read and written", path=str(ctx.ledger.path))))
    except CloseoutError as error:
        found.append((False, error.text))
    return found
