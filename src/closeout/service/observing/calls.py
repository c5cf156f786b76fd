"""A finished call, live or from a log, as runs."""

from collections.abc import Sequence
from typing import NamedTuple

from closeout.checks.model import Report
from closeout.domain.evidence import Origin, Run
from closeout.domain.record import digest
from closeout.domain.text import Text


class Call(NamedTuple):
    id: str
    session: str | None
    started: int
    ended: int
    origin: Origin = "live"


def runs_of(
    call: Call, report: Report, places: Sequence[str | Text | None], running: bool = False
) -> list[Run]:
    """Each finding as a run, on the snapshot given for it or with the reason why it has none.

    The ids depend on the call alone, so that one seen twice is stored once.
    """
    made, repeats = [], dict[str, int]()
    for index, (finding, where) in enumerate(zip(report.findings, places, strict=True)):
        key = finding.check.key
        repeats[key] = repeats.get(key, 0) + 1
        run = Run(
            id=digest(call.session, call.id, key, repeats[key]),
            check=finding.check,
            reading=finding.reading,
            started=call.started + index,  # keeps their order within the call
            ended=max(call.ended, call.started + index),
            snapshot=where if isinstance(where, str) else None,
            unplaced=where if isinstance(where, Text) else None,
            within=finding.within,
            origin=call.origin,
            session=call.session,
            call=digest(call.session, call.id),
            running=running,
        )
        made.append(run)
    return made
