"""The one grammar behind `closeout …` and `/outcome …`."""

import importlib
import os
import re
from collections.abc import Callable, Sequence, Set
from contextlib import suppress
from itertools import takewhile

import click

from closeout.cli import grammar
from closeout.cli.commands import COMMANDS, IN_HOSTS, SECTIONS, TERMINAL_ONLY
from closeout.cli.invocation import Invocation
from closeout.cli.misuse import Misuse
from closeout.domain.errors import CloseoutError
from closeout.domain.gates import CONTRIBUTING_OFF
from closeout.domain.text import Text, say
from closeout.version import VERSION

_GROUPS = {"criterion", "contribute"}


class Root(grammar.Group):
    def sections(self, ctx: click.Context) -> dict[Text, dict[str, Text]]:
        return {
            heading: {
                name: entry.summary
                for name, entry in section.items()
                if entry.summary and not _withheld(ctx, name)
            }
            for heading, section in SECTIONS.items()
        }

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name in COMMANDS if not _withheld(ctx, name)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS or _withheld(ctx, cmd_name):
            return None
        module = importlib.import_module(f"closeout.cli.commands.{COMMANDS[cmd_name].module}")
        commands = (value for value in vars(module).values() if isinstance(value, click.Command))
        return next(command for command in commands if command.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and (why := _withheld(ctx, args[0])):
            raise CloseoutError("invalid-input", why)
        return super().resolve_command(ctx, args)


def _withheld(ctx: click.Context, name: str) -> Text | None:
    """Why a command that exists is not on offer here."""
    context = ctx.obj.context
    if context.in_host and name in TERMINAL_ONLY:
        return say("Type `closeout {name}` in a terminal.", name=name)
    with suppress(CloseoutError):  # faulty settings must not hide `doctor`; the command says so
        if name == "contribute" and not context.config.contribute.enabled:
            return CONTRIBUTING_OFF
    return None


@click.group(cls=Root, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=grammar.answering(lambda _: f"closeout {VERSION}"),
    help="Show the version.",
)
def closeout() -> None:
    """Is the coding agent's task really done? closeout tells from what really ran and what is on
    disk, and asks no model.

    \b
    closeout check
    closeout install claude-code
    closeout new "Fix the login button" --detect
    closeout verify
    """


def spoken_as(name: str) -> Callable[[str], str]:
    """Makes a template's hints name a host's command, such as `/outcome verify`."""
    hint = re.compile(rf"\bcloseout(?= (?:{'|'.join(IN_HOSTS)})\b(?! --run))")
    return lambda template: hint.sub(name, template)


def dispatch(invocation: Invocation, words: Sequence[str], name: str) -> tuple[int, Text | None]:
    """Run one command. Returns its exit code and, if it was refused, why."""
    if not words or words[0] == "help":
        depth = 2 if _GROUPS.intersection(words[1:2]) else 1  # `help run rm x` must run nothing
        words = [*words[1 : 1 + depth], "--help"]
    try:
        code = closeout.main(list(words), name, standalone_mode=False, obj=invocation)
    except CloseoutError as error:
        return 2, _refusal(invocation, words, error)
    except click.exceptions.NoArgsIsHelpError as error:
        invocation.write(error.format_message())
        return 2, None
    except click.UsageError:  # a group was given `--` and nothing else
        return 2, say("A command is missing. See `{command} --help`.", command=name)
    except click.Abort:
        return 130, None
    except OSError as error:
        cause = (error.strerror if invocation.brief else str(error)) or type(error).__name__
        text = say("A file or stream cannot be used: {cause}", cause=cause)
        return 2, _refusal(invocation, words, CloseoutError("storage-error", text))
    except Exception as error:  # left alone it would exit with 1, which says "failed"
        fault = type(error).__name__ if invocation.brief else f"{type(error).__name__}: {error}"
        text = say("An unexpected fault stopped the command: {cause}", cause=fault)
        return 2, _refusal(invocation, words, CloseoutError("internal-error", text))
    return code or 0, None


def _refusal(invocation: Invocation, words: Sequence[str], error: CloseoutError) -> Text:
    if isinstance(error, Misuse):  # it came before `--json` could be parsed
        invocation.json = "--json" in takewhile("--".__ne__, words)
    elif invocation.brief:
        typed = {word.partition("=")[2] if word.startswith("--") else word for word in words}
        typed |= {os.path.basename(word) for word in typed}
        return _without(typed - {"", *COMMANDS}, error.text)
    if invocation.json:
        invocation.show({"error": {"code": error.code, "message": error.text}}, [])
    return error.text


def _without(typed: Set[str], text: Text) -> Text:
    """The message with none of the user's own words, or paths made of them, in it."""

    def kept(value: str | int | Text) -> str | int | Text:
        if isinstance(value, Text):
            return _without(typed, value)
        repeats = isinstance(value, str) and any(_holds(value, word) for word in typed)
        return "…" if repeats else value

    return Text(text.template, tuple((name, kept(value)) for name, value in text.values))


def _holds(value: str, word: str) -> bool:
    """A few letters, as in `on`, turn up in any sentence, so they count only as a whole word."""
    if len(word) > 3:
        return word in value
    return bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", value, re.ASCII))
