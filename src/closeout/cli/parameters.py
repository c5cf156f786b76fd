"""The kinds of value that people type, and the parameters that commands share."""

import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from closeout.cli import grammar
from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, say, verbatim
from closeout.service.tasks import contracts
from closeout.views.outcome import labelled, short_id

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
            return grammar.completions(ctx, self._offers(ctx), incomplete)
        except CloseoutError:  # the command itself will say what is wrong
            return []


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

task_id = click.argument("id", type=TASK, required=False)
task_option = click.option("--task", "id", type=TASK, help="The task, if not the newest.")
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace the file if it exists.")
yes_option = click.option("--yes", is_flag=True, help="Confirm; this cannot be undone.")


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


def require_yes(yes: bool) -> None:
    if not yes:
        raise CloseoutError("invalid-input", say("This cannot be undone. Add --yes to confirm."))
