"""Questions about many tasks at once, or about a stretch of time.

A `workspace` of None means every workspace.
"""

from collections.abc import Iterator

from closeout.domain.contract import Contract, Disposition
from closeout.domain.evidence import Run
from closeout.domain.sessions import Turn
from closeout.domain.usage import Usage
from closeout.domain.verification import Verification
from closeout.ledger import contracts
from closeout.ledger.database import Ledger
from closeout.ledger.runs import RUNS
from closeout.ledger.sessions import TURNS
from closeout.ledger.usage import summed

_HOUR_MS = 3_600_000


def tasks(
    ledger: Ledger, workspace: str | None
) -> Iterator[tuple[Contract, Disposition, Verification | None, Verification | None]]:
    """Newest first, each with its last verification and the one stored with its disposition."""
    where = "WHERE contract = ? AND id = ? ORDER BY rowid DESC LIMIT 1"
    for contract, disposition, last in contracts.every(ledger, workspace):
        id = disposition.verification
        beside = last if id else None
        if beside and beside.id != id:
            beside = ledger.record(contracts.VERIFICATIONS, where, contract.id, id)
        yield contract, disposition, last, beside


def usage(ledger: Ledger, workspace: str | None) -> Usage:
    """Every request on record, whether or not it was for a task."""
    where, values = _within(workspace)
    return summed(ledger, where, *values)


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
    where = """WHERE workspace = ? AND started BETWEEN ? AND ?
               AND topic IN ('test', 'lint', 'typecheck', 'build', 'setup')
               ORDER BY started DESC LIMIT ?"""
    return ledger.records(RUNS, where, workspace, start, end, limit)


def claiming_turns(ledger: Ledger, contract: Contract, end: int, limit: int) -> list[Turn]:
    """The task's latest turns whose claims were judged as they ended, newest first."""
    where = """WHERE workspace = ?1 AND at BETWEEN ?2 AND ?3
               AND (?4 IS NULL OR session = ?4) AND json_extract(body, '$.standing') IS NOT NULL
               ORDER BY at DESC LIMIT ?5"""
    return ledger.records(
        TURNS, where, contract.workspace, contract.start, end, contract.session, limit
    )


def _within(workspace: str | None) -> tuple[str, tuple[str, ...]]:
    return ("1 = 1", ()) if workspace is None else ("workspace = ?", (workspace,))
