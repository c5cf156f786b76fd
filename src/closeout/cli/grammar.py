"""click's commands, with help and refusals that go through the catalogue."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from closeout.domain.text import Text, say
from closeout.views.terminal import printable, render

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


class Command(click.Command):
    def get_help(self, ctx: click.Context) -> str:
        from closeout.cli import help

        return render(help.page(ctx), ctx.obj.screen)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.exceptions.NoArgsIsHelpError:
            raise
        except click.UsageError as error:
            from closeout.cli import misuse

            raise misuse.of_arguments(ctx, error) from error

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        from closeout.cli import help

        items = super().shell_complete(ctx, incomplete)
        described = help.descriptions(ctx, [item.value for item in items])
        for item in items:
            item.help = printable(described[item.value].render(ctx.obj.screen.translate))
        return items


class Group(Command, click.Group):
    command_class = Command

    def sections(self, ctx: click.Context) -> Sequence[tuple[Text, Sequence[str]]]:
        """The commands as the help lists them, under headings."""
        return [(say("Commands"), self.list_commands(ctx))]

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and self.get_command(ctx, args[0]) is None:
            from closeout.cli import misuse

            raise misuse.of_command(ctx, self, args[0])
        return super().resolve_command(ctx, args)


def command(name: str | None = None, **settings: Any) -> Callable[[Callable[..., Any]], Command]:
    """`click.command`. Each paragraph of the docstring is a key of the catalogue, except one that
    follows `\\b`, which holds examples.
    """
    return click.command(name, Command, **settings)
