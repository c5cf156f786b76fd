"""Gathering what an export says about each task, and whether its verification still holds."""

import os
from contextlib import suppress
from functools import lru_cache

from closeout.domain import contract as c
from closeout.domain.errors import CloseoutError
from closeout.domain.record import END_OF_TIME
from closeout.domain.verification import Verification
from closeout.ledger import exports, notes, usage
from closeout.service.context import Context
from closeout.service.judging import verifying
from closeout.sharing.export.record import Subject

JUDGED_AGAIN = 20
"""So many open tasks are judged afresh. The rest stand only if nothing at all has changed."""


class Subjects:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._judged = 0
        self._content = lru_cache(1024)(self._read_content)
        self._last_run = lru_cache(1024)(lambda root: exports.last_run(ctx.ledger, root))
        self._ignored = lru_cache(1024)(
            lambda root, path: ctx.project_at(root).scanner.ignored(path)
        )

    def of(
        self, contract: c.Contract, disposition: c.Disposition, last: Verification | None
    ) -> Subject:
        ledger = self._ctx.ledger
        recorded = notes.of_contract(ledger, contract.id)
        latest_note = recorded[-1].at if recorded else 0
        return Subject(
            contract,
            disposition,
            last,
            last is not None and not self._holds(contract, disposition, last, latest_note),
            recorded,
            usage.of_contract(ledger, contract.id),
            self._log_span(contract, disposition),
        )

    def _holds(
        self, contract: c.Contract, disposition: c.Disposition, last: Verification, noted: int
    ) -> bool:
        if last.revision != contract.revision:
            return False
        # What the user has ruled on is history: the files move on, and the label stays true.
        if disposition.closed or disposition.verification == last.id:
            return True
        if last.source == "imported":
            return False
        if self._judged < JUDGED_AGAIN:
            self._judged += 1
            return verifying.status(self._ctx, contract.id).outdated is None
        return (
            last.snapshot is not None
            and last.snapshot == self._content(contract.workspace)
            and max(noted, self._last_run(contract.workspace)) <= last.at
            and all(self._rests_on_content(contract, each) for each in contract.criteria)
        )

    def _read_content(self, workspace: str) -> str | None:
        if os.path.isdir(workspace):
            with suppress(CloseoutError):
                return self._ctx.project_at(workspace).snapshot().id
        return None

    def _rests_on_content(self, contract: c.Contract, criterion: c.Criterion) -> bool:
        """False if time, or a file that no snapshot covers, could change its result."""
        match criterion.spec:
            case _ if criterion.max_age_ms:
                return False
            case (
                c.FileExists(path=path)
                | c.FileAbsent(path=path)
                | c.FileDigest(path=path)
                | c.JsonSchema(path=path)
                | c.TestReport(report_path=str(path))
            ):
                return not self._ignored(contract.workspace, path)
        return True

    def _log_span(self, contract: c.Contract, disposition: c.Disposition) -> tuple[int, int]:
        if contract.session is None:
            return 0, 0
        start = contract.start
        end = disposition.at if disposition.closed else END_OF_TIME
        before, last = exports.log_positions(self._ctx.ledger, contract.session, start, end)
        return (before + 1 if before else 0, last) if last else (0, 0)
