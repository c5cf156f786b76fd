"""report."""

from typing import Any

import click

from closeout.cli import grammar
from closeout.cli.invocation import Invocation, prints
from closeout.cli.parameters import PATH, overwrite_option, task_id
from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.domain.verification import Outcome
from closeout.views.report import publishing
from closeout.workspace.names import as_text


@grammar.command()
@task_id
@click.option(
    "--out", type=PATH, metavar="FILE", help="Write HTML here; to a .md file, the receipt."
)
@click.option("--all", "everywhere", is_flag=True, help="Chart every workspace.")
@overwrite_option
@prints
def report(
    invocation: Invocation, id: str | None, out: str | None, everywhere: bool, overwrite: bool
) -> None:
    """The report shows the task in force and this workspace's charts, or the task ID alone.
    Without --out, the receipt is printed.

    \b
    closeout report --out report.html
    closeout report >> "$GITHUB_STEP_SUMMARY"
    """
    if out is None or out == "-":
        _print_receipt(invocation, id, everywhere)
        return
    written = publishing.report(
        invocation.context, out, id, everywhere=everywhere, overwrite=overwrite
    )
    path = as_text(str(written.path))
    done = say("The file was written.") if invocation.brief else say("Wrote {path}.", path=path)
    invocation.show({"path": path, **_about(written.outcome)}, [done])


def _print_receipt(invocation: Invocation, id: str | None, everywhere: bool) -> None:
    if everywhere:
        raise publishing.one_task_only()
    if invocation.brief:
        text = say("This host logs its replies, so name a file: --out report.html, or receipt.md")
        raise CloseoutError("invalid-input", text)
    markdown, outcome = publishing.receipt(invocation.context, id)
    if invocation.json:
        invocation.show({"markdown": markdown, **_about(outcome)}, [])
    else:  # a page would be wrapped to the terminal's width
        invocation.write(markdown.rstrip())


def _about(outcome: Outcome | None) -> dict[str, Any]:
    return {"id": outcome and outcome.contract.id, "status": outcome and outcome.status}
