"""What a custom verifier is asked, and what it may answer."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from closeout.domain.contract import Criterion
from closeout.domain.evidence import Strength
from closeout.domain.notes import Fact
from closeout.domain.record import Record


class Question(Record, frozen=True):
    criterion: Criterion
    root: str
    params: Any
    timeout_ms: int
    """A later answer is not waited for."""
    max_output_bytes: int


Answer = bool | Fact | Mapping[str, Any] | None
"""Met or not, a fact such as `VerifierFact`, or None if it cannot tell."""


class Verifier(NamedTuple):
    run: Callable[[Question], Answer]
    strength: Strength = "strong"
    by_model: bool = False
    """A model judges, so its evidence is weak whatever `strength` says."""
