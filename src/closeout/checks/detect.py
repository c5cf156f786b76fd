"""The commands with which a project checks itself."""

from collections.abc import Callable, Iterator, Sequence

from closeout.checks import tasks
from closeout.checks.model import Files, NoFiles
from closeout.domain.evidence import Kind

_Finder = Callable[[Files], Iterator[tuple[Kind, str]]]

_NAMES: dict[Kind, tuple[str, ...]] = {
    "test": ("test", "tests"),
    "lint": ("lint", "lint:check", "lint:ci"),
    "typecheck": ("typecheck", "type-check", "check-types", "types", "test:types", "check:types"),
}
_REWRITES = ("--fix", "--write")
_PARTS = ("api", "app", "backend", "client", "frontend", "server", "ui", "web")
_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_LAUNCHERS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run "}
_BY_FILE: tuple[tuple[str, Kind, str], ...] = (
    ("go.mod", "test", "go test ./..."),
    ("go.mod", "lint", "go vet ./..."),
    ("Cargo.toml", "test", "cargo test"),
    (".rspec", "test", "bundle exec rspec"),
    ("phpunit.xml", "test", "vendor/bin/phpunit"),
    ("phpunit.xml.dist", "test", "vendor/bin/phpunit"),
)


def project_checks(files: Files) -> list[tuple[Kind, str]]:
    """Its test, lint and type commands. A task that spans the project comes before the tools."""
    found: list[tuple[Kind, str]] = []
    spanning = [*_tasks(files, tasks.FILES["make"], "make")]
    spanning += _tasks(files, tasks.FILES["just"], "just")
    spanning += _tasks(files, tasks.FILES["mise"], "mise run")
    parts = [_Part(files, name) for name in files.names("") if name in _PARTS]
    tools = [pair for find in _MANIFESTS for pair in _here_or_below(find, files, parts)]
    for kind in _NAMES:
        chosen = [pair for pair in spanning if pair[0] == kind][:1]
        found += chosen or [pair for pair in tools if pair[0] == kind]
    return list(dict.fromkeys(found))


class _Part(NoFiles):
    """A folder such as `backend`, seen as a project. Its lock file may be the root's."""

    def __init__(self, files: Files, name: str) -> None:
        super().__init__(f"{files.root}/{name}")
        self.name = name
        self._files = files

    def read(self, path: str) -> str | None:
        return self._files.read(f"{self.name}/{path}")

    def exists(self, path: str) -> bool:
        shared = path in _MANAGERS or path in _LAUNCHERS
        return self._files.exists(f"{self.name}/{path}") or (shared and self._files.exists(path))

    def names(self, folder: str) -> list[str]:
        return self._files.names(f"{self.name}/{folder}".rstrip("/"))


def _here_or_below(
    find: _Finder, files: Files, parts: Sequence[_Part]
) -> Iterator[tuple[Kind, str]]:
    """A part's command counts where the root has none of that kind for its language."""
    here = list(find(files))
    yield from here
    kinds = {kind for kind, _ in here}
    for part in parts:
        if any(map(part.exists, _MANIFESTS[find])):
            own = ((kind, command) for kind, command in find(part) if kind not in kinds)
            yield from ((kind, f"cd {part.name} && {command}") for kind, command in own)


def _tasks(files: Files, paths: tuple[str, ...], tool: str) -> Iterator[tuple[Kind, str]]:
    for path in paths:
        if not (text := files.read(path)):  # and so the tool's reader is not loaded
            continue
        defined = tasks.definitions(path, text)
        for kind, names in _NAMES.items():
            named = (name for name in names if name in defined)
            name = min(named, key=lambda name: _rewrites(defined[name]), default=None)
            if name and "no test specified" not in defined[name]:  # what `npm init` writes
                yield kind, f"{tool} {name}"


def _rewrites(script: str) -> bool:
    """One that only checks is preferred, since `verify --run` will run it."""
    return any(word.startswith(_REWRITES) for word in script.split())


def _javascript(files: Files) -> Iterator[tuple[Kind, str]]:
    manager = next((tool for lock, tool in _MANAGERS.items() if files.exists(lock)), "npm")
    for kind, command in _tasks(files, ("package.json",), f"{manager} run"):
        short = command == f"{manager} run test" and manager != "bun"
        yield kind, f"{manager} test" if short else command


def _python(files: Files) -> Iterator[tuple[Kind, str]]:
    launcher = next((tool for lock, tool in _LAUNCHERS.items() if files.exists(lock)), "")
    settings = "".join(
        files.read(path) or "" for path in ("pyproject.toml", "setup.cfg", "tox.ini")
    )
    tests = [
        path
        for folder in ("", "tests/", "test/")
        for name in files.names(folder.rstrip("/"))
        if (path := folder + name).endswith(".py") and "test" in name
        if name.startswith(("test_", "conftest")) or name.endswith("_test.py")
    ]
    if "pytest" in settings or files.exists("pytest.ini") or any("conftest" in p for p in tests):
        yield "test", f"{launcher}pytest"
    elif files.exists("manage.py"):
        yield "test", f"{launcher}python manage.py test"
    elif tests and all("unittest" in (files.read(path) or "") for path in tests[:5]):
        folder = tests[0].rpartition("/")[0]
        found_alone = not folder or files.exists(f"{folder}/__init__.py")
        yield (
            "test",
            f"{launcher}python -m unittest" + ("" if found_alone else f" discover -s {folder}"),
        )
    elif tests:
        yield "test", f"{launcher}pytest"
    if "[tool.ruff" in settings or files.exists("ruff.toml") or files.exists(".ruff.toml"):
        yield "lint", f"{launcher}ruff check"
    if "mypy]" in settings or files.exists("mypy.ini"):
        chooses = "\nfiles" in settings + (files.read("mypy.ini") or "")
        yield "typecheck", f"{launcher}mypy" + ("" if chooses else " .")
    elif "[tool.pyright" in settings or files.exists("pyrightconfig.json"):
        yield "typecheck", f"{launcher}pyright"


def _others(files: Files) -> Iterator[tuple[Kind, str]]:
    yield from ((kind, command) for path, kind, command in _BY_FILE if files.exists(path))
    if files.exists("pom.xml"):
        yield "test", "./mvnw test" if files.exists("mvnw") else "mvn test"
    if files.exists("build.gradle") or files.exists("build.gradle.kts"):
        yield "test", "./gradlew test" if files.exists("gradlew") else "gradle test"
    if any(name.endswith((".sln", ".slnx")) for name in files.names("")):
        yield "test", "dotnet test"


_MANIFESTS: dict[_Finder, tuple[str, ...]] = {
    _javascript: ("package.json",),
    _python: ("pyproject.toml", "requirements.txt", "setup.py", "manage.py"),
    _others: ("go.mod", "Cargo.toml", "pom.xml"),
}
"""What makes a folder a project of its own."""
