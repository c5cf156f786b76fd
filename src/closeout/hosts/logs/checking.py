"""`check`: find sessions, audit them, and store their evidence where there is a contract."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

from closeout.domain.record import DAY_MS
from closeout.domain.text import Text
from closeout.hosts.logs import finding
from closeout.hosts.logs.batches import Audited, audit_all, audit_one
from closeout.service.audit.sessions import Audit, Places
from closeout.service.context import Context
from closeout.service.tasks.contracts import has_contract

Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]
"""Given the bytes to read, it gives a function to call with each amount that has been read."""

_REPLAYED_MS = 7 * DAY_MS


class Checked(NamedTuple):
    audits: dict[Path, Audit]
    """By the session's own log file, oldest first."""
    problems: list[Text]
    """The files that could not be read, or not wholly."""


def check(
    ctx: Context,
    paths: Sequence[str | Path] = (),
    *,
    everything: bool = False,
    workers: int = 1,
    progress: Progress = lambda _: nullcontext(lambda _: None),
) -> Checked:
    """Audit the sessions at `paths`, or all on this machine, or else the workspace's latest.

    With `workers`, many logs are shared among that many processes; as ever with
    `multiprocessing`, the main module must then be safe to import.
    """
    problems: list[Text] = []
    if paths or everything:
        named = [Path(ctx.cwd, path) for path in paths]
        logs = finding.named(named, problems) if paths else finding.everywhere(problems)
        with progress(sum(log.size for log in logs)) as advance:
            done = audit_all(logs, workers, advance)
    else:
        places = Places()
        done = _first_answered(audit_one(log, places) for log in finding.latest(ctx.root, problems))
    for each in done:
        problems += each.log.problems
        wanted = not everything or ctx.now() - each.audit.at < _REPLAYED_MS
        if wanted and has_contract(ctx, each.audit.workspace):
            from closeout.service.observing.replay import replay

            replay(ctx, each.log.events())
    return Checked({each.log.file.path: each.audit for each in done}, problems)


def _first_answered(sessions: Iterable[Audited]) -> list[Audited]:
    """A session that was only opened has nothing to show."""
    for each in sessions:
        if each.audit.tokens or each.audit.runs or each.audit.claims:
            return [each]
    return []
