"""A logged session's runs and edits, in the order in which they happened."""

from functools import cached_property, partial

from msgspec.structs import replace

from closeout.checks import calls
from closeout.checks.model import Report, Writes
from closeout.domain.events import FileWriting, ShellEnded, ShellStarted
from closeout.domain.evidence import Run
from closeout.domain.record import Record
from closeout.domain.text import say
from closeout.service.audit.edits import Edits, Moment
from closeout.service.audit.inferences import inferred
from closeout.service.audit.inferences.call import Finished
from closeout.service.audit.inferences.powershell import in_bash
from closeout.service.audit.places import Place, Places
from closeout.service.audit.triage import may_edit, may_hold_check, sounds_like_edit
from closeout.service.observing.calls import Call, runs_of

Key = tuple[str, str]
"""A session's id and a call's."""

_UNPLACED = say("it is known only from the log")


class Logged(Record, frozen=True):
    run: Run
    place: Place
    began: Moment
    before: Writes
    after: Writes
    """By the rest of its own call."""
    command: str


class _Started(Record, frozen=True, dict=True):
    event: ShellStarted
    place: Place
    moment: Moment
    carried: calls.Carried | None = None

    @cached_property
    def plan(self) -> calls.Plan:
        return self.place.plan(self.event, self.carried)


class History:
    def __init__(self, places: Places, *, infer: bool = False) -> None:
        """`infer` is for audits only."""
        self.edits = Edits()
        self.looks: list[tuple[int, int]] = []
        """When calls that only read began and ended."""
        self._places = places
        self._infer = infer
        self._count = 0
        self._runs: dict[Key, list[Logged]] = {}
        self._open: dict[Key, _Started] = {}
        self._background: set[Key] = set()
        self._unfinished: dict[Key, Writes] = {}
        """What background calls may write. Their output may yet show that they changed nothing."""
        self._last: dict[str, _Started] = {}
        self._first_runs: dict[Place, Moment] = {}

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
        for key, writes in self._unfinished.items():
            self.edits.note(self._open[key].place, writes, self._open[key].moment)
        if self._runs:
            self.edits.settle(self._first_runs)
        runs = (logged for call in self._runs.values() for logged in call)
        return sorted(runs, key=lambda logged: logged.began)

    def _started(self, event: ShellStarted) -> None:
        last = self._last.get(event.session.id) if event.persistent else None
        carried = last.plan.carries if last else None
        started = _Started(event, self._place(event), (event.at, self._count), carried)
        self._open[event.session.id, event.call] = self._last[event.session.id] = started

    def _ended(self, end: ShellEnded) -> None:
        key = end.session.id, end.call
        started = self._open.get(key)
        if started is None:
            return
        if end.ending == "running":
            self._background.add(key)  # its end, and then its output, may follow
        elif key not in self._background:
            del self._open[key]
        self._unfinished.pop(key, None)
        self._runs.pop(key, None)
        if end.ending == "not-run":
            return
        place, command = started.place, started.event.command
        if place.present and not may_edit(command):
            self.looks.append((started.event.at, end.at))
        if place.named or may_hold_check(command, end.output.both, tasks_readable=place.present):
            self._note(key, started, end, self._read(started, end))
        else:
            self.edits.defer(place, partial(self._writes, started), started.moment)

    def _read(self, started: _Started, end: ShellEnded) -> Report:
        call, plan = started.event, started.plan
        if not self._infer:
            return calls.read(plan, end)
        if plan.refusal and (translated := in_bash(call)):
            call, end = translated, replace(end, exit_code=None)
            plan = started.place.plan(call)
        return inferred(Finished(call, plan, end, started.place), calls.read(plan, end))

    def _note(self, key: Key, started: _Started, end: ShellEnded, report: Report) -> None:
        call, place, moment = started.event, started.place, started.moment
        running = end.ending == "running"
        anywhere = report.edits.anywhere or any(finding.edits for finding in report.findings)
        writes = replace(report.edits, anywhere=anywhere)
        if key in self._background:
            self._unfinished[key] = writes
        else:
            self.edits.note(place, writes, moment)
        if not report.findings:
            return
        whose = Call(end.call, end.session.id, call.at, end.at, "log")
        made = runs_of(whose, report, [_UNPLACED] * len(report.findings), running=running)
        self._first_runs[place] = min(moment, self._first_runs.get(place, moment))
        self._runs[key] = [
            Logged(_marked(run, end), place, moment, found.before, found.after, call.command)
            for run, found in zip(made, report.findings, strict=True)
        ]

    def _writes(self, started: _Started) -> Writes:
        """Of a call that holds no check."""
        if not may_edit(started.event.command):
            return Writes()
        plan = started.plan
        harmless = self._infer and plan.refusal and not sounds_like_edit(started.event.command)
        return Writes() if harmless else plan.writes

    def _written(self, event: FileWriting) -> None:
        moment, own = (event.at, self._count), self._places.of(event.session.cwd)
        if event.path is None:
            self.edits.note(own, Writes(anywhere=True), moment)
        else:
            self.edits.note_file(event.path, {own, *self._first_runs}, moment)

    def _place(self, event: ShellStarted) -> Place:
        own = self._places.of(event.session.cwd)
        cwd = event.cwd
        if not cwd or cwd == event.session.cwd or own.files.relative(cwd) is not None:
            return own
        return self._places.of(cwd)


def _marked(run: Run, end: ShellEnded) -> Run:
    hidden = end.exit_code == 0 and run.reading.result == "fail"
    return replace(run, hidden=True) if hidden else run
