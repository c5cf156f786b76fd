"""Examining the settings and the ledger, and setting aside what is damaged."""

from collections import Counter
from collections.abc import Iterator

from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, listing, say
from closeout.ledger import removal, repair, salvage
from closeout.ledger.database import FILE
from closeout.service.context import Context

Finding = tuple[bool, Text]
"""Whether it is as it should be, and what was found."""


def examine(ctx: Context) -> list[Finding]:
    """For the user it also repairs. Nothing is deleted."""
    found: list[Finding] = []
    for check in (_settings, _ledger):
        try:
            found.extend(check(ctx))
        except CloseoutError as error:
            found.append((False, error.text))
    return found


def _settings(ctx: Context) -> list[Finding]:
    _ = ctx.config
    return []


def _ledger(ctx: Context) -> Iterator[Finding]:
    path = ctx.home / FILE
    _refuse_newer(ctx)
    if path.is_file() and salvage.is_damaged(path):
        yield False, say("{path} is damaged.", path=str(path))
        ctx.require_user(say("repair the ledger"))
        ctx.close()
        yield False, _salvaged(salvage.rebuild(path, ctx.now()))
    ledger = ctx.ledger
    ledger.prove_writable()
    yield True, say("{path} can be read and written", path=str(path))
    if damaged := repair.damaged_rows(ledger):
        tables = Counter(each.table for each in damaged)
        counted = listing((f"{table} {count}" for table, count in tables.items()), len(tables))
        yield False, say("Some rows are damaged: {rows}.", rows=counted)
        ctx.require_user(say("repair the ledger"))
        repair.set_aside(ledger, damaged, ctx.now())
        yield False, say("They are now in the table set_aside, and count for no verdict.")
    elif count := repair.count_set_aside(ledger):
        yield True, say("Damaged rows were set aside earlier: {count}", count=count)
    if removal.has_traces(ledger):
        removal.erase_traces(ledger)
        yield True, say("The last traces of a deleted task are erased")


def _refuse_newer(ctx: Context) -> None:
    """This version would salvage only the tables that it knows."""
    try:
        _ = ctx.ledger
    except CloseoutError as error:
        if error.code == "schema-version-unsupported":
            raise


def _salvaged(done: salvage.Salvaged) -> Text:
    if not done.incomplete:
        return say("Every row is in a new ledger. The old file is {path}.", path=str(done.kept_as))
    return say(
        "The rows that could be read ({count}) are in a new ledger; some of {tables} may be lost. "
        "The old file is {path}.",
        count=done.rows,
        tables=listing(done.incomplete),
        path=str(done.kept_as),
    )
