"""Checks between `git stash` and its `pop` are of the old code, and the new code comes back."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from closeout.domain.events import Event, ModelUsed, ShellEnded, ShellStarted
from closeout.domain.patterns import regex
from closeout.service.audit.places import Places

_START = r"\A(cd [^\s;&|]+ && )?git stash"
_STASH = regex(rf"{_START}(?: push)?(?: -[uq])*(?: 2>&1)? *(?=&&|[;\n]|\Z)")
_POP_FIRST = regex(rf"{_START} pop(?=\s|;|\Z)")
_POP_LAST = regex(r"git stash pop(?: 2>&1)?(?: \| tail -\d+)?\s*\Z")
_MOST_HELD = 60


def without_baselines(log: Iterable[Event], places: Places) -> Iterator[Event]:
    """The log without such calls, if none of them edits."""
    held: list[Event] = []
    for event in log:
        if not held:
            if isinstance(event, ShellStarted) and _STASH.match(event.command):
                held.append(event)
            else:
                yield event
        elif isinstance(event, ModelUsed):
            yield event
        else:
            held.append(event)
            if isinstance(event, ShellEnded) and "\nDropped refs/stash@{0}" in event.output.text:
                yield from _remainder(held, places)
                held = []
            elif len(held) > _MOST_HELD or not isinstance(event, ShellStarted | ShellEnded):
                yield from held
                held = []
    yield from held


def _remainder(held: list[Event], places: Places) -> list[Event]:
    """`held` has shell calls only, and ends as a stash is popped."""
    *earlier, popping = (event for event in held if isinstance(event, ShellStarted))
    ends = [event for event in held if isinstance(event, ShellEnded)]
    stashed = "Saved working directory" in ends[0].output.text
    if not stashed or len(ends) != len(earlier) + 1 or ends[-1].call != popping.call:
        return held
    kept: list[Event] = []
    if earlier and _POP_FIRST.match(popping.command):  # what follows it sees the new code
        kept = [_without(_POP_FIRST, popping), ends[-1]]
    elif _POP_LAST.search(popping.command):
        earlier.append(replace(popping, command=_POP_LAST.sub("true", popping.command)))
    else:
        return held
    earlier[0] = _without(_STASH, earlier[0])
    return held if any(_edits(call, places) for call in earlier) else kept


def _without(command: re.Pattern[str], call: ShellStarted) -> ShellStarted:
    return replace(call, command=command.sub(r"\1git status", call.command))


def _edits(call: ShellStarted, places: Places) -> bool:
    plan = places.of(call.session.cwd).plan(call)
    edits = plan.refusal or plan.writes.anywhere or plan.writes.paths
    return bool(edits) or any(step.edits for step in plan.steps)
