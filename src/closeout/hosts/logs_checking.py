"""`check`: find sessions, audit them, and store their evidence where there is a contract."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from closeout.domain.text import Text
from closeout.hosts import logs_finding
from closeout.hosts.logs import SessionLog
from closeout.service.audit import Audit, Places, audit
from closeout.service.context import Context
from closeout.service.replay import has_contract, replay

_REPLAYED_DAYS = 7


class Checked(NamedTuple):
    audits: dict[Path, Audit]
    """By the session's own log file."""
    problems: list[Text]
    """The files that could not be read, or not wholly."""


def check(
    ctx: Context,
    paths: Sequence[Path] = (),
    *,
    everything: bool = False,
    progress: Callable[[list[SessionLog]], Iterable[SessionLog]] = iter,
) -> Checked:
    """Audit the sessions at `paths`, or all on this machine, or else the workspace's latest."""
    checked, places = Checked({}, []), Places()
    latest = not paths and not everything
    logs: Iterable[SessionLog]
    if paths:
        logs = progress(logs_finding.named(paths, checked.problems))
    elif everything:
        logs = progress(logs_finding.everywhere(checked.problems))
    else:
        logs = logs_finding.latest(ctx.root, checked.problems)
    for log in logs:
        result = audit(log.file.session, log.events(), places)
        checked.problems.extend(log.problems)
        if latest and not (result.tokens or result.runs or result.claims):
            continue  # opened, but the agent never answered
        checked.audits[log.file.path] = result
        recent = not everything or ctx.now() - result.at < _REPLAYED_DAYS * 86_400_000
        if recent and has_contract(ctx, result.workspace):
            replay(ctx, log.events())
        if latest:
            break
    return checked
