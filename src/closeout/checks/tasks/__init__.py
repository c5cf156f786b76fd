"""The tasks that a project defines, one module per tool."""

import posixpath
from collections.abc import Callable, Sequence

from closeout.checks.programs.wrappers import Wrapped
from closeout.checks.shell.scope import Project
from closeout.checks.shell.world import World
from closeout.checks.tasks import just, make, mise, packages, python, scripts, tox, workspaces
from closeout.checks.tasks.scripts import script
from closeout.checks.tasks.task import Task

__all__ = ["definitions", "find", "script"]

_TOOLS: dict[str, Callable[[Sequence[str], Project, World], Task | Wrapped | None]] = {
    **dict.fromkeys(["npm", "pnpm", "yarn", "bun"], packages.find),
    **dict.fromkeys(["run-s", "run-p", "npm-run-all"], packages.run_all),
    **dict.fromkeys(["make", "gmake"], make.find),
    "turbo": workspaces.turbo,
    "just": just.find,
    "mise": mise.find,
    "tox": tox.find,
    "nox": python.nox,
    "pdm": python.pdm,
    "hatch": python.hatch,
}
_READERS: dict[str, Callable[[str], dict[str, str]]] = {
    "package.json": workspaces.scripts,
    "pyproject.toml": python.definitions,
    "noxfile.py": python.sessions,
    "tox.ini": tox.definitions,
    **dict.fromkeys(make.FILES, make.definitions),
    **dict.fromkeys(just.FILES, just.definitions),
    **dict.fromkeys(map(posixpath.basename, mise.FILES), mise.definitions),
}


def find(words: Sequence[str], project: Project, world: World) -> Task | Wrapped | None:
    """What a task tool's command line runs. None if it is no such command."""
    tool = _TOOLS.get(words[0])
    return tool(words, project, world) if tool else None


def definitions(path: str, text: str) -> dict[str, str]:
    """Each task's shell text, by name. A shell script defines the one task ""."""
    if reader := _READERS.get("Makefile" if path.endswith(".mk") else posixpath.basename(path)):
        return reader(text)
    return {"": text} if scripts.options(path, text) is not None else {}
