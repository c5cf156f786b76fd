"""Every command that a user can type."""

import shlex
from itertools import takewhile

import click

from closeout.cli.invocation import Invocation
from closeout.cli.root import closeout


def contexts(ctx):
    """A click context for `closeout`, and one for each command below it, optional ones too."""
    ctx.home.mkdir(parents=True, exist_ok=True)
    (ctx.home / "config.toml").write_text("[contribute]\nenabled = true\n")
    root = click.Context(
        closeout, info_name="closeout", obj=Invocation(ctx, print), **closeout.context_settings
    )
    return list(_below(root))


def _below(parent):
    yield parent
    if isinstance(parent.command, click.Group):
        for name in parent.command.list_commands(parent):
            command = parent.command.get_command(parent, name)
            if not command.hidden:
                yield from _below(click.Context(command, parent, name))


def parse(root, line):
    """Raises unless this shell line, which starts with `closeout`, fits the grammar."""
    words = shlex.split(line, comments=True)[1:]
    words = list(takewhile(lambda word: not word.startswith(("|", "<", ">", "&")), words))
    ctx = root
    while isinstance(ctx.command, click.Group) and not words[0].startswith("-"):
        name, command, words = ctx.command.resolve_command(ctx, words)
        ctx = click.Context(command, ctx, name, **command.context_settings)
    if not {"--help", "--version"} & set(words):
        ctx.command.parse_args(ctx, words)
