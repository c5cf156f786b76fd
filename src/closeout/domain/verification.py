"""The answer to a contract, and the five axes of an outcome."""

from typing import Literal

from closeout.domain.contract import Contract, Disposition
from closeout.domain.evidence import JudgedClaim, Strength
from closeout.domain.record import Record
from closeout.domain.text import Text

CriterionStatus = Literal["pass", "fail", "unknown", "not-applicable"]
Verdict = Literal["not-run", "passed", "failed", "inconclusive"]
Execution = Literal["active", "ended", "aborted", "blocked"]
LabelStrength = Strength | Literal["unknown"]


class Judgement(Record, frozen=True):
    """One criterion's result."""

    status: CriterionStatus
    reason: Text
    criterion: str = ""
    strength: Strength = "strong"
    command: str | None = None
    """The command that would settle it, which an agent could run."""
    user_step: Text | None = None
    """What would settle it if only the user can."""
    evidence: tuple[str, ...] = ()
    stale: tuple[str, ...] = ()
    conflict: bool = False
    running: bool = False
    waivable: tuple[str, ...] = ()
    warnings: tuple[Text, ...] = ()
    at: int | None = None
    """When the deciding evidence was made."""


class Verification(Record, frozen=True):
    """Never changes once stored."""

    id: str
    contract: str
    revision: int
    at: int
    status: Verdict
    strength: LabelStrength
    results: tuple[Judgement, ...] = ()
    snapshot: str | None = None
    source: Literal["passive", "active", "imported"] = "passive"
    shortfall: Text | None = None
    """Why the deployment's policy keeps it from passing, if it does."""


class Outcome(Record, frozen=True):
    """A contract on all five axes. Its data eligibility is in its policy."""

    contract: Contract
    execution: Execution
    verification: Verification | None
    disposition: Disposition
    outdated: Text | None = None
    """Why the verification no longer speaks for the present, if it does not."""
    claims: tuple[JudgedClaim, ...] = ()

    @property
    def status(self) -> Verdict:
        """An outdated verification decides nothing."""
        if self.verification is None:
            return "not-run"
        return "inconclusive" if self.outdated else self.verification.status

    @property
    def strength(self) -> LabelStrength:
        return self.verification.strength if self.verification and not self.outdated else "unknown"
