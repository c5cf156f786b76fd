"""Holding a change to the paths that its decision named."""

from collections.abc import Container, Iterable

from closeout.confirm.item import Bounds
from closeout.domain.paths import matches
from closeout.domain.record import Record


class Changes(Record, frozen=True):
    """Changed files, by what the decision says of them."""

    inside: tuple[str, ...] = ()
    protected: tuple[str, ...] = ()
    outside: tuple[str, ...] = ()
    generated: tuple[str, ...] = ()
    """In scope, but a check's own output: merely running the tests would have changed them."""


def sort_changes(bounds: Bounds, changed: Iterable[str], artifacts: Container[str] = ()) -> Changes:
    inside: list[str] = []
    generated: list[str] = []
    protected, outside = [], []
    for path in sorted(changed):
        allowed = [entry for entry in bounds.paths if matches(path, [entry])]
        banned = [entry for entry in bounds.protected if matches(path, [entry])]
        # "Change src/a.css, protect src" means all of src but that file.
        exceptions = [entry for entry in allowed if entry != "."]
        if any(not any(matches(entry, [ban]) for entry in exceptions) for ban in banned):
            protected.append(path)
        elif allowed:
            (generated if path in artifacts else inside).append(path)
        elif path not in artifacts:
            outside.append(path)
    return Changes(tuple(inside), tuple(protected), tuple(outside), tuple(generated))
