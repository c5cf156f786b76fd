"""What is known about an export before it is approved, and what is kept about it afterwards."""

from closeout.domain.record import Record
from closeout.domain.text import Text

SENSITIVITIES = (
    "public",
    "internal",
    "confidential",
    "secret",
    "personal-data",
    "unknown-sensitive",
)


class Redaction(Record, frozen=True):
    """Where something was taken out. It never holds what was."""

    contract: str
    field: str
    finding: str


class Preview(Record, frozen=True):
    digest: str
    """SHA-256 of the very bytes that approval would write."""
    records: int
    sensitivity: dict[str, int]
    """By class: the evidence behind the records, none of which is exported, and the redactions."""
    redacted: int
    redactions: tuple[Redaction, ...]
    """The first few."""
    warnings: tuple[Text, ...]
    excerpt: str
    license: str
    """The strictest eligibility among the records."""


class Manifest(Record, frozen=True):
    id: str
    at: int
    records: int
    digest: str
    sensitivity: dict[str, int]
    redacted: int
    license: str
    version: str
    """Of the program that exported."""
    host_version: str | None = None
