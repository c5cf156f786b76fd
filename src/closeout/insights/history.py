"""How a task turned out, as the reports count it."""

from typing import NamedTuple

from closeout.domain.contract import Contract, Disposition
from closeout.domain.verification import Judgement, LabelStrength, Verdict, Verification
from closeout.ledger import contracts, usage
from closeout.ledger.database import Ledger


class Past(NamedTuple):
    contract: Contract
    disposition: Disposition
    status: Verdict
    strength: LabelStrength
    results: tuple[Judgement, ...]
    tokens: int


def past(
    ledger: Ledger, contract: Contract, disposition: Disposition, last: Verification | None
) -> Past:
    """A closed task stays as it was when it was closed, whatever became of the workspace."""
    if disposition.closed and last and last.id != disposition.verification:
        every = contracts.verifications_of(ledger, contract.id)
        last = next((each for each in every if each.id == disposition.verification), last)
    tokens = usage.of_contract(ledger, contract.id).total
    if last is None:
        return Past(contract, disposition, "not-run", "unknown", (), tokens)
    if last.revision != contract.revision:
        return Past(contract, disposition, "inconclusive", "unknown", (), tokens)
    return Past(contract, disposition, last.status, last.strength, last.results, tokens)
