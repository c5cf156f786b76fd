"""The packages of a JavaScript monorepo, and running one script in many of them."""

import json
import posixpath
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from re import MULTILINE, findall, search

from msgspec.structs import replace

from closeout.checks.programs.arguments import anywhere, names, values
from closeout.checks.shell.scope import Project
from closeout.checks.shell.world import World
from closeout.checks.tasks.task import Line, Source, Task, locate, quoted, several, strings, table

_MOST_PACKAGES = 200
_TURBO_VALUED = names("-F --filter --concurrency --output-logs --log-order --log-prefix --ui")
_TURBO_DISPLAY = _TURBO_VALUED | names("--force --no-cache --continue --no-daemon --no-color")


@lru_cache(maxsize=16)
def manifest(text: str | None) -> dict[str, object]:
    try:
        return table(json.loads((text or "{}").removeprefix("\ufeff")))
    except (ValueError, RecursionError):
        return {}


def scripts(text: str | None) -> dict[str, str]:
    found = table(manifest(text), "scripts")
    return {name: body for name, body in found.items() if isinstance(body, str)}


def select(selectors: Sequence[str], root: Source, project: Project) -> list[str] | None:
    """The folders of the packages that are named, or of all. None if that cannot be told."""
    packages = _packages(root, project)
    if not packages or any(search(r"\.\.\.|[\[{!^$]", selector) for selector in selectors):
        return None
    base = posixpath.dirname(root.path)

    def matches(folder: str, selector: str) -> bool:
        name = str(manifest(project.read(f"{folder}/package.json")).get("name"))
        path = posixpath.normpath(posixpath.join(base, selector))
        named = fnmatchcase(name, selector) or fnmatchcase(name.rpartition("/")[2], selector)
        return named or fnmatchcase(folder, path)

    return [p for p in packages if not selectors or any(matches(p, s) for s in selectors)] or None


def _packages(root: Source, project: Project) -> list[str] | None:
    base = posixpath.dirname(root.path)
    listed = manifest(root.text).get("workspaces")
    patterns = strings(table(listed).get("packages") or listed) or []
    if yaml := project.read(posixpath.join(base, "pnpm-workspace.yaml")):
        block = search(r"(?m)^packages:.*\n((?:[ \t#-].*\n?|\n)*)", yaml)
        patterns = findall(r"""^\s*- +['"]?([^'"\s#]+)""", block[1] if block else "", MULTILINE)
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
    return [folder for folder in folders if project.read(f"{folder}/package.json") is not None]


def across(task: Task, selectors: Sequence[str], root: Source, project: Project) -> Task:
    """The task that runs a script in each selected package that has it."""
    folders = select(selectors, root, project) or []
    having = [f for f in folders if task.name in scripts(project.read(f"{f}/package.json"))]
    task = replace(task, options=(*task.options, "workspaces"), together=True)
    if not having or task.unknown:
        return replace(task, unknown=(*task.unknown, *selectors), inert=task.inert or bool(folders))

    def lines(args: Sequence[str]) -> tuple[Line, ...]:
        text = quoted(["npm", "run", task.name, "--", *args])
        return tuple(Line(text, f"{project.root}/{folder}") for folder in having)

    bare = replace(task, lines=lines(()), unknown=tuple(selectors), defined=True)
    return replace(bare, lines=lines(task.arguments), bare=bare)


def turbo(words: Sequence[str], project: Project, world: World) -> Task | None:
    ours = words[1 : words.index("--")] if "--" in words else words[1:]
    flags, operands = anywhere(ours, _TURBO_VALUED)
    wanted = operands[1:] if operands[:1] == ["run"] else operands
    if not wanted:
        return None
    if len(wanted) > 1:
        command = ["turbo", "run", *(word for word in ours if word not in operands)]
        if len(ours) + 1 == len(words):
            return several(command, wanted, world.shell.cwd, together=True)
    root = locate(["package.json"], project.root, project, world)
    selectors = values(flags, "-F", "--filter")
    if project.relative(world.shell.cwd) != "":  # turbo then takes the package that it is in
        selectors = selectors or [project.relative(world.shell.cwd) or "$"]
    task = Task(
        "turbo",
        ("turbo", "run"),
        "turbo.json",
        " ".join(wanted),
        world.shell.cwd,
        arguments=tuple(words[len(ours) + 2 :]),
        unknown=tuple(f"{name}={value}" for name, value in flags if name not in _TURBO_DISPLAY),
        inert=bool(values(flags, "--dry", "--dry-run", "--graph", "--help")),
        complaint=r" ?ERROR +run failed",
    )
    return across(task, selectors, root, project)
