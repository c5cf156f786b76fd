"""Files of test data that were removed, where tests take their cases from a folder's listing."""

from collections.abc import Iterator
from itertools import islice
from posixpath import splitext

from closeout.domain.evidence import Weakening
from closeout.domain.patterns import regex
from closeout.domain.record import digest
from closeout.domain.text import listing, say
from closeout.suite.edits import Edits
from closeout.suite.naming import folder_of, is_never_run, is_test_side, language_of

_TEST_ROOT = regex(r".*?(?<![^/])(?:tests?|__tests__|specs?|test-?data|_*fixtures_*)/")
_NO_CASE = regex(r"(?i)/\.|/readme|/__snapshots__/|\.(?:snap|ambr|log|pyc|bak|orig|tmp)$")
_LISTS_A_FOLDER = regex(
    r"(?i)(?:glob(?:sync|by)?|iterdir|listdir|scandir|read_?dir(?:sync)?|walk(?:dir)?|listfiles"
    r"|files\.list|(?:get|enumerate)files)!?\(|\bDir\["
)
_NO_DATA_FOLDER = ("", "test", "tests", "__tests__", "spec", "specs")
_MOST_READ = 200


def weakenings(edits: Edits) -> Iterator[Weakening]:
    removed: dict[str, list[str]] = {}
    for path, (_, now) in sorted(edits.changes.items()):
        if now is None and (root := _data_root(path)):
            removed.setdefault(root, []).append(path)
    if not removed:
        return
    added = [path for path in edits.changes if edits.is_new(path) and _data_root(path)]
    moved = {edits.changes[path][1] for path in added}
    for root, paths in removed.items():
        lost = [path for path in paths if edits.changes[path][0] not in moved]
        # As many new files beside them are taken for the same cases, renamed and edited.
        if not lost or len(paths) <= sum(path.startswith(root) for path in added):
            continue
        if reader := _reader(edits, root, lost):
            text = say("test data was removed: {files}", files=listing(lost))
            scope = folder_of(reader)
            yield Weakening(digest("data", lost), text, lost[0], language_of(reader), scope=scope)


def _data_root(path: str) -> str:
    """The outermost folder of tests or their data that holds this file, if it is data."""
    is_data = (not language_of(path) or is_never_run(path)) and not _NO_CASE.search(path)
    found = _TEST_ROOT.match(path) if is_data else None
    return found[0] if found else ""


def _reader(edits: Edits, root: str, lost: list[str]) -> str | None:
    """Test code nearby that lists a folder, and names a folder of these files or their ending."""
    project = folder_of(root.rstrip("/"))
    below = (folder_of(path).removeprefix(project).split("/") for path in lost)
    names = {name for folders in below for name in folders}.difference(_NO_DATA_FOLDER)
    names |= {f"*{splitext(path)[1]}" for path in lost if splitext(path)[1]}
    code = (
        path
        for path in edits.paths
        if path.startswith(project) and language_of(path) and is_test_side(path)
        if not is_never_run(path)
    )
    for path in islice(code, _MOST_READ):
        text = edits.now(path) or ""
        if _LISTS_A_FOLDER.search(text) and any(name in text for name in names):
            return path
    return None
