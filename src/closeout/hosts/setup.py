"""What every host's installer is given, and what its doctor reports."""

from pathlib import Path
from typing import Literal

from closeout.domain.record import Record
from closeout.domain.text import Text


class Setup(Record, frozen=True):
    home: Path
    """Where closeout keeps its data. The host may strip the environment, so it is handed over."""
    profile: str | None = None
    only: Literal["ledger", "confirm"] | None = None


class Diagnosis(Record, frozen=True):
    ok: bool
    text: Text
