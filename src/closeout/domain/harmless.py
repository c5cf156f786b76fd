"""The changes that outdate nothing: a check's own artifacts, and a scratch script removed."""

import re
from posixpath import splitext

_OUTPUT_FOLDERS = frozenset(
    ["_build", "artifacts", "build", "coverage", "dist", "htmlcov", "obj", "out", "output", "playwright-report", "reports", "target", "test-reports", "test-results", "testresults"]
)
# What people write, and so what a check may read rather than produce.
_SOURCE = frozenset(
    [".bash", ".c", ".cc", ".cfg", ".cjs", ".cpp", ".cs", ".css", ".cts", ".env", ".go", ".gradle", ".h", ".hpp", ".ini", ".java", ".js", ".json", ".jsx", ".kt", ".mjs", ".mts", ".php", ".py", ".pyi", ".rb", ".rs", ".scss", ".sh", ".snap", ".sql", ".svelte", ".swift", ".toml", ".ts", ".tsx", ".vue", ".yaml", ".yml"]
)
_REPORT = re.compile(r"report|result|coverage|junit|\.(log|out|lcov|prof|tap|trx)$", re.IGNORECASE)
_SCRIPT = (".py", ".js", ".mjs", ".cjs", ".sh", ".bash")
_DISCOVERED = re.compile(
    r"^[._]|(^|[._-])(tests?|spec|config|conf|setup|settings)([._-]|$)|^test|customize$|file$"
    r"|^(conftest|manage|index|main|app|server|wsgi|asgi|tasks|dodo|build|configure|run)$",
    re.IGNORECASE,
)


def looks_like_output(path: str) -> bool:
    *folders, name = path.lower().split("/")
    if not _OUTPUT_FOLDERS.isdisjoint(folders):
        return True
    extension = splitext(name)[1]
    return bool(_REPORT.search(name)) and (extension not in _SOURCE or extension == ".json")


def may_be_artifact(path: str, *, created_by_build: bool) -> bool:
    """Whether an untracked file that only a check can have written is one of its own."""
    return created_by_build or looks_like_output(path) or splitext(path)[1].lower() not in _SOURCE


def scratch_name(path: str) -> str | None:
    """The name by which other files would mention it, if it can be a scratch script."""
    stem, extension = splitext(path)
    if "/" in path or extension not in _SCRIPT or _DISCOVERED.search(stem):
        return None
    return stem
