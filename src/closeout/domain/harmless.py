"""The changes that outdate nothing: a check's own artifacts, and a scratch script removed."""

import re
from posixpath import splitext

from closeout.domain.patterns import regex

_OUTPUT_FOLDER = regex(
    r"(^|/)(_?build|artifacts|coverage|dist|htmlcov|obj|out|output|target|reports"
    r"|playwright-report|test-?(reports|results))/",
    re.IGNORECASE,
)
# What people write, and so what a check may read rather than produce.
_SOURCE = regex(
    r"\.(bash|c|cc|cfg|cpp|cs|s?css|env|go|gradle|h|hpp|ini|java|[cm]?[jt]sx?|json|kt|php|pyi?|rb"
    r"|rs|sh|snap|sql|svelte|swift|toml|vue|ya?ml)$",
    re.IGNORECASE,
)
_REPORT = regex(r"report|result|coverage|junit|\.(log|out|lcov|prof|tap|trx)$", re.IGNORECASE)
_SCRIPT = (".py", ".js", ".mjs", ".cjs", ".sh", ".bash")
_DISCOVERED = regex(
    r"^[._]|(^|[._-])(tests?|spec|config|conf|setup|settings)([._-]|$)|^test|customize$|file$"
    r"|^(conftest|manage|index|main|app|server|wsgi|asgi|tasks|dodo|build|configure|run)$",
    re.IGNORECASE,
)
_LOCK = regex(r"(^|/)([\w-]+\.lockb?|package-lock\.json|pnpm-lock\.yaml|go\.sum)$")
_PROGRAM = regex(r"(^|/)(\.?bin|Scripts)/[^/]+$")

SCRIPT_MENTION = (
    r"""{}\.(py|[cm]?js|(ba)?sh)\b|["'`/]{}["'`.:]|(-[mpr]|\b(from|node|sh|source))[ \t]+\.*{}"""
    r"|\bimport\b[ \t(\w.,]{0,200}{}"
)
"""How a file refers to a script, with `{}` for its name: `debug` alone is only a word."""


def is_lock_file(path: str) -> bool:
    return _LOCK.search(path) is not None


def is_log(path: str) -> bool:
    return path.endswith((".log", ".out", ".txt"))


def is_program(path: str) -> bool:
    """It lies where installed programs do."""
    return _PROGRAM.search(path) is not None


def may_steer_checks(path: str) -> bool:
    """It is code or a setting, rather than something that a run leaves behind."""
    name = path.rpartition("/")[2]
    written = _SOURCE.search(name) and not _REPORT.search(name)
    return bool(written) or name.startswith(".env") or is_program(path)


def looks_like_output(path: str) -> bool:
    name = path.rpartition("/")[2]
    is_report = _REPORT.search(name) and (name.endswith(".json") or not _SOURCE.search(name))
    return bool(is_report or _OUTPUT_FOLDER.search(path))


def may_be_artifact(path: str, *, created_by_build: bool) -> bool:
    """Whether an untracked file that only a check can have written is one of its own."""
    return created_by_build or looks_like_output(path) or not _SOURCE.search(path)


def scratch_name(path: str) -> str | None:
    """The name by which other files would mention it, if it can be a scratch script."""
    stem, extension = splitext(path)
    if "/" in path or extension not in _SCRIPT or _DISCOVERED.search(stem):
        return None
    return stem
