"""A command's `Check`: what it asks, in a form that can be stored.

No word of a command is kept unless it is on an allow-list or is a path in the workspace.
"""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from closeout.checks.model import joined
from closeout.checks.programs import effects, filters, wrappers
from closeout.checks.programs.arguments import names
from closeout.checks.runners import registry
from closeout.checks.runners.base import Request, Runner
from closeout.checks.shell.scope import Project
from closeout.checks.shell.values import spelt
from closeout.checks.shell.world import World
from closeout.domain.evidence import Check, Kind
from closeout.domain.patterns import regex
from closeout.domain.record import digest

_NEUTRAL = regex(
    r"""CI|TERM|COLUMNS|LINES|LANG|LC_\w+|(NO|FORCE|PY|CARGO_TERM|CLI)_?COLORS?|(GIT_)?PAGER
    |PYTHON(UNBUFFERED|DONTWRITEBYTECODE|IOENCODING|UTF8|FAULTHANDLER)|RUST_(BACKTRACE|LOG)
    |NODE_NO_WARNINGS|DEBIAN_FRONTEND|OLDPWD|local\ .*|!""",
    re.VERBOSE,
)
_SELECTING = regex(
    r"SKIP|ONLY|FILTER|EXCLUDE|IGNORE|SELECT|SHARD|GREP|PATTERN|DRY|MAKEFLAGS|^npm_config_"
    r"|(^|_)(FAST|QUICK|SHORT|SMOKE|TESTS?|SPECS?|TAGS?|MARKERS?|SUITE)$|^(FAST|QUICK|NO_TEST)"
    r"|^PYTHONOPTIMIZE$"  # it leaves out `assert`
)
_ARGUMENTS = regex(r"ADDOPTS|ARGS|GOFLAGS")
_IMPORT_PATHS = ("PYTHONPATH", "NODE_PATH")
_INHERITED = regex(r"\$\$\{\w+PATH:\+[^}]*\}+|\$(PYTHON|NODE_)PATH\b")
_KINDS: dict[Kind, re.Pattern[str]] = {
    "typecheck": regex(r"type-?checks?|check-?types?|types|typing|tsc|mypy|pyright"),
    "lint": regex(r"(es|ox|style)?lint|clippy|ruff|vet|flake8|pylint|shellcheck"),
    "build": regex(r"build|compile|bundle"),
    "test": regex(r"(run[-_]?|unit|py)?tests?|specs?|e2e|jest|vitest|py\d+"),
}
_WORDS = names(
    """run exec install add sync ci test tests lint build check fmt format fix all unit integration
    e2e types typecheck type dev start up compose coverage cov verify watch clean generate status
    diff docs smoke default mod tidy -c -e -f -q -r -n -s -d -x -l -m --check --exit-code --quiet
    npm pnpm yarn bun make just mise turbo tox nox hatch pdm sh bash python python3 pip git docker
    podman ssh go cargo curl deno apt-get flake8 pylint shellcheck pre-commit cmake gcc rake
    source vite next astro"""
)
_PROGRAMS = effects.PROGRAMS | filters.PROGRAMS | wrappers.PROGRAMS
_PROGRAMS |= {name for names in registry.PROGRAMS.values() for name in names}
_MOST_WORDS = 10


@lru_cache(maxsize=256)
def kind_of(name: str, *, program: bool = False) -> Kind:
    """What a task is for, to judge by its name: `test:unit`, `run-lint.sh`.

    A program is judged by its whole name alone, since its output will tell better.
    """
    stem = posixpath.splitext(posixpath.basename(name).lower())[0]
    words = re.split(r"[-_: ]", stem)
    for word in (stem,) if program else (stem, words[0], words[-1]):
        if word in ("setup", "install", "clean", "gen", "generate", "watch"):
            break
        for kind, pattern in _KINDS.items():
            if pattern.fullmatch(word):
                return kind
    return "other"


def environment(world: World) -> dict[str, str]:
    """The variables that the call has set for the programs that it starts."""
    shell = world.shell
    return {name: spelt(shell.variables.get(name, (f"${name}",))) for name in shell.exported}


class Namer:
    """Names the commands that start in one world."""

    def __init__(self, project: Project, world: World) -> None:
        self.project = project
        self.world = world
        self._written: frozenset[str] | None = None

    def digests(self, words: Collection[str]) -> tuple[str, ...]:
        salt = self.project.salt
        return tuple(sorted({digest(word, salt=salt) for word in words})) if words else ()

    def hidden(self, word: str) -> str:
        return "#" + digest(word, salt=self.project.salt)[:6]

    def conventional(self, name: str) -> str:
        return name if _WORDS.issuperset(re.split(r"(?<=\w)[-_:]", name)) else self.hidden(name)

    def is_place(self, path: str) -> bool:
        """Whether it is a real path, or stands as `folder/*` for the files of one."""
        return self.real(path.removesuffix("*").rstrip("/"))

    def real(self, path: str) -> bool:
        """Whether a path in the workspace names something, and so is no secret."""
        if not path or self.project.files.exists(path):
            return True
        if self._written is None:
            self._written = joined([ran.step.writes for ran in self.world.trace]).paths
        return path in self._written

    def directory(self, absolute: str | None) -> str | None:
        inside = self.project.relative(absolute)
        if inside is None or self.world.shell.lost:
            return None
        return inside if self.real(inside) or not self.project.present else None

    def shown(self, word: str) -> str:
        if word in _WORDS or word in _PROGRAMS:
            return word
        path = self.project.inside(self.world.shell.cwd, word) if 0 < len(word) < 200 else None
        return (path or ".") if path is not None and self.real(path) else self.hidden(word)

    def label(self, start: Iterable[str], words: Sequence[str]) -> str:
        more = ["…"] * (len(words) > _MOST_WORDS)
        return " ".join([*start, *map(self.shown, words[:_MOST_WORDS]), *more])

    def surroundings(self, *, understood: bool) -> tuple[list[str], str, tuple[str, ...]]:
        """The variables that may leave something out, `Check.setting` and `Check.variables`."""
        shell = self.world.shell
        if not (shell.exported or shell.launchers):
            return [], "", ()
        selecting: list[str] = []
        rest: list[str] = []
        for name, value in sorted(environment(self.world).items()):
            if _NEUTRAL.fullmatch(name):
                continue
            narrows = bool(_SELECTING.search(name) or (not understood and _ARGUMENTS.search(name)))
            if name in _IMPORT_PATHS:
                narrows = self.imports_other_code(value)
            (selecting if narrows and value else rest).append(f"{name}={value}")
        others = [*rest, *shell.launchers]
        setting = digest(*others, salt=self.project.salt) if others else ""
        return selecting, setting, self.digests(selecting + rest)

    def imports_other_code(self, value: str) -> bool:
        """Whether a folder outside comes before the project's code, for which it could stand in."""
        own = "src" if self.project.files.is_dir("src") else ""
        for entry in _INHERITED.sub(":", value).split(":"):
            if entry and "-packages" not in entry:
                folder = self.project.inside(self.world.shell.cwd, entry)
                if folder in (own, None):
                    return folder is None
        return False

    def of_program(
        self, words: Sequence[str], kind: Kind = "other", given: str = "", *, labelled: bool = True
    ) -> Check:
        selecting, setting, variables = self.surroundings(understood=False)
        return Check(
            digest("program", *words, given, salt=self.project.salt),
            self.label((), words) if labelled else "",
            kind,
            directory=self.directory(self.world.shell.cwd),
            filters=self.digests(selecting),
            setting=setting,
            variables=variables,
        )

    def of_runner(self, runner: Runner, request: Request) -> Check:
        project, cwd = self.project, self.world.shell.cwd
        if request.directory:
            cwd = project.absolute(cwd, request.directory)
        named: set[str] = set()
        real = outside = 0
        for target in request.targets:
            absolute = project.absolute(cwd, target)
            path = project.relative(absolute)
            if path is None:
                outside += absolute is not None
            elif self.is_place(path):
                real += 1
                named.add(path)
            else:
                named.add(self.hidden(path))
        directory = None if 0 < outside == len(request.targets) else self.directory(cwd)
        if 0 < real == len(request.targets) and cwd and project.relative(cwd) is None:
            directory = self.directory(project.root)  # `cd .. && pytest app`
        targets = tuple(sorted(named))
        inside = {project.inside(cwd, path) for path in request.reach if directory is not None}
        reach = [path for path in inside if path is not None and self.is_place(path)]
        selecting, setting, variables = self.surroundings(understood=True)
        program = request.program.split()
        flags = [flag for flag in dict.fromkeys(request.shown) if flag not in program]
        label = [request.program, *flags, *[name or "." for name in targets[:_MOST_WORDS]]]
        return Check(
            digest("runner", request.program, salt=project.salt),
            " ".join(label),
            request.kind,
            runner.NAME,
            runner.LANGUAGE,
            directory,
            self.digests(request.options),
            targets,
            self.digests([*request.filters, *selecting]),
            tuple(sorted(reach)),
            setting,
            variables=variables,
            stricter=self.digests(request.stricter),
        )
