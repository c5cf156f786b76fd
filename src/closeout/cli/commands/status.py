"""status."""

from closeout.cli import grammar
from closeout.cli.invocation import Invocation, prints
from closeout.cli.parameters import task_id
from closeout.domain.verification import Outcome
from closeout.service.confirming import confirmations
from closeout.service.judging import verifying
from closeout.service.tasks import contracts
from closeout.views import items
from closeout.views import outcome as view
from closeout.views.page import Page


@grammar.command()
@task_id
@prints
def status(invocation: Invocation, id: str | None) -> None:
    """It shows the last verification, and whether that still holds. It stores nothing."""
    context, brief = invocation.context, invocation.brief
    asked = confirmations.open_items(context)
    if asked and id is None and not contracts.in_force(context):
        listed = items.page(asked, context.now(), brief=brief)
        invocation.show({"id": None, "items": items.data(asked)}, listed)
        return
    outcome = verifying.status(context, id)
    page = [] if invocation.json and not brief else [*_standing(invocation, outcome)]
    if not brief:
        page += view.axes(outcome, context.now())
    if asked := confirmations.of_interest(context, outcome.contract.id):
        page += ["", *items.page(asked, context.now(), brief=brief)]
    invocation.show(view.data(outcome) | {"items": items.data(asked)}, page)


def _standing(invocation: Invocation, outcome: Outcome) -> Page:
    context, brief = invocation.context, invocation.brief
    current = outcome.verification and not outcome.outdated
    if current or outcome.disposition.closed or not outcome.contract.criteria:
        return view.page(outcome, context.now(), brief=brief)
    present = verifying.preview(context, outcome.contract)
    return view.pending_page(outcome, present, context.now(), brief=brief)
