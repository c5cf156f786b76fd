"""install, uninstall, doctor."""

import click

from closeout.cli import grammar
from closeout.cli.invocation import Invocation, prints
from closeout.domain.text import say
from closeout.hosts import installing
from closeout.hosts.installing import HOSTS
from closeout.hosts.setup import Half
from closeout.views import words
from closeout.views.page import Cell, Span, Table

_profile = click.option("--profile", help="For DSH: this profile alone, not every one.")


@grammar.command()
@click.argument("host", type=click.Choice(HOSTS))
@_profile
@click.option("--only", type=click.Choice(["ledger", "confirm"]), help="Install this half alone.")
@prints
def install(
    invocation: Invocation,
    host: str,
    profile: str | None,
    only: Half | None,
) -> None:
    """Your other settings are kept, and it is safe to repeat.

    \b
    closeout install dsh
    closeout install codex --only ledger
    """
    notes = installing.install(invocation.context, host, profile=profile, only=only)
    invocation.show({"host": host, "notes": notes}, notes)


@grammar.command()
@click.argument("host", type=click.Choice(HOSTS), required=False)
@_profile
@prints
def uninstall(invocation: Invocation, host: str | None, profile: str | None) -> None:
    """The ledger stays."""
    done = installing.uninstall(invocation.context, host, profile=profile)
    notes = [note for each in done.values() for note in each]
    nothing = [say("closeout is not installed in any agent.")]
    invocation.show({"hosts": list(done), "notes": notes}, notes or nothing)


@grammar.command()
@click.argument("host", type=click.Choice(HOSTS), required=False)
@_profile
@prints
def doctor(invocation: Invocation, host: str | None, profile: str | None) -> int:
    """Exits 1 if one does not."""
    parts = installing.doctor(invocation.context, host, profile=profile)
    found = [(part, each) for part, findings in parts.items() for each in findings]
    rows: list[list[Cell]] = [
        [Span(*words.MARK["pass" if each.ok else "fail"]), part, each.text] for part, each in found
    ]
    alone = say("Not installed in any agent. See `closeout install --help`.")
    hint = [alone] if len(parts) == 1 else []
    healthy = all(each.ok for _, each in found)
    checks = [{"part": part, "ok": each.ok, "message": each.text} for part, each in found]
    invocation.show({"ok": healthy, "checks": checks}, [Table(rows), *hint])
    return 0 if healthy else 1
