"""`closeout …` at a terminal."""

import io
import os
import shutil
import sys
from contextlib import suppress

import click

from closeout.cli.invocation import Invocation
from closeout.cli.root import dispatch
from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.service.context import connect
from closeout.views.terminal import render


def run(words: list[str]) -> int:
    """Returns the exit code: 2, and never 1, if the answer could not be written."""
    try:
        return _answer(words)
    except SystemExit as exit:  # click's response to a closed pipe
        if not isinstance(exit.__context__, BrokenPipeError):
            raise
    except OSError as error:
        with suppress(OSError):
            click.echo(f"closeout: {error}", err=True)
    _drop_unwritten_output()
    return 2


def _drop_unwritten_output() -> None:
    """Python would try it again as it ends, and exit with 120."""
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _answer(words: list[str]) -> int:
    on_screen = sys.stdout is not None and sys.stdout.isatty()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if on_screen else "utf-8", errors="replace")
    try:
        context = connect()
    except CloseoutError as error:
        click.echo(f"closeout: {error}", err=True)
        return 2
    colour = on_screen and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    width = shutil.get_terminal_size().columns if on_screen else None
    with context:
        invocation = Invocation(context, click.echo, colour, width)
        code, refusal = dispatch(invocation, words, "closeout")
        if refusal:
            click.echo(
                render([say("closeout: {cause}", cause=refusal)], invocation.screen), err=True
            )
    if sys.stdout is not None:
        sys.stdout.flush()
    return code
