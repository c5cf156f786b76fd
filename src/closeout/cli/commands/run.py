"""run."""

import sys
from typing import BinaryIO

import click

from closeout.cli import grammar
from closeout.cli.invocation import Invocation
from closeout.domain.text import say
from closeout.service.executing import running
from closeout.service.executing.processes import Sink
from closeout.views.page import Span


def _passing_to(stream: BinaryIO) -> Sink:
    def write(chunk: bytes) -> None:
        stream.write(chunk)
        stream.flush()

    return write


@grammar.command(
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False}
)
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
@click.pass_obj
def run(invocation: Invocation, command: tuple[str, ...]) -> int:
    """Its output and its exit code are passed on as they are.

    \b
    closeout run -- pytest -q
    """
    sinks = _passing_to(sys.stdout.buffer), _passing_to(sys.stderr.buffer)
    code, runs = running.run(invocation.context, command, *sinks)
    if unplaced := next((run.unplaced for run in runs if run.unplaced), None):
        warning = say("closeout: this run proves nothing, as {why}", why=unplaced)
        invocation.note(Span(warning, "open"))
    return code
