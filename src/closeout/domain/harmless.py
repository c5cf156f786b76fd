"""The changes that outdate nothing: a check's own artifacts, and a scratch script removed."""

import re
from posixpath import splitext

_OUTPUT_FOLDER = re.compile(
    r"(^|/)(_?build|artifacts|coverage|dist|htmlcov|obj|out|output|target|reports"
    r"|playwright-report|test-?(reports|results))/",
    re.IGNORECASE,
)
# What people write, and so what a check may read rather than produce.
_SOURCE = re.compile(
    r"\.(bash|c|cc|cfg|cpp|cs|s?css|env|go|gradle|h|hpp|ini|java|[cm]?[jt]sx?|json|kt|php|pyi?|rb"
    r"|rs|sh|snap|sql|svelte|swift|toml|vue|ya?ml)$",
    re.IGNORECASE,
)
_REPORT = re.compile(r"report|result|coverage|junit|\.(log|out|lcov|prof|tap|trx)$", re.IGNORECASE)
_SCRIPT = (".py", ".js", ".mjs", ".cjs", ".sh", ".bash")
_DISCOVERED = re.compile(
    r"^[._]|(^|[._-])(tests?|spec|config|conf|setup|settings)([._-]|$)|^test|customize$|file$"
    r"|^(conftest|manage|index|main|app|server|wsgi|asgi|tasks|dodo|build|configure|run)$",
    re.IGNORECASE,
)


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
