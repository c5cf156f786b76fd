"""Preparing a task's record for the user to pass on, and taking it back."""

from pathlib import Path

from msgspec.structs import replace

from closeout.domain.contract import Contract, Eligibility
from closeout.domain.errors import CloseoutError
from closeout.domain.exports import Manifest, Preview
from closeout.domain.gates import CONTRIBUTING_OFF
from closeout.domain.text import Text, say
from closeout.ledger import contracts as stored
from closeout.service.context import Context
from closeout.service.exchange import exporting, named_files
from closeout.service.tasks import contracts
from closeout.sharing import contribution


def preview(ctx: Context, id: str | None = None) -> tuple[Preview, list[Text]]:
    """The export's own preview, and whatever stands in the way of contributing it."""
    _require_enabled(ctx)
    contract = contracts.find(ctx, id)
    built = exporting.preview(ctx, contract.id)
    return built, _obstacles(contract, built.redacted, built.license)


def release(ctx: Context, id: str | None = None, *, undo: bool = False) -> Contract:
    """Let a task's data be contributed, or make it private again. Nothing is written out."""
    _require_enabled(ctx)
    ctx.require_user(say("release a task's data"))
    eligibility: Eligibility = "private-only" if undo else "contribution-approved"
    with ctx.ledger.transaction(durable=True):
        old = contracts.find(ctx, id)
        # It asks nothing new of the work, so it is no revision, and the verification stands.
        contract = replace(old, policy=replace(old.policy, eligibility=eligibility))
        stored.update(ctx.ledger, contract)
    return contract


def approve(
    ctx: Context,
    approved: str,
    out: str | Path,
    id: str | None = None,
    *,
    summary_only: bool = False,
) -> Manifest:
    """Write the previewed record, with the user's consent, into a new folder."""
    _require_enabled(ctx)
    contract, folder = contracts.find(ctx, id), named_files.locate(ctx, out)
    with exporting.approval(ctx, approved, contract.id) as (manifest, lines):
        if obstacles := _obstacles(contract, manifest.redacted, manifest.license):
            raise CloseoutError("policy-denied", obstacles[0])
        content = contribution.files(manifest, lines.read(), summary_only=summary_only)
        contribution.write(folder, content)
    named_files.note_written(ctx, [folder / name for name in content])
    return manifest


def revoke(ctx: Context, id: str, out: str | Path) -> list[str]:
    """Delete a contribution's files, and no others. Returns their names.

    The proof is the folder's manifest, so this works after the task itself is deleted.
    """
    _require_enabled(ctx)
    ctx.require_user(say("revoke a contribution"))
    folder = named_files.locate(ctx, out)
    manifest = contribution.manifest_in(folder)
    typed = id.strip().lower().removeprefix(contracts.PREFIX)
    if not typed or not manifest.contract_id.startswith(contracts.PREFIX + typed):
        text = say("That folder holds another task's contribution. Nothing was deleted.")
        raise CloseoutError("invalid-input", text)
    return contribution.revoke(folder, manifest)


def _obstacles(contract: Contract, redacted: int, license: str) -> list[Text]:
    obstacles = []
    if redacted:
        text = say(
            "This task holds sensitive items ({n}), so nothing of it can be contributed. "
            "The preview says where.",
            n=redacted,
        )
        obstacles.append(text)
    if license == "private-only":
        text = say(
            "This task's data is private. To release it: closeout contribute release {id}",
            id=contract.id,
        )
        obstacles.append(text)
    return obstacles


def _require_enabled(ctx: Context) -> None:
    if not ctx.config.contribute.enabled:
        raise CloseoutError("policy-denied", CONTRIBUTING_OFF)
