"""Which content a check ran on, when the call that held it may also have edited."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from closeout.domain.paths import within_any
from closeout.domain.text import Text, listing, say


class Side(NamedTuple):
    """What the commands before a check, or those after it, may have done to the content."""

    paths: Collection[str] = ()
    edits: bool = False
    """One is meant to edit, who knows where."""
    may_edit: bool = False
    """One is an unknown program."""

    @property
    def surely(self) -> bool:
        return self.edits or bool(self.paths)


def place(
    before: Side, after: Side, moved: Collection[str], *, overlapped: bool
) -> Literal["start", "end"] | Text:
    """The snapshot of the call's start or of its end, or why it is neither.

    `moved` has the files that were written during the call, even if they ended as they began.
    `overlapped` says that something else was writing meanwhile.
    """
    if moved and overlapped:
        return say("{files} changed while it ran", files=listing(sorted(moved)))
    earlier, later = before.surely or before.may_edit, after.surely or after.may_edit
    if earlier and later and (moved or before.surely or after.surely):
        return say("the same call edited files both before and after it")
    if not earlier or not moved:
        return "start"
    unexplained = [path for path in moved if not within_any(path, before.paths)]
    if unexplained and not (before.edits or before.may_edit):
        return say("{files} changed while it ran", files=listing(sorted(unexplained)))
    return "end"
