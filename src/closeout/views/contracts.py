"""Contracts and their criteria, as lists."""

from collections.abc import Sequence
from typing import Any

import msgspec

from closeout.domain.contract import Contract, Disposition
from closeout.domain.text import say
from closeout.domain.verification import Verification
from closeout.views import words
from closeout.views.outcome import criterion_data, labelled, short_id
from closeout.views.page import Cell, Page, Span, Table, headed

Entry = tuple[Contract, Disposition, Verification | None]


def contract_data(contract: Contract) -> dict[str, Any]:
    return {
        "id": contract.id,
        "goal": contract.title,
        "workspace": contract.workspace,
        "revision": contract.revision,
        "author": contract.author,
        "gate": contract.gate,
        "created": contract.created,
        "criteria": [
            criterion_data(number, criterion) | {"spec": msgspec.to_builtins(criterion.spec)}
            for number, criterion in enumerate(contract.criteria, 1)
        ],
    }


def criteria(contract: Contract, *, brief: bool) -> Page:
    if not contract.criteria:
        return [say("No criteria yet. Add one, such as: closeout criterion add-test")]
    rows: list[list[Cell]] = [
        [str(number), Span(criterion.spec.kind, "faint"), "" if brief else labelled(criterion)]
        for number, criterion in enumerate(contract.criteria, 1)
    ]
    return [Table(rows, indent=2)]


def listing_data(entries: Sequence[Entry]) -> list[dict[str, Any]]:
    return [
        contract_data(contract)
        | {
            "status": last.status if last else "not-run",
            "verified_at": last.at if last else None,
            "disposition": disposition.status,
        }
        for contract, disposition, last in entries
    ]


def listing(entries: Sequence[Entry], now: int, *, brief: bool, everywhere: bool) -> Page:
    if not entries:
        return [say("There is no task here yet. Start one with `closeout new GOAL --detect`.")]
    headings = [say("id"), say("last verdict"), say("started")]
    if not brief:
        headings += [say("your verdict"), *([say("workspace")] if everywhere else []), say("goal")]
    rows: list[list[Cell]] = []
    for contract, disposition, last in entries:
        verdict = words.verdict(last.status if last else "not-run")
        if last and last.revision != contract.revision:
            verdict = Span(say("{verdict}, outdated", verdict=verdict.text), "faint")
        row: list[Cell] = [short_id(contract), verdict, words.ago(contract.created, now)]
        if not brief:
            by_agent = contract.author == "agent"
            goal = say("{goal} (the agent's)", goal=contract.title) if by_agent else contract.title
            place = [contract.workspace] if everywhere else []
            row += [words.DISPOSITION[disposition.status], *place, goal]
        rows.append(row)
    return [headed(headings, rows)]
