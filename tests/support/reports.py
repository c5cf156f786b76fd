"""Ledgers worth a report: one task with a history, and any number of generated ones."""

import random

from closeout.domain import events
from closeout.domain.contract import Contract, Criterion, Disposition, TestReport
from closeout.domain.evidence import Claim
from closeout.domain.sessions import Turn
from closeout.domain.text import say
from closeout.domain.verification import Judgement, Verification
from closeout.ledger import contracts, sessions, usage

DAY_MS = 86_400_000
BROKEN = "def add(a, b):\n    return a + b\n\n\ndef mul(a, b):\n    return a + b\n"
MENDED = "def add(a, b):\n    return a + b\n\n\ndef mul(a, b):\n    return b * a\n"
MODELS = {"model-a": "north", "model-a-mini": "north", "model-b": "south"}
GOALS = (
    "Fix the login button overflow",
    "Retry uploads that time out",
    "Export invoices as CSV",
    "Drop the unused settings page",
    "修复订单列表的分页",
)
_RESULTS = {"passed": "pass", "failed": "fail", "inconclusive": "unknown"}


def stale_task(desk, goal="Make multiplication right for negative numbers"):
    """The tests fail, are mended and pass. The agent then edits once more, and says "done"."""
    criteria = "add-command 'sh lint.sh'", "add-test", "add 'The README example reads well'"
    id = desk.task(*criteria, goal=goal)
    desk.tell(events.TurnStarted, "1")
    desk.write("calc.py", BROKEN)
    desk.agent("pytest -q | tail -3")
    desk.write("calc.py", MENDED)
    desk.write(
        "tests/test_sign.py",
        "from calc import mul\n\n\ndef test_sign():\n    assert mul(-2, 3) == -6\n",
    )
    desk.agent("make test")
    desk.closeout("verify")
    desk.write("calc.py", MENDED + "\n\ndef neg(a):\n    return -a\n")
    desk.agent("sh lint.sh")
    desk.tell(
        events.ModelUsed, "r1", "north", "model-a", events.Tokens(18_400, 5_200, 96_000, 7_000)
    )
    desk.tell(events.TurnEnded, "1", closing="Done. All tests pass and lint is clean.")
    return id


def ask(desk, question):
    from closeout.service.confirming.confirmations import resolve

    texts = {"original_confirmation": question, "current_state": "It is exported"}
    call = {"action": "register", "confirmation_id": "C1", **texts}
    resolve(desk.ctx.acting(session=desk.session.id), call)


def many_tasks(ctx, count, days=200):
    """Made-up tasks from before today, each with a verification, a request and a claim."""
    chance, ledger, now = random.Random(8), ctx.ledger, ctx.now()
    criteria = (Criterion(TestReport(), id="olcr-1"),)
    times = sorted(now - int(chance.triangular(1, days, 1) * DAY_MS) for _ in range(count))
    with ledger.transaction():
        for at in times:
            id = f"olc-{chance.getrandbits(64):016x}"
            session = events.Session(id, "test", ctx.root)
            contracts.add(ledger, Contract(id, ctx.root, chance.choice(GOALS), at, at, 1, criteria))
            status = chance.choices(list(_RESULTS), (7, 1, 2))[0]
            results = (Judgement(_RESULTS[status], say("{passed} passed", passed=41), "olcr-1"),)
            contracts.add_verification(
                ledger, Verification(id, id, 1, at, status, "strong", results)
            )
            weights = (16, 1, 1, 0, 2) if status == "passed" else (3, 4, 3, 2, 2)
            yours = chance.choices(("accepted", "revised", "rejected", "abandoned", ""), weights)[0]
            if yours:
                contracts.set_disposition(ledger, id, Disposition(yours, 1, at, verification=id))
            model = chance.choices(list(MODELS), (5, 2, 3))[0]
            tokens = events.Tokens(
                *(chance.randrange(most) for most in (40_000, 12_000, 90_000, 9_000))
            )
            usage.put(
                ledger, ctx.root, events.ModelUsed(session, at, id, MODELS[model], model, tokens)
            )
            standing = chance.choices(
                ("supported", "stale", "unsupported", "contradicted"), (12, 3, 2, 1)
            )[0]
            turn = Turn(id, "1", at, at, "completed", (Claim("test"),), standing={"test": standing})
            sessions.put_turn(ledger, ctx.root, turn)
