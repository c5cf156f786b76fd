"""Doctests that were removed or skipped, where a check runs them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from closeout.checks.runners.pytest_config import FILES, SHARED_FILES
from closeout.domain.evidence import Check, Weakening
from closeout.domain.patterns import regex
from closeout.domain.record import digest
from closeout.domain.scope import names
from closeout.domain.text import say
from closeout.suite.edits import Edits
from closeout.suite.naming import is_never_run

_PROMPTED = regex(
    r"^[ \t]*+>>> (.*+(?:\n[ \t]*+\.\.\..*+)*+)((?:\n[ \t]*+(?!>>>|\"\"\"|'''|```)\S.*+)*+)",
    re.MULTILINE,
)
_SKIPS = regex(r"doctest:.*\+SKIP|\bpytest\.skip\(")
_FENCED = regex(r"^[ \t]*+//[/!] ?```(.*+)((?:\n[ \t]*+//[/!](?! ?```).*+)*+)\n.*```", re.MULTILINE)
_RUN_BY_RUSTDOC = regex(r"(rust|should_panic|edition\d+|[ ,])*")


def weakenings(
    edits: Edits, checks: Sequence[Check], commands: Iterable[str]
) -> Iterator[Weakening]:
    readers = dict(_readers(edits, checks, commands))
    before = {path: _examples(path, old.text) for path in readers if (old := edits.earlier(path))}
    after = {path: _examples(path, edits.now(path) or "") for path in readers}
    present = sum(after.values(), Counter())
    for path, was in before.items():
        if not (lost := sorted(example for example in was if example not in present)):
            continue  # at most they moved
        if fewer := after[path].total() < was.total():
            text = say("doctests were removed or skipped in {path}", path=path)
        else:
            text = say("doctests were edited in {path}", path=path)
        runner = readers[path]
        yield Weakening(
            digest("doctests", path, lost),
            text,
            path,
            task="" if runner else f"{path}#",
            scope=path,
            runner=runner,
            warning=not fewer,
        )


def _readers(
    edits: Edits, checks: Sequence[Check], commands: Iterable[str]
) -> Iterator[tuple[str, str]]:
    """Each changed file whose doctests are run, with the runner; "" for `python -m doctest`."""
    runners = {check.runner for check in checks}
    if runners.isdisjoint(("pytest", "cargo_test", "")):
        return
    tasks = {check.task.partition("#")[0] for check in checks if check.task}
    paths = [path for path in (*FILES, *SHARED_FILES, *tasks) if path in edits.paths]
    told = " ".join([*commands, *filter(None, map(edits.now, paths))])
    endings = [".py"] * ("--doctest-modules" in told)
    endings += re.findall(r"--doctest-glob[\s=\"',]+[\w.-]*\*([\w.-]+)", told)
    for path in sorted(edits.changes):
        if path.endswith(".rs") and "cargo_test" in runners and "src/" in path:
            runner = "cargo_test"
        elif path.endswith(tuple(endings)) and "pytest" in runners:
            runner = "pytest"
        elif "-m doctest" in told and any(not c.runner and names(c, path) for c in checks):
            runner = ""
        else:
            continue
        if not is_never_run(path):
            yield path, runner


def _examples(path: str, text: str) -> Counter[str]:
    """Those that are run and expect something, without their layout."""
    if path.endswith(".rs"):
        found = [code for tags, code in _FENCED.findall(text) if _RUN_BY_RUSTDOC.fullmatch(tags)]
    else:
        found = [
            code + wanted
            for code, wanted in _PROMPTED.findall(text)
            if (wanted or code.startswith("assert")) and not _SKIPS.search(code)
        ]
    return Counter(re.sub(r"[\s'\"]", "", example) for example in found)
