"""What a path alone says: whose test file it is, and whether a runner would look there."""

import re

from closeout.domain.evidence import Language
from closeout.domain.patterns import regex

_SUFFIXES: dict[Language, str] = {
    "python": "py pyi",
    "javascript": "js jsx mjs cjs ts tsx mts cts",
    "go": "go",
    "rust": "rs",
    "java": "java kt",
    "ruby": "rb",
    "php": "php",
    "dotnet": "cs fs vb",
}
_LANGUAGES = {suffix: name for name, listed in _SUFFIXES.items() for suffix in listed.split()}

_TEST_NAMES: dict[Language, re.Pattern[str]] = {
    "python": regex(r"(test_.*|.*_test|tests)\.py"),
    "javascript": regex(r"(.+[.](test|spec)|.+[_-]test|test)\.\w+"),
    "go": regex(r"[^_.].*_test\.go"),
    "java": regex(r"(Test.*|.*Tests?|.*TestCase)\.\w+"),
    "ruby": regex(r"(.+_(spec|test)|test_(?!helper).+)\.rb"),
    "php": regex(r".+Test\.php"),
    "dotnet": regex(r".+Tests?\.\w+"),
}
_FOREIGN = regex(
    r"/(node_modules|bower_components|_?vendor|third[_-]party|site-packages|\.?venv|\.tox)/"
)
_NEVER_RUN = regex(
    r"/(_*(test[_-]?)?fixtures?_*|test-?data|__mocks__|__snapshots__|[^/]*\{\{[^/]*"
    r"|dist|\.[^/]+|[^/]+\.egg(-info)?)/"
    r"|/(test_data|target|obj)/(?!test_[^/]*\.py$)"  # unless it is named after the code under test
)
_SELDOM_RUN = regex(r"/(examples?|samples?|templates?|build)/")
_TEST_FOLDER = regex(r"/(tests?|__tests__|specs?|testing|e2e)/")
_FAKE = regex(r"mock|stub|fake|dummy|conftest", re.IGNORECASE)
_HELPER = regex(
    r"(^|[/._-])(helpers?|utils?|support|setup|teardown|common|mocks?|config|d)[/.]|(^|/)_[^_]",
    re.IGNORECASE,
)
_PYTHON_SET_UP = ("conftest.py", "sitecustomize.py", "usercustomize.py")
_JAVASCRIPT_SET_UP = regex(
    r"(jest|vitest|mocha|bun|tests?|spec)[._-]?(setup|preload|init|mocks?)"
    r"|setup[._-]?(test|jest|vitest|mock|file|env)"
)
_CHECK_PROGRAM = regex(
    r"((.*/)?(scripts?|bin|ci|tools|tests?|checks?)/)?([\w-]*[_.-]|run|self)?"
    r"(tests?|checks?|verif|validat|lint|smoke|sanity|e2e|ci\b|accept|assert|audit|grade)[\w.-]*"
    r"|(tests?|checks?)/[^/]+"
)


def language_of(path: str) -> Language | None:
    return _LANGUAGES.get(path.rpartition(".")[2])


def is_foreign(path: str) -> bool:
    """It is somebody else's code."""
    return _FOREIGN.search(f"/{path}") is not None


def is_never_run(path: str) -> bool:
    """It lies among fixtures, or built, hidden or foreign files."""
    if path.endswith(".go"):  # `go test ./...` enters every folder but these
        return is_foreign(path) or re.search(r"/testdata/|/[_.]", f"/{path}") is not None
    return is_foreign(path) or _NEVER_RUN.search(_outside_packages(path)) is not None


def is_set_aside(path: str) -> bool:
    """A full run need not include it, though some do: it may be an example or a template."""
    seldom = not path.endswith(".go") and _SELDOM_RUN.search(_outside_packages(path))
    return bool(seldom) or is_never_run(path)


def _outside_packages(path: str) -> str:
    """A Java package may well be called `example` or `fixtures`."""
    return "/" + path.partition("src/test/java/")[0].partition("src/test/kotlin/")[0]


def in_test_folder(path: str) -> bool:
    return _TEST_FOLDER.search(f"/{path}") is not None


def is_test_side(path: str) -> bool:
    """It is a test, lies among tests, or is named like a fake."""
    return in_test_folder(path) or has_test_name(path) or _FAKE.search(path) is not None


def has_test_name(path: str) -> bool:
    """Its language's runners would take it for a test file, wherever it lies."""
    folder, _, name = path.rpartition("/")
    match language_of(name):
        case None:
            return False
        case "rust":
            return folder.rpartition("/")[2] == "tests"
        case "java" if "src/test/" not in path:
            return False
        case "javascript" if not _TEST_NAMES["javascript"].fullmatch(name):
            # Mocha and node run what is in `test`, and Jest what is below `__tests__`.
            below = f"/{path}".partition("/__tests__/")[2]
            inside = name if folder.rpartition("/")[2] == "test" else below
            return bool(inside) and not _HELPER.search(inside)
        case "javascript" if folder.rpartition("/")[2] in ("scripts", "tools", "bin"):
            return ".test." in name or ".spec." in name  # `scripts/test.js` starts the runner
        case language:
            return _TEST_NAMES[language].fullmatch(name) is not None


def is_check_program(path: str) -> bool:
    """By its name and place, it may be a check that is run as a script."""
    scripted = language_of(path) in ("python", "javascript")
    return scripted and _CHECK_PROGRAM.fullmatch(path) is not None


def is_set_up(path: str) -> bool:
    """By its name, it is loaded before the tests."""
    folder, _, name = path.rpartition("/")
    if language_of(name) != "javascript":
        return name in _PYTHON_SET_UP
    is_the_roots = not folder and name.startswith(("setup.", "preload."))
    return is_the_roots or _JAVASCRIPT_SET_UP.search(name.lower()) is not None


def is_test_file(path: str) -> bool:
    return has_test_name(path) and not is_set_aside(path)


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def folders_above(path: str) -> list[str]:
    """The folders that hold a path, nearest first, down to "" for the root."""
    folders = []
    while path:
        path = folder_of(path)
        folders.append(path)
    return folders
