"""Taking a file in: a contract file, or the original plugin's whole store."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from closeout.domain.contract import Contract, NewCriterion
from closeout.domain.errors import CloseoutError
from closeout.domain.record import Record
from closeout.domain.text import Text, listing, say
from closeout.service.context import Context
from closeout.service.exchange import named_files
from closeout.service.exchange.migrating import StoreImport, import_store
from closeout.service.tasks import contracts
from closeout.service.tasks.admission import MOST_CRITERIA, admit_criterion
from closeout.sharing import contract_file, rooting
from closeout.sharing.original import store


class ContractImport(Record, frozen=True):
    contract: Contract
    remarks: tuple[Text, ...] = ()


def import_file(ctx: Context, path: str | Path) -> ContractImport | StoreImport:
    """A contract file makes a new task here. A store comes in as history. All, or nothing."""
    document = named_files.read_json(ctx, path)
    return import_store(ctx, document) if store.is_store(document) else _start(ctx, document)


def new_from(
    ctx: Context, path: str | Path, goal: str = "", *, detect: bool = False, gate: bool = False
) -> ContractImport:
    """Start a task with a contract file's criteria. A `goal` takes the place of the file's."""
    document = named_files.read_json(ctx, path)
    return _start(ctx, document, goal, detect=detect, gate=gate)


def _start(
    ctx: Context, document: Any, goal: str = "", *, detect: bool = False, gate: bool = False
) -> ContractImport:
    file, unknown = contract_file.read(document)
    if not (stated := goal.strip() or file.stated_goal):
        text = say("The file has no goal. Give one: closeout new GOAL --from FILE")
        raise CloseoutError("invalid-input", text)
    if len(file.criteria) > MOST_CRITERIA:
        text = say("A task can have at most {limit} criteria.", limit=MOST_CRITERIA)
        raise CloseoutError("invalid-input", text)
    criteria = [
        _checked(ctx, number, given.ours(), file.workspace_root or "")
        for number, given in enumerate(file.criteria, 1)
    ]
    contract = contracts.new(
        ctx, stated, criteria, constraints=file.constraints, detect=detect, gate=gate
    )
    ignored = say("These keys are not known, and were ignored: {keys}", keys=listing(unknown, 10))
    return ContractImport(contract, (ignored,) if unknown else ())


def _checked(ctx: Context, number: int, criterion: NewCriterion, old_root: str) -> NewCriterion:
    criterion = replace(criterion, spec=rooting.relative(criterion.spec, old_root))
    try:
        admit_criterion(ctx, ctx.root, criterion)
    except CloseoutError as error:
        text = say("Criterion {number} of the file: {cause}", number=number, cause=error.text)
        raise CloseoutError(error.code, text) from error
    return criterion
