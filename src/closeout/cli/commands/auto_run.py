"""auto-run."""

import click

from closeout.cli import grammar
from closeout.cli.invocation import Invocation, prints
from closeout.cli.parameters import (
    Duration,
    task_id,
)
from closeout.domain.gates import closed_to_task
from closeout.domain.text import say
from closeout.service.executing import active


@grammar.command("auto-run")
@click.argument("state", type=click.Choice(["on", "off"]))
@task_id
@click.option(
    "--only", multiple=True, metavar="NAME", help="Only this criterion kind or custom verifier."
)
@click.option("--timeout", type=Duration(), help="For each check, if less than the setting.")
@prints
def auto_run(
    invocation: Invocation, state: str, id: str | None, only: tuple[str, ...], timeout: int | None
) -> None:
    """They run outside the agent's sandbox. It also takes `auto_run = true` under [verification] in
    config.toml.

    \b
    closeout auto-run on --timeout 5m
    """
    context, on = invocation.context, state == "on"
    contract = active.set_auto_run(context, on, id, only=only if on else None, timeout_ms=timeout)
    closed = closed_to_task(contract, in_host=True, auto_run=context.config.verification.auto_run)
    if not on:
        text = say("`/outcome verify` will run nothing for this task.")
    elif closed:
        text = say("This task allows it, but nothing will run yet: {why}.", why=closed)
    else:
        text = say("`/outcome verify` will run what is missing, outside the agent's sandbox.")
    invocation.show({"id": contract.id, "auto_run": on, "effective": closed is None}, [text])
