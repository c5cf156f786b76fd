"""`--help` as a page, so that it is translated and wrapped as any other is."""

import inspect
from collections.abc import Iterator, Sequence

import click

from closeout.cli.commands import COMMANDS
from closeout.domain.text import Text, say
from closeout.views.page import Cell, Page, Span, Table

_EXAMPLES = "\b\n"


def page(ctx: click.Context, sections: dict[Text, dict[str, Text]]) -> Page:
    command = ctx.command
    usage = " ".join([ctx.command_path, *command.collect_usage_pieces(ctx)])
    blocks: list[Cell | Table] = [Span(say("Usage: {usage}", usage=usage), "strong")]
    if ctx.parent and not ctx.parent.parent and (summary := COMMANDS[str(command.name)].summary):
        blocks += ["", summary]
    for paragraph in prose(command):
        blocks += ["", paragraph]
    width = max((len(name) for names in sections.values() for name in names), default=0)
    for heading, summaries in sections.items():
        blocks += _section(heading, [(name.ljust(width), text) for name, text in summaries.items()])
    options = [[_spelling(ctx, option), _purpose(ctx, option)] for option in _options(ctx)]
    blocks += _section(say("Options"), options)
    blocks += _section(say("Examples"), [[line] for line in examples(ctx)])
    if sections:
        blocks += ["", say("For more: {command} COMMAND --help", command=ctx.command_path)]
    return blocks


def prose(command: click.Command) -> list[Text]:
    """The paragraphs of a command's docstring, without its examples."""
    return [_key(text) for text in _paragraphs(command) if not text.startswith(_EXAMPLES)]


def purposes(ctx: click.Context) -> dict[str, Text]:
    """What each of the command's options is for."""
    return {name: _purpose(ctx, option) for option in _options(ctx) for name in option.opts}


def _paragraphs(command: click.Command) -> list[str]:
    return inspect.cleandoc(command.help).split("\n\n") if command.help else []


def _key(text: str) -> Text:
    return Text(" ".join(text.split()).replace("{", "{{").replace("}", "}}"))


def _section(heading: Text, rows: Sequence[Sequence[Cell]]) -> Page:
    return ["", Span(heading, "strong"), Table(rows, indent=2)] if rows else []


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
    assert isinstance(root.command, click.Group)
    offered = root.command.list_commands(root)
    for paragraph in _paragraphs(ctx.command):
        if paragraph.startswith(_EXAMPLES):
            for line in paragraph.removeprefix(_EXAMPLES).splitlines():
                if not ctx.obj.context.in_host:
                    yield line
                elif line.split()[1] in offered and ">" not in line:  # a host has no shell
                    yield line.replace("closeout", root.command_path, 1)
