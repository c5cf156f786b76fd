"""Live events in, evidence out. Each event's evidence is stored before `handle` returns."""

import os
import time
from collections.abc import Iterable
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from closeout.checks import calls
from closeout.checks.model import Report
from closeout.domain import events
from closeout.domain.errors import CloseoutError
from closeout.domain.evidence import Origin, Run
from closeout.domain.text import Text, say
from closeout.ledger import runs
from closeout.service.context import Context
from closeout.service.observing import sessions
from closeout.service.observing.calls import Call, runs_of
from closeout.service.observing.in_force import named_keys, task_elsewhere
from closeout.service.observing.recording import note_handwork, note_unstored, record
from closeout.service.project import HOOK_SECONDS, USER_SECONDS, Project
from closeout.workspace.snapshot import Snapshot

K = TypeVar("K")
V = TypeVar("V")
MOST_REMEMBERED = 200
_LATE_MS = 2_000
_REST_SECONDS = 30


class _Open(Struct):
    """A call that has started, and may prove something."""

    event: events.ShellStarted
    project: Project
    plan: calls.Plan
    start: Snapshot | Text
    overlapped: bool = False
    provisional: tuple[str, ...] = ()
    """The runs stored while it was still running."""


def _remember(kept: dict[K, V], key: K, value: V) -> None:
    """As the newest, at the cost of the oldest."""
    kept.pop(key, None)
    kept[key] = value
    if len(kept) > MOST_REMEMBERED:
        del kept[next(iter(kept))]


def _of_any_check(report: Report) -> Report:
    """For one whose keys were made without the salt, and so match no criterion's."""
    findings = (replace(each, check=replace(each.check, key="")) for each in report.findings)
    return replace(report, findings=tuple(findings))


class Observer:
    def __init__(
        self, ctx: Context, origin: Origin = "live", named: frozenset[str] = frozenset()
    ) -> None:
        """`named` has the keys of commands to record beside those that criteria in force name."""
        self._named = named
        self._ctx = ctx
        self._origin: Origin = origin
        self._seconds = HOOK_SECONDS if origin == "live" else USER_SECONDS
        self._open: dict[tuple[str, str], _Open] = {}
        self._unwatched: dict[tuple[str, str], bool] = {}
        """For each call that seemed to prove nothing, whether the agent has written since."""
        self._carried: dict[str, calls.Carried] = {}
        self._undo: tuple[tuple[str, str], calls.Carried] | None = None
        self._refused: dict[str, tuple[float, Text]] = {}

    def handle(self, event: events.Event) -> list[Run]:
        """Returns the runs that the event completed."""
        match event:
            case events.ShellStarted():
                ctx = self._context(event)
                try:
                    self._started(ctx, event)
                except CloseoutError:
                    self._started_without_ledger(ctx, event)
                    raise
            case events.ShellEnded():
                return self._ended(event)
            case events.FileWriting():
                ctx = self._context(event)
                path = ctx.project.files.relative(os.path.join(event.session.cwd, event.path or ""))
                self._overlap()
                self._note_write(ctx, event)
                self._note_handwork(ctx, event, [path] if path else [])
            case events.TurnStarted() | events.TurnEnded():
                ctx = self._context(event)
                sessions.note(ctx, event, watching=not self._refusal(ctx.project))
            case events.ModelUsed() | events.MessageRated():
                sessions.note(self._context(event, reuse=True), event)
        return []

    def unfinished(self) -> list[events.ShellStarted]:
        """The calls that may prove something once they end."""
        return [call.event for call in self._open.values()]

    def _context(self, event: events.Event, *, reuse: bool = False) -> Context:
        """`reuse` spares looking for the workspace's root again, where no verdict rests on it."""
        cwd, session = event.session.cwd, event.session.parent or event.session.id
        if reuse and (self._ctx.cwd, self._ctx.session) == (cwd, session):
            self._ctx.shared.follow()
        else:
            self._ctx = self._ctx.acting(cwd=cwd, session=session)
        return self._ctx

    def _started(self, ctx: Context, event: events.ShellStarted) -> None:
        if event.cwd and ctx.project.files.relative(event.cwd) is None:
            ctx = ctx.acting(cwd=event.cwd)
        key = (event.session.id, event.call)
        earlier = self._open.pop(key, None)  # a host may correct the command or its directory
        carried = self._carried.get(event.session.id) if event.persistent else None
        plan = self._plan(ctx, event, carried)
        self._undo = (key, carried) if carried else self._undo
        carries = plan.carries  # any call may begin a persistent shell
        _remember(self._carried, event.session.id, carries)
        there = ctx
        if plan.checks and (elsewhere := task_elsewhere(ctx, carries.cwd)):
            there, plan = elsewhere, self._plan(elsewhere, event, carried)
        watched = bool(plan.checks or plan.asked_for)
        if not watched:
            _remember(self._unwatched, key, self._unwatched.get(key, False))
        if not earlier and (plan.writes.paths or plan.writes.anywhere):
            self._overlap()
        if watched:
            _remember(self._open, key, self._opened(event, there.project, plan, earlier))
        if not earlier and not plan.reads_only:  # last, as a locked ledger must not hide the call
            self._note_write(ctx, event)
            self._note_handwork(there, event, plan.writes.paths)

    def _started_without_ledger(self, ctx: Context, event: events.ShellStarted) -> None:
        """With no salt its runs cannot be stored, but a failure must still leave its mark."""
        if (key := (event.session.id, event.call)) not in self._open:
            plan = calls.plan(event.command, event.cwd, ctx.project.files, b"", shell=event.shell)
            if plan.checks:
                _remember(self._open, key, self._opened(event, ctx.project, plan, None))

    def _opened(
        self, event: events.ShellStarted, project: Project, plan: calls.Plan, earlier: _Open | None
    ) -> _Open:
        unknown = say("the content that it ran on is not known")
        if earlier is None:
            start = self._snapshot(project)
            written = self._unwatched.pop((event.session.id, event.call), None)
            # Only a correction showed it to be a check, and by then it had run.
            if written is not None and isinstance(start, Snapshot):
                start = unknown if written or start.touched_since(event.at * 1_000_000) else start
            return _Open(event, project, plan, start)
        start = earlier.start if earlier.project.root == project.root else unknown
        event = replace(event, at=earlier.event.at)
        return replace(earlier, event=event, project=project, plan=plan, start=start)

    def _plan(
        self, ctx: Context, event: events.ShellStarted, carried: calls.Carried | None
    ) -> calls.Plan:
        files, salt, named = ctx.project.files, ctx.ledger.salt, named_keys(ctx) | self._named
        return calls.plan(
            event.command, event.cwd, files, salt, shell=event.shell, carried=carried, named=named
        )

    def _overlap(self) -> None:
        for call in self._open.values():
            call.overlapped = True
        self._unwatched = dict.fromkeys(self._unwatched, True)

    def _note_write(self, ctx: Context, event: events.ShellStarted | events.FileWriting) -> None:
        if self._origin == "live":
            sessions.note_write(ctx, event, readable=not self._refusal(ctx.project))

    def _note_handwork(
        self, ctx: Context, event: events.ShellStarted | events.FileWriting, paths: Iterable[str]
    ) -> None:
        if self._origin == "live":
            note_handwork(ctx, Call(event.call, event.session.id, event.at, event.at), paths)

    def _ended(self, event: events.ShellEnded) -> list[Run]:
        key = (event.session.id, event.call)
        if event.ending == "not-run" and self._undo and self._undo[0] == key:
            self._carried[event.session.id] = self._undo[1]  # a refused `cd` moves no shell
        if (open_ := self._open.get(key)) is None:
            return []
        made = self._record(self._context(event), open_, event)
        if event.ending == "running":
            open_.provisional = tuple(run.id for run in made)
            return []
        del self._open[key]  # only now, so that an end can be offered again
        return made

    def _record(self, ctx: Context, open_: _Open, event: events.ShellEnded) -> list[Run]:
        running = event.ending == "running"
        # Once a call outlives its hook, anyone may have edited before we look again.
        open_.overlapped |= running or ctx.now() - event.at > _LATE_MS
        report = calls.read(open_.plan, event)
        if not report.findings and not open_.provisional:
            return []
        session = event.session.id if self._origin == "live" else None
        call = Call(event.call, session, open_.event.at, event.at, self._origin)
        project, start = open_.project, open_.start
        end = say("it is still running") if running else self._snapshot(project)
        if not open_.plan.project.salt:
            note_unstored(ctx, project.root, call, _of_any_check(report), (start, end))
            return []
        try:
            with ctx.ledger.transaction():
                runs.remove(ctx.ledger, open_.provisional)
                if isinstance(start, Snapshot) and isinstance(end, Snapshot):
                    named, overlapped = open_.plan.project.named, open_.overlapped
                    return record(
                        ctx, project, call, report, (start, end), named=named, overlapped=overlapped
                    )
                why = next(side for side in (start, end) if isinstance(side, Text))
                made = runs_of(call, report, [why] * len(report.findings), running)
                runs.put(ctx.ledger, project.root, made)
                return made
        except CloseoutError:
            note_unstored(ctx, project.root, call, report, (start, end))
            raise

    def _snapshot(self, project: Project) -> Snapshot | Text:
        if refusal := self._refusal(project):
            return refusal
        try:
            return project.snapshot(self._seconds)
        except CloseoutError as error:
            self._refused[project.root] = time.monotonic() + _REST_SECONDS, error.text
            return error.text

    def _refusal(self, project: Project) -> Text | None:
        """A workspace that could not be read is left alone a while, not to slow every call."""
        until, why = self._refused.get(project.root, (0, None))
        return why if time.monotonic() < until else None
