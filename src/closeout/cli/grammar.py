"""click's commands, with help and refusals that go through the catalogue."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from closeout.cli import help, misuse
from closeout.domain.text import Text, say
from closeout.views.terminal import printable, render

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


class Command(click.Command):
    def get_help(self, ctx: click.Context) -> str:
        return render(help.page(ctx, self.sections(ctx)), ctx.obj.screen)

    def get_help_option(self, ctx: click.Context) -> click.Option | None:
        if option := super().get_help_option(ctx):
            option.callback = answering(click.Context.get_help)
        return option

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.exceptions.NoArgsIsHelpError:
            raise
        except click.UsageError as error:
            raise misuse.of_arguments(ctx, error) from error

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        """click's own would import every command, to ask it for its summary."""
        commands = self.summaries(ctx)
        options = [item.value for item in click.Command.shell_complete(self, ctx, incomplete)]
        purposes = help.purposes(ctx)
        return completions(ctx, commands | {name: purposes[name] for name in options}, incomplete)

    def sections(self, ctx: click.Context) -> dict[Text, dict[str, Text]]:
        """The commands below this one and their summaries, under the help's headings."""
        return {}

    def summaries(self, ctx: click.Context) -> dict[str, Text]:
        return {name: text for each in self.sections(ctx).values() for name, text in each.items()}


class Group(Command, click.Group):
    command_class = Command

    def sections(self, ctx: click.Context) -> dict[Text, dict[str, Text]]:
        summaries = {name: help.prose(each)[0] for name, each in self.commands.items()}
        return {say("Commands"): summaries}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and self.get_command(ctx, args[0]) is None:
            raise misuse.of_command(ctx, self._spellings(ctx), args[0])
        return super().resolve_command(ctx, args)

    def _spellings(self, ctx: click.Context) -> dict[str, str]:
        """What to type for each command, such as `criterion add-test` for `add-test`."""
        names = {name: name for name in self.summaries(ctx)}
        for name in list(names):
            if isinstance(command := self.get_command(ctx, name), Group):
                names = {below: f"{name} {below}" for below in command.commands} | names
        return names


def command(name: str | None = None, **settings: Any) -> Callable[[Callable[..., Any]], Command]:
    """`click.command`. Each paragraph of the docstring is a key of the catalogue, except one that
    follows `\\b`, which holds examples.
    """
    return click.command(name, Command, **settings)


def answering(text: Callable[[click.Context], str]) -> Callable[..., None]:
    """For a flag such as `--help`. click would print to standard output, even inside a host."""

    def callback(ctx: click.Context, param: click.Parameter, given: bool) -> None:
        if given and not ctx.resilient_parsing:
            ctx.obj.write(text(ctx))
            ctx.exit()

    return callback


def completions(
    ctx: click.Context, offers: dict[str, Text], incomplete: str
) -> "list[CompletionItem]":
    """The words that begin so, each with what it means."""
    from click.shell_completion import CompletionItem

    return [
        CompletionItem(word, help=printable(about.render(ctx.obj.screen.translate)))
        for word, about in offers.items()
        if word.startswith(incomplete)
    ]
