"""What a contract and a criterion must satisfy before they are stored."""

import os
import re
from pathlib import PurePath

import msgspec
from msgspec.structs import asdict, replace

from closeout.domain import contract as c
from closeout.domain.contract import LONGEST_TEXT, command_of
from closeout.domain.errors import CloseoutError
from closeout.domain.rules import shortfall
from closeout.domain.text import Text, listing, say
from closeout.service.context import Context

MOST_CRITERIA = 200


def admit_contract(ctx: Context, contract: c.Contract) -> None:
    if not contract.goal:
        raise _invalid(say("The goal is empty."))
    if len(contract.title) > LONGEST_TEXT:
        raise _invalid(say("The goal is longer than {limit} characters.", limit=LONGEST_TEXT))
    if len(contract.criteria) > MOST_CRITERIA:
        raise _invalid(say("A task can have at most {limit} criteria.", limit=MOST_CRITERIA))
    if contract.policy.auto_run or contract.policy.allow_active:
        ctx.require_user(say("say what closeout may run"))
    allowed = ctx.config.enterprise.allowed_verifiers
    if allowed and (others := sorted(set(contract.policy.allowed_verifiers) - set(allowed))):
        text = say("The policy does not let closeout run {names}.", names=listing(others))
        raise CloseoutError("policy-denied", text)


def require_policy_met(ctx: Context, contract: c.Contract) -> None:
    """For a caller that gives a whole contract at once. Others may build one up, step by step."""
    if why := shortfall(contract, ctx.config.enterprise):
        raise CloseoutError("policy-denied", say("This task is refused: {why}.", why=why))


def admit_criterion(ctx: Context, root: str, new: c.NewCriterion) -> c.Criterion:
    """The criterion with an id of its own and its paths relative to `root`."""
    try:
        new = msgspec.convert(msgspec.to_builtins(new), c.NewCriterion)
    except (msgspec.ValidationError, TypeError) as error:
        raise _invalid(say("The criterion is not valid: {cause}", cause=str(error))) from error
    if len(new.description) > LONGEST_TEXT:
        raise _invalid(
            say("The description is longer than {limit} characters.", limit=LONGEST_TEXT)
        )
    new = replace(
        new,
        spec=_admit_spec(root, new.spec),
        depends_on=_patterns(root, new.depends_on),
        ignores=_patterns(root, new.ignores),
    )
    return c.Criterion(**asdict(new), id="olcr-" + os.urandom(8).hex())


def _admit_spec(root: str, spec: c.Spec) -> c.Spec:
    if (command := command_of(spec)) is not None and not command.strip():
        raise _invalid(say("The command is empty."))
    match spec:
        case c.Manual(prompt=prompt) if not prompt.strip():
            raise _invalid(say("The criterion is empty."))
        case c.FileDigest(digest=digest) if not re.fullmatch("[0-9a-fA-F]{64}", digest):
            raise _invalid(say("A SHA-256 digest has 64 hexadecimal digits."))
        case c.GitScope(allowed_prefixes=(), forbidden_prefixes=()):
            raise _invalid(say("A scope needs at least one allowed or forbidden path."))
        case c.JsonSchema(schema=schema):
            from closeout.service.judging.looking import validator_for

            validator_for(schema)
    match spec:
        case c.FileExists() | c.FileAbsent() | c.FileDigest() | c.JsonSchema():
            return replace(spec, path=_inside(root, spec.path))
        case c.TestReport(report_path=str(path)):
            return replace(spec, report_path=_inside(root, path))
        case c.GitScope(allowed_prefixes=allowed, forbidden_prefixes=forbidden):
            return c.GitScope(_patterns(root, allowed), _patterns(root, forbidden))
    return spec


def _patterns(root: str, typed: tuple[str, ...]) -> tuple[str, ...]:
    """Left as typed, one that holds `..` or the root itself would match no file."""

    def from_root(pattern: str) -> str:
        path = PurePath(pattern)
        if ".." in path.parts or path.is_relative_to(root):
            return _inside(root, pattern)
        return pattern

    return tuple(map(from_root, typed))


def _inside(root: str, path: str) -> str:
    from closeout.workspace.confinement import confine

    confine(root, path)
    return os.path.relpath(os.path.join(root, path), root).replace(os.sep, "/")


def _invalid(text: Text) -> CloseoutError:
    return CloseoutError("invalid-input", text)
