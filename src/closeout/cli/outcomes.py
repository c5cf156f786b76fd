"""verify, status, and the user's own verdicts."""

import click

from closeout.cli import grammar
from closeout.cli.invocation import Invocation, prints
from closeout.cli.typed import TASK
from closeout.domain.contract import DispositionStatus
from closeout.domain.text import say
from closeout.domain.verification import Outcome
from closeout.service.executing import active
from closeout.service.judging import verifying
from closeout.service.tasks import contracts
from closeout.views import outcome as view
from closeout.views import words
from closeout.views.page import Page, Span
from closeout.views.terminal import render

EXIT_CODES = {"passed": 0, "failed": 1, "inconclusive": 3, "not-run": 3}


@grammar.command()
@click.argument("id", type=TASK, required=False)
@click.option("--run", is_flag=True, help="First run the checks that are missing or stale.")
@prints
def verify(invocation: Invocation, id: str | None, run: bool) -> int:
    """Judge a task on the evidence so far.

    Exits 0 if it passed, 1 if it failed, and 3 if it is inconclusive or has no criteria.

    \b
    closeout verify
    closeout verify --run
    """
    context = invocation.context
    progress = _progress(invocation) if run and not context.in_host else None
    outcome = active.verify(context, id, run=run, progress=progress)
    invocation.show(view.data(outcome), view.page(outcome, context.now(), brief=invocation.brief))
    return EXIT_CODES[outcome.status]


def _progress(invocation: Invocation) -> active.Progress:
    """Checks print to standard error, which leaves standard output to the verdict."""

    def starting(command: str) -> None:
        line = Span(say("closeout runs: {command}", command=command), "faint")
        click.echo(render([line], invocation.screen), err=True)

    return active.Progress(starting, lambda chunk: click.echo(chunk, nl=False, err=True))


@grammar.command()
@click.argument("id", type=TASK, required=False)
@prints
def status(invocation: Invocation, id: str | None) -> None:
    """Show where a task stands, and the agent's open questions.

    It shows the last verification, and whether that still holds. It stores nothing.
    """
    from closeout.service.confirming import confirmations
    from closeout.views import items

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


def _disposition(name: str, verdict: DispositionStatus, help: str) -> click.Command:
    @grammar.command(name, help=help)
    @click.argument("id", type=TASK, required=False)
    @click.option("--note", default="", help="Why, for your own record.")
    @prints
    def command(invocation: Invocation, id: str | None, note: str) -> None:
        context = invocation.context
        outcome = verifying.dispose(context, verdict, id, note=note)
        if invocation.brief:  # even the verdict would give the disposition away
            invocation.show(
                None, [say("Recorded for task {id}.", id=view.short_id(outcome.contract))]
            )
            return
        recorded = say("Your verdict: {verdict}.", verdict=words.DISPOSITION[verdict])
        invocation.show(view.data(outcome), [recorded, *view.page(outcome, context.now())])

    return command


accept = _disposition(
    "accept", "accepted", "Accept the work.\n\nThis settles manual criteria, and no others."
)
reject = _disposition("reject", "rejected", "Reject the work.")
revise = _disposition("revise", "revised", "Record that the work needs revising.")
abandon = _disposition("abandon", "abandoned", "Give the task up.")
