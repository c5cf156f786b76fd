"""The HTML report of a large ledger: how long it takes, and how large it is."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, medians
from closeout.service.context import connect
from closeout.views.report.publishing import report
from support.reports import many_tasks

TASKS = 10_000


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        root, out = Path(folder, "app"), Path(folder, "report.html")
        root.mkdir()
        with connect(Path(folder, "home"), root) as ctx:
            many_tasks(ctx, TASKS)
            (time,) = medians(lambda: report(ctx, out, everywhere=True, overwrite=True), rounds=5)
        detail = "each with a verification, a request and a claim; in process"
        yield Figure(f"Report: {TASKS:,} tasks", time / 1000, "s", 2, detail)
        yield Figure(f"Report: size with {TASKS:,} tasks", out.stat().st_size / 1000, "kB", 200)
