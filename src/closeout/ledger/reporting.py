"""Questions about many tasks at once, or about a stretch of time.

A `workspace` of None means every workspace.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from closeout.domain.contract import Contract, Disposition
from closeout.domain.events import Tokens
from closeout.domain.evidence import Run
from closeout.domain.sessions import Turn
from closeout.domain.usage import RouteUsage, Usage
from closeout.domain.verification import Verification
from closeout.ledger.database import Ledger, decode

_HOUR_MS = 3_600_000


class Filed(NamedTuple):
    contract: Contract
    disposition: Disposition
    last: Verification | None
    beside: Verification | None
    """The one that was stored with the disposition."""


def tasks(ledger: Ledger, workspace: str | None) -> Iterator[Filed]:
    """Newest first."""
    where, values = _within(workspace)
    newest = "SELECT v.body FROM verifications v WHERE v.contract = c.id {} ORDER BY v.rowid DESC"
    beside = newest.format("AND v.id = json_extract(c.disposition, '$.verification')")
    sql = f"""SELECT body, disposition, ({newest.format("")} LIMIT 1), ({beside} LIMIT 1)
              FROM contracts c WHERE {where} ORDER BY rowid DESC"""
    for contract, disposition, *verifications in ledger.stream(sql, *values):
        yield Filed(
            decode(contract, Contract),
            decode(disposition or "{}", Disposition),
            *(decode(body, Verification) if body else None for body in verifications),
        )


def usage(ledger: Ledger, workspace: str | None) -> Usage:
    """Every request on record, whether or not it was for a task."""
    where, values = _within(workspace)
    sql = f"""SELECT provider, model, COUNT(*), SUM(input), SUM(output), SUM(cache_read),
              SUM(cache_write) FROM usage WHERE {where} GROUP BY provider, model"""
    rows = ledger.rows(sql, *values)
    return Usage(tuple(RouteUsage(p, m, calls, Tokens(*sums)) for p, m, calls, *sums in rows))


def claim_counts(ledger: Ledger, workspace: str | None) -> list[tuple[str, str, int]]:
    """Each model, standing and number of claims. A turn's model is that of its last request."""
    where, values = _within(workspace)
    # Not every host tells of a turn's start, so look back an hour at the least.
    sql = f"""SELECT COALESCE((
                SELECT model FROM usage INDEXED BY usage_by_workspace
                WHERE usage.workspace = t.workspace AND usage.session = t.session AND usage.at
                BETWEEN MIN(json_extract(t.body, '$.started'), t.at - {_HOUR_MS}) AND t.at
                ORDER BY usage.at DESC LIMIT 1
              ), ''), claim.value, COUNT(*)
              FROM turns t, json_each(t.body, '$.standing') claim WHERE {where} GROUP BY 1, 2"""
    return ledger.rows(sql, *values)


def checks(ledger: Ledger, workspace: str, start: int, end: int, limit: int) -> list[Run]:
    """The latest checks and installs that started in this time, newest first."""
    sql = """SELECT body FROM runs WHERE workspace = ? AND started BETWEEN ? AND ?
             AND topic IN ('test', 'lint', 'typecheck', 'build', 'setup')
             ORDER BY started DESC LIMIT ?"""
    return ledger.records(Run, sql, workspace, start, end, limit)


def runs_named(ledger: Ledger, ids: Iterable[str]) -> list[Run]:
    sql = "SELECT body FROM runs WHERE id = ?"
    return [run for id in ids for run in ledger.records(Run, sql, id)]


def claiming_turns(ledger: Ledger, contract: Contract, end: int, limit: int) -> list[Turn]:
    """The task's latest turns whose claims were judged as they ended, newest first."""
    sql = """SELECT body FROM turns WHERE workspace = ?1 AND at BETWEEN ?2 AND ?3
             AND (?4 IS NULL OR session = ?4) AND json_extract(body, '$.standing') IS NOT NULL
             ORDER BY at DESC LIMIT ?5"""
    start = contract.started or contract.created
    return ledger.records(Turn, sql, contract.workspace, start, end, contract.session, limit)


def _within(workspace: str | None) -> tuple[str, tuple[str, ...]]:
    return ("1 = 1", ()) if workspace is None else ("workspace = ?", (workspace,))
