"""Values as people type them."""

import json
import os
import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from closeout.cli import grammar
from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, say, verbatim
from closeout.service.context import Context
from closeout.service.tasks import contracts
from closeout.views.outcome import labelled, short_id
from closeout.views.terminal import printable

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_OFFERED_TASKS = 30
_UNITS = {"ms": 1, "s": 1000, "m": 60_000, "min": 60_000, "h": 3_600_000, "d": 86_400_000}


class Typed(str):
    """A word of a slash command that remembers its quotes, which a shell command needs back."""

    raw: str


class _Count(click.IntRange):
    name = "n"


class _Completed(click.types.StringParamType):
    """A word that a shell can complete, from `offers`, else as a path."""

    def __init__(
        self, name: str, offers: Callable[[click.Context], dict[str, Text]] | None = None
    ) -> None:
        self.name = name
        self._offers = offers

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        if self._offers is None:
            return [CompletionItem(incomplete, type="file")]
        try:
            offers = self._offers(ctx)
        except CloseoutError:  # the command itself will say what is wrong
            return []
        return [
            CompletionItem(word, help=printable(about.render(ctx.obj.screen.translate)))
            for word, about in offers.items()
            if word.startswith(incomplete)
        ]


def _tasks(ctx: click.Context) -> dict[str, Text]:
    listed = contracts.listed(ctx.obj.context, limit=_OFFERED_TASKS)
    return {short_id(contract): verbatim(contract.title) for contract, _, _ in listed}


def _criteria(ctx: click.Context) -> dict[str, Text]:
    criteria = contracts.find(ctx.obj.context, ctx.params.get("id")).criteria
    return {str(number): labelled(criterion) for number, criterion in enumerate(criteria, 1)}


COUNT = _Count(0, 10**9)
PATH = _Completed("path")
TASK = _Completed("id", _tasks)
NUMBER = _Completed("number", _criteria)


class Duration(click.ParamType[int]):
    """`30m`, as milliseconds."""

    name = "duration"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        match = re.fullmatch(r"(\d{1,9})\s*(ms|s|min|m|h|d)", str(value).strip().lower())
        if not match or not int(match[1]):
            self.fail("not a duration", param, ctx)  # `misuse` words it for people
        return int(match[1]) * _UNITS[match[2]]


class TakesCommand(grammar.Command):
    """Whatever is not one of its own options belongs to a shell command, a later `--` too."""

    ignore_unknown_options = True

    def get_help_option_names(self, ctx: click.Context) -> list[str]:
        return ["--help"]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if "--" in args:
            at = args.index("--")
            with suppress(click.UsageError):  # the full parse below finds it again
                if isinstance(self.make_parser(ctx).parse_args(args[:at])[0]["command"], tuple):
                    args = [*args[:at], "--", *args[at:]]
        return super().parse_args(ctx, args)


def command_line(words: Sequence[str]) -> str:
    """One quoted word is a whole command line; several are its words."""
    if len(words) == 1:
        return str(words[0]).strip()
    return " ".join(word.raw if isinstance(word, Typed) else shlex.quote(word) for word in words)


def json_value(context: Context, typed: str) -> Any:
    """JSON typed in place, or the JSON in the file of that name."""
    from closeout.workspace.files import confine

    path = os.path.join(os.path.realpath(context.cwd), typed)
    try:
        if os.path.isfile(path):
            file = confine(context.root, path) if context.in_host else Path(path)
            return json.loads(file.read_bytes())
        return json.loads(typed)
    except (ValueError, OSError, RecursionError) as error:
        text = say("That is neither JSON nor a file of JSON: {cause}", cause=str(error))
        raise CloseoutError("invalid-input", text) from error
