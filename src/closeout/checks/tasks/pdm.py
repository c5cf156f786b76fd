"""The scripts of PDM."""

from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks.identity import kind_of
from closeout.checks.programs.arguments import leading, names
from closeout.checks.programs.wrappers import Wrapped
from closeout.checks.shell.scope import Project
from closeout.checks.shell.world import World
from closeout.checks.tasks.tables import strings, table, toml, variables
from closeout.checks.tasks.task import FILES, Task, lines_of, locate, quoted, undashed, unknown

_PLAIN_KEYS = names("cmd shell composite help env")


def _entries(text: str | None) -> dict[str, dict[str, object]]:
    found = table(toml(text), "tool", "pdm", "scripts")
    return {name: table(entry) or {"cmd": entry} for name, entry in found.items()}


def _commands(entry: dict[str, object]) -> list[str] | None:
    command = entry.get("cmd")
    if set(entry) - _PLAIN_KEYS:
        return None
    if steps := strings(entry.get("composite")):
        return [f"pdm run {step}" for step in steps]
    if isinstance(command, list):
        return [quoted(map(str, command))]
    if isinstance(command, str) and not set(command).isdisjoint("|;&<>*"):  # it starts no shell
        return None
    return strings(command or entry.get("shell"))


def definitions(text: str) -> dict[str, str]:
    found = {name: _commands(entry) for name, entry in _entries(text).items()}
    return {name: "\n".join(commands) for name, commands in found.items() if commands}


def find(words: Sequence[str], project: Project, world: World) -> Task | Wrapped | None:
    verb = len(words) > 1 and words[1] == "run"
    flags, rest = leading(words[1 + verb :])
    if flags or not rest:
        return None
    name, *args = rest
    source = locate(FILES["pdm"], world.shell.cwd, project, world)
    entries = _entries(source.text)
    # Without `run`, its own commands come first: `pdm build`.
    if not verb and (name not in entries or kind_of(name) in ("build", "other")):
        return None
    shared = variables(entries, "_", "env")
    if name not in entries and not (source.text is None and name in ("test", "lint")):
        return Wrapped(rest, environment=shared, launcher="pdm")
    commands = _commands(entries.get(name, {}))
    task = replace(
        source.task("pdm", ("pdm", "run"), name, undashed(args)),
        unknown=unknown([], (), world, "PDM_(SKIP_HOOKS|PROJECT)"),
        environment=shared + variables(entries, name, "env"),
        defined=commands is not None,
    )
    around = {"pre_run", "post_run", "pre_script", "post_script"} & set(entries)
    if commands is None or task.unknown or around:
        return task
    if not any("{args" in command for command in commands):
        commands = [f"{command} {{args}}" for command in commands]
    before, after = (
        [f"pdm run {hook}"] if hook in entries else [] for hook in (f"pre_{name}", f"post_{name}")
    )
    return task.running(lambda given: lines_of([*before, *commands, *after], given))
