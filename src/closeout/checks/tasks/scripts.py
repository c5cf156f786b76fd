"""The project's own shell scripts."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks.shell.scope import Project
from closeout.checks.shell.world import World
from closeout.checks.tasks.task import POSIX, Line, Task
from closeout.domain.patterns import regex

_SHEBANG = regex(r"#! ?\S*?(?:/env (?:-S )?|/)(ba|da|z)?sh\b(.*)")
_REPORTS_TAP = regex(r"""\b(echo|printf) ["']?not ok""")


def options(path: str, text: str) -> frozenset[str] | None:
    """The shell options with which a file runs by itself; None if it is no shell script."""
    if found := _SHEBANG.match(text[:200]):
        flags = {"errexit"} if re.search(r" -\w*e", found[2]) else set()
        flags |= {"pipefail"} if "pipefail" in found[2] else set()
        return frozenset(flags | {"ba": frozenset(), "z": {"zsh"}}.get(found[1], POSIX))
    return frozenset() if path.endswith((".sh", ".bash")) and not text.startswith("#!") else None


def script(
    path: str, given: frozenset[str] | None, args: Sequence[str], project: Project, world: World
) -> Task | None:
    """`given` has the options of the shell that was asked to run it, if one was."""
    text, rewritten = project.read(path), project.rewritten(world, path)
    chosen = options(path, text or "") if given is None else given
    if chosen is None or (text is None and project.present and not rewritten):
        return None
    bare = Task("script", (path,), path, "", world.shell.cwd, rewritten=rewritten)
    if text is None or project.outdated(world, path):
        return replace(bare, arguments=tuple(args))
    if _REPORTS_TAP.search(text):  # it is a runner itself, so what it prints is its summary
        return replace(bare, arguments=tuple(args), defined=True)
    line = Line(text, options=chosen, script=f"{project.root}/{path}")
    bare = replace(bare, lines=(line,), defined=True)
    lines = (replace(line, arguments=tuple(args)),)
    return replace(bare, lines=lines, arguments=tuple(args), bare=bare)
