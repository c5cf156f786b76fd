"""What a program does to a world, by its kind. Each gives no world for a program of another."""

import posixpath
from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks.identity import Namer, environment, kind_of
from closeout.checks.model import INCIDENTAL, NO_WRITES
from closeout.checks.programs import effects, filters, setup
from closeout.checks.programs.code import may_imitate
from closeout.checks.runners import registry
from closeout.checks.runners.base import Manner
from closeout.checks.runners.place import Place
from closeout.checks.shell import redirection
from closeout.checks.shell.interpreting import writes_of_code
from closeout.checks.shell.scope import Scope
from closeout.checks.shell.steps import ARBITRARY, HARMLESS, INDENTED, Code, Piece, Status, Step
from closeout.checks.shell.values import Vague
from closeout.checks.shell.world import World

_VERBS = (["build"], ["lint"], ["test"], ["typecheck"])


def runner(words: Sequence[str], world: World, scope: Scope) -> list[World]:
    project, cwd = scope.project, world.shell.cwd
    found = registry.find(words, environment(world), project.files, project.relative(cwd))
    if not found:
        return []
    module, request = found
    namer = Namer(project, world)
    check = namer.of_runner(module, request)
    if vague := namer.digests([word for word in words if isinstance(word, Vague)]):
        check = replace(check, filters=tuple(sorted({*check.filters, *vague})))
    where = project.absolute(cwd, request.directory or ".")
    writes = project.writes(where, request.targets or ["."]) if request.edits else INCIDENTAL
    step = Step(
        scope.site,
        "runner",
        check,
        names=(posixpath.basename(words[0]),),
        runner=module,
        writes=NO_WRITES if request.inert and not request.edits else writes,
        manner=request,
        timed=scope.timed,
    )
    return [world.with_output_of(step).exiting(step)]


def text_filter(words: Sequence[str], world: World, scope: Scope) -> list[World]:
    if not (found := filters.read(*words)):
        return []
    pieces = [p for file in found.files or ["-"] for p in redirection.contents(file, world, scope)]
    for index, path in enumerate(found.copies):
        world, sink = redirection.create(path, world, scope.at(index), append=found.append)
        world = world.appending(sink, pieces)
    view = found.view
    passed: list[Piece] = [HARMLESS]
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


def everyday(words: Sequence[str], world: World, scope: Scope) -> list[World]:
    project, cwd, given = scope.project, world.shell.cwd, redirection.here_text(world)
    folder = Place(project.files, project.relative(cwd))
    effect = effects.effect(words, folder) or effects.inline(words, given)
    if not effect:
        return []
    writes = edits = project.writes(cwd, effect.paths)
    if not (effect.plain or effect.paths):
        writes = writes_of_code(words[0], world, scope, inline=effect.code)
    check = Namer(project, world).of_program(words, given=given, labelled=not effect.plain)
    step = Step(
        scope.site,
        "plain" if effect.plain else "unknown",
        check,
        cwd=cwd,
        words=words,
        names=(words[0],),
        writes=writes,
        manner=Manner(edits=bool(edits)),
    )
    touched = [project.absolute(cwd, path) or "" for path in effect.paths if words[0] != "chmod"]
    for sink in [sink for sink in world.sinks if not sink.startswith("<")]:
        if any(f"{sink}/".startswith(f"{path}/") or "*" in path for path in touched):
            world = world.overwriting(sink, (ARBITRARY,))
    printed = HARMLESS if not effect.quotes else INDENTED if effect.indents else ARBITRARY
    return [world.printing(printed).exiting(step)]


def unknown(
    words: Sequence[str],
    world: World,
    scope: Scope,
    *,
    disguised: bool = False,
    task: str = "",
    interpreter: str = "",
) -> list[World]:
    """Any other program. A `disguised` one may not be what its name says."""
    name = posixpath.basename(words[0])
    kind = "setup" if setup.is_setup(words) else kind_of(name, program=True)
    if kind == "other" and list(words[1:2]) in _VERBS and not disguised:  # `vite build`
        kind = kind_of(words[1])
    given = "disguised" * disguised + redirection.here_text(world)
    check = replace(Namer(scope.project, world).of_program(words, kind, given), task=task)
    writes = INCIDENTAL
    if interpreter:
        writes = writes_of_code(interpreter, world, scope, script=words[0])
    elif words[1:] and words[1].startswith("/") and not disguised:  # one outside the workspace
        writes = writes_of_code(name, world, scope, script=words[1])
    step = Step(scope.site, "unknown", check, names=(name,), writes=writes, timed=scope.timed)
    code = _code_just_written(words, world, scope)
    if code is None:
        world = world.with_output_of(step)
    else:
        world = world.printing(ARBITRARY if may_imitate(code) else HARMLESS)
    return [world.exiting(step)]


def _code_just_written(words: Sequence[str], world: World, scope: Scope) -> str | None:
    """The code of a script that this very call wrote ("" if not known); else None."""
    texts = (world.written(scope.project.absolute(world.shell.cwd, word)) for word in words[:3])
    return next((text for text in texts if text is not None), None)
