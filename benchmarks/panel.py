"""What an open DSH page costs: the processor time of one look at the task."""

import statistics
import time
from collections.abc import Iterator

from benchmarks.harness import Figure
from closeout.hosts.dsh import panel
from closeout.service.context import connect
from support.dsh import TESTS, Harness

ROUNDS = 21


def figures() -> Iterator[Figure]:
    for files in (1_000, 10_000):
        with Harness() as host:
            for n in range(files):
                host.write(host.workspace / f"pkg{n // 25}/module{n}.py", f"VALUE = {n}\n")
            host.run("sh", "-c", "git init -qb main && git add -A && git commit -qm start")
            host.task()
            host.closeout("run", "--", *TESTS.split())
            spent = _look(host)
        pause = panel.pause_after(spent)
        detail = f"then a pause of {pause / 1000:.1f} s"
        yield Figure(f"One refresh of the panel, {files:,} files", spent * 1000, "ms", None, detail)


def _look(host: Harness) -> float:
    times = []
    with connect(host.ledger, host.workspace) as context:
        for _ in range(ROUNDS):
            start = time.process_time()
            panel.answer(context, 0, "en", None, locked=False)
            times.append(time.process_time() - start)
    return statistics.median(times)
