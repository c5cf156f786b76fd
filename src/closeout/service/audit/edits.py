"""When each file was last edited, as far as a log tells."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from closeout.checks.model import Writes
from closeout.domain.claims.prose import is_prose
from closeout.domain.harmless import looks_like_output
from closeout.domain.patterns import regex
from closeout.service.audit.places import Place

Moment = tuple[int, int]
"""A time, and a count of events that settles ties."""

ANYWHERE = "*"
"""Stands for the path of an edit whose files are not known."""

_NEVER = (0, 0)
_MOST_DEFERRED = 300
_NOT_A_PROJECT = regex(
    r"^(?:/private)?/(?:tmp|var|dev)/|[\\/](?:\.(?:claude|codex|dsh)[\w-]*|AppData)[\\/]"
    r"(?!worktrees)"
)


class Edits:
    def __init__(self) -> None:
        self.last: dict[Place | None, dict[str, Moment]] = defaultdict(dict)
        """Whole only after `settle`. Paths outside every known workspace are under None."""
        self._deferred: list[tuple[Moment, Place, Callable[[], Writes]]] = []

    def note(self, place: Place, writes: Writes, moment: Moment) -> None:
        for path in (*edited(place, writes), *[ANYWHERE] * writes.anywhere):
            self._mark(place, path, moment)

    def note_file(self, absolute: str, places: Iterable[Place], moment: Moment) -> None:
        paths = {place: place.files.relative(absolute) for place in places}
        for place, path in paths.items():
            if path is not None and not place.ignores(path):
                self._mark(place, path, moment)
        if set(paths.values()) == {None} and not _NOT_A_PROJECT.search(absolute):
            self._mark(None, absolute, moment)

    def defer(self, place: Place, writes: Callable[[], Writes], moment: Moment) -> None:
        """Working out what a call wrote is costly, and a later edit often makes it needless."""
        self._deferred.append((moment, place, writes))
        if len(self._deferred) > _MOST_DEFERRED:
            self.settle({})  # a subagent's earlier run may still turn up

    def settle(self, first_runs: dict[Place, Moment]) -> None:
        """Work the deferred calls out, from the last, until no earlier one matters."""
        deferred, self._deferred = sorted(self._deferred, key=lambda call: call[0]), []
        settled = {
            place: max(first_runs.get(place, _NEVER), self._last_sure_edit(place))
            for place in {place for _, place, _ in deferred}
        }
        for moment, place, find_writes in reversed(deferred):
            if moment > settled[place] and (writes := find_writes()):
                self.note(place, writes, moment)
                if any(map(outdates_all, edited(place, writes))):
                    settled[place] = moment

    def _last_sure_edit(self, place: Place) -> Moment:
        moments = (moment for path, moment in self.last[place].items() if outdates_all(path))
        return max(moments, default=_NEVER)

    def _mark(self, place: Place | None, path: str, moment: Moment) -> None:
        paths = self.last[place]
        paths[path] = max(moment, paths.get(path, moment))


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
