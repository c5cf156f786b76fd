"""What a deployment demands of every task."""

from typing import Literal

from closeout.domain.contract import Contract, Count
from closeout.domain.record import Record
from closeout.domain.text import Text, listing, say

CriterionKind = Literal[
    "manual",
    "command-exit",
    "test-report",
    "file-exists",
    "file-absent",
    "file-digest",
    "json-schema",
    "git-scope",
    "diagnostic-count",
    "custom",
]


class Rules(Record, frozen=True, forbid_unknown_fields=True):
    require_criteria: bool = False
    min_criteria: Count = 0
    must_include_kinds: tuple[CriterionKind, ...] = ()
    allowed_verifiers: tuple[str, ...] = ()
    """Criterion kinds and custom verifiers that closeout may run. Empty allows all."""


def shortfall(contract: Contract, rules: Rules) -> Text | None:
    """Why the contract asks too little to pass. Only the criteria that decide it count."""
    kinds = [criterion.spec.kind for criterion in contract.criteria if criterion.deciding]
    if len(kinds) < (least := max(rules.min_criteria, int(rules.require_criteria))):
        return say(
            "the policy asks for at least {least} required criteria, and this task has {count}",
            least=least,
            count=len(kinds),
        )
    if missing := sorted(set(rules.must_include_kinds).difference(kinds)):
        return say(
            "the policy asks for a required criterion of each of these kinds: {kinds}",
            kinds=listing(missing, 10),
        )
    return None
