"""How the check that ran relates to the one that was asked for."""

from collections.abc import Iterator, Mapping
from posixpath import join
from typing import Literal

from msgspec.structs import replace

from closeout.domain.evidence import Check, Language, Run, Want
from closeout.domain.paths import all_within, within, within_any

Relation = Literal["same", "narrower", "wider"]
TestFiles = Mapping[str, Language]


def relation(ran: Check, asked: Check, tests: TestFiles) -> Relation | None:
    """None if the run says nothing about what was asked."""
    if ran.key != asked.key or ran.directory is None or asked.directory is None:
        return None
    if ran.options != asked.options or not set(asked.variables) <= set(ran.variables):
        return None
    if (ran.directory, ran.filters) == (asked.directory, asked.filters):
        if ran.targets == asked.targets:
            return "same"
        if by_files := _relation_by_files(ran, asked, tests):
            return by_files
    elif _takes_the_same_files(ran, asked, tests):
        return "same"
    return "narrower" if is_part_of(ran, asked) else None


def as_passed(ran: Check, asked: Check) -> Check:
    """The check that a pass also proves: without the strictness that was not asked for."""
    if not (extra := set(ran.stricter) - set(asked.options)):
        return ran
    return replace(ran, options=tuple(option for option in ran.options if option not in extra))


def is_part_of(part: Check, whole: Check) -> bool:
    """Whether `whole` takes in all that `part` does, given that they are one program."""
    if part.directory is None or whole.directory is None:
        return False
    if part.directory != whole.directory and not (part.runner and whole.runner):
        return False  # another folder's `npm test` is another task
    bounds = whole.targets or (part.targets and whole.reach) or (whole.directory,)
    return set(part.filters) >= set(whole.filters) and all(
        within_any(place, bounds) for place in places(part)
    )


def places(check: Check) -> tuple[str, ...]:
    return check.targets or (() if check.directory is None else (check.directory,))


def names(check: Check, path: str) -> bool:
    """Whether the file is one of the command's words."""
    return path in check.targets or path in check.label.split()


def files_run(check: Check, tests: TestFiles) -> frozenset[str]:
    """The test files that the check takes in, filters aside."""
    bounds = places(check)
    if not check.reach:  # the runner may know files that we do not, so a list of ours is no proof
        bounds = tuple(place for place in bounds if place not in tests)
    paths = [path for path, language in tests.items() if language == check.language]
    return frozenset(all_within(paths, bounds))


def failed_tests(run: Run, tests: TestFiles) -> list[tuple[str, str]] | None:
    """Each one's file and name. None unless every failure was named, and by its file."""
    counts, folder = run.reading.counts, run.check.directory or ""
    if not (counts and counts.failed and counts.failed == len(counts.failures)):
        return None
    failed = [(join(folder, name.partition("::")[0]), name) for name in counts.failures]
    return failed if all(file in tests for file, _ in failed) else None


def _relation_by_files(ran: Check, asked: Check, tests: TestFiles) -> Relation | None:
    if ran.kind != "test" or not ran.runner or ran.filters:
        return None
    wanted = files_run(asked, tests)
    if not asked.targets:
        return "same" if wanted and wanted <= files_run(ran, tests) else None
    if not _reaches_all(ran, asked, wanted):
        return None
    return "same" if wanted == files_run(ran, tests) else "wider"


def _takes_the_same_files(ran: Check, asked: Check, tests: TestFiles) -> bool:
    """`cd tests && pytest` is `pytest` while every test file is in there."""
    if ran.kind != "test" or not ran.runner or ran.filters or asked.filters:
        return False
    wanted = files_run(asked, tests)
    return _reaches_all(ran, asked, wanted) and wanted == files_run(ran, tests)


def _reaches_all(ran: Check, asked: Check, wanted: frozenset[str]) -> bool:
    """Each place that was asked for holds some of the `wanted` files, and the run finds all."""
    named = all(any(within(path, place) for path in wanted) for place in places(asked))
    return named and len(all_within(wanted, ran.reach)) == len(wanted)


def checks_in(want: Want) -> Iterator[Check]:
    yield want.check
    for part in want.parts:
        yield from checks_in(part)
