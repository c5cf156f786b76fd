"""How many tests `node --test` must find, where its files leave no doubt.

`grep -E '^# (pass|fail)'` hides the count of cancelled tests. It is 0 if all the others add up.
"""

import posixpath
from collections.abc import Sequence

from closeout.checks.runners.place import MOST_FOLDERS, Place
from closeout.domain.patterns import regex

_MOST_FILES = 200
_SCRIPT = regex(r"\.[cm]?[jt]s$")
_FOUND = regex(r"(?:^|/)test/|(?:^|/)test[-.][^/]*$|[-_.]test\.\w+$")
_DECLARATION = regex(r"(?<![\w$/])(?<!/\.)(?:test|it)(?:\.\w+)?\(")
# No `after`: when it fails in a suite, that shows in no count.
_STATEMENT = regex(
    r"(?P<test>(?:test|it)(?:\.\w+)?\()|(?P<group>(?:describe|suite)\()"
    r"|(?:before|beforeEach|afterEach|require)\(|(?:import|const|let|var|async|function|class)\b"
    r"|[]})'\"*]|/[/*]"
)


def count(place: Place, targets: Sequence[str]) -> int | None:
    """None if a test may be declared in a loop or by a function, or a file may be missed."""
    paths = list(targets) or _search(place)
    if not paths or len(paths) > _MOST_FILES:
        return None
    sizes = [_declared(place.read(path)) for path in paths]
    return sum(sizes) if all(sizes) else None


def _search(place: Place) -> list[str]:
    """What any version takes by default; nothing if there are too many folders."""
    found, folders = [], [""]
    for searched, folder in enumerate(folders):
        if searched == MOST_FOLDERS:
            return []
        for name in set(place.names(folder)) - {"node_modules", ".git"}:
            path = posixpath.join(folder, name)
            if place.files.is_dir(place.inside(path) or ""):
                folders.append(path)
            elif _SCRIPT.search(name) and _FOUND.search(path):
                found.append(path)
    return found


def _declared(source: str) -> int:
    """0 unless each test begins a line, within nothing but suites, to judge by the indentation."""
    tests, outer = 0, None
    for line in filter(str.strip, source.splitlines()):
        text = line.lstrip()
        depth, declared = len(line) - len(text), len(_DECLARATION.findall(text))
        if outer is not None and depth > outer:
            if declared:
                return 0
        elif (statement := _STATEMENT.match(text)) and declared == bool(statement["test"]):
            tests += declared
            outer = None if statement["group"] else depth
        else:
            return 0
    return tests
