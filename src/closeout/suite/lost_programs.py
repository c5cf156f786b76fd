"""Checks that are programs, and that can fail in fewer ways than they could."""

from collections.abc import Iterator, Mapping

from closeout.domain.evidence import Weakening
from closeout.domain.record import digest
from closeout.domain.text import say
from closeout.suite.model import Outline, Program


def weakenings(before: Mapping[str, Outline], after: Mapping[str, Outline]) -> Iterator[Weakening]:
    for path in sorted(before.keys() & after.keys()):
        was, now = before[path].program, after[path].program
        if was and not was.traps:  # a module of tests, which may have lost its `__main__`
            now = now or Program()
        if was is None or now is None or len(after[path].tests) < len(before[path].tests):
            continue  # a lost test is named as such
        edited = not set(was.traps) <= set(now.traps)
        if not set(was.launches) <= set(now.launches):
            text, warning = say("{path} no longer runs what it did", path=path), False
        elif len(now.traps) < len(was.traps) or (was.traps and now.bypasses > was.bypasses):
            text, warning = say("{path} now checks less than it did", path=path), False
        elif edited:
            text, warning = say("assertions were edited in {path}", path=path), True
        else:
            continue
        yield Weakening(digest("traps", path, now), text, path, task=f"{path}#", warning=warning)
