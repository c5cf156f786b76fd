"""install, uninstall, doctor, and the process that DSH keeps running."""

from collections.abc import Sequence
from importlib import import_module
from typing import Literal, Protocol, cast

import click

from closeout.cli import grammar
from closeout.cli.invocation import Invocation, prints
from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, say
from closeout.hosts.setup import Diagnosis, Setup
from closeout.service import health
from closeout.service.context import HOOK_PATIENCE, connect
from closeout.views import words
from closeout.views.page import Cell, Span, Table

HOSTS = ("dsh", "claude-code", "codex")
_profile = click.option("--profile", help="For DSH: this profile alone, not every one.")


class Installer(Protocol):
    def install(self, setup: Setup) -> Sequence[Text]: ...
    def uninstall(self, setup: Setup) -> Sequence[Text]: ...
    def installed(self, setup: Setup) -> bool: ...
    def doctor(self, setup: Setup) -> Sequence[Diagnosis]: ...


def _installer(host: str, profile: str | None = None) -> Installer:
    if profile and host != "dsh":
        raise CloseoutError("invalid-input", say("Only DSH has profiles."))
    return cast(Installer, import_module(f"closeout.hosts.{host.replace('-', '_')}.installer"))


@grammar.command()
@click.argument("host", type=click.Choice(HOSTS))
@_profile
@click.option("--only", type=click.Choice(["ledger", "confirm"]), help="Install this half alone.")
@prints
def install(
    invocation: Invocation,
    host: str,
    profile: str | None,
    only: Literal["ledger", "confirm"] | None,
) -> None:
    """Wire closeout into an agent.

    Your other settings are kept, and it is safe to repeat.

    \b
    closeout install dsh
    closeout install codex --only ledger
    """
    invocation.context.require_user(say("change how closeout is installed"))
    notes = _installer(host, profile).install(Setup(invocation.context.home, profile, only))
    invocation.show({"host": host, "notes": list(notes)}, notes)


@grammar.command()
@click.argument("host", type=click.Choice(HOSTS), required=False)
@_profile
@prints
def uninstall(invocation: Invocation, host: str | None, profile: str | None) -> None:
    """Take closeout out of one agent, or of all.

    The ledger stays.
    """
    invocation.context.require_user(say("change how closeout is installed"))
    setup = Setup(invocation.context.home, profile)
    hosts = [host] if host else [name for name in HOSTS if _installer(name).installed(setup)]
    notes = [note for name in hosts for note in _installer(name).uninstall(setup)]
    nothing = [say("closeout is not installed in any agent.")]
    invocation.show({"hosts": hosts, "notes": notes}, notes or nothing)


@grammar.command()
@click.argument("host", type=click.Choice(HOSTS), required=False)
@_profile
@prints
def doctor(invocation: Invocation, host: str | None, profile: str | None) -> int:
    """Prove that the ledger and each installation work.

    Exits 1 if one does not.
    """
    setup = Setup(invocation.context.home, profile)
    hosts = [host] if host else [name for name in HOSTS if _installer(name).installed(setup)]
    found = [("ledger", Diagnosis(ok, text)) for ok, text in health.examine(invocation.context)]
    found += [(name, each) for name in hosts for each in _installer(name).doctor(setup)]
    rows: list[list[Cell]] = [
        [Span(*words.MARK["pass" if each.ok else "fail"]), part, each.text] for part, each in found
    ]
    hint = [] if hosts else [say("Not installed in any agent. See `closeout install --help`.")]
    healthy = all(each.ok for _, each in found)
    checks = [{"part": part, "ok": each.ok, "message": each.text} for part, each in found]
    invocation.show({"ok": healthy, "checks": checks}, [Table(rows), *hint])
    return 0 if healthy else 1


@grammar.command(hidden=True)
@click.argument("host", type=click.Choice(["dsh"]))
def serve(host: str) -> None:
    """Answer a host's bridge over standard input and output."""
    from closeout.cli.slash import answer
    from closeout.hosts.dsh import resident

    with connect(patience=HOOK_PATIENCE) as context:
        resident.serve(context, answer)
