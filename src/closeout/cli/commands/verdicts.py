"""verify, and the user's own verdicts."""

import click

from closeout.cli import grammar
from closeout.cli.invocation import Invocation, prints
from closeout.cli.parameters import task_id
from closeout.domain.contract import DispositionStatus
from closeout.domain.text import say
from closeout.service.executing import active
from closeout.service.judging import verifying
from closeout.views import outcome as view
from closeout.views import words
from closeout.views.page import Span

EXIT_CODES = {"passed": 0, "failed": 1, "inconclusive": 3, "not-run": 3}


@grammar.command()
@task_id
@click.option("--run", is_flag=True, help="First run the checks that are missing or stale.")
@prints
def verify(invocation: Invocation, id: str | None, run: bool) -> int:
    """Exits 0 if it passed, 1 if it failed, and 3 if it is inconclusive or has no criteria.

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
    def starting(command: str) -> None:
        invocation.note(Span(say("closeout runs: {command}", command=command), "faint"))

    return active.Progress(starting, lambda chunk: click.echo(chunk, nl=False, err=True))


def _disposition(name: str, verdict: DispositionStatus, help: str = "") -> click.Command:
    @grammar.command(name, help=help)
    @task_id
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


accept = _disposition("accept", "accepted", "This settles manual criteria, and no others.")
reject = _disposition("reject", "rejected")
revise = _disposition("revise", "revised")
abandon = _disposition("abandon", "abandoned")
