"""Values as people type them."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.service.context import Context

COUNT = click.IntRange(0, 10**9)
_UNITS = {"ms": 1, "s": 1000, "m": 60_000, "min": 60_000, "h": 3_600_000, "d": 86_400_000}


class Typed(str):
    """A word of a slash command that remembers its quotes, which a shell command needs back."""

    raw: str


class Duration(click.ParamType[int]):
    """`30m`, as milliseconds."""

    name = "duration"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        match = re.fullmatch(r"(\d{1,9})\s*(ms|s|min|m|h|d)", str(value).strip().lower())
        if not match or not int(match[1]):
            self.fail("give a number above 0 and a unit, such as 90s, 30m, 2h or 7d.", param, ctx)
        return int(match[1]) * _UNITS[match[2]]


class TakesCommand(click.Command):
    """Whatever is not one of its own options belongs to a shell command, a later `--` too."""

    ignore_unknown_options = True

    def get_help_option_names(self, ctx: click.Context) -> list[str]:
        return ["--help"]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if "--" in args:
            at = args.index("--")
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
