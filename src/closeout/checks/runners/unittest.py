"""Python's unittest."""

from fnmatch import fnmatchcase
from itertools import islice

from closeout.checks.runners.base import Command, Request, Summary
from closeout.checks.runners.flags import Arguments, Flags
from closeout.checks.runners.lines import Lines, Match, executions, labelled, named, tested
from closeout.checks.runners.place import MOST_FOLDERS, Place
from closeout.domain.evidence import Counts

NAME = "unittest"
KIND = "test"
LANGUAGE = "python"
STREAM = "stderr"
FAILURE_LINES = ("FAILED (failures=1)", "FAILED (errors=1)")

FLAGS = Flags(
    neutral="""-v|--verbose -q|--quiet -f|--failfast -b|--buffer -c|--catch --locals --durations=
        -s|--start-directory= -t|--top-level-directory= -p=test*.py -p=test_*.py""",
    filter="-k= -p|--pattern=",
    inert="-h",
)

_USUAL = ("test*.py", "test_*.py")
_MOST_NAMED = 3
"""More test files than this in one folder are stored as `folder/*`, if none is left out."""
_CLOSING = Lines(r"Ran (\d+) tests? in [\d.]+s\n\n?(OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$", "Ran ")
_FAILURE = Lines(
    r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+) \([\w.]+\)|(\w+) \([\w.]+\) \.\.\. (?:FAIL|ERROR)$"
    r"|FAILED \((?:failures|errors|unexpected successes)=\d+",
    "FAIL",
    "ERROR",
    "UNEXPECTED",
)


def request(command: Command) -> Request:
    found = FLAGS.read(command.args)
    place = command.place
    if found.words[:1] in ([], ["discover"]):
        found.shown.insert(0, "discover")
        start, *more = found.words[1:] or [found.last("-s") or "."]
        if more and more[0] not in _USUAL:
            found.add("filter", f"-p={more[0]}")
        pattern = "test_*.py" if "test_*.py" in (found.last("-p"), *more) else "test*.py"
        reach = _discovered(place, place.path(start), pattern)
        return found.request(
            "test", NAME, targets=place.targets([start]), reach=reach, sums_up=True
        )
    paths = labels(found, place)
    reach = [path for path in paths if path.endswith(".py")]
    return found.request("test", NAME, targets=paths, reach=reach, sums_up=True)


def _discovered(place: Place, start: str, pattern: str) -> list[str]:
    """Discovery enters only the folders that are packages."""
    folders, found = [start], list[str]()
    for folder in islice(folders, MOST_FOLDERS):
        names = place.names(folder)
        modules = [name for name in names if name.endswith(".py") and "test" in name]
        taken = [name for name in modules if fnmatchcase(name, pattern)]
        whole = len(taken) > _MOST_NAMED and set(modules) - {"conftest.py"} == set(taken)
        found += (place.path(f"{folder}/{name}") for name in (["*"] if whole else taken))
        below = (place.path(f"{folder}/{name}") for name in names if "." not in name)
        folders += (path for path in below if place.exists(f"{path}/__init__.py"))
    return found


def labels(found: Arguments, place: Place) -> list[str]:
    """The files and folders that dotted names stand for. A name within a file is also a filter."""
    paths = []
    for word in found.words:
        dotted = word.replace(".", "/", 20)
        spellings = [word] if "/" in word or word.endswith(".py") else [f"{dotted}.py", dotted]
        if path := next(filter(place.exists, [*spellings, word]), None):
            paths.append(place.path(path))
            continue
        found.add("filter", word)
        modules = [f"{dotted.rsplit('/', cut)[0]}.py" for cut in (1, 2)]
        paths += [module for module in modules if place.exists(module)]
    return paths


def summaries(text: str) -> list[Summary]:
    return executions(text, _CLOSING, _FAILURE, _read)


def _read(match: Match, since: int, signs: list[Match]) -> Summary:
    said = labelled(match[3] or "")
    failed = said["failures"] + said["errors"] + said["unexpected successes"]
    skipped = said["skipped"] + said["expected failures"]
    counts = Counts(
        passed=max(int(match[1]) - failed - skipped, 0),  # subtests fail one by one
        failed=failed,
        skipped=skipped,
        failures=named(signs) if failed else (),
    )
    # It prints OK only if nothing failed, so an OK after a failure is a test's own print.
    return tested(match, counts, broken=match[2] == "FAILED", whole=match[2] == "OK" and not signs)


def is_result(exit_code: int) -> bool:
    return exit_code in (0, 1, 5)  # 5: it found no test
