"""`closeout confirm`: the confirmation tool over JSON Lines."""

import sys
from collections.abc import Iterator
from typing import IO, Any

import click
import msgspec

from closeout.cli import grammar
from closeout.cli.invocation import Invocation, prints
from closeout.confirm import prompt
from closeout.confirm.arguments import InvalidArguments
from closeout.confirm.result import as_json
from closeout.confirm.schema import tool_schema
from closeout.domain.errors import CloseoutError
from closeout.domain.record import Record
from closeout.service.confirming import confirmations
from closeout.service.context import Context

MOST_LINE_BYTES = 4 << 20


class _Call(Record, frozen=True, forbid_unknown_fields=True):
    args: Any
    session: str | None = None


@grammar.command()
@click.option("--schema", is_flag=True, help="Print the tool's definition and prompt section.")
@prints
def confirm(invocation: Invocation, schema: bool) -> None:
    """Reads one {"session": ID, "args": {...}} per line, and prints one JSON result for each. A
    line that cannot be used gets {"error": {"code", "message"}}, and the next is read.
    """
    answers = [_definition()] if schema else _answers(invocation.context)
    for answer in answers:
        # Raw in JSON, these end a line for Python's `splitlines` and Node's `readline`.
        line = msgspec.json.encode(answer).decode()
        invocation.write(line.translate({c: f"\\u{c:04x}" for c in (0x85, 0x2028, 0x2029)}))


def _definition() -> dict[str, Any]:
    return {
        "name": prompt.TOOL,
        "description": prompt.DESCRIPTION,
        "parameters": tool_schema(),
        "section": prompt.SECTION,
    }


def _answers(ctx: Context) -> Iterator[dict[str, Any]]:
    for line in _lines(sys.stdin.buffer):
        try:
            call = _read(line)
            caller = ctx if call.session is None else ctx.acting(session=call.session)
            yield as_json(confirmations.resolve(caller, call.args))
        except CloseoutError as error:
            code = "INVALID_ARGS" if isinstance(error, InvalidArguments) else error.code
            yield {"error": {"code": code, "message": str(error)}}


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Each line. Of one that is too long, only enough to tell."""
    while line := stream.readline(MOST_LINE_BYTES + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(MOST_LINE_BYTES)
        yield line


def _read(line: bytes) -> _Call:
    if len(line) > MOST_LINE_BYTES:
        raise InvalidArguments(f"the line is longer than {MOST_LINE_BYTES} bytes")
    try:
        return msgspec.json.decode(line.decode("utf-8-sig"), type=_Call)
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise InvalidArguments(f'a line must be {{"session", "args"}} in JSON: {error}') from error
