"""Reading the original plugin's whole store, even one that it can no longer open itself.

A row that cannot be read is named and left out. It never costs the others.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

import msgspec

from closeout.domain.contract import Contract, Disposition
from closeout.domain.errors import CloseoutError
from closeout.domain.exports import Manifest
from closeout.domain.notes import Note
from closeout.domain.text import Text, say
from closeout.domain.verification import Verification
from closeout.sharing.original import store_rows as rows
from closeout.sharing.original.incoming import parse
from closeout.sharing.redaction import redact_secrets

R = TypeVar("R")
Owned = TypeVar("Owned", rows.EvidenceRow, rows.RunRow, rows.DispositionRow, rows.ManifestRow)

# The limits that the original never validated: the default, and the rounding that keeps the sense.
_THRESHOLDS: dict[str, tuple[int, Callable[[float], int]]] = {
    "minPassed": (1, math.ceil),
    "maxFailed": (0, math.floor),
}
_DEEPEST = 100


class History(NamedTuple):
    """One task, with all that belongs to it, oldest first."""

    contract: Contract
    notes: list[Note]
    verifications: list[Verification]
    disposition: Disposition | None
    manifests: list[Manifest]


def is_store(document: Any) -> bool:
    return isinstance(document, dict) and "unit" in document and "schema_version" not in document


def read(document: Any) -> tuple[list[History], list[Text]]:
    """The tasks, oldest first, and remarks on what was mended or left out."""
    store = parse(document, rows.Store)
    if store.unit.version != 1:
        text = say("This store has version {n}. Only version 1 is known.", n=store.unit.version)
        raise CloseoutError("schema-version-unsupported", text)
    reader = _Reader(store)
    contracts = {row.id: row.ours() for row in reader.table("contracts", rows.ContractRow)}
    evidence = reader.by_contract("evidence", rows.EvidenceRow, contracts)
    runs = reader.by_contract("verification_runs", rows.RunRow, contracts)
    dispositions = reader.by_contract("dispositions", rows.DispositionRow, contracts)
    manifests = reader.by_contract("exports", rows.ManifestRow, contracts)
    histories = []
    for contract in sorted(contracts.values(), key=lambda contract: contract.updated):
        id = contract.id
        verifications = sorted((row.ours() for row in runs[id]), key=lambda run: run.at)
        last = verifications[-1] if verifications else None
        disposition = next((row.ours(contract, last) for row in dispositions[id]), None)
        notes, exports = [r.ours() for r in evidence[id]], [r.ours() for r in manifests[id]]
        histories.append(History(contract, notes, verifications, disposition, exports))
    if reader.secrets:
        reader.remarks.append(say("Secrets replaced by [secret]: {n}.", n=reader.secrets))
    return histories, reader.remarks


class _Reader:
    def __init__(self, store: rows.Store) -> None:
        self.remarks: list[Text] = []
        self.secrets = 0
        self._tables = store.tables

    def table(self, name: str, kind: type[R]) -> Iterator[R]:
        for key, row in self._tables.get(name, {}).items():
            try:
                yield msgspec.convert(self._cleaned(row, key, _DEEPEST), kind)
            except (msgspec.ValidationError, ValueError) as error:
                self.remarks.append(
                    say("Row {id} was left out: {cause}", id=_printable(key), cause=str(error))
                )

    def by_contract(
        self, name: str, kind: type[Owned], contracts: dict[str, Contract]
    ) -> defaultdict[str, list[Owned]]:
        grouped: defaultdict[str, list[Owned]] = defaultdict(list)
        for row in self.table(name, kind):
            grouped[row.contract_id].append(row)
        if orphans := sum(len(found) for id, found in grouped.items() if id not in contracts):
            self.remarks.append(
                say("Rows of {table} left out for want of a task: {n}.", table=name, n=orphans)
            )
        return grouped

    def _cleaned(self, value: Any, key: str, depth: int) -> Any:
        """A part of the row `key`, without secrets and with sound limits."""
        match value:
            case _ if not depth:
                raise ValueError("it is nested too deeply")
            case str():
                text, findings = redact_secrets(_printable(value))
                self.secrets += len(findings)
                return text
            case list():
                return [self._cleaned(item, key, depth - 1) for item in value]
            case {"kind": "test-report", "minPassed": _}:
                value = value | {name: self._limit(value, name, key) for name in _THRESHOLDS}
            case {"kind": "custom", "params": params}:
                value = value | {"params": self._without_secret_values(params, depth)}
        if isinstance(value, dict):
            return {_printable(k): self._cleaned(v, key, depth - 1) for k, v in value.items()}
        return value

    def _without_secret_values(self, params: Any, depth: int) -> Any:
        """In `{"token": "x"}` only the key tells that the value is a secret."""
        if isinstance(params, list) and depth:
            return [self._without_secret_values(item, depth - 1) for item in params]
        if not isinstance(params, dict) or not depth:
            return params
        secret = {k for k, v in params.items() if isinstance(v, str) and _names_a_secret(k)}
        self.secrets += len(secret)
        return {
            k: "[secret]" if k in secret else self._without_secret_values(v, depth - 1)
            for k, v in params.items()
        }

    def _limit(self, spec: dict[str, Any], name: str, key: str) -> int:
        default, rounded = _THRESHOLDS[name]
        given = spec.get(name, default)
        number = isinstance(given, int | float) and abs(given) < 2**53
        limit = max(rounded(given), 0) if number else default
        if limit != given:
            text = say(
                "In task {id}, {name} was not a count. It is now {value}: check it.",
                id=_printable(key),
                name=name,
                value=limit,
            )
            self.remarks.append(text)
        return limit


def _names_a_secret(key: str) -> bool:
    return bool(redact_secrets(f"{key}=x").findings)


def _printable(text: str) -> str:
    """JavaScript cuts text by UTF-16 unit, which can leave half an emoji."""
    return text.encode("utf-8", "replace").decode()
