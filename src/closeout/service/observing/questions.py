"""What the criteria in force ask of shell calls."""

from contextlib import suppress
from functools import lru_cache

from closeout.checks import calls
from closeout.domain.contract import Contract
from closeout.domain.errors import CloseoutError
from closeout.domain.scope import checks_in
from closeout.domain.verdict import command_of
from closeout.ledger import contracts
from closeout.service.context import Context
from closeout.workspace.files import ProjectFiles


def named_keys(ctx: Context) -> frozenset[str]:
    """The keys of the commands that the user's and the agent's present contracts name."""
    specs = [criterion.spec for contract in _present(ctx) for criterion in contract.criteria]
    commands = tuple(filter(None, map(command_of, specs)))
    return _keys(ctx.root, commands, ctx.ledger.salt) if commands else frozenset()


def has_contract(ctx: Context) -> bool:
    return any(contract.workspace == ctx.root for contract in _present(ctx))


def _present(ctx: Context) -> list[Contract]:
    held = []
    for author in ("user", "agent"):
        with suppress(CloseoutError):  # a damaged contract must not cost the others their evidence
            held.append(contracts.newest(ctx.ledger, author, ctx.root, ctx.session))
    return [contract for contract in held if contract]


@lru_cache(maxsize=64)
def _keys(root: str, commands: tuple[str, ...], salt: bytes) -> frozenset[str]:
    wants = (calls.want(command, ProjectFiles(root), salt) for command in commands)
    return frozenset(check.key for want in wants for check in checks_in(want))
