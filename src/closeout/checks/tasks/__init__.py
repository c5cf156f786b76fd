"""The tasks that a project defines. Each tool has a module, imported when it is first needed."""

import posixpath
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Protocol, cast

from closeout.checks.programs.wrappers import Wrapped
from closeout.checks.shell.scope import Project
from closeout.checks.shell.world import World
from closeout.checks.tasks import scripts
from closeout.checks.tasks.scripts import script
from closeout.checks.tasks.task import FILES, Task

__all__ = ["FILES", "definitions", "find", "script"]

_MODULES = {
    **{name: name for name in ("make", "just", "mise", "tox", "nox", "pdm", "hatch", "turbo")},
    **dict.fromkeys(["npm", "pnpm", "yarn", "bun"], "packages"),
    **dict.fromkeys(["run-s", "run-p", "npm-run-all"], "run_all"),
    "gmake": "make",
}


class _Tool(Protocol):
    def find(
        self, words: Sequence[str], project: Project, world: World
    ) -> Task | Wrapped | None: ...

    def definitions(self, text: str) -> dict[str, str]:
        """Only of the tools in `FILES`."""


@cache
def _tool(module: str) -> _Tool:
    return cast(_Tool, import_module(f"{__name__}.{module}"))


def find(words: Sequence[str], project: Project, world: World) -> Task | Wrapped | None:
    """What a task tool's command line runs. None if it is no such command."""
    module = _MODULES.get(words[0])
    return _tool(module).find(words, project, world) if module else None


def definitions(path: str, text: str) -> dict[str, str]:
    """Each task's shell text, by name. A shell script defines the one task ""."""
    name = "Makefile" if path.endswith(".mk") else posixpath.basename(path)
    if tools := [_tool(module) for module, names in FILES.items() if name in names]:
        return {task: body for tool in tools for task, body in tool.definitions(text).items()}
    return {"": text} if scripts.options(path, text) is not None else {}
