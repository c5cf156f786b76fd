"""The verdict as Claude Code's status line."""

import sys
from pathlib import Path

import click

from closeout.cli import grammar
from closeout.cli.invocation import Invocation, prints
from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, say
from closeout.hosts.claude_code.place import Status
from closeout.service.context import HOOK_PATIENCE, Context, connect
from closeout.service.judging import gate
from closeout.views import outcome


@grammar.command("status-line")
@click.option("--home", type=click.Path(path_type=Path), help="Where closeout keeps its data.")
@prints
def status_line(invocation: Invocation, home: Path | None) -> None:
    """It reads the input that Claude Code gives to a status line."""
    status = Status.of(b"" if sys.stdin.isatty() else sys.stdin.buffer.read())
    with connect(
        home, status.project, session=status.session_id, patience=HOOK_PATIENCE
    ) as context:
        if (line := _line(context)) or invocation.json:
            reader = Invocation(context, invocation.write, json=invocation.json)
            reader.show({"line": line}, [line or ""])


def _line(context: Context) -> Text | None:
    try:
        present = gate.standing(context)
    except CloseoutError:
        return say("closeout: no verdict. Run `closeout doctor`.")
    return outcome.line(present) if present else None
