"""Files of tasks that take in other files, outlined whole: as they were, and as they are."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from closeout.domain.evidence import Check
from closeout.suite.edits import Earlier, Edits
from closeout.suite.model import Outline
from closeout.suite.outline import outline
from closeout.suite.scripts.files import defines_tasks
from closeout.suite.scripts.including import Includes


class Whole(NamedTuple):
    path: str
    parts: dict[str, str | None]
    """The changed files that no check runs but through it, each with its present digest."""
    before: Outline | None
    """None if it is not known what one of the changed files held at the start."""
    after: Outline


def wholes(edits: Edits, checks: Iterable[Check], salt: bytes) -> Iterator[Whole]:
    """Those that these checks run, and in which something changed."""
    run = {check.task.partition("#")[0] for check in checks}
    for path in sorted(filter(defines_tasks, run)):
        now = Includes(path, lambda each: edits.now(each) or "", edits)
        # Git is asked only if it takes in a file, or may have taken in one that changed with it.
        others = (each for each in edits.changes if each != path and not edits.is_new(each))
        may_include = len(now.texts) > 1 or any(p.endswith((".mk", ".sh")) for p in others)
        if not may_include or edits.is_new(path) or edits.changes.keys().isdisjoint(now.texts):
            continue
        then = Includes(path, lambda each: (edits.earlier(each) or Earlier("")).text, edits)
        if len(now.texts) == len(then.texts) == 1:
            continue
        changed = edits.changes.keys() & {*now.texts, *then.texts}
        is_known = all((earlier := edits.earlier(each)) and earlier.exact for each in changed)
        before, after = (
            outline(path, side.texts[path].encode(), salt, side) for side in (then, now)
        )
        parts = {each: edits.changes[each][1] for each in sorted(changed - run)}
        yield Whole(path, parts, before if is_known else None, after)
