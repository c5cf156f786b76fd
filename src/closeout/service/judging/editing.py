"""What changed files held at the task's start. The ledger keeps no source, but git may."""

from functools import cache
from typing import TYPE_CHECKING

from closeout.service.project import Differences, Project
from closeout.suite.edits import Earlier, Edits
from closeout.suite.outline import LIMIT, as_text
from closeout.workspace.content import has_digest
from closeout.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from closeout.workspace.history import History


def edits(project: Project, now: Snapshot, changes: Differences, start: int) -> Edits:
    @cache
    def history() -> "History":
        from closeout.workspace.history import History

        return History(project.root, start)

    @cache
    def recall(path: str) -> Earlier | None:
        data = None
        for data in history().versions(path, LIMIT):
            # Git may have converted the line endings.
            spellings = (data, data.replace(b"\n", b"\r\n")) if data is not None else ()
            if any(has_digest(each, changes[path][0] or "") for each in spellings):
                return Earlier(as_text(data or b""))
        return None if data is None else Earlier(as_text(data), exact=False)

    def read(path: str) -> str | None:
        data = project.files.read_bytes(path, LIMIT)
        return None if data is None else as_text(data)

    return Edits(changes, now.files, read, recall)
