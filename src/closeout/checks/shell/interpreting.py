"""Whether a Python or JavaScript program that a call runs may write, as its files stand by then."""

import posixpath
from functools import partial

from closeout.checks.model import INCIDENTAL, NO_WRITES, Writes
from closeout.checks.programs import wrappers
from closeout.checks.programs.code import UNKNOWN_CODE, only_computes
from closeout.checks.shell.scope import Project, Scope
from closeout.checks.shell.values import Vague
from closeout.checks.shell.world import World
from closeout.domain.paths import within_any
from closeout.domain.patterns import regex

_IMPORTING = regex(r"import|require")


def writes_of_code(
    program: str, world: World, scope: Scope, *, inline: str = "", script: str = ""
) -> Writes:
    """In `edit && pytest && python demo.py`, the tests saw the final content if the demo cannot
    write. Without an edit before it that does not matter, and its files are not read."""
    python = bool(wrappers.PYTHON.fullmatch(program))
    edited = any(ran.step.writes.paths or ran.step.writes.anywhere for ran in world.trace)
    if not edited or not (python or program in ("node", "tsx", "bun")):
        return INCIDENTAL
    read = partial(_source, world=world, project=scope.project)
    code = (read(script) or "") if script else inline
    pure = only_computes(code, posixpath.dirname(script), read, python=python)
    return NO_WRITES if pure else INCIDENTAL


def _source(path: str, world: World, project: Project) -> str | None:
    """All the code that a file may hold by now; None if there is no such file."""
    inside = project.inside(world.shell.cwd, path)
    written = world.written(project.absolute(world.shell.cwd, path))
    if written is not None or not inside:
        return written if written != "" else UNKNOWN_CODE
    text = project.read(inside)
    if text is None and project.files.exists(inside) and not project.files.is_dir(inside):
        return UNKNOWN_CODE
    if not project.outdated(world, inside):
        return text
    steps = (ran.step for ran in world.trace)
    editors = [s for s in steps if s.writes.anywhere or within_any(inside, s.writes.paths)]
    if any(step.names not in (("sed",), ("perl",)) for step in editors):
        return UNKNOWN_CODE
    added = [word for step in editors for word in step.words]
    if any(isinstance(word, Vague) or _IMPORTING.search(word) for word in added):
        return UNKNOWN_CODE
    return None if text is None else "\n".join([text, *added])
