"""`closeout check`."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from closeout.cli import grammar
from closeout.cli.invocation import Invocation, prints
from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.hosts.logs import checking
from closeout.views import audit as view
from closeout.views.page import Cell, Span, Table

_SHOWN_IN_FULL = 3
_BYTES_WORTH_A_BAR = 5_000_000


@grammar.command()
@click.argument("logs", nargs=-1, metavar="[LOG_OR_FOLDER]...", type=click.Path(path_type=Path))
@click.option("--all", "everything", is_flag=True, help="Every session on this machine.")
@prints
def check(invocation: Invocation, logs: tuple[Path, ...], everything: bool) -> int:
    """It reads the session's log: what was proved, and what was claimed? Exits 1 if a claim is
    contradicted.
    """
    ctx = invocation.context
    audits, problems = checking.check(
        ctx, logs, everything=everything, workers=os.cpu_count() or 1, progress=_progress
    )
    if logs and problems and not audits:
        raise CloseoutError("invalid-input", problems[0])
    if invocation.json:
        sessions = [view.data(audit, str(path)) for path, audit in audits.items()]
        invocation.show({"sessions": sessions, "problems": problems}, [])
    else:
        page: list[Cell | Table] = []
        if not audits and (logs or everything):
            page.append(say("No session log was found."))
        elif not audits:
            page.append(say("No session was found for {path}. Try --all.", path=ctx.root))
        elif everything or len(audits) > _SHOWN_IN_FULL:
            page += view.summary(list(audits.values()))
        else:
            page += [block for audit in audits.values() for block in ("", *view.session(audit))][1:]
        invocation.show(None, [*page, *(Span(problem, "open") for problem in problems)])
    claims = (claim for audit in audits.values() for claim in audit.claims)
    return int(any(claim.status == "contradicted" for claim in claims))


@contextmanager
def _progress(size: int) -> Iterator[Callable[[int], None]]:
    if size < _BYTES_WORTH_A_BAR or not sys.stderr.isatty():
        yield lambda _: None
        return
    with click.progressbar(length=size, file=sys.stderr) as bar:
        yield bar.update
