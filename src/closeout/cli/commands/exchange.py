"""import, export-contract, export, exports."""

import click

from closeout.cli import grammar
from closeout.cli.commands.tasks import show_started
from closeout.cli.invocation import Invocation, prints
from closeout.cli.parameters import PATH, TASK, overwrite_option, task_id
from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.service.exchange import exporting, importing
from closeout.service.tasks import contracts
from closeout.views import sharing as view


@grammar.command("import")
@click.argument("file", type=PATH)
@prints
def import_(invocation: Invocation, file: str) -> None:
    """FILE may also be dsh-outcome-loop's store, storages/outcome_loop.json in DSH's home. That
    comes in as history, and importing it again is safe.
    """
    result = importing.import_file(invocation.context, file)
    if isinstance(result, importing.ContractImport):
        show_started(invocation, result.contract, result.remarks)
    else:
        invocation.show(result, view.store_import(result))


@grammar.command("export-contract")
@task_id
@click.option("--out", type=PATH, metavar="FILE", required=True, help="The file to write.")
@click.option("--portable", is_flag=True, help="Leave out the session and the absolute root.")
@overwrite_option
@prints
def export_contract(
    invocation: Invocation, id: str | None, out: str, portable: bool, overwrite: bool
) -> None:
    context = invocation.context
    id = contracts.find(context, id).id
    secret = exporting.export_contract(context, out, id, overwrite=overwrite, portable=portable)
    warnings = [say("The file seems to hold a secret. Look before you share it.")] if secret else []
    page = [say("The contract file is written."), *view.remarks(warnings)]
    invocation.show({"id": id, "path": out, "warnings": warnings}, page)


@grammar.command()
@click.argument("ids", type=TASK, nargs=-1, metavar="[ID]...")
@click.option("--workspace", "among", flag_value="workspace", help="Every task of this workspace.")
@click.option("--all", "among", flag_value="ledger", help="Every task of every workspace.")
@click.option(
    "--approve", metavar="DIGEST", is_flag=False, flag_value="", help="The preview's digest."
)
@click.option("--out", type=PATH, metavar="FILE", help="The JSON Lines file to write.")
@overwrite_option
@prints
def export(
    invocation: Invocation,
    ids: tuple[str, ...],
    among: exporting.Among | None,
    approve: str | None,
    out: str | None,
    overwrite: bool,
) -> None:
    """It holds no goal, message, output, code, credential or absolute path.

    \b
    closeout export --workspace
    closeout export --workspace --approve DIGEST --out outcomes.jsonl
    """
    context = invocation.context
    if not approve:
        built = exporting.preview(context, ids, among=among)
        if among:
            chosen = ["--workspace" if among == "workspace" else "--all"]
        else:
            chosen = [contracts.find(context, id).id for id in ids or [None]]
        step = say(
            "Nothing is written yet. To approve: {command} --approve {digest} --out FILE",
            command=" ".join([click.get_current_context().command_path, *chosen]),
            digest=built.digest,
        )
        invocation.show(view.preview_data(built), [*view.preview(built), step])
        return
    if out is None:
        raise CloseoutError("invalid-input", say("Say where to write it: --out FILE."))
    manifest = exporting.export(context, approve, out, ids, among=among, overwrite=overwrite)
    written = say("Export {id} is written. Records: {n}.", id=manifest.id, n=manifest.records)
    invocation.show(manifest, [written])


@grammar.command()
@task_id
@click.option("--all", "everywhere", is_flag=True, help="Cover every task.")
@prints
def exports(invocation: Invocation, id: str | None, everywhere: bool) -> None:
    context = invocation.context
    found = exporting.manifests(context, id, everywhere=everywhere)
    invocation.show(found, view.manifests(found, context.now()))
