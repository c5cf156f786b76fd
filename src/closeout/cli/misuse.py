"""Why a command line was refused, told from the grammar and not from what was typed."""

import click

from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, say

# What other tools call it: what it is called here.
_SYNONYMS = {
    "init": "new",
    "start": "new",
    "create": "new",
    "ls": "list",
    "show": "status",
    "rm": "delete",
    "done": "accept",
    "audit": "check",
    "setup": "install",
    "version": "--version",
}


class Misuse(CloseoutError):
    """Fit for a logged reply as it is: it repeats the user's words only where nothing is logged."""

    def __init__(self, text: Text) -> None:
        super().__init__("invalid-input", text)


def of_command(ctx: click.Context, names: dict[str, str], typed: str) -> Misuse:
    if meant := _meant(ctx, names, typed.lower()):
        return Misuse(say("There is no such command. Did you mean `{name}`?", name=meant))
    return _with_help(ctx, say("There is no such command."))


def of_arguments(ctx: click.Context, error: click.UsageError) -> Misuse:
    return _with_help(ctx, _cause(ctx, error))


def _with_help(ctx: click.Context, cause: Text) -> Misuse:
    return Misuse(say("{cause} See `{command} --help`.", cause=cause, command=ctx.command_path))


def _meant(ctx: click.Context, names: dict[str, str], typed: str) -> str | None:
    from difflib import get_close_matches

    if ctx.parent is None:
        offered = {*names, "--version"}
        names = names | {word: name for word, name in _SYNONYMS.items() if name in offered}
    begun = [word for word in names if len(typed) > 1 and word.startswith(typed)]
    close = sorted(begun, key=len) or get_close_matches(typed, names, 1)
    return names[close[0]] if close else None


def _cause(ctx: click.Context, error: click.UsageError) -> Text:
    match error:
        case click.NoSuchOption(option_name=typed, possibilities=close):
            option = "…" if ctx.obj.brief else typed
            if not close:
                return say("There is no option {option}.", option=option)
            return say(
                "There is no option {option}. Did you mean {other}?", option=option, other=close[0]
            )
        case click.BadOptionUsage(option_name=name):
            options = (each for each in ctx.command.get_params(ctx) if name in each.opts)
            if any(isinstance(each, click.Option) and each.is_flag for each in options):
                return say("{name} takes no value.", name=name)
            return say("{name} needs a value.", name=name)
        case click.BadParameter(param=click.Parameter() as parameter):
            return _bad_value(parameter, missing=isinstance(error, click.MissingParameter))
        case _:
            return say("There are too many arguments. Put quotes round one that has spaces.")


def _bad_value(parameter: click.Parameter, *, missing: bool) -> Text:
    option = isinstance(parameter, click.Option)
    name = parameter.opts[0] if option else parameter.human_readable_name
    match parameter.type:
        case click.Choice(choices=choices):
            return say("{name} must be one of: {choices}.", name=name, choices=", ".join(choices))
        case _ if missing:
            return say("{name} is missing.", name=name)
        case click.IntRange(min=least, max=most):
            return say(
                "{name} must be a whole number from {least} to {most}.",
                name=name,
                least=str(least),
                most=str(most),
            )
        case click.ParamType(name="duration"):
            return say("{name} must be a time above 0, such as 90s, 30m, 2h or 7d.", name=name)
        case _:
            return say("{name} is not valid.", name=name)
