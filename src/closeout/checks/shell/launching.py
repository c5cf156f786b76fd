"""Starting a program: finding out which one it is, behind any wrappers."""

import posixpath
from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks import tasks
from closeout.checks.identity import Namer
from closeout.checks.programs import effects, filters, wrappers
from closeout.checks.programs.arguments import leading, names
from closeout.checks.runners.place import Place
from closeout.checks.shell import executing, unfolding
from closeout.checks.shell.blurring import blur
from closeout.checks.shell.builtins import BUILTINS
from closeout.checks.shell.scope import Scope
from closeout.checks.shell.steps import Code, Piece, Step
from closeout.checks.shell.values import Vague, spelt, value_of
from closeout.checks.shell.world import World
from closeout.domain.patterns import regex

_INSTALLED = regex(
    r"(^|/)(\.?[\w.-]*env[\w.-]*/(bin|Scripts)|node_modules/\.bin|vendor/bin|\.tox/[^/]+/bin)$"
    r"|^(?!/tmp/|/var/tmp/|/private/|/<)(/|[A-Za-z]:/|\$\w+/|\$\(\w+\)\S*/)(.*/)?(s?bin|shims|Scripts)$"
)
_INTERPRETERS = names("node bun tsx ruby php perl")
_STOPPED = sum(1 << code for code in (124, 130, 137, 143))
"""The exit codes of `timeout` when it ends a command."""


def launch(words: Sequence[str], world: World, scope: Scope) -> list[World]:
    program = None if world.shell.lost else _locate(words[0], world, scope)
    if program is None:
        ends = unfolding.outside_script(words, None, world, scope) if "/" in words[0] else []
        return ends or executing.unknown(words, world, scope, disguised=True)
    if "/" in words[0] and (program == "pytest" or wrappers.PYTHON.fullmatch(program)):
        chosen = wrappers.Wrapped([program, *words[1:]], launcher=posixpath.dirname(words[0]))
        return _wrapped(words, chosen, world, scope)  # another environment has other packages
    words = [program, *words[1:]]
    if program.startswith("./"):
        return _own_program(words, None, world, scope)
    if program in ("true", "false", "echo", "sleep"):
        return BUILTINS[program](program, [value_of(word) for word in words[1:]], world, scope)
    if program in unfolding.SHELLS:
        return unfolding.shell(words, world, scope) or executing.unknown(
            words, world, scope, disguised=True
        )
    if program == "xargs":
        return _xargs(words, world, scope)
    if program in ("git", "which", "command") and (ends := _looking_up(words, world, scope)):
        return ends
    if program in filters.PROGRAMS and (ends := executing.text_filter(words, world, scope)):
        return ends
    found = wrappers.unwrap(words) or tasks.find(words, scope.project, world)
    if isinstance(found, wrappers.Wrapped):
        return _wrapped(words, found, world, scope)
    if found:
        return unfolding.task(found, world, scope)
    return (
        executing.runner(words, world, scope)
        or executing.everyday(words, world, scope)
        or _interpreted(words, world, scope)
        or executing.unknown(words, world, scope)
    )


def _locate(word: str, world: World, scope: Scope) -> str | None:
    """An installed program's name, or `./path` for the workspace's own. None if it is neither."""
    project, cwd = scope.project, world.shell.cwd
    folder, slash, name = word.replace("\\", "/").rpartition("/")
    folder = folder.rstrip("/") or slash
    if not name or (isinstance(word, Vague) and ("$" in name or not folder)):
        return None
    program = name[:-4] if name.endswith((".exe", ".cmd", ".bat")) else name
    if folder:
        inside = project.inside(cwd, f"{folder}/{name}")
        place = project.inside(cwd, folder)
        if _INSTALLED.search(folder.replace(project.home, "$HOME") if place is None else place):
            return None if project.absolute(cwd, word) in world.sinks else program
        return f"./{inside}" if inside else None
    if "PATH" not in world.shell.variables:
        return program
    for entry in spelt(world.shell.variables["PATH"]).split(":"):
        if entry == "$PATH":
            break
        place = project.inside(cwd, entry or ".")
        if not _INSTALLED.search(entry.replace(project.home, "$HOME") if place is None else place):
            if place is None:
                return program if name in filters.PROGRAMS or name in effects.PROGRAMS else None
            path = posixpath.join(place, name)
            if project.files.exists(path) or project.rewritten(world, path):
                return f"./{path}"
    return program


def _wrapped(
    words: Sequence[str], wrapped: wrappers.Wrapped, world: World, scope: Scope
) -> list[World]:
    project, inner, shell = scope.project, world, world.shell
    if wrapped.launcher.endswith("-m") and _is_own_module(wrapped.words[0], world, scope):
        return executing.unknown(words, world, scope)
    for name, value in wrapped.environment:
        inner = inner.exporting(name, value)
    if wrapped.directory is not None:
        inner = inner.with_shell(cwd=project.absolute(shell.cwd, wrapped.directory))
    if wrapped.launcher:
        inner = inner.with_shell(launchers=(*shell.launchers, wrapped.launcher))
    within = replace(scope.at(0), timed=scope.timed or wrapped.timed)
    ends = [replace(end, shell=shell) for end in launch(wrapped.words, inner, within)]
    if not wrapped.timed:
        return ends
    added = {ran.step.site for end in ends for ran in end.trace[len(world.trace) :]}
    if len(ends) == len(added) == 1 and ends[0].status == Code(min(added)):
        return ends  # a lone program's code says for itself that it was killed
    killed = blur(world, ends, scope.site)
    stopped = killed.given(killed.status, _STOPPED)
    return [*ends, stopped or killed]


def _is_own_module(name: str, world: World, scope: Scope) -> bool:
    """`python -m` looks in the current directory first."""
    project, cwd = scope.project, world.shell.cwd
    return any(
        project.absolute(cwd, path) in world.sinks
        or ((inside := project.inside(cwd, path)) and project.files.exists(inside))
        for path in (f"{name}.py", f"{name}/__main__.py")
    )


def _own_program(
    words: Sequence[str], interpreter: str | None, world: World, scope: Scope
) -> list[World]:
    """A file of the workspace: a runner's front end, a shell script, or anything."""
    path = words[0][2:]
    here = scope.project.relative(world.shell.cwd)
    typed = path if here is None else posixpath.relpath(f"/{path}", f"/{here}")
    if ends := executing.runner([f"./{typed}", *words[1:]], world, scope):
        return ends
    if not interpreter and (script := tasks.script(path, None, words[1:], scope.project, world)):
        return unfolding.task(script, world, scope)
    bare = not words[1:] and scope.project.files.exists(path)
    task = f"{path}#" if bare else ""
    words = [f"./{typed}", *words[1:]]
    return executing.unknown(words, world, scope, task=task, interpreter=interpreter or "")


def _interpreted(words: Sequence[str], world: World, scope: Scope) -> list[World]:
    if not (wrappers.PYTHON.fullmatch(words[0]) or words[0] in _INTERPRETERS):
        return []
    if len(words) < 2 or words[1].startswith("-"):
        return []
    path = scope.project.inside(world.shell.cwd, words[1])
    if not path or ("." not in path and "/" not in path):
        return []
    return _own_program([f"./{path}", *words[2:]], words[0], world, scope)


def _looking_up(words: Sequence[str], world: World, scope: Scope) -> list[World]:
    """Commands whose answer may go into a later command: `$(which python) -m pytest`."""
    project, cwd = scope.project, world.shell.cwd
    folder = Place(project.files, project.relative(cwd))
    if list(words) == ["git", "rev-parse", "--show-toplevel"] and folder.directory is not None:
        top = next((up.directory for up in folder.upwards() if up.exists(".git")), "")
        path = project.absolute(project.root, top or ".")
        return [world.printing(Piece("value", (f"{path}\n",))).ending(0)]
    if list(words[:-1]) in (["which"], ["command", "-v"]):
        name = words[-1]
        if name not in world.shell.functions and _locate(name, world, scope) == name:
            step = Step(scope.site, "plain", Namer(project, world).of_program(words))
            world = world.printing(Piece("value", (f"/usr/bin/{name}\n",)))  # any installed place
            return [world.exiting(step)]
    return []


def _xargs(words: Sequence[str], world: World, scope: Scope) -> list[World]:
    flags, rest = leading(words[1:], names("-n -I -P -L -d -s -a -E"))
    marks = [value for name, value in flags if name == "-I"]
    rest = [Vague("$xargs") if any(mark in word for mark in marks) else word for word in rest]
    ends = launch([*(rest or ["echo"]), Vague("$xargs")], world, scope.at(0))
    return [blur(world, ends, scope.site, repeated=True)]
