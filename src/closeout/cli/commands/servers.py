"""The processes that hosts keep running. Each imports only its own host's adapter."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from closeout.cli import grammar
from closeout.cli.invocation import Invocation
from closeout.cli.root import spoken_as
from closeout.cli.slash import VERBS, answer
from closeout.service.context import HOOK_PATIENCE, Context, connect
from closeout.views.terminal import render

if TYPE_CHECKING:
    from closeout.hosts.hooks.conductor import Conductor


@grammar.command()
@click.option("--host", type=click.Choice(["claude-code", "codex"]), hidden=True)
@click.option("--only", type=click.Choice(["ledger", "confirm"]), hidden=True)
def mcp(host: str | None, only: str | None) -> None:
    from closeout.hosts.mcp_server import serve

    with connect(patience=HOOK_PATIENCE) as context:
        serve(context, _conductor(context, host) if host else None, confirm=only != "ledger")


@grammar.command(hidden=True)
@click.argument("address_file", type=click.Path(path_type=Path))
def resident(address_file: Path) -> None:
    """Answer the hooks that Codex relays for one session."""
    from closeout.hosts.codex.resident import serve

    with connect(patience=HOOK_PATIENCE) as context:
        serve(_conductor(context, "codex"), address_file, ready=click.echo)


@grammar.command(hidden=True)
@click.argument("host", type=click.Choice(["dsh"]))
def serve(host: str) -> None:
    """Answer a host's bridge over standard input and output."""
    from closeout.hosts.dsh import resident

    with connect(patience=HOOK_PATIENCE) as context:
        resident.serve(context, answer)


def _conductor(context: Context, host: str) -> "Conductor":
    from closeout.hosts.claude_code.live import ClaudeCodeAdapter
    from closeout.hosts.codex.live import CodexAdapter
    from closeout.hosts.hooks.conductor import Conductor

    adapter = CodexAdapter(VERBS | {"--help", "-h"}) if host == "codex" else ClaudeCodeAdapter()
    reader = Invocation(context, click.echo, reword=spoken_as(adapter.command_name))
    return Conductor(context, adapter, answer, lambda text: render([text], reader.screen))
