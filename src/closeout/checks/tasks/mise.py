"""The tasks of mise, in its configuration or as files."""

import posixpath
from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks.identity import kind_of
from closeout.checks.programs.arguments import leading, names, values
from closeout.checks.programs.wrappers import Wrapped
from closeout.checks.shell.scope import Project
from closeout.checks.shell.world import World
from closeout.checks.tasks import scripts
from closeout.checks.tasks.task import POSIX, Line, Task, locate, quoted, strings, table, toml

FILES = ("mise.toml", ".mise.toml")
_FOLDERS = ("mise-tasks", ".mise-tasks", ".mise/tasks", "mise/tasks", ".config/mise/tasks")
_VALUED = names("-C --cd -j --jobs -o --output")
_UNDERSTOOD = _VALUED | names("-q --quiet -f --force -r --raw -v --verbose -y --yes")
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
        at = rest.index("--")
        return Wrapped(rest[at + 1 :], launcher=" ".join(["mise", *rest[1:at]]))
    if rest[:1] in (["run"], ["r"]):
        more, rest = leading(rest[1:], _VALUED)
        flags += more
    elif not rest or kind_of(rest[0]) == "other":
        return None
    cwd = world.shell.cwd
    for folder in values(flags, "-C", "--cd"):
        cwd = project.absolute(cwd, folder)
    name, *args = rest or ["default"]
    args = args[1:] if args[:1] == ["--"] else args
    source = locate(FILES, cwd, project, world)
    entry = _entries(source.text).get(name)
    task = Task(
        "mise",
        ("mise", "run"),
        source.path,
        name,
        source.directory,
        arguments=tuple(args),
        unknown=tuple(f"{flag}={value}" for flag, value in flags if flag not in _UNDERSTOOD),
        defined=entry is not None,
        rewritten=source.rewritten,
        inert=bool(values(flags, "-n", "--dry-run", "-h", "--help")),
        complaint=r"(\[.*\] |mise )?ERROR (task failed|.* exited with non-zero status)",
    )
    if task.unknown or ":::" in args:
        return task
    if entry is None:
        return _file_task(task, project, world)
    shared = table(toml(source.text), "env")
    return replace(_with_body(task, entry, shared, args), bare=_with_body(task, entry, shared, []))


def _with_body(
    task: Task, entry: dict[str, object], shared: dict[str, object], args: Sequence[str]
) -> Task:
    commands, needs = strings(entry.get("run", [])), strings(entry.get("depends", []))
    folder = str(entry.get("dir", "")).replace("{{config_root}}", ".")
    if commands is None or needs is None or set(entry) - _PLAIN_KEYS:
        return task
    if any("{{" in text or "*" in text for text in (folder, *needs)):
        return task
    if any("{{" in text or "{%" in text or text.startswith("#!") for text in commands):
        return task
    if commands:
        commands = [*commands[:-1], f"{commands[-1].rstrip()} {quoted(args)}"]
    lines = [Line(f"mise run {need}") for need in needs]
    lines += [Line(command, folder, options=POSIX | {"errexit"}) for command in commands]
    variables = {**shared, **table(entry, "env")}
    return replace(
        task,
        lines=tuple(lines),
        together=len(needs) > 1,
        environment=tuple((name, str(value)) for name, value in variables.items() if name != "_"),
    )


def _file_task(task: Task, project: Project, world: World) -> Task:
    base = posixpath.dirname(task.file)
    for folder in _FOLDERS:
        path = posixpath.join(base, folder, task.name.replace(":", "/"))
        text = project.read(path)
        if text is None or scripts.options(path, text) is None:
            continue
        if any(f"MISE {key}" in text for key in ("dir", "sources", "depends", "env")):
            break
        command = [f"{project.root}/{path}"]
        bare = replace(task, lines=(Line(quoted(command)),), defined=True)
        return replace(bare, lines=(Line(quoted([*command, *task.arguments])),), bare=bare)
    return task
