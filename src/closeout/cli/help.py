"""`--help` as a page, so that it is translated and wrapped as any other is."""

import inspect
from collections.abc import Iterator, Sequence

import click

from closeout.cli.grammar import Group
from closeout.domain.text import Text, say
from closeout.views.page import Cell, Page, Span, Table

_EXAMPLES = "\b\n"


def page(ctx: click.Context) -> Page:
    command = ctx.command
    blocks: list[Cell | Table] = [Span(say("Usage: {usage}", usage=usage(ctx)), "strong")]
    for paragraph in prose(command):
        blocks += ["", paragraph]
    if isinstance(command, Group):
        blocks += _commands(ctx, command)
    options = [[_spelling(ctx, option), _purpose(ctx, option)] for option in _options(ctx)]
    blocks += _section(say("Options"), options)
    blocks += _section(say("Examples"), [[line] for line in examples(ctx)])
    if isinstance(command, Group):
        blocks += ["", say("For more: {command} COMMAND --help", command=ctx.command_path)]
    return blocks


def usage(ctx: click.Context) -> str:
    return " ".join([ctx.command_path, *ctx.command.collect_usage_pieces(ctx)])


def prose(command: click.Command) -> list[Text]:
    """The paragraphs of a command's description. The first is its summary."""
    return [_key(text) for text in _paragraphs(command) if not text.startswith(_EXAMPLES)]


def descriptions(ctx: click.Context, names: Sequence[str]) -> dict[str, Text]:
    """What each of these options and subcommands is for."""
    found = {name: _purpose(ctx, option) for option in _options(ctx) for name in option.opts}
    if isinstance(ctx.command, Group):
        found |= _summaries(ctx, ctx.command, names)
    return found


def _paragraphs(command: click.Command) -> list[str]:
    return inspect.cleandoc(command.help or "").split("\n\n")


def _key(text: str) -> Text:
    return Text(" ".join(text.split()).replace("{", "{{").replace("}", "}}"))


def _section(heading: Text, rows: Sequence[Sequence[Cell]]) -> Page:
    return ["", Span(heading, "strong"), Table(rows, indent=2)] if rows else []


def _summaries(ctx: click.Context, group: Group, names: Sequence[str]) -> dict[str, Text]:
    commands = {name: group.get_command(ctx, name) for name in names}
    return {name: prose(each)[0] for name, each in commands.items() if each and not each.hidden}


def _commands(ctx: click.Context, group: Group) -> Iterator[Cell | Table]:
    summaries = _summaries(ctx, group, group.list_commands(ctx))
    width = max(map(len, summaries))
    for heading, names in group.sections(ctx):
        rows = [(name.ljust(width), summaries[name]) for name in names if name in summaries]
        yield from _section(heading, rows)


def _options(ctx: click.Context) -> list[click.Option]:
    every = ctx.command.get_params(ctx)
    shown = [each for each in every if isinstance(each, click.Option) and not each.hidden]
    return sorted(shown, key=lambda option: ("--help" in option.opts, "--json" in option.opts))


def _spelling(ctx: click.Context, option: click.Option) -> Cell:
    names = ", ".join(sorted(option.opts, key=len))
    return names if option.is_flag else f"{names} {option.make_metavar(ctx).strip('[]')}"


def _purpose(ctx: click.Context, option: click.Option) -> Text:
    if "--help" in option.opts:
        return say("Show this help.")
    text = _key(option.help or "")
    if option.required:
        return say("{purpose} Required.", purpose=text)
    if option.show_default:
        return say("{purpose} Default: {value}.", purpose=text, value=str(option.default))
    return say("{purpose} May be repeated.", purpose=text) if option.multiple else text


def examples(ctx: click.Context) -> Iterator[str]:
    root = ctx.find_root()
    assert isinstance(root.command, Group)
    offered = root.command.list_commands(root)
    for paragraph in _paragraphs(ctx.command):
        if paragraph.startswith(_EXAMPLES):
            for line in paragraph.removeprefix(_EXAMPLES).splitlines():
                if not ctx.obj.context.in_host:
                    yield line
                elif line.split()[1] in offered and ">" not in line:  # a host has no shell
                    yield line.replace("closeout", root.command_path, 1)
