"""A task as its tool would run it, and the search for the file that defines it."""

import posixpath
import shlex
from collections.abc import Iterable, Sequence

from closeout.checks.shell.scope import Project
from closeout.checks.shell.values import Vague
from closeout.checks.shell.world import World
from closeout.domain.record import Record

POSIX = frozenset({"posix"})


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
    """Its flags that we do not understand."""
    environment: tuple[tuple[str, str], ...] = ()
    defined: bool = False
    rewritten: bool = False
    """The call changes its file first."""
    inert: bool = False
    lenient: bool = False
    complaint: str = ""

    @property
    def id(self) -> str:
        return f"{self.file}#{self.name}"


class Source(Record, frozen=True):
    """A file that defines tasks."""

    path: str
    directory: str | None
    text: str | None = None
    rewritten: bool = False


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


def quoted(words: Iterable[str]) -> str:
    """As shell text. A word that is not known stays so."""
    return " ".join('"$unknown"' if isinstance(w, Vague) else shlex.quote(w) for w in words)


def several(
    command: Sequence[str], names: Iterable[str], cwd: str | None, *, together: bool = False
) -> Task:
    lines = tuple(Line(quoted([*command, name])) for name in names)
    return Task(command[0], (command[0],), "", " ".join(names), cwd, lines, together)


def table(data: object, *keys: str) -> dict[str, object]:
    """The mapping at these keys in a parsed file; empty if the file has something else there."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def strings(data: object) -> list[str] | None:
    """A string or a list of them, as a list."""
    items = data if isinstance(data, list) else [data]
    texts = [item for item in items if isinstance(item, str)]
    return texts if len(texts) == len(items) else None


def toml(text: str | None) -> dict[str, object]:
    import tomllib

    try:
        return tomllib.loads(text or "")
    except (ValueError, RecursionError):
        return {}
