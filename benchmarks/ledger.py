"""A ledger that has been in use for years: its speed, and its size per task."""

import itertools
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec.structs import replace

from benchmarks import scenario
from benchmarks.harness import Figure, medians, ratio, scratch, seconds
from closeout import api
from closeout.domain import events
from closeout.ledger import contracts, runs, sessions
from closeout.service.observing import retention

FEW, MANY = 100, 100_000
FILES = 100
WEIGHED = 300
MINUTE_MS = 60_000


class Desk:
    """One workspace, in which task follows task."""

    def __init__(self, folder: Path) -> None:
        self.co = scenario.open_as_user(scenario.repository(folder / "app", FILES), folder / "home")
        self.printed = {
            each: scenario.execute(self.co, each) for each in (scenario.TESTS, scenario.LINT)
        }
        self.numbers = itertools.count()

    def task(self) -> None:
        """Three criteria, an edit, a run of both checks and a verification."""
        co, number = self.co, next(self.numbers)
        scenario.start_task(co)
        Path(co.root, scenario.module(number % 80)).write_text(f"task = {number}\n")
        session = events.Session(os.urandom(18).hex(), "claude-code", co.root)
        for command, (code, output) in self.printed.items():
            call = os.urandom(8).hex()
            co.observe(events.ShellStarted(session, co.now(), call, command, co.root))
            co.observe(events.ShellEnded(session, co.now(), call, "exited", code, output))
        assert co.verify().status == "passed"

    def fill(self, tasks: int) -> None:
        """The last `FEW` tasks are really done. The others are older copies of one that was."""
        self.task()
        self._copy(tasks - FEW)
        self.co.close()  # it opens again with its usual page cache
        for _ in range(FEW - 1):
            self.task()

    def _copy(self, times: int) -> None:
        ledger, root = self.co.ledger, self.co.root
        contract, _, verification = next(self.co.listed())
        used = runs.used_by(ledger, contract.id)
        state = sessions.get(ledger, used[0].session)
        ledger.execute("PRAGMA cache_size = -600000")
        with ledger.transaction():
            for number in range(times):
                at = contract.created - (times - number) * MINUTE_MS
                id, session, snapshot = f"olc-{os.urandom(8).hex()}", f"s{number}", f"{number:032x}"
                place = {"started": at, "ended": at, "snapshot": snapshot, "session": session}
                new = {run.id: replace(run, id=os.urandom(16).hex(), **place) for run in used}
                results = tuple(
                    replace(result, evidence=tuple(new[run].id for run in result.evidence))
                    for result in verification.results
                )
                contracts.add(ledger, replace(contract, id=id, created=at, updated=at))
                runs.put(ledger, root, list(new.values()))
                sessions.put(ledger, replace(state, id=session, began=at, seen=at))
                contracts.add_verification(
                    ledger, replace(verification, contract=id, at=at, results=results)
                )


def figures() -> Iterator[Figure]:
    with scratch() as folder:
        yield from _size(Desk(folder / "weighed"))
        small, large = Desk(folder / "small"), Desk(folder / "large")
        small.fill(FEW)
        large.fill(MANY)
        with small.co, large.co:
            yield from _speed(small.co, large.co)


def _speed(small: api.Closeout, large: api.Closeout) -> Iterator[Figure]:
    jobs: dict[str, tuple[Callable[[api.Closeout], object], float | None]] = {
        "verify": (lambda co: co.verify(), 1.5),
        "status": (lambda co: co.status(), 1.5),
        "list": (lambda co: list(co.listed(limit=50)), None),
        "new": (scenario.start_task, 1.5),
    }
    for name, (job, limit) in jobs.items():
        many, few = medians(*(lambda co=co, job=job: job(co) for co in (large, small)), rounds=41)
        yield ratio(f"`{name}` with {MANY:,} tasks, against {FEW}", many, few, limit)
    taken = seconds(lambda: list(retention.steps(large)))
    yield Figure(f"The daily sweep of old evidence, {MANY:,} tasks", taken, "s")


def _size(desk: Desk) -> Iterator[Figure]:
    def used() -> dict[str, float]:
        """Kilobytes of the pages in use, so with indexes and the room left free in them."""
        sql = """SELECT tbl_name, SUM(pgsize) / 1000.0 FROM dbstat JOIN sqlite_schema USING (name)
                 GROUP BY tbl_name"""
        return dict(desk.co.ledger.rows(sql))

    with desk.co:
        desk.task()
        before = used()
        for _ in range(WEIGHED):
            desk.task()
        grown = {table: (size - before[table]) / WEIGHED for table, size in used().items()}
    session, snapshot = grown.pop("sessions"), grown.pop("nodes")
    detail = (
        f"contract {grown['contracts']:.1f}, three runs {grown['runs']:.1f}, "
        f"verification {grown['verifications'] + grown['uses']:.1f}; indexes included"
    )
    yield Figure("Ledger per task of three criteria", sum(grown.values()), "kB", 3.5, detail)
    yield Figure("Ledger per session", session, "kB")
    yield Figure("Ledger per snapshot with one file edited", snapshot, "kB")
