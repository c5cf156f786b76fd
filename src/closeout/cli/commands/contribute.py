"""contribute: preview, release, approve, revoke."""

import click

from closeout.cli import grammar
from closeout.cli.invocation import Invocation, prints
from closeout.cli.parameters import PATH, TASK, require_yes, task_id, yes_option
from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.service.exchange import contributing
from closeout.service.tasks import contracts
from closeout.views import sharing as view


@click.group(cls=grammar.Group)
def contribute() -> None:
    pass


@contribute.command()
@task_id
@prints
def preview(invocation: Invocation, id: str | None) -> None:
    """Show what a contribution would hold, and the digest that approves it."""
    context = invocation.context
    id = contracts.find(context, id).id
    built, obstacles = contributing.preview(context, id)
    step = say(
        "Nothing is written yet. To approve: {command} approve {digest} {id} --out FOLDER",
        command="/contribute" if invocation.logged else "closeout contribute",
        digest=built.digest,
        id=id,
    )
    data = view.preview_data(built) | {"obstacles": obstacles}
    invocation.show(data, [*view.preview(built), *(obstacles or [step])])


@contribute.command()
@task_id
@click.option("--undo", is_flag=True, help="Make it private again.")
@prints
def release(invocation: Invocation, id: str | None, undo: bool) -> None:
    """Allow a task's data to be contributed. It is private until you do."""
    contract = contributing.release(invocation.context, id, undo=undo)
    if undo:
        text = say("Task {id} is private again.", id=contract.id)
    else:
        text = say("Task {id} may now be contributed. Preview it next.", id=contract.id)
    invocation.show({"id": contract.id, "eligibility": contract.policy.eligibility}, [text])


@contribute.command()
@click.argument("digest")
@task_id
@click.argument("folder", type=PATH, required=False)
@click.option("--out", type=PATH, metavar="FOLDER", help="The folder to make. It must not exist.")
@click.option("--summary-only", is_flag=True, help="Give only the verdict and some counts.")
@prints
def approve(
    invocation: Invocation,
    digest: str,
    id: str | None,
    folder: str | None,
    out: str | None,
    summary_only: bool,
) -> None:
    """Write the contribution whose preview had this digest."""
    place = out or folder
    if not place or (out and folder):
        raise CloseoutError("invalid-input", say("Say once where to write it: --out FOLDER."))
    context = invocation.context
    manifest = contributing.approve(context, digest, place, id, summary_only=summary_only)
    invocation.show(manifest, [say("The contribution is written. Nothing was uploaded.")])


@contribute.command()
@click.argument("id", type=TASK)
@click.option(
    "--out", type=PATH, metavar="FOLDER", required=True, help="The contribution's folder."
)
@yes_option
@prints
def revoke(invocation: Invocation, id: str, out: str, yes: bool) -> None:
    """Delete the files of a contribution, and no others."""
    require_yes(yes)
    deleted = contributing.revoke(invocation.context, id, out)
    text = say("Deleted {names}. Copies that you passed on remain.", names=", ".join(deleted))
    invocation.show({"deleted": deleted}, [text])
