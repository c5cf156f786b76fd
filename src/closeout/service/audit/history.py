"""A logged session's runs and edits, in the order in which they happened."""

from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from closeout.checks import calls
from closeout.checks.model import Writes
from closeout.domain.claims.prose import is_prose
from closeout.domain.events import FileWriting, ShellEnded, ShellStarted
from closeout.domain.evidence import Run
from closeout.domain.harmless import looks_like_output
from closeout.domain.patterns import regex
from closeout.domain.text import say
from closeout.service.audit.inferences import inferred
from closeout.service.audit.inferences.call import Finished
from closeout.service.audit.inferences.powershell import in_bash
from closeout.service.audit.places import Place, Places
from closeout.service.audit.triage import may_edit, may_hold_check, sounds_like_edit
from closeout.service.observing.recording import Call, runs_of

Moment = tuple[int, int]
"""A time, and a count of events that settles ties."""

ANYWHERE = "*"
"""Stands for the path of an edit whose files are not known."""

_MOST_DEFERRED = 300
_UNPLACED = say("it is known only from the log")
_NOT_A_PROJECT = regex(
    r"^(?:/private)?/(?:tmp|var|dev)/|[\\/](?:\.claude|\.codex|\.dsh|AppData)[\\/](?!worktrees)"
)


class Logged(NamedTuple):
    run: Run
    place: Place
    began: Moment
    before: Writes
    after: Writes
    """By the rest of its own call."""
    command: str


class _Started(NamedTuple):
    event: ShellStarted
    moment: Moment
    plan: calls.Plan | None = None


class History:
    def __init__(self, places: Places, *, infer: bool = False) -> None:
        """`infer` is for audits only."""
        self.edits: dict[Place | None, dict[str, Moment]] = defaultdict(dict)
        """Each path's last edit. Those outside every known workspace are under None."""
        self.looks: list[tuple[int, int]] = []
        """When calls that only read began and ended."""
        self._places = places
        self._infer = infer
        self._count = 0
        self._runs: dict[tuple[str, str], list[Logged]] = {}
        self._open: dict[tuple[str, str], _Started] = {}
        self._background: set[tuple[str, str]] = set()
        self._unfinished: dict[tuple[str, str], tuple[Place, Writes, Moment]] = {}
        self._last: dict[str, _Started] = {}
        self._deferred: list[_Started] = []
        self._visited: dict[Place, Moment] = {}
        """When the first run in each began."""

    def feed(self, event: ShellStarted | ShellEnded | FileWriting) -> None:
        self._count += 1
        if isinstance(event, ShellStarted):
            self._started(event)
        elif isinstance(event, ShellEnded):
            self._ended(event)
        else:
            self._written(event)

    def finish(self) -> list[Logged]:
        """The runs, oldest first. `edits` is whole only after this."""
        for edits in self._unfinished.values():
            self._note(*edits)
        if self._runs:
            self._catch_up()
        runs = (logged for call in self._runs.values() for logged in call)
        return sorted(runs, key=lambda logged: logged.began)

    def _started(self, event: ShellStarted) -> None:
        session, plan = event.session.id, None
        if event.persistent and (last := self._last.get(session)):
            carried = (last.plan or self._place(last.event).plan(last.event)).carries
            plan = self._place(event).plan(event, carried)
        started = _Started(event, (event.at, self._count), plan)
        self._open[session, event.call] = self._last[session] = started

    def _ended(self, event: ShellEnded) -> None:
        key = event.session.id, event.call
        started = self._open.get(key)
        if started is None:
            return
        if event.ending == "running":
            self._background.add(key)  # its end, and then its output, may follow
        elif key not in self._background:
            del self._open[key]
        call = started.event
        place, output = self._place(call), event.output
        if place.present and not may_edit(call.command):
            self.looks.append((call.at, event.at))
        printed = f"{output.text}\n{output.stderr}" if output.stderr else output.text
        if not (place.named or may_hold_check(call.command, printed, tasks_readable=place.present)):
            if event.ending != "not-run":
                self._defer(started)
            return
        plan = started.plan or place.plan(call)
        if self._infer and plan.refusal and (translated := in_bash(call)):
            call, event = translated, replace(event, exit_code=None)
            plan = place.plan(call)
        report = calls.read(plan, event)
        if self._infer:
            report = inferred(Finished(call, plan, event, place), report)
        anywhere = report.edits.anywhere or any(finding.edits for finding in report.findings)
        edits = place, replace(report.edits, anywhere=anywhere), started.moment
        self._unfinished.pop(key, None)
        if event.ending == "running":  # its output may yet show that it changed nothing
            self._unfinished[key] = edits
        elif event.ending != "not-run":
            self._note(*edits)
        if not report.findings:
            self._runs.pop(key, None)
            return
        made = runs_of(
            Call(event.call, event.session.id, call.at, event.at, "log"),
            report,
            [_UNPLACED] * len(report.findings),
            running=event.ending == "running",
        )
        self._visited[place] = min(started.moment, self._visited.get(place, started.moment))
        self._runs[key] = [
            Logged(
                _marked(run, event), place, started.moment, found.before, found.after, call.command
            )
            for run, found in zip(made, report.findings, strict=True)
        ]

    def _written(self, event: FileWriting) -> None:
        moment, own = (event.at, self._count), self._places.of(event.session.cwd)
        if event.path is None:
            self._mark(own, ANYWHERE, moment)
            return
        inside = False
        for place in {own, *self._visited}:
            if (path := place.files.relative(event.path)) is not None:
                inside = True
                if not place.ignores(path):
                    self._mark(place, path, moment)
        if not inside and not _NOT_A_PROJECT.search(event.path):
            self._mark(None, event.path, moment)

    def _defer(self, started: _Started) -> None:
        self._deferred.append(started)
        if len(self._deferred) > _MOST_DEFERRED:
            self._catch_up()

    def _catch_up(self) -> None:
        """Look for edits in the calls passed over, from the last, until no earlier one matters."""
        deferred, self._deferred = sorted(self._deferred, key=lambda call: call.moment), []
        settled = {
            place: max(first, self._last_sure_edit(place)) for place, first in self._visited.items()
        }
        for started in reversed(deferred):
            place = self._place(started.event)
            if started.moment > settled.get(place, (0, 0)) and may_edit(started.event.command):
                plan = started.plan or place.plan(started.event)
                if self._infer and plan.refusal and not sounds_like_edit(started.event.command):
                    continue
                if self._note(place, plan.writes, started.moment):
                    settled[place] = started.moment

    def _last_sure_edit(self, place: Place) -> Moment:
        moments = (moment for path, moment in self.edits[place].items() if outdates_all(path))
        return max(moments, default=(0, 0))

    def _note(self, place: Place, writes: Writes, moment: Moment) -> bool:
        """Whether it surely edited more than prose."""
        paths = edited(place, writes)
        for path in (*paths, *[ANYWHERE] * writes.anywhere):
            self._mark(place, path, moment)
        return any(map(outdates_all, paths))

    def _mark(self, place: Place | None, path: str, moment: Moment) -> None:
        edits = self.edits[place]
        edits[path] = max(moment, edits.get(path, moment))

    def _place(self, event: ShellStarted) -> Place:
        own = self._places.of(event.session.cwd)
        cwd = event.cwd
        if not cwd or cwd == event.session.cwd or own.files.relative(cwd) is not None:
            return own
        return self._places.of(cwd)


def outdates_all(path: str) -> bool:
    """Whether no other edit needs to be known: this one outdates both runs and claims."""
    return path != ANYWHERE and not is_prose(path)


def edited(place: Place, writes: Writes) -> list[str]:
    """The paths that count as content. Without snapshots, reports are known by their names."""
    return [
        path or "."
        for path in sorted(writes.paths)
        if not (looks_like_output(path) or looks_like_output(path + "/") or place.ignores(path))
    ]


def _marked(run: Run, end: ShellEnded) -> Run:
    hidden = end.exit_code == 0 and run.reading.result == "fail"
    return replace(run, hidden=True) if hidden else run
