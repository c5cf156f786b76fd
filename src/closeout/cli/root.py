"""The one grammar behind `closeout …` and `/outcome …`."""

import importlib
from collections.abc import Sequence
from difflib import get_close_matches

import click

from closeout.cli.invocation import Invocation
from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, say, verbatim
from closeout.version import VERSION

# name: the module under cli/ that defines it, imported only when the command is used
ANYWHERE = {
    "new": "contracts",
    "criterion": "criteria",
    "verify": "outcomes",
    "status": "outcomes",
    "list": "contracts",
    "accept": "outcomes",
    "reject": "outcomes",
    "revise": "outcomes",
    "abandon": "outcomes",
    "report": "report",
    "delete": "contracts",
    "auto-run": "active",
    "cost": "learning",
    "calibration": "learning",
    "skills": "learning",
    "import": "sharing",
    "export-contract": "sharing",
    "export": "sharing",
    "exports": "sharing",
    "contribute": "sharing_contribute",
}
TERMINAL_ONLY = {
    "check": "check",
    "run": "run",
    "confirm": "confirm",
    "install": "hosts",
    "uninstall": "hosts",
    "doctor": "hosts",
    "serve": "hosts",
    "mcp": "mcp",
    "resident": "mcp",
    "status-line": "status_line",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        in_host = ctx.obj is not None and ctx.obj.context.in_host
        names = [*ANYWHERE, *([] if in_host else TERMINAL_ONLY)]
        return [name for name in names if name != "contribute" or _contributing(ctx)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"closeout.cli.{(ANYWHERE | TERMINAL_ONLY)[cmd_name]}")
        commands = (value for value in vars(module).values() if isinstance(value, click.Command))
        return next((command for command in commands if command.name == cmd_name), None)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if not ctx.resilient_parsing and self.get_command(ctx, name) is None:
            if name in TERMINAL_ONLY:
                text = say("Type `closeout {name}` in a terminal.", name=name)
            elif name == "contribute":
                from closeout.service.contributing import DISABLED

                text = DISABLED
            elif close := get_close_matches(name, self.list_commands(ctx), 1):
                text = say("There is no such command. Did you mean `{name}`?", name=close[0])
            else:
                text = say("There is no such command. `--help` lists them.")
            raise CloseoutError("invalid-input", text)
        return super().resolve_command(ctx, args)


def _contributing(ctx: click.Context) -> bool:
    try:
        return ctx.obj is not None and bool(ctx.obj.context.config.contribute.enabled)
    except CloseoutError:  # faulty settings must not hide `doctor`; the command itself says so
        return True


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, message="closeout %(version)s")
def closeout() -> None:
    """Is the coding agent's task really done? Mechanical evidence, no model.

    Start with `closeout check`, which audits this directory's latest agent session. To hold an
    agent to criteria, `closeout install HOST` once, then `closeout new GOAL --detect`.
    """


def dispatch(invocation: Invocation, words: Sequence[str], name: str) -> tuple[int, Text | None]:
    """Run one command. Returns its exit code and, if it was refused, why."""
    try:
        code = closeout.main(list(words) or ["--help"], name, standalone_mode=False, obj=invocation)
    except CloseoutError as error:
        return _refused(invocation, words, error)
    except click.exceptions.NoArgsIsHelpError as error:
        invocation.write(error.format_message())
        return 2, None
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else name
        if invocation.brief:  # click quotes what was typed
            return 2, say("The arguments are not valid. See `{command} --help`.", command=command)
        cause = verbatim(error.format_message())
        return 2, say("{cause} See `{command} --help`.", cause=cause, command=command)
    except click.Abort:
        return 130, None
    except Exception as error:  # left alone it would exit with 1, which says "failed"
        fault = type(error).__name__ if invocation.brief else f"{type(error).__name__}: {error}"
        text = say("An unexpected fault stopped the command: {cause}", cause=fault)
        return _refused(invocation, words, CloseoutError("internal-error", text))
    return code or 0, None


def _refused(
    invocation: Invocation, words: Sequence[str], error: CloseoutError
) -> tuple[int, Text]:
    if invocation.json:
        invocation.show({"error": {"code": error.code, "message": error.text}}, [])
    return 2, _without(words, error.text) if invocation.brief else error.text


def _without(words: Sequence[str], text: Text) -> Text:
    """The message with none of the user's own words, or paths made of them, in it."""
    typed = [word for word in words if word not in ANYWHERE | TERMINAL_ONLY and len(word) > 3]

    def kept(value: str | int | Text) -> str | int | Text:
        if isinstance(value, Text):
            return _without(words, value)
        return "…" if any(word in str(value) for word in typed) else value

    return Text(text.template, tuple((name, kept(value)) for name, value in text.values))
