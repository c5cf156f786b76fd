"""Auditing many sessions, on several cores if they are large enough to pay for that."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby

from closeout.domain.record import Record
from closeout.hosts.logs.reading import SessionLog
from closeout.service.audit.sessions import Audit, Places, audit

BYTES_PER_WORKER = 24_000_000
BATCH_BYTES = 6_000_000
_MOST_WORKERS = 4


class Audited(Record, frozen=True):
    log: SessionLog
    audit: Audit


def audit_one(log: SessionLog, places: Places) -> Audited:
    return Audited(log, audit(log.file.session, log.events(), places))


def audit_all(
    logs: Sequence[SessionLog], workers: int, advance: Callable[[int], None]
) -> list[Audited]:
    # A long session that came last would leave the other workers idle.
    batches = sorted(
        _batches(logs), key=lambda batch: _size(batch) // (3 * BATCH_BYTES), reverse=True
    )
    workers = min(workers, _MOST_WORKERS, len(batches), _size(logs) // BYTES_PER_WORKER)
    places = Places()
    here = ([audit_one(log, places) for log in batch] for batch in batches)
    done: list[Audited] = []
    for batch in _in_parallel(batches, workers) if workers > 1 else here:
        done += batch
        advance(_size(each.log for each in batch))
    return sorted(done, key=lambda each: (each.audit.at, each.log.file.path))


def _batches(logs: Sequence[SessionLog]) -> Iterator[list[SessionLog]]:
    """A project's sessions stay close, to share its plans; forks stay together, in their order."""
    batch: list[SessionLog] = []
    size = 0

    def family(log: SessionLog) -> tuple[str, str]:
        return log.file.session.cwd, log.file.origin or str(log.file.path)

    for _, forks in groupby(sorted(logs, key=family), family):
        for log in forks:
            batch.append(log)
            size += log.size
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _size(logs: Iterable[SessionLog]) -> int:
    return sum(log.size for log in logs)


def _in_parallel(batches: list[list[SessionLog]], workers: int) -> Iterator[list[Audited]]:
    from concurrent.futures import ProcessPoolExecutor

    # Where workers are spawned, Python would otherwise import from the workspace.
    os.environ["PYTHONSAFEPATH"] = "1"
    with ProcessPoolExecutor(workers) as pool:
        yield from pool.map(_audit_batch, batches)


def _audit_batch(batch: list[SessionLog]) -> list[Audited]:
    return [audit_one(log, _workers_places()) for log in batch]


_workers_places = cache(Places)
