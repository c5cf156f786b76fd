"""The scripts of package.json, under npm, pnpm, yarn and bun."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from msgspec.structs import replace

from closeout.checks.identity import kind_of
from closeout.checks.programs.arguments import Flags, anywhere, leading, names, values
from closeout.checks.programs.wrappers import Wrapped
from closeout.checks.shell.scope import Project
from closeout.checks.shell.world import World
from closeout.checks.tasks import workspaces
from closeout.checks.tasks.task import Line, Source, Task, locate, quoted, several

_MOVES = ("--prefix", "-C", "--dir", "--cwd")
_SELECTS = ("--workspace", "--filter", "-F")
_EVERY = ("--workspaces", "-ws", "--ws", "-r", "--recursive")
_VALUED = frozenset({*_MOVES, *_SELECTS, "--loglevel", "--reporter", "--workspace-concurrency"})
_UNDERSTOOD = _VALUED | names(
    """-s --silent -q --quiet --verbose --color --no-color --if-present --ignore-scripts --stream
    --parallel --no-bail --aggregate-output --bun --no-progress --foreground-scripts --no --yes
    --workspaces -ws --ws -r --recursive --workspace-root"""
)
_BUILT_IN = names(
    """install i ci add remove rm update up upgrade link unlink publish pack init create audit why
    list ls outdated info config cache store dlx x pm rebuild prune version help global set"""
)
_COMPLAINTS = {
    "pnpm": r"\W{0,3}(ELIFECYCLE|ERR_PNPM_RECURSIVE_)",
    "bun": r'error: script ".*" (exited with code|was terminated)',
}
"""npm and Yarn may fail without a word."""


def find(words: Sequence[str], project: Project, world: World) -> Task | Wrapped | None:
    tool = words[0]
    flags, verb, rest = _parse(tool, words[1:])
    cwd = world.shell.cwd
    for folder in values(flags, *_MOVES):
        cwd = project.absolute(cwd, folder)
    if values(flags, "--workspace-root"):
        cwd = project.root
    selectors, every = values(flags, *_SELECTS), bool(values(flags, *_EVERY))
    root = locate(["package.json"], project.root if tool == "pnpm" else cwd, project, world)
    chosen = workspaces.select(selectors, root, project) if selectors else None
    if chosen and len(chosen) == 1:
        cwd, selectors, every = f"{project.root}/{chosen[0]}", [], False
    source = locate(["package.json"], cwd, project, world)
    scripts = workspaces.scripts(source.text)
    if not rest or (not verb and (rest[0] in _BUILT_IN or tool == "npm")):
        return None
    name, *args = rest
    if tool == "bun" and not verb and name in ("test", "build"):
        return Wrapped(["bun", *rest], cwd or "$") if values(flags, *_MOVES) else None
    if verb == "exec" or (tool != "npm" and _is_program(name, source, bool(selectors) or every)):
        if tool == "bun" and ("." in name or "/" in name):
            return None
        return Wrapped(rest, "$" if selectors or every else cwd or "$", launcher="npx")
    task = Task(
        "npm",
        (tool,) if name == "test" and tool != "bun" else (tool, "run"),
        source.path,
        name,
        source.directory,
        arguments=tuple(args[1:] if args[:1] == ["--"] and tool != "pnpm" else args),
        unknown=tuple(f"{flag}={value}" for flag, value in flags if flag not in _UNDERSTOOD),
        defined=name in scripts,
        rewritten=source.rewritten,
        inert=bool(values(flags, "--help", "-h", "--version", "-v")),
        complaint="" if values(flags, "-s", "--silent") else _COMPLAINTS.get(tool, ""),
    )
    if selectors or every:
        return workspaces.across(replace(task, keeps_going=tool == "npm"), selectors, root, project)
    if name not in scripts:
        optional = ("--if-present",) * bool(values(flags, "--if-present"))
        return replace(task, lenient=bool(optional), options=optional)
    settings = " ".join([*task.unknown, *world.shell.exported, project.read(".npmrc") or ""])
    if re.search(r"(?i)script.shell|ignore.scripts *(?:= *true|$)", settings):
        return task
    hooks = not values(flags, "--ignore-scripts")
    task = replace(task, options=() if hooks else ("--ignore-scripts",))
    bare = replace(task, lines=_lines(tool, name, (), scripts, hooks))
    return replace(task, lines=_lines(tool, name, task.arguments, scripts, hooks), bare=bare)


def _parse(tool: str, words: Sequence[str]) -> tuple[Flags, str, list[str]]:
    """The tool's own flags, `run` or `exec` if it was said, and the script with its arguments."""
    if tool == "npm":  # it takes every flag before `--` for itself
        words = ["--workspaces" if word == "-ws" else word for word in words]
        flags, rest = anywhere(words, _VALUED | {"-w"})
        flags = [("--workspace" if flag == "-w" else flag, value) for flag, value in flags]
        if rest[:1] in (["t"], ["tst"], ["test"], ["start"]):
            return flags, "run", ["start" if rest[0] == "start" else "test", *rest[1:]]
    else:
        flags, rest = leading(words, _VALUED)
        flags = [("--workspace-root" if flag == "-w" else flag, value) for flag, value in flags]
    match tool, rest:
        case "yarn", ["workspace", package, *rest]:
            flags.append(("--workspace", package))
        case "yarn", ["workspaces", "foreach" | "run", *rest]:
            more, rest = leading(rest)
            plain = ("-A", "--all", "-p", "-t", "-v", "-pt", "-Apt", "--topological")
            flags += [("--workspaces", ""), *(flag for flag in more if flag[0] not in plain)]
        case "pnpm", ["t" | "tst", *rest]:
            rest = ["test", *rest]
    if rest[:1] not in (["run"], ["run-script"], ["exec"]):
        return flags, "", rest
    verb = "exec" if rest[0] == "exec" else "run"
    more, rest = ([], rest[1:]) if tool == "npm" else leading(rest[1:], _VALUED)
    return flags + more, verb, rest


def _is_program(name: str, source: Source, selecting: bool) -> bool:
    """`yarn jest` runs the installed program if no script has that name."""
    if source.text is not None and not selecting:
        return name not in workspaces.scripts(source.text) and name != "test"
    programs = names("jest vitest mocha playwright tsc eslint biome prettier turbo tsx")
    return name in programs or ("." in name and kind_of(name) == "other") or "/" in name


def _lines(
    tool: str, name: str, args: Sequence[str], scripts: dict[str, str], hooks: bool
) -> tuple[Line, ...]:
    before, after = (
        [Line(scripts[hook])] if hooks and hook in scripts else []
        for hook in (f"pre{name}", f"post{name}")
    )
    return (*before, Line(f"{scripts[name]} {quoted(args)}"), *after)


def run_all(words: Sequence[str], project: Project, world: World) -> Task | None:
    """npm-run-all and its two short forms."""
    flags, patterns = anywhere(words[1:])
    scripts = workspaces.scripts(locate(["package.json"], world.shell.cwd, project, world).text)
    groups = [
        [n for n in scripts if fnmatchcase(n, p) and ("**" in p or n.count(":") == p.count(":"))]
        for p in patterns
    ]
    if not groups or not all(groups) or values(flags, "-r", "--race"):
        return None
    wanted = [name for group in groups for name in group]
    together = words[0] == "run-p" or bool(flags)
    return replace(several(["npm", "run"], wanted, world.shell.cwd, together=together), failure=1)
