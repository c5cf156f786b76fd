"""Evidence from a host's log: for a session that nobody watched, and for gaps in one that was."""

from collections.abc import Iterable, Sequence
from itertools import chain

from msgspec.structs import replace

from closeout.domain import events
from closeout.domain.errors import CloseoutError
from closeout.domain.evidence import Run
from closeout.domain.text import Text, listing, say
from closeout.ledger import runs
from closeout.service.audit.edits import ANYWHERE
from closeout.service.audit.freshness import Freshness
from closeout.service.audit.history import History, Logged
from closeout.service.audit.places import Places
from closeout.service.context import Context
from closeout.service.observing import sessions
from closeout.service.observing.in_force import named_keys
from closeout.service.observing.recording import out_of_sight
from closeout.service.project import HOOK_SECONDS, USER_SECONDS
from closeout.workspace.snapshot import Snapshot

MOST_RUNS = 500
"""Of one replay, only the latest runs are stored."""
_BATCH = 500


def replay(ctx: Context, log: Iterable[events.Event]) -> list[Run]:
    """Store the runs, usage, turns and claims of one session and its subagents.

    What is on record already is not counted again. Returns the runs that were new.
    """
    log = iter(log)
    first = next(log, None)
    if first is None:
        return []
    ctx = ctx.acting(cwd=first.session.cwd, session=first.session.parent or first.session.id)
    places = Places(ctx.ledger.salt, named_keys(ctx), strict=True)
    history = History(places)
    notes: list[sessions.Noted] = []
    for event in chain([first], log):
        if isinstance(event, events.ShellStarted | events.ShellEnded | events.FileWriting):
            history.feed(event)
        elif not isinstance(event, events.WorkUnseen):
            notes.append(event)
        if len(notes) >= _BATCH:
            _note(ctx, notes)
    _note(ctx, notes)
    logged = history.finish()
    freshness = Freshness(logged, history, strict=True)
    latest = [each for each in logged[-MOST_RUNS:] if each.place.present]
    known = runs.settled_calls(ctx.ledger, [each.run.id for each in latest])
    new = [each for each in latest if each.run.call not in known]
    calls = {each.run.call for each in logged}
    new = [each for each in new if not _seen_under_another_id(ctx, each, calls)]
    return [
        run
        for place in dict.fromkeys(each.place for each in new)
        for run in _store(ctx, place.root, [each for each in new if each.place is place], freshness)
    ]


def _seen_under_another_id(ctx: Context, logged: Logged, calls: set[str]) -> bool:
    """A log may lack the ids that hooks gave. `calls` has the ones that it does hold."""
    seen = runs.seen_during(ctx.ledger, logged.place.root, logged.run)
    return any(run.call not in calls for run in seen)


def _note(ctx: Context, notes: list[sessions.Noted]) -> None:
    with ctx.ledger.transaction():
        for event in notes:
            sessions.note(ctx, event)
    notes.clear()


def _store(ctx: Context, root: str, logged: Sequence[Logged], freshness: Freshness) -> list[Run]:
    project = ctx.project_at(root)
    # The snapshot comes first, so that an edit while it is taken shows in the file times.
    now: Snapshot | Text
    try:
        now = project.snapshot(HOOK_SECONDS if ctx.in_host else USER_SECONDS)
    except CloseoutError as error:
        now = error.text

    def place(each: Logged) -> Snapshot | Text:
        if isinstance(now, Text):
            return now
        call = (other.run.check for other in logged if other.run.call == each.run.call)
        return out_of_sight(project, each.run.check, call) or _doubt(each, freshness) or now

    places = list(map(place, logged))
    with ctx.ledger.transaction():
        made = [
            replace(each.run, unplaced=where)
            if isinstance(where, Text)
            else replace(each.run, snapshot=project.keep(where), unplaced=None)
            for each, where in zip(logged, places, strict=True)
        ]
        runs.put(ctx.ledger, root, made)
    return made


def _doubt(logged: Logged, freshness: Freshness) -> Text | None:
    """Why the run may not have seen the present content."""
    times = logged.place.times
    if logged.run.running:
        return say("it is still running")
    if times is None or not times.complete:
        return say("the content that it ran on is not known")
    changed = [path for path in freshness.in_log(logged) if path != ANYWHERE]
    if changed := changed or list(freshness.on_disk(logged)):
        return say("{files} changed after it began", files=listing(changed))
    # Times cannot tell an edit before the check from one after it, within one call.
    before, after = logged.before, logged.after
    if (after.paths or after.anywhere or after.incidental) and (before.paths or before.anywhere):
        return say("the same call edited files both before and after it")
    if after.anywhere and any(times.after(logged.began[0])):
        return say("the same call may have edited files after it")
    return None
