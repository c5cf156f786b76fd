"""Starting a program: finding out which one it is, and what it then does."""

import posixpath
from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks import tasks
from closeout.checks.identity import Namer, environment, kind_of
from closeout.checks.model import INCIDENTAL, NO_WRITES
from closeout.checks.programs import effects, filters, setup, wrappers
from closeout.checks.programs.arguments import leading, names
from closeout.checks.runners import registry
from closeout.checks.runners.place import Place
from closeout.checks.shell import redirection, unfolding
from closeout.checks.shell.blurring import blur
from closeout.checks.shell.builtins import BUILTINS
from closeout.checks.shell.scope import Scope
from closeout.checks.shell.world import (
    CHATTER,
    HEARSAY,
    Code,
    Piece,
    Status,
    Step,
    Vague,
    World,
    spelt,
    value_of,
)
from closeout.domain.patterns import regex

_INSTALLED = regex(
    r"(^|/)(\.?[\w.-]*env[\w.-]*/(bin|Scripts)|node_modules/\.bin|vendor/bin|\.tox/[^/]+/bin)$"
    r"|^(?!/tmp/|/var/tmp/|/private/|/<)(/|[A-Za-z]:/|\$\w+/|\$\(\w+\)\S*/)(.*/)?(s?bin|shims|Scripts)$"
)
_INTERPRETERS = names("node bun tsx ruby php perl")
_VERBS = (["build"], ["lint"], ["test"], ["typecheck"])
_KILLED = 124


def launch(words: Sequence[str], world: World, scope: Scope) -> list[World]:
    program = None if world.shell.lost else _locate(words[0], world, scope)
    if program is None:
        return unknown(words, world, scope, disguised=True)
    if "/" in words[0] and (program == "pytest" or wrappers.PYTHON.fullmatch(program)):
        chosen = wrappers.Wrapped([program, *words[1:]], launcher=posixpath.dirname(words[0]))
        return _wrapped(words, chosen, world, scope)  # another environment has other packages
    words = [program, *words[1:]]
    if program.startswith("./"):
        return _own_program(words, None, world, scope)
    if program in ("true", "false", "echo", "sleep"):
        return BUILTINS[program](program, [value_of(word) for word in words[1:]], world, scope)
    if program in unfolding.SHELLS:
        return unfolding.shell(words, world, scope) or unknown(words, world, scope, disguised=True)
    if program in filters.PROGRAMS and (ends := _filter(words, world, scope)):
        return ends
    found = wrappers.unwrap(words) or tasks.find(words, scope.project, world)
    if isinstance(found, wrappers.Wrapped):
        return _wrapped(words, found, world, scope)
    if found:
        return unfolding.task(found, world, scope)
    return (
        _runner(words, world, scope)
        or _everyday(words, world, scope)
        or _interpreted(words, world, scope)
        or unknown(words, world, scope)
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
        return unknown(words, world, scope)
    for name, value in wrapped.environment:
        inner = inner.exporting(name, value)
    if wrapped.directory is not None:
        inner = inner.having(cwd=project.absolute(shell.cwd, wrapped.directory))
    if wrapped.launcher:
        inner = inner.having(launchers=(*shell.launchers, wrapped.launcher))
    within = replace(scope.at(0), timed=scope.timed or wrapped.timed)
    ends = [replace(end, shell=shell) for end in launch(wrapped.words, inner, within)]
    if not wrapped.timed:
        return ends
    added = {ran.step.site for end in ends for ran in end.trace[len(world.trace) :]}
    if len(ends) == len(added) == 1 and ends[0].status == Code(min(added)):
        return ends  # a lone program's code says for itself that it was killed
    killed = blur(world, ends, scope.site)
    stopped = killed.given(killed.status, 1 << _KILLED | 1 << 130 | 1 << 137 | 1 << 143)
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
    if ends := _runner([f"./{typed}", *words[1:]], world, scope):
        return ends
    if not interpreter and (script := tasks.script(path, None, words[1:], scope.project, world)):
        return unfolding.task(script, world, scope)
    bare = not words[1:] and scope.project.files.exists(path)
    return unknown([f"./{typed}", *words[1:]], world, scope, task=f"{path}#" if bare else "")


def _interpreted(words: Sequence[str], world: World, scope: Scope) -> list[World]:
    if not (wrappers.PYTHON.fullmatch(words[0]) or words[0] in _INTERPRETERS):
        return []
    if len(words) < 2 or words[1].startswith("-"):
        return []
    path = scope.project.inside(world.shell.cwd, words[1])
    if not path or ("." not in path and "/" not in path):
        return []
    return _own_program([f"./{path}", *words[2:]], words[0], world, scope)


def _runner(words: Sequence[str], world: World, scope: Scope) -> list[World]:
    project, cwd = scope.project, world.shell.cwd
    found = registry.find(words, environment(world), project.files, project.relative(cwd))
    if not found:
        return []
    runner, request = found
    namer = Namer(project, world)
    check = namer.of_runner(runner, request)
    if vague := namer.digests([word for word in words if isinstance(word, Vague)]):
        check = replace(check, filters=tuple(sorted({*check.filters, *vague})))
    where = project.absolute(cwd, request.directory or ".")
    writes = project.writes(where, request.targets or ["."]) if request.edits else INCIDENTAL
    step = Step(
        scope.site,
        "runner",
        check,
        names=(posixpath.basename(words[0]),),
        runner=runner,
        writes=NO_WRITES if request.inert and not request.edits else writes,
        inert=request.inert,
        lenient=request.lenient,
        silent=request.silent,
        sums_up=request.sums_up,
        single=request.single,
        edits=request.edits,
        threshold=request.threshold,
        timed=scope.timed,
    )
    return [unfolding.speaking(step, world).exiting(step)]


def _filter(words: Sequence[str], world: World, scope: Scope) -> list[World]:
    if not (found := filters.read(*words)):
        return []
    pieces = [p for file in found.files or ["-"] for p in redirection.contents(file, world, scope)]
    for index, path in enumerate(found.copies):
        world, sink = redirection.create(path, world, scope.at(index), append=found.append)
        world = world.poured(sink, pieces)
    view = found.view
    passed: list[Piece] = [CHATTER]
    if view is not None and (pieces or not found.decides):
        passed = [replace(piece, view=filters.through(piece.view, view)) for piece in pieces]
    # Passing text on is taken to succeed, so that under `pipefail` a failure is the check's.
    absolute = [scope.project.absolute(world.shell.cwd, file) or file for file in found.files]
    fallible = found.decides or any(file not in world.sinks for file in absolute)
    fallible |= world.shell.descriptors[1] in absolute  # it refuses to read its own output
    status: Status = Code(scope.site) if fallible else 0
    check = Namer(scope.project, world).of_program(words, labelled=False)
    step = Step(scope.site, "plain", check, cwd=world.shell.cwd, words=words)
    return [world.printing(*passed).after(step, status).ending(status)]


def _everyday(words: Sequence[str], world: World, scope: Scope) -> list[World]:
    project, cwd, given = scope.project, world.shell.cwd, redirection.here_text(world)
    if words[0] == "xargs":
        return _xargs(words, world, scope)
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
    effect = effects.effect(words, folder) or effects.inline(words, given)
    if not effect:
        return []
    writes = project.writes(cwd, effect.paths)
    check = Namer(project, world).of_program(words, given=given, labelled=not effect.plain)
    step = Step(
        scope.site,
        "plain" if effect.plain else "unknown",
        check,
        cwd=cwd,
        words=words,
        names=(words[0],),
        writes=writes if effect.plain or effect.paths else INCIDENTAL,
        edits=bool(writes),
    )
    touched = [project.absolute(cwd, path) or "" for path in effect.paths]
    for sink in [sink for sink in world.sinks if not sink.startswith("<")]:
        if any(f"{sink}/".startswith(f"{path}/") or "*" in path for path in touched):
            world = world.refilled(sink, (HEARSAY,))
    world = world.printing(HEARSAY if effect.quotes else CHATTER)
    return [world.exiting(step)]


def _xargs(words: Sequence[str], world: World, scope: Scope) -> list[World]:
    flags, rest = leading(words[1:], names("-n -I -P -L -d -s -a -E"))
    marks = [value for name, value in flags if name == "-I"]
    rest = [Vague("$xargs") if any(mark in word for mark in marks) else word for word in rest]
    ends = launch([*(rest or ["echo"]), Vague("$xargs")], world, scope.at(0))
    return [blur(world, ends, scope.site, repeated=True)]


def unknown(
    words: Sequence[str], world: World, scope: Scope, *, disguised: bool = False, task: str = ""
) -> list[World]:
    """Any other program. A `disguised` one may not be what its name says."""
    name = posixpath.basename(words[0])
    kind = "setup" if setup.is_setup(words) else kind_of(name, program=True)
    if kind == "other" and list(words[1:2]) in _VERBS and not disguised:  # `vite build`
        kind = kind_of(words[1])
    given = "disguised" * disguised + redirection.here_text(world)
    check = replace(Namer(scope.project, world).of_program(words, kind, given), task=task)
    step = Step(scope.site, "unknown", check, names=(name,), writes=INCIDENTAL, timed=scope.timed)
    code = _improvised(words, world, scope)
    if code is None:
        world = unfolding.speaking(step, world)
    else:
        world = world.printing(HEARSAY if effects.may_imitate(code) else CHATTER)
    return [world.exiting(step)]


def _improvised(words: Sequence[str], world: World, scope: Scope) -> str | None:
    """The code of a script that this very call wrote ("" if not known); else None."""
    for word in words[:3]:
        pieces = world.sinks.get(scope.project.absolute(world.shell.cwd, word) or "")
        if pieces is not None:
            known = all(piece.kind == "said" for piece in pieces)
            return "".join(spelt(piece.text) for piece in pieces) if known else ""
    return None
