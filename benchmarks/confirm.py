"""What the confirmation tool costs: tokens in every request, and calls and time in a round."""

import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from deepseek_tokenizer import ds_token

from benchmarks.harness import Figure, medians
from closeout.confirm.render import for_model
from closeout.confirm.request import MOST_ITEMS
from closeout.service.confirming.confirmations import open_items, resolve
from closeout.service.context import Context, connect
from support.dsh import Harness
from support.tokens import added_tokens

CHANGE = {
    "user_goal": "Accountants find the export at once",
    "quality_impact": "MEDIUM",
    "user_impact_if_unchanged": "HIGH",
    "candidate_solutions": [
        {"approach": "Triple the link's size", "user_proposed": True, "scale": 300},
        {"approach": "Move the link into the toolbar", "quality_loss": "NONE"},
        {"approach": "Make the link bold", "quality_loss": "LOW"},
    ],
}


def figures() -> Iterator[Figure]:
    with Harness() as host:
        added, _ = added_tokens(host)
    yield Figure("Confirmation: tokens added to a DSH request", added, "tokens", 1500)
    with tempfile.TemporaryDirectory() as folder, connect(Path(folder, "home"), folder) as ctx:
        yield from _one_round(ctx.acting(session="first"))
        yield _slowest_call(ctx.acting(session="full"))


def _ask(numbers: range, question: str) -> dict[str, Any]:
    texts = {"original_confirmation": question, "current_state": "A grey link below the table"}
    return {"action": "register", "items": [{"confirmation_id": f"C{n}", **texts} for n in numbers]}


DECIDE = {
    "user_reply": "Yes to the first two; leave the third",
    "items": [
        {"confirmation_id": "C1", **CHANGE},
        {"confirmation_id": "C2", **CHANGE},
        {"confirmation_id": "C3", "user_stance": "keep"},
    ],
}
COMPLETE = {"action": "complete", "items": [{"confirmation_id": "C1"}, {"confirmation_id": "C2"}]}


def _one_round(ctx: Context) -> Iterator[Figure]:
    calls = _ask(range(1, 4), "Should the export stand out more?"), DECIDE, COMPLETE
    texts = [for_model(resolve(ctx, call)) for call in calls]
    assert not open_items(ctx)
    detail = f"their results hold {sum(len(ds_token.encode(text)) for text in texts)} tokens"
    yield Figure("Confirmation: calls for a round of three items", len(texts), "calls", 3, detail)


def _slowest_call(ctx: Context) -> Figure:
    resolve(ctx, _ask(range(4, MOST_ITEMS + 1), "Left unanswered?"))
    rounds = count()
    times = medians(
        lambda: for_model(resolve(ctx, _ask(range(1, 4), f"Question {next(rounds)}?"))),
        lambda: for_model(resolve(ctx, DECIDE)),
        lambda: for_model(resolve(ctx, COMPLETE)),
    )
    detail = f"three items a call, {MOST_ITEMS} in the session, stored, no snapshot"
    return Figure("Confirmation: slowest kind of call, in process", max(times), "ms", 5, detail)
