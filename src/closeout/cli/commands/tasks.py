"""new, list, delete."""

from collections.abc import Sequence

import click

from closeout.cli import grammar
from closeout.cli.invocation import Invocation, prints
from closeout.cli.parameters import (
    COUNT,
    PATH,
    TASK,
    require_yes,
    yes_option,
)
from closeout.domain.contract import Contract
from closeout.domain.text import Text, say
from closeout.service.tasks import contracts
from closeout.views import contracts as view
from closeout.views.outcome import short_id

LISTED = 50


@grammar.command()
@click.argument("goal", nargs=-1)
@click.option("--detect", is_flag=True, help="Add the project's own test and lint commands.")
@click.option(
    "--from", "file", type=PATH, metavar="FILE", help="Take the criteria from a contract file."
)
@click.option("--gate", is_flag=True, help="Send the agent back if it stops with criteria unmet.")
@prints
def new(
    invocation: Invocation, goal: tuple[str, ...], detect: bool, file: str | None, gate: bool
) -> None:
    """
    \b
    closeout new "Fix the login button overflow" --detect
    closeout new --from contract.json --gate
    """
    context, words = invocation.context, " ".join(goal)
    remarks: list[Text] = []
    if file is None:
        contract = contracts.new(context, words, detect=detect, gate=gate)
    else:
        from closeout.service.exchange.importing import new_from

        imported = new_from(context, file, words, detect=detect, gate=gate)
        contract, remarks = imported.contract, [*imported.remarks]
    if detect and not contract.criteria:
        remarks.append(say("No test or lint command was found in this project."))
    show_started(invocation, contract, remarks)


def show_started(invocation: Invocation, contract: Contract, remarks: Sequence[Text]) -> None:
    page = [say("Started task {id}.", id=short_id(contract))]
    if contract.author == "agent":
        page.append(say("It is marked as the agent's, and never displaces a task of the user's."))
    page += remarks
    step = [say("When the work is done: closeout verify")] if contract.criteria else []
    invocation.show(
        view.contract_data(contract) | {"remarks": remarks},
        [*page, *view.criteria(contract, brief=invocation.brief), *step],
    )


@grammar.command("list")
@click.option("--all", "everywhere", is_flag=True, help="Cover every workspace.")
@click.option("--limit", type=COUNT, help="How many to list; 0 for no limit.")
@prints
def list_(invocation: Invocation, everywhere: bool, limit: int | None) -> None:
    """It lists 50 of them, or all with --json."""
    context = invocation.context
    most = (0 if invocation.json else LISTED) if limit is None else limit
    entries = list(contracts.listed(context, everywhere=everywhere, limit=most or None))
    page = view.listing(entries, context.now(), brief=invocation.brief, everywhere=everywhere)
    more = [say("There may be more: use --limit 0.")] if most and len(entries) == most else []
    invocation.show(view.listing_data(entries) if invocation.json else None, [*page, *more])


@grammar.command()
@click.argument("id", type=TASK)
@yes_option
@prints
def delete(invocation: Invocation, id: str, yes: bool) -> None:
    """The host's own log stays."""
    contract = contracts.find(invocation.context, id)
    require_yes(yes)
    deleted = contracts.delete(invocation.context, contract.id)
    data = {"id": contract.id, "deleted": deleted}
    invocation.show(data, [say("Deleted task {id}.", id=short_id(contract))])
