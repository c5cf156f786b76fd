"""The project's own shell scripts."""

from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks.shell.scope import Project
from closeout.checks.shell.world import World
from closeout.checks.tasks.task import Line, Source, Task, shell_options
from closeout.domain.patterns import regex

SUFFIXES = (".sh", ".bash")
_SHEBANG = regex(r"#! ?\S*?(?:/env (?:-S )?|/)((?:ba|da|z)?sh\b.*)")
_REPORTS_TAP = regex(r"""\b(echo|printf) ["']?not ok""")


def options(path: str, text: str) -> frozenset[str] | None:
    """The shell options with which a file runs by itself; None if it is no shell script."""
    if found := _SHEBANG.match(text[:200]):
        return shell_options(found[1])
    return frozenset() if path.endswith(SUFFIXES) and not text.startswith("#!") else None


def just_written(absolute: str | None, world: World) -> str:
    """The text of a shell script that this very call wrote; empty if there is none."""
    return (absolute and absolute.endswith(SUFFIXES) and world.written(absolute)) or ""


def script(
    path: str, given: frozenset[str] | None, args: Sequence[str], project: Project, world: World
) -> Task | None:
    """`given` has the options of the shell that was asked to run it, if one was."""
    fresh = just_written(project.absolute(project.root, path), world)
    text = fresh or project.read(path)
    rewritten = project.rewritten(world, path)
    chosen = options(path, text or "") if given is None else given
    if chosen is None or (text is None and project.present and not rewritten):
        return None
    task = Source(path, world.shell.cwd, text, rewritten).task("script", (path,), "", args)
    if text is None or (not fresh and project.outdated(world, path)):
        return task
    task = replace(task, defined=True)
    if _REPORTS_TAP.search(text):  # it is a runner itself, so what it prints is its summary
        return task
    line = Line(text, options=chosen, script=f"{project.root}/{path}")
    return task.running(lambda given: [replace(line, arguments=tuple(given))])
