"""The scripts of package.json, under npm, pnpm, yarn and bun."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks.identity import kind_of
from closeout.checks.programs.arguments import Flags, anywhere, leading, names, values
from closeout.checks.programs.wrappers import Wrapped
from closeout.checks.shell.scope import Project
from closeout.checks.shell.steps import Excuse
from closeout.checks.shell.world import World
from closeout.checks.tasks import workspaces
from closeout.checks.tasks.task import FILES, Line, Source, Task, locate, quoted, undashed, unknown
from closeout.domain.patterns import regex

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
    list ls outdated info config cache store dlx x pm rebuild prune version help global set
    env deploy setup import licenses"""
)
_WITH_ROOT = regex(r"(?im)^include-?workspace-?root *[=:] *true")
_UNMATCHED = Excuse("No projects matched the filters", denial=r"(?m)^(> \S+@\S* |(\S+ \S+)?\$ )")
_COMPLAINTS = {
    "pnpm": r"\W{0,3}(ELIFECYCLE|ERR_PNPM_RECURSIVE_)",
    "bun": r'error: script ".*" (exited with code|was terminated)',
}


def definitions(text: str) -> dict[str, str]:
    return workspaces.scripts(text)


def find(words: Sequence[str], project: Project, world: World) -> Task | Wrapped | None:
    tool = words[0]
    flags, verb, rest = _parse(tool, words[1:])
    if not rest or (not verb and (rest[0] in _BUILT_IN or tool == "npm")):
        return None
    name, *args = rest
    cwd = project.root if values(flags, "--workspace-root") else world.shell.cwd
    for folder in values(flags, *_MOVES):
        cwd = project.absolute(cwd, folder)
    selectors, every = values(flags, *_SELECTS), bool(values(flags, *_EVERY))
    if not verb and not (selectors or every):
        if tool == "bun" and name in ("test", "build"):
            return Wrapped(["bun", *rest], cwd or "$") if values(flags, *_MOVES) else None
        if tool == "yarn" and name == "check" and not _is_new_yarn(cwd, project, world):
            return None
    root = locate(FILES["packages"], project.root if tool == "pnpm" else cwd, project, world)
    itself = _takes_the_root(tool, flags, project) and world.shell.task != f"{root.path}#{name}"
    chosen = workspaces.select(tool, selectors, root, project, itself) if selectors else None
    if chosen and len(chosen) == 1:
        cwd, selectors, every = f"{project.root}/{chosen[0]}", [], False
    source = locate(FILES["packages"], cwd, project, world)
    scripts, many = workspaces.scripts(source.text), bool(selectors) or every
    optional = ("--if-present",) if values(flags, "--if-present") else ()
    if verb == "exec" or (tool != "npm" and not optional and _is_program(name, source, many)):
        if tool == "bun" and ("." in name or "/" in name):
            return None
        return Wrapped(rest, "$" if many else cwd or "$", launcher="npx")
    label = (tool,) if name == "test" and tool != "bun" else (tool, "run")
    task = replace(
        source.task("npm", label, name, args if tool == "pnpm" else undashed(args)),
        unknown=unknown(flags, _UNDERSTOOD, world),
        defined=name in scripts,
        inert=bool(values(flags, "--help", "-h", "--version", "-v")),
        complaint=_complaint(tool, flags),
        excuse=_UNMATCHED if tool == "pnpm" and selectors and not chosen else None,
    )
    if many:
        task = replace(task, keeps_going=tool == "npm")
        return workspaces.across(task, selectors, root, project, itself)
    if name not in scripts:  # pnpm passes over a selected package that lacks it
        return replace(
            task, lenient=bool(optional or (tool == "pnpm" and chosen)), options=optional
        )
    settings = " ".join([*task.unknown, *world.shell.exported, project.read(".npmrc") or ""])
    if re.search(r"(?i)script.shell|ignore.scripts *(?:= *true|$)", settings):
        return task
    if tool in ("npm", "pnpm") and values(flags, "--ignore-scripts"):
        task, scripts = replace(task, options=("--ignore-scripts",)), {name: scripts[name]}
    elif tool == "yarn" and _is_new_yarn(cwd, project, world):
        scripts = {name: scripts[name]}
    return task.running(lambda given: _lines(name, given, scripts))


def _takes_the_root(tool: str, flags: Flags, project: Project) -> bool:
    """Whether the root counts among the packages. A script of its own is never run from itself."""
    if not values(flags, *_SELECTS, *_EVERY) or tool == "bun":
        return False
    if tool == "yarn":
        return "foreach" in values(flags, "--workspaces")
    settings = (project.read(name) or "" for name in (".npmrc", "pnpm-workspace.yaml"))
    return bool(tool == "pnpm" and values(flags, *_SELECTS)) or any(
        map(_WITH_ROOT.search, settings)
    )


def _complaint(tool: str, flags: Flags) -> str:
    """npm and Yarn may fail without a word."""
    if values(flags, "-s", "--silent"):
        return ""
    if tool == "bun" and values(flags, *_SELECTS, *_EVERY):
        return r"(\S+ \S+: )?(Exited with code [1-9]|Signaled with code)"
    return _COMPLAINTS.get(tool, "")


def _is_new_yarn(cwd: str | None, project: Project, world: World) -> bool:
    """Since version 2, Yarn has no `check` command, and runs no `pre` and `post` scripts."""
    manifests = (locate(FILES["packages"], start, project, world) for start in (cwd, project.root))
    pinned = (str(workspaces.manifest(each.text).get("packageManager")) for each in manifests)
    return (
        any(re.match(r"yarn@[2-9]", version) for version in pinned)
        or locate([".yarnrc.yml"], cwd, project, world).text is not None
    )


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
        case "yarn", ["workspaces", "foreach" | "run" as how, *rest]:
            more, rest = leading(rest)
            plain = r"-[Aptvi]+|--(all|parallel|topological|verbose|interlaced)"
            flags += [("--workspaces", how), *(f for f in more if not re.fullmatch(plain, f[0]))]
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


def _lines(name: str, args: Sequence[str], scripts: dict[str, str]) -> list[Line]:
    before, after = (
        [Line(scripts[hook])] if hook in scripts else [] for hook in (f"pre{name}", f"post{name}")
    )
    return [*before, Line(f"{scripts[name]} {quoted(args)}"), *after]
