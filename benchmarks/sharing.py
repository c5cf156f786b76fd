"""Exporting a large ledger: how long it takes, and whether memory grows with it."""

import tempfile
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from benchmarks.harness import Figure, seconds
from closeout.domain import contract as c
from closeout.domain.events import ModelUsed, Session, Tokens
from closeout.ledger import contracts as stored
from closeout.ledger import usage
from closeout.service.context import Context, connect
from closeout.service.exchange import exporting
from closeout.service.judging import verifying
from closeout.service.tasks import contracts

TASKS = 10_000


def ledger_of(folder: Path, tasks: int) -> Context:
    """Verified tasks, each with its own session, words and cost. Every other one is still open."""
    root = folder / "app"
    root.mkdir(parents=True)
    (root / "calc.py").touch()
    ctx = connect(folder / "home", root).acting(actor="user")
    specs = c.TestReport(), c.FileExists("calc.py"), c.Manual("It looks right")
    model = contracts.new(ctx, "A task", [c.NewCriterion(spec) for spec in specs])
    verification = verifying.verify(ctx).verification
    assert verification
    with ctx.ledger.transaction():
        for n in range(1, tasks):
            id, session = f"olc-{n:016x}", Session(f"session-{n:08x}-58ec", "dsh", ctx.root)
            criteria = tuple(
                replace(each, description=f"Part {part} of task {n} works as src/part{n}.py says")
                for part, each in enumerate(model.criteria)
            )
            stored.add(ctx.ledger, replace(model, id=id, session=session.id, criteria=criteria))
            stored.add_verification(ctx.ledger, replace(verification, contract=id))
            used = ModelUsed(session, ctx.now(), id, "deepseek", "deepseek-chat", Tokens(900, 80))
            usage.put(ctx.ledger, ctx.root, used)
            if n % 2:
                stored.set_disposition(ctx.ledger, id, c.Disposition("accepted", 1, ctx.now()))
    return ctx


def measured(folder: Path, tasks: int) -> tuple[float, float]:
    """The seconds that an approved export takes, and its peak of Python's memory in MB."""
    with ledger_of(folder, tasks) as ctx:
        digest = exporting.preview(ctx, among="ledger").digest

        def export() -> None:
            out = folder / "out.jsonl"
            assert (
                exporting.export(ctx, digest, out, among="ledger", overwrite=True).records == tasks
            )

        taken = seconds(export)
        tracemalloc.start()
        export()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return taken, peak / 1e6


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        _, small = measured(Path(folder, "small"), TASKS // 10)
        taken, large = measured(Path(folder, "large"), TASKS)
    yield Figure("Export of 10,000 tasks", taken, "s", 5)
    detail = f"{large:.1f} MB against {small:.1f} MB"
    yield Figure("Export's memory, 10,000 tasks against 1,000", large / small, "x", 1.2, detail)
