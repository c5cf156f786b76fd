"""Which runner a command line or an output belongs to. A module is imported when first needed."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import cast

from closeout.checks.model import Files
from closeout.checks.runners.base import Request, Runner, Summary

PROGRAMS: Mapping[str, tuple[str, ...]] = {
    "pytest": ("pytest", "py.test"),
    "unittest": ("unittest",),
    "node": ("node", "tsx"),
    "tap": ("tap", "tape", "bats", "prove"),
}
"""Each runner's module, and the programs that it may answer for."""

RECOGNISED = ("pytest", "unittest", "node", "tap")
"""Those whose output is theirs unmistakably. Where two read the same lines, the first has them."""


@cache
def by_name(name: str) -> Runner:
    """The runner whose `NAME` this is; KeyError if there is none."""
    if name not in PROGRAMS:
        raise KeyError(name)
    return cast(Runner, import_module(f"{__package__}.{name}"))


def find(
    argv: Sequence[str], env: Mapping[str, str], files: Files, directory: str | None
) -> tuple[Runner, Request] | None:
    """The runner of a command line whose first word is a bare program name, and what it asks."""
    for name, programs in PROGRAMS.items():
        if argv and argv[0] in programs:
            runner = by_name(name)
            if request := runner.request(argv, env, files, directory):
                return runner, request
    return None


def recognise(text: str) -> list[tuple[Runner, Summary]]:
    """The summaries in an unknown program's cleaned output, in order."""
    found: list[tuple[Runner, Summary]] = []
    # One byte per character says who has it, so that many summaries still cost linear time.
    taken, failing = bytearray(len(text)), bytearray(len(text))
    for runner in map(by_name, RECOGNISED):
        for summary in runner.summaries(text):
            start, end, failed = summary.start, summary.end, summary.verdict == "fail"
            # A failure gives way only to another failure: it must never be lost.
            if (failing if failed else taken).find(1, start, end) < 0:
                found.append((runner, summary))
                for marks in (taken, failing) if failed else (taken,):
                    marks[start:end] = b"\1" * (end - start)
    return sorted(found, key=lambda pair: pair[1].start)
