"""criterion list, remove, confirm, waive."""

import click

from closeout.cli import grammar
from closeout.cli.commands import criterion_kinds
from closeout.cli.invocation import Invocation, prints
from closeout.cli.parameters import (
    NUMBER,
    task_option,
)
from closeout.domain.contract import Contract
from closeout.domain.text import Text, say
from closeout.service.tasks import contracts, criteria
from closeout.views import contracts as view


@click.group(cls=grammar.Group, commands=criterion_kinds.COMMANDS)
def criterion() -> None:
    """
    \b
    closeout criterion add-test --min-passed 40
    closeout criterion add-command "npm run lint"
    closeout criterion add "no sideways scroll at 375px"
    closeout criterion confirm 3
    """


def _done(invocation: Invocation, contract: Contract, text: Text) -> None:
    invocation.show(view.contract_data(contract), [text])


@criterion.command("list")
@task_option
@prints
def list_(invocation: Invocation, id: str | None) -> None:
    """List the criteria."""
    contract = contracts.find(invocation.context, id)
    data = view.contract_data(contract)["criteria"]
    invocation.show(data, view.criteria(contract, brief=invocation.brief))


@criterion.command()
@click.argument("number", type=NUMBER)
@task_option
@prints
def remove(invocation: Invocation, number: str, id: str | None) -> None:
    """Remove a criterion."""
    contract = criteria.remove(invocation.context, number, id)
    page = [say("Removed."), *view.criteria(contract, brief=invocation.brief)]
    invocation.show(view.contract_data(contract), page)


@criterion.command()
@click.argument("number", type=NUMBER)
@task_option
@prints
def confirm(invocation: Invocation, number: str, id: str | None) -> None:
    """Say that a manual criterion is met."""
    _done(invocation, criteria.confirm(invocation.context, number, id), say("Confirmed."))


@criterion.command()
@click.argument("number", type=NUMBER)
@task_option
@prints
def waive(invocation: Invocation, number: str, id: str | None) -> None:
    """Excuse the changed tests, or the flaky run, in a criterion's way."""
    contract, reason = criteria.waive(invocation.context, number, id)
    _done(invocation, contract, say("Waived: {reason}", reason=reason))
