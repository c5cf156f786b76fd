"""`outcome-loop.contract.v1`: a goal and its criteria, without ids, policies or permissions."""

import json
from collections.abc import Iterator
from typing import Any, Literal, get_args

from msgspec import Struct
from msgspec.structs import fields

from closeout.domain import contract as c
from closeout.domain.errors import CloseoutError
from closeout.domain.record import Record
from closeout.domain.text import say
from closeout.sharing.original import outgoing
from closeout.sharing.original.incoming import Freshness, NewCriterion, parse

Format = Literal["outcome-loop.contract.v1"]
(FORMAT,) = get_args(Format)
_READ_WITHOUT_EFFECT = {"$schema", "kind", "invalidateOnWorkspaceChange"}


class ExplicitGoal(Record, frozen=True, tag_field="kind", tag="explicit"):
    text: c.Words


class GoalReference(Record, frozen=True, tag_field="kind", tag="reference"):
    """The goal is a message in a session's log."""

    seq: c.Count
    session_id: str = ""


class ContractFile(Record, frozen=True):
    """A task's goal and criteria. An import ignores `session_id` and `workspace_root`."""

    schema_version: Format
    session_id: str | None = None
    goal: ExplicitGoal | GoalReference | None = None
    workspace_root: str | None = None
    constraints: tuple[c.Constraint, ...] = ()
    criteria: tuple[NewCriterion, ...] = ()

    @property
    def stated_goal(self) -> str | c.LogPosition | None:
        match self.goal:
            case GoalReference(seq=seq, session_id=session):
                return c.LogPosition(session or self.session_id or "", seq)
            case ExplicitGoal(text=text):
                return text
        return None


def read(document: Any) -> tuple[ContractFile, list[str]]:
    """The file, and the keys in it that mean nothing: a misspelt limit must not go unnoticed."""
    if not isinstance(document, dict) or document.get("schema_version") != FORMAT:
        text = say('This is no contract file: its "schema_version" must be "{name}".', name=FORMAT)
        raise CloseoutError("invalid-input", text)
    file = parse(document, ContractFile)
    return file, list(_unknown_keys(document, file))


def write(contract: c.Contract, *, portable: bool = False) -> bytes:
    """`portable` leaves out the session and the absolute root."""
    goal = contract.goal
    document = {
        "schema_version": FORMAT,
        "session_id": None if portable else contract.session or "",
        "goal": {"kind": "explicit", "text": goal}
        if isinstance(goal, str)
        else {"kind": "reference", "session_id": goal.session, "seq": goal.seq},
        "workspace_root": None if portable else contract.workspace or None,
        "constraints": outgoing.contract(contract)["constraints"] or None,
        "criteria": [_criterion(criterion) for criterion in contract.criteria],
    }
    return (json.dumps(outgoing.present(document), indent=2, ensure_ascii=False) + "\n").encode()


def _criterion(criterion: c.Criterion) -> outgoing.Shape:
    defaults = (("required", True), ("severity", "blocking"))
    return dict(pair for pair in outgoing.criterion(criterion).items() if pair not in defaults)


def _unknown_keys(document: dict[str, Any], file: ContractFile) -> Iterator[str]:
    yield from _not_fields(document, ContractFile, "")
    pairs = zip(document.get("criteria", ()), file.criteria, strict=True)
    for index, (given, criterion) in enumerate(pairs):
        at = f"criteria[{index}]."
        yield from _not_fields(given, NewCriterion, at)
        spec = type(criterion.specification)
        yield from _not_fields(given["specification"], spec, f"{at}specification.")
        yield from _not_fields(given.get("freshness", {}), Freshness, f"{at}freshness.")


def _not_fields(given: dict[str, Any], kind: type[Struct], at: str) -> list[str]:
    known = {field.encode_name for field in fields(kind)} | _READ_WITHOUT_EFFECT
    return [at + key for key in given if key not in known]
