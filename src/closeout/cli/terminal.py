"""`closeout …` at a terminal."""

import io
import os
import shutil
import sys

import click

from closeout.cli.invocation import Invocation
from closeout.cli.root import dispatch
from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.service.context import connect
from closeout.views.terminal import render


def run(words: list[str]) -> int:
    on_screen = sys.stdout.isatty()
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
    return code
