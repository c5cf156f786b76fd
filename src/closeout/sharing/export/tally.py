"""Adding an export up as it streams by, in constant memory."""

from collections import Counter
from hashlib import sha256
from typing import get_args

import msgspec

from closeout.domain.contract import Eligibility
from closeout.domain.exports import SENSITIVITIES, Preview, Redaction
from closeout.domain.text import Text, say
from closeout.sharing.export.record import Subject, exported

EXCERPT = 2000
REDACTIONS_NAMED = 20


class Tally:
    def __init__(self, config_digest: str) -> None:
        self.barred = 0
        """How many tasks were left out because their policy forbids export."""
        self._config_digest = config_digest
        self._hash = sha256()
        self._excerpt = ""
        self._redactions: list[Redaction] = []
        self._redacted = self._outdated = self._imported = self._by_agent = 0
        self._sensitivity: Counter[str] = Counter()
        self._licenses: Counter[str] = Counter()

    def line(self, subject: Subject) -> bytes:
        record, redactions, sensitivity = exported(subject, self._config_digest)
        line = msgspec.json.encode(record) + b"\n"
        self._hash.update(line)
        if len(self._excerpt) < EXCERPT:
            self._excerpt += line.decode()
        self._redactions += redactions[: REDACTIONS_NAMED - len(self._redactions)]
        self._redacted += len(redactions)
        self._sensitivity.update(sensitivity)
        self._licenses[record.privacy.license] += 1
        self._by_agent += subject.contract.author == "agent"
        self._outdated += subject.outdated
        if subject.verification and not subject.outdated:
            self._imported += subject.verification.source == "imported"
        return line

    def preview(self) -> Preview:
        strictest = next((x for x in get_args(Eligibility) if self._licenses[x]), "private-only")
        return Preview(
            digest=self._hash.hexdigest(),
            records=self._licenses.total(),
            sensitivity={name: self._sensitivity[name] for name in SENSITIVITIES},
            redacted=self._redacted,
            redactions=tuple(self._redactions),
            warnings=tuple(self._warnings()),
            excerpt=self._excerpt[:EXCERPT],
            license=strictest,
        )

    def _warnings(self) -> list[Text]:
        released = self._licenses["contribution-approved"]
        warnings = (
            (self._redacted, say("Sensitive items left out: {n}.", n=self._redacted)),
            (
                self._outdated,
                say(
                    "Outdated verifications, exported as inconclusive: {n}. Verify again first.",
                    n=self._outdated,
                ),
            ),
            (
                self._imported,
                say("Verdicts imported from the original, not checked: {n}.", n=self._imported),
            ),
            (self._by_agent, say("Contracts that the agent wrote: {n}.", n=self._by_agent)),
            (released, say("Tasks marked as approved for contribution: {n}.", n=released)),
            (self.barred, say("Tasks left out because their policy says so: {n}.", n=self.barred)),
        )
        return [text for count, text in warnings if count]
