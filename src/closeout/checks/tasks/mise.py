"""The tasks of mise, in its configuration or as files."""

import posixpath
import re
from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from closeout.checks.identity import kind_of
from closeout.checks.programs.arguments import leading, names, values
from closeout.checks.programs.wrappers import Wrapped
from closeout.checks.shell.scope import Project
from closeout.checks.shell.steps import Excuse
from closeout.checks.shell.world import World
from closeout.checks.tasks import scripts
from closeout.checks.tasks.tables import strings, table, toml, variables
from closeout.checks.tasks.task import (
    FILES,
    POSIX,
    Line,
    Task,
    at_dashes,
    locate,
    quoted,
    several,
    undashed,
    unknown,
)

_FOLDERS = ("mise-tasks", ".mise-tasks", ".mise/tasks", "mise/tasks", ".config/mise/tasks")
_OVERRIDES = ("mise.local.toml", ".mise.local.toml")
_VALUED = names("-C --cd -j --jobs -o --output")
_UNDERSTOOD = _VALUED | names(
    "-q --quiet -f --force -r --raw -v --verbose -y --yes -c --continue-on-error --no-timings"
)
_STEERING = r"MISE_(TASK_SKIP.*|ENV|CONFIG_FILE|.*SHELL_ARGS)"
_SKIPPED = "sources up-to-date, skipping"  # to judge by the dates of those files alone
_PLAIN_KEYS = names("run depends dir env description alias hide quiet tools run_windows raw")


def _entries(text: str | None) -> dict[str, dict[str, object]]:
    tasks = table(toml(text), "tasks")
    return {name: table(entry) or {"run": entry} for name, entry in tasks.items()}


def definitions(text: str) -> dict[str, str]:
    return {
        name: "\n".join(
            [f"mise run {other}" for other in strings(entry.get("depends", [])) or []]
            + (strings(entry.get("run", [])) or [])
        )
        for name, entry in _entries(text).items()
    }


def find(words: Sequence[str], project: Project, world: World) -> Task | Wrapped | None:
    flags, rest = leading(words[1:], _VALUED)
    if rest[:1] in (["exec"], ["x"]) and "--" in rest[:-1] and not flags:
        tools, command = at_dashes(rest[1:])
        return Wrapped(command, launcher=" ".join(["mise", *tools]))
    if rest[:1] in (["run"], ["r"]):
        more, rest = leading(rest[1:], _VALUED)
        flags += more
    elif not rest or kind_of(rest[0]) == "other":
        return None
    cwd = world.shell.cwd
    if ":::" in rest:
        parts = [list(part) for apart, part in groupby(rest, ":::".__eq__) if not apart]
        return several(words[: -len(rest)], parts, cwd, together=True)
    for folder in values(flags, "-C", "--cd"):
        cwd = project.absolute(cwd, folder)
    source = locate(FILES["mise"], cwd, project, world)
    entries = _entries(source.text)
    name, *args = rest or ["default"]
    aliased = (own for own, keys in entries.items() if name in (strings(keys.get("alias")) or ()))
    name = name if name in entries else next(aliased, name)
    entry = entries.get(name)
    quiet = values(flags, "-q", "--quiet", "-o", "--output") or "quiet" in (source.text or "")
    excuse = None if values(flags, "-f", "--force") else Excuse(_SKIPPED, muted=bool(quiet))
    task = replace(
        source.task("mise", ("mise", "run"), name, undashed(args)),
        unknown=unknown(flags, _UNDERSTOOD, world, _STEERING),
        defined=entry is not None,
        inert=bool(values(flags, "-n", "--dry-run", "-h", "--help")),
        complaint=r"(\[.*\] |mise )?ERROR (task failed|.* exited with non-zero status)",
        excuse=excuse if entry and "sources" in entry else None,
    )
    settings = toml(source.text)
    local = locate(_OVERRIDES, source.directory, project, world, upwards=False).text
    hidden = {"silent", "timed", "replacing"} & set(values(flags, "-o", "--output"))
    if task.unknown or hidden or name in _entries(local) or "dir" in table(settings, "task_config"):
        return task
    task = replace(task, environment=variables(settings, "env") + variables(toml(local), "env"))
    return _file_task(task, excuse, project) if entry is None else _with_body(task, entry)


def _with_body(task: Task, entry: dict[str, object]) -> Task:
    commands, needs = strings(entry.get("run", [])), strings(entry.get("depends", []))
    folder = str(entry.get("dir", "")).replace("{{config_root}}", ".")
    if commands is None or needs is None or set(entry) - _PLAIN_KEYS:
        return task
    if any("{{" in text or "*" in text for text in (folder, *needs)):
        return task
    if any("{{" in text or "{%" in text or text.startswith("#!") for text in commands):
        return task

    def lines(args: Sequence[str]) -> list[Line]:
        own = [*commands[:-1], *(f"{last.rstrip()} {quoted(args)}" for last in commands[-1:])]
        first = [Line(f"mise run {need}") for need in needs]
        return first + [Line(text, folder, options=POSIX | {"errexit"}) for text in own]

    environment = task.environment + variables(entry, "env")
    return replace(task, together=len(needs) > 1, environment=environment).running(lines)


def _file_task(task: Task, excuse: Excuse | None, project: Project) -> Task:
    base, name = posixpath.dirname(task.file), task.name.replace(":", "/")
    paths = (posixpath.join(base, folder, name) for folder in _FOLDERS)
    path = next(filter(project.read, paths), None)
    text = (path and project.read(path)) or ""
    keys = set(re.findall(r"(?m)^# ?(?:\[?MISE\]?|mise) +(\w+)", text))
    if "sources" in keys:
        return replace(task, excuse=excuse)
    if not path or scripts.options(path, text) is None or keys & {"dir", "depends", "env"}:
        return task
    command = f"{project.root}/{path}"
    return replace(task, defined=True).running(lambda args: [Line(quoted([command, *args]))])
