"""The packages of a JavaScript monorepo, and running one script in many of them."""

import json
import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from msgspec.structs import replace

from closeout.checks.shell.scope import Project
from closeout.checks.tasks.tables import strings, table
from closeout.checks.tasks.task import Line, Source, Task, quoted

_MOST_PACKAGES = 200


@lru_cache(maxsize=16)
def manifest(text: str | None) -> dict[str, object]:
    try:
        return table(json.loads((text or "{}").removeprefix("\ufeff")))
    except (ValueError, RecursionError):
        return {}


def scripts(text: str | None) -> dict[str, str]:
    found = table(manifest(text), "scripts")
    return {name: body for name, body in found.items() if isinstance(body, str)}


def select(
    tool: str, selectors: Sequence[str], root: Source, project: Project, itself: bool = False
) -> list[str] | None:
    """The folders of the packages that are named, or of all, with the root `itself` as one of them.

    None if that cannot be told.
    """
    folders = packages(root, project)
    if not folders or any(re.search(r"\.\.\.|[\[{!^$]", selector) for selector in selectors):
        return None
    base = posixpath.dirname(root.path)

    def matches(folder: str, selector: str) -> bool:
        if folder == base and (tool == "npm" or selector in (".", "./**")):
            return True
        name = str(manifest(_text_in(folder, project)).get("name"))
        path = posixpath.normpath(posixpath.join(base, selector))
        unscoped = tool == "pnpm" and fnmatchcase(name.rpartition("/")[2], selector)
        return (
            fnmatchcase(name, selector)
            or unscoped
            or (folder != base and fnmatchcase(folder, path))
        )

    folders = [base, *folders] if itself else folders
    return [f for f in folders if not selectors or any(matches(f, s) for s in selectors)] or None


def packages(root: Source, project: Project) -> list[str] | None:
    base = posixpath.dirname(root.path)
    listed = manifest(root.text).get("workspaces")
    patterns = strings(table(listed).get("packages") or listed) or []
    if yaml := project.read(posixpath.join(base, "pnpm-workspace.yaml")):
        block = re.search(r"(?m)^packages:.*\n((?:[ \t#-].*\n?|\n)*)", yaml)
        patterns = re.findall(r"""(?m)^\s*- +['"]?([^'"\s#]+)""", block[1] if block else "")
    folders = []
    for pattern in patterns:
        path = posixpath.normpath(posixpath.join(base, pattern))
        parent, last = posixpath.split(path)
        if "*" in parent or last == "**" or pattern.startswith("!"):
            return None
        entries = [name for name in project.files.names(parent) if fnmatchcase(name, last)]
        folders += [posixpath.join(parent, name) for name in sorted(entries)]
    if len(folders) > _MOST_PACKAGES:
        return None
    return [folder for folder in folders if _text_in(folder, project) is not None]


def _text_in(folder: str, project: Project) -> str | None:
    return project.read(posixpath.join(folder, "package.json"))


def across(
    task: Task, selectors: Sequence[str], root: Source, project: Project, itself: bool = False
) -> Task:
    """The task that runs a script in each selected package that has it."""
    folders = select(task.label[0], selectors, root, project, itself) or []
    having = [f for f in folders if task.name in scripts(_text_in(f, project))]
    task = replace(task, options=(*task.options, "workspaces"), together=True)
    if not having or task.unknown:
        return replace(task, unknown=(*task.unknown, *selectors), inert=task.inert or bool(folders))

    def lines(args: Sequence[str]) -> list[Line]:
        tool = "yarn" if task.label[0] == "yarn" else "npm"  # the others run a script as npm does
        text = quoted([tool, "run", task.name, *["--"] * (tool == "npm"), *args])
        return [Line(text, f"{project.root}/{folder}") for folder in having]

    return replace(task, unknown=tuple(selectors), defined=True).running(lines)
