"""cost, calibration, skills."""

import click

from closeout.cli import grammar
from closeout.cli.invocation import Invocation, prints
from closeout.cli.parameters import PATH, overwrite_option, task_id
from closeout.domain.text import say
from closeout.insights.cost import summed
from closeout.insights.skills import as_json
from closeout.service.reporting import learning
from closeout.service.tasks import contracts
from closeout.views import cost as cost_view
from closeout.views import learning as view
from closeout.views.outcome import short_id
from closeout.views.page import Span

_all = click.option("--all", "everywhere", is_flag=True, help="Every task of every workspace.")


@grammar.command()
@task_id
@click.option("--summary", is_flag=True, help="Each of this workspace's tasks, and their sum.")
@_all
@prints
def cost(invocation: Invocation, id: str | None, summary: bool, everywhere: bool) -> None:
    """Prices come from your own table, under [[prices]] in config.toml."""
    context = invocation.context
    contract = None if id is None and (summary or everywhere) else contracts.find(context, id)
    if invocation.brief:
        command = f"cost {short_id(contract)}" if contract else "cost --summary"
        text = say(
            "Costs stay out of this log. Type `closeout {name}` in a terminal.", name=command
        )
        invocation.show(None, [text])
    elif contract:
        spent = learning.cost(context, contract.id)
        page = [Span(contract.title, "strong"), *cost_view.page(spent)]
        invocation.show({"id": contract.id} | cost_view.data(spent), page)
    else:
        each = learning.costs(context, everywhere=everywhere)
        every = summed([spent for _, spent in each])
        tasks = [{"id": task.id} | cost_view.data(spent) for task, spent in each]
        invocation.show(cost_view.data(every) | {"tasks": tasks}, cost_view.summary(each, every))


@grammar.command()
@task_id
@_all
@prints
def calibration(invocation: Invocation, id: str | None, everywhere: bool) -> None:
    found = learning.calibration(invocation.context, id, everywhere=everywhere)
    page = view.calibration_page(found, brief=invocation.brief)
    invocation.show(view.calibration_data(found), page)


@grammar.command()
@click.option("--out", type=PATH, help="Also write the whole report here, as JSON.")
@overwrite_option
@prints
def skills(invocation: Invocation, out: str | None, overwrite: bool) -> None:
    """It finds those that the tasks on one topic had in common. Nothing is applied."""
    context = invocation.context
    report = learning.skills(context)
    page = [*view.skills_page(report, brief=invocation.brief)]
    if out is not None:
        translate = invocation.screen.translate
        learning.save_skills(context, report, out, overwrite=overwrite, translate=translate)
        page.append(say("The report was written."))
    invocation.show(as_json(report), page)
