"""Turborepo, which runs a script in each package or replays an earlier run of it."""

from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks.programs.arguments import anywhere, names, values
from closeout.checks.shell.scope import Project
from closeout.checks.shell.steps import Excuse
from closeout.checks.shell.world import World
from closeout.checks.tasks import workspaces
from closeout.checks.tasks.tables import strings, table
from closeout.checks.tasks.task import FILES, Source, Task, at_dashes, locate, several, unknown

_VALUED = names("-F --filter --concurrency --output-logs --log-order --log-prefix --ui")
_UNDERSTOOD = _VALUED | names("--force --no-cache --continue --no-daemon --no-color")
_REPLAYED = Excuse(r"Cached: +[1-9]|cache hit, ", denial=r"Cached: +0 ", replays=True)


def find(words: Sequence[str], project: Project, world: World) -> Task | None:
    ours, args = at_dashes(words[1:])
    flags, operands = anywhere(ours, _VALUED)
    wanted = operands[1:] if operands[:1] == ["run"] else operands
    cwd = world.shell.cwd
    if not wanted:
        return None
    if len(wanted) > 1 and not args:
        command = ["turbo", "run", *(word for word in ours if word not in operands)]
        return several(command, [[name] for name in wanted], cwd, together=True)
    root = locate(FILES["packages"], project.root, project, world)
    selectors = values(flags, "-F", "--filter")
    if project.relative(cwd) != "":  # turbo then takes the package that it is in
        selectors = selectors or [project.relative(cwd) or "$"]
    name, settings = " ".join(wanted), project.read("turbo.json")
    config = workspaces.manifest(settings)
    keys = table(config, "tasks", name) or table(config, "pipeline", name)
    trusted = settings is None or (bool(config) and _sees_every_change(keys, root, project))
    task = replace(
        Source("turbo.json", cwd).task("turbo", ("turbo", "run"), name, args),
        unknown=unknown(flags, _UNDERSTOOD, world),
        inert=bool(values(flags, "--dry", "--dry-run", "--graph", "--help")),
        complaint=r" ?ERROR +run failed",
        excuse=None if trusted or values(flags, "--force") == [""] else _REPLAYED,
    )
    task = workspaces.across(task, selectors, root, project)
    logs = [keys.get("outputLogs", "full"), *values(flags, "--output-logs")][-1]
    return task if logs == "full" else replace(task, lines=None, bare=None)


def _sees_every_change(keys: dict[str, object], root: Source, project: Project) -> bool:
    """Whether a task's hash covers all of its package, and the packages that this one uses."""
    if keys.get("cache") is False:
        return True
    inputs = strings(keys.get("inputs", []))
    if inputs is None or (inputs and "$TURBO_DEFAULT$" not in inputs):
        return False
    folders = workspaces.packages(root, project) or []
    manifests = [workspaces.manifest(project.read(f"{folder}/package.json")) for folder in folders]
    kinds = ("dependencies", "devDependencies")
    used = {name for manifest in manifests for kind in kinds for name in table(manifest, kind)}
    return bool(keys.get("dependsOn")) or used.isdisjoint(str(m.get("name")) for m in manifests)
