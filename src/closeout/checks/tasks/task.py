"""A task as its tool would run it, and what the tools' modules share to make one."""

import posixpath
import re
import shlex
from collections.abc import Callable, Container, Iterable, Sequence

from msgspec.structs import replace

from closeout.checks.programs.arguments import Flags
from closeout.checks.shell.scope import Project
from closeout.checks.shell.steps import Excuse
from closeout.checks.shell.values import Vague
from closeout.checks.shell.world import World
from closeout.domain.record import Record

POSIX = frozenset({"posix"})
FILES = {
    "packages": ("package.json",),
    "make": ("Makefile", "GNUmakefile", "makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "mise": ("mise.toml", ".mise.toml"),
    "tox": ("tox.ini",),
    "nox": ("noxfile.py",),
    "pdm": ("pyproject.toml",),
    "hatch": ("pyproject.toml",),
}
"""By each tool's module, the files that define its tasks."""


class Line(Record, frozen=True):
    """Shell text that is given a shell of its own."""

    text: str
    directory: str = ""
    ignored: bool = False
    """Its failure does not stop the task."""
    options: frozenset[str] = POSIX
    script: str = ""
    arguments: tuple[str, ...] = ()


class Task(Record, frozen=True):
    family: str
    """Tools of one family run the same task under the same name."""
    label: tuple[str, ...]
    file: str
    """Where it is defined. Empty for a mere list of tasks, as in `make lint test`."""
    name: str
    directory: str | None
    """Absolute."""
    lines: tuple[Line, ...] | None = None
    """None if its body is not known."""
    together: bool = False
    """The lines may overlap, or go on after one has failed."""
    keeps_going: bool = False
    """They do go on, and never overlap."""
    failure: int | None = None
    """The tool's exit code when a line fails, if not that line's own."""
    arguments: tuple[str, ...] = ()
    bare: "Task | None" = None
    """The same task without its arguments."""
    options: tuple[str, ...] = ()
    """The tool's flags that ask another question."""
    unknown: tuple[str, ...] = ()
    """Its flags and variables that we do not understand."""
    environment: tuple[tuple[str, str], ...] = ()
    defined: bool = False
    rewritten: bool = False
    """The call changes its file first."""
    inert: bool = False
    lenient: bool = False
    """These two are as in a `Manner`."""
    complaint: str = ""
    excuse: Excuse | None = None
    """These two are as in a `Step`."""

    @property
    def id(self) -> str:
        return f"{self.file}#{self.name}"

    def running(self, lines: Callable[[Sequence[str]], Iterable[Line] | None]) -> "Task":
        """With a body, given its lines for some arguments; None if they are not known."""

        def given(arguments: Sequence[str]) -> Task:
            found = lines(arguments)
            return replace(self, lines=None if found is None else tuple(found))

        return replace(given(self.arguments), bare=given(())) if self.arguments else given(())


class Source(Record, frozen=True):
    """A file that defines tasks."""

    path: str
    directory: str | None
    text: str | None = None
    rewritten: bool = False

    def task(self, family: str, label: tuple[str, ...], name: str, args: Iterable[str]) -> Task:
        where = self.directory
        return Task(
            family, label, self.path, name, where, arguments=tuple(args), rewritten=self.rewritten
        )


def locate(
    names: Sequence[str], cwd: str | None, project: Project, world: World, *, upwards: bool = True
) -> Source:
    """The nearest file of one of these names. If there is none, the first name, without text."""
    start = folder = project.relative(cwd)
    while folder is not None:
        for name in names:
            path = posixpath.normpath(posixpath.join(folder, name))
            if (text := project.read(path)) is not None:
                text = None if project.outdated(world, path) else text
                where = project.absolute(project.root, folder or ".")
                return Source(path, where, text, project.rewritten(world, path))
        folder = posixpath.dirname(folder) if folder and upwards else None
    path = posixpath.join(start or "", names[0])
    return Source(path, cwd, rewritten=project.rewritten(world, path))


def at_dashes(words: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """The words before `--`, and those after it."""
    at = words.index("--") if "--" in words else len(words)
    return words[:at], words[at + 1 :]


def undashed(args: Sequence[str]) -> Sequence[str]:
    """For a tool that drops the `--` before a task's arguments."""
    return args[1:] if args and args[0] == "--" else args


def unknown(
    flags: Flags, known: Container[str], world: World, variables: str = ""
) -> tuple[str, ...]:
    """The other flags, and the variables set that match a pattern: they steer the tool too."""
    steering = (
        name for name in world.shell.exported if variables and re.fullmatch(variables, name)
    )
    return (*(f"{flag}={value}" for flag, value in flags if flag not in known), *sorted(steering))


def shell_options(invocation: str) -> frozenset[str]:
    """The options of a shell that is started like this: `bash -eo pipefail`."""
    options = set() if "bash" in invocation else {"zsh"} if "zsh" in invocation else set(POSIX)
    if re.search(r"""[ '"]-\w*e|errexit""", invocation):
        options.add("errexit")
    if "pipefail" in invocation:
        options.add("pipefail")
    return frozenset(options)


def quoted(words: Iterable[str]) -> str:
    """As shell text. A word that is not known stays so."""
    return " ".join('"$unknown"' if isinstance(w, Vague) else shlex.quote(w) for w in words)


def filled(command: str, args: Sequence[str], name: str = "args") -> str | None:
    """A command with `{args}` or `{args:default}` filled in; None if it has other fields."""
    field = rf"\{{{name}(?::([^{{}}]*))?\}}"
    if "{" in re.sub(field, "", command):
        return None
    return re.sub(field, lambda found: quoted(args) or found[1] or "", command)


def lines_of(commands: Iterable[str], args: Sequence[str]) -> list[Line] | None:
    """For commands with `{args}`, whose failure a leading `- ` excuses."""
    lines = []
    for command in commands:
        if (text := filled(command, args)) is None:
            return None
        lines.append(Line(text.removeprefix("- "), ignored=text.startswith("- ")))
    return lines


def several(
    command: Sequence[str],
    tasks: Sequence[Sequence[str]],
    cwd: str | None,
    *,
    together: bool = False,
) -> Task:
    """One call that runs several tasks, each a name and any arguments."""
    lines = tuple(Line(quoted([*command, *words])) for words in tasks)
    name = " ".join(word for words in tasks for word in words)
    return Task(command[0], (command[0],), "", name, cwd, lines, together)
