"""Holding a change to the paths that its decision named."""

from collections.abc import Iterable

from closeout.confirm.item import Bounds
from closeout.domain.paths import matches
from closeout.domain.record import Record


class Changes(Record, frozen=True):
    """Changed files, by what the decision says of them."""

    inside: tuple[str, ...] = ()
    protected: tuple[str, ...] = ()
    outside: tuple[str, ...] = ()


def sort_changes(bounds: Bounds, changed: Iterable[str]) -> Changes:
    inside, protected, outside = [], [], []
    for path in sorted(changed):
        allowed = [entry for entry in bounds.paths if matches(path, [entry])]
        banned = [entry for entry in bounds.protected if matches(path, [entry])]
        # "Change src/a.css, protect src" means all of src but that file.
        if any(not any(matches(entry, [ban]) for entry in allowed) for ban in banned):
            protected.append(path)
        elif allowed:
            inside.append(path)
        else:
            outside.append(path)
    return Changes(tuple(inside), tuple(protected), tuple(outside))
