"""One module per parser.

Each has `seeds()`, which gives the first inputs, and `prepare(folder)`, which gives the function
that is fed. `LONGEST` bounds an input. `WORDS` and `mutate` are optional aids to the fuzzer.
"""

from closeout.domain.record import Record
from closeout.ledger.rows import Table

NAMES = ("shell", "summaries", "logs", "claims", "slash")


def storable(record: Record) -> None:
    """Raises unless the ledger would take it."""
    Table("", type(record), "").row(record)
