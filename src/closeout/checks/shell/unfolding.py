"""Following a task, a script or `bash -c` into the commands that it runs."""

from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks import tasks
from closeout.checks.identity import Namer, environment, kind_of
from closeout.checks.model import Writes, main_kind
from closeout.checks.runners.base import Manner
from closeout.checks.shell import limits, redirection
from closeout.checks.shell.blurring import blur
from closeout.checks.shell.builtins import set_options
from closeout.checks.shell.limits import Unfollowable
from closeout.checks.shell.parse import parse
from closeout.checks.shell.processes import child, subshell
from closeout.checks.shell.scope import Scope
from closeout.checks.shell.steps import ARBITRARY, HARMLESS, Code, Piece, Step
from closeout.checks.shell.values import Vague, value_of
from closeout.checks.shell.world import NONZERO, World, split
from closeout.checks.tasks import scripts
from closeout.checks.tasks.task import Line, Task
from closeout.domain.evidence import CHECK_KINDS, Check
from closeout.domain.patterns import regex
from closeout.domain.record import digest

SHELLS = {"bash": (), "sh": ("posix",), "dash": ("posix",), "zsh": ("zsh",)}
"""With the options that stand for their dialects."""
_DISPLAY = regex(r"-v+|-q|--(verbose|quiet|silent|no-color|color(=\w+)?|reporter=\w+)|--")
_EDITING = regex(r"(^|[-_:/ ])(fmt|format|fix|generate|codegen)(?![-_:]?check)\b")
_MOST_TASKS = 8
_MOST_REENTRIES = 3
_MOST_IN_TURN = 5


def shell(words: Sequence[str], world: World, scope: Scope) -> list[World]:
    """`bash …`. Empty if it cannot be followed."""
    args = [word for word in words[1:] if word not in ("--login", "--norc", "--noprofile")]
    options, used = set_options(args, frozenset(SHELLS[words[0]]))
    if options is None:
        return []
    args = args[used:]
    if "c" in options or not args:
        text, name, *rest = [*args, ""] if args else [redirection.here_text(world), ""]
        if not text or isinstance(text, Vague) or (not args and text.startswith("$")):
            return []
        line = Line(text, options=options - {"c"}, script=name, arguments=tuple(rest[:-1]))
        return _attempt(line, world, scope)
    if path := scope.project.inside(world.shell.cwd, args[0]):
        found = tasks.script(path, options, args[1:], scope.project, world)
        return task(found, world, scope) if found else []
    return outside_script(args, options, world, scope)


def outside_script(
    words: Sequence[str], given: frozenset[str] | None, world: World, scope: Scope
) -> list[World]:
    """One that is not the project's, and so is known only if this very call wrote it."""
    text = scripts.just_written(scope.project.absolute(world.shell.cwd, words[0]), world)
    options = scripts.options(words[0], text) if text and given is None else given
    if not text or options is None or world.shell.lost:
        return []
    line = Line(text, options=options, script=words[0], arguments=tuple(words[1:]))
    return _attempt(line, world, scope)


def _attempt(line: Line, world: World, scope: Scope) -> list[World]:
    try:
        return _line(line, world, scope.at(0))
    except Unfollowable:
        return []


def task(found: Task, world: World, scope: Scope) -> list[World]:
    key = " ".join([found.id, *found.options])
    inner = replace(scope.at(0), tasks=(*scope.tasks, key))
    entries = _MOST_REENTRIES if found.family == "script" else 1  # a script may call its own parts
    endless = len(scope.tasks) >= _MOST_TASKS or scope.tasks.count(key) >= entries
    ends = [] if endless else _body(found, world, inner)
    if ends and not found.file:
        return ends
    inside = _steps(world, ends)
    checks = [s for s in inside if s.kind in CHECK_KINDS]
    check = _identify(found, checks, world, scope)
    if found.arguments or (ends and environment(world)):
        check = _narrow(check, found, inside if ends else None, world, inner)
    editing = not ends and bool(_EDITING.search(" ".join([found.name, *found.arguments])))
    manner = Manner(
        inert=found.inert or bool(found.arguments and checks and all(s.inert for s in checks)),
        lenient=found.lenient,
        edits=editing or any(s.edits and (s.runner or s.writes.anywhere) for s in inside),
    )
    step = Step(
        scope.site,
        "task",
        check,
        names=(found.label[0], found.name or found.file),
        writes=Writes() if ends or found.inert else Writes(anywhere=editing, incidental=True),
        manner=manner,
        followed=bool(ends),
        unread="" if ends else "\n".join(line.text for line in found.lines or ()),
        timed=scope.timed,
        complaint=found.complaint,
        excuse=found.excuse,
    )
    if not ends:
        printed = world.printing(ARBITRARY) if found.rewritten else world.with_output_of(step)
        return [printed.exiting(step)]
    if found.complaint:
        ends = [
            end.printing(Piece("output", step=step, stream="stderr"), descriptor=2) for end in ends
        ]
    return [end.after(step, end.status) for end in ends]


def _steps(before: World, ends: Sequence[World]) -> list[Step]:
    steps = {ran.step.site: ran.step for end in ends for ran in end.trace[len(before.trace) :]}
    return [steps[site] for site in sorted(steps)]


def _body(found: Task, world: World, scope: Scope) -> list[World]:
    """Empty if the body is not known, or is past the limits."""
    if found.lines is None or found.inert:
        return []
    start = world.printing(HARMLESS) if found.name else world
    for name, value in found.environment:
        start = start.exporting(name, value)
    within = found.id if found.family == "npm" else start.shell.task
    start = start.with_shell(cwd=found.directory, task=within).ending(0)
    work = scope.project.work
    try:
        ends = (_together if found.together else _in_turn)(found, start, scope)
    except Unfollowable:
        if len(scope.tasks) == 1:  # leave enough for the rest of the call
            scope.project.work = min(scope.project.work, work + limits.WORK // 3)
        return []
    return [replace(end, shell=world.shell) for end in ends]


def _in_turn(found: Task, world: World, scope: Scope) -> list[World]:
    going, stopped = [world], []
    for index, line in enumerate(found.lines or ()):
        ends = [end for start in going for end in _line(line, start, scope.at(index))]
        if line.ignored:
            going = [end.ending(0) for end in ends]
        elif index + 1 == len(found.lines or ()) and found.failure is None:
            going = ends
        else:
            going, failed, _ = split(ends)
            stopped += [end.ending(found.failure) if found.failure else end for end in failed]
    return going + stopped


def _together(found: Task, world: World, scope: Scope) -> list[World]:
    """Either all succeed, or we cannot say which of them ran and failed."""
    if found.keeps_going and len(found.lines or ()) <= _MOST_IN_TURN:
        return _keeping_going(found, world, scope)
    good, every = [world], []
    for index, line in enumerate(found.lines or ()):
        ends = [end for start in good for end in _line(line, start, scope.at(index))]
        good = ends if line.ignored else split(ends)[0]
        every += ends
    blurred = blur(world, every, scope.site, repeated=True)
    failed = blurred.given(blurred.status, NONZERO) or blurred
    return [*(replace(end, sinks=failed.sinks).ending(0) for end in good), failed]


def _keeping_going(found: Task, world: World, scope: Scope) -> list[World]:
    """All run, one after another, and the task fails if any of them does."""
    good, failed = [world], list[World]()
    for index, line in enumerate(found.lines or ()):
        failed = [end for start in failed for end in _line(line, start, scope.at(index))]
        good, bad, _ = split(end for start in good for end in _line(line, start, scope.at(index)))
        failed += bad
    status = Code((*scope.site, -1))
    return [*good, *filter(None, (end.ending(status).given(status, NONZERO) for end in failed))]


def _line(line: Line, world: World, scope: Scope) -> list[World]:
    started = child(world.shell, line.options, line.script, map(value_of, line.arguments))
    if line.directory:
        started = replace(started, cwd=scope.project.absolute(started.cwd, line.directory))
    start = replace(world, status=0, pipestatus=())
    return subshell(
        parse(line.text), start, replace(scope, guarded=False, exits=("exit",)), started
    )


def _identify(found: Task, inside: Sequence[Step], world: World, scope: Scope) -> Check:
    namer = Namer(scope.project, world)
    checks = [step.check for step in inside if step.check and not step.inert]
    kind = main_kind({check.kind for check in checks})
    languages = {check.language for check in checks if check.kind == "test"}
    name = found.name if found.defined or not found.name else namer.conventional(found.name)
    selecting, setting, variables = namer.surroundings(understood=found.lines is not None)
    directory = namer.directory(found.directory)
    return Check(
        digest("task", found.family, found.name or found.file, salt=scope.project.salt),
        namer.label([*found.label, *filter(None, [name])], found.arguments),
        kind or kind_of(found.name or found.file),
        language=languages.pop() if len(languages) == 1 else None,
        directory=directory,
        options=namer.digests([*found.options, *found.unknown]),
        filters=namer.digests([*selecting, *found.unknown]),
        setting=setting,
        variables=variables,
        task=f"{found.file}#{name}" if found.file and directory is not None else "",
    )


def _narrow(
    check: Check, found: Task, inside: Sequence[Step] | None, world: World, scope: Scope
) -> Check:
    """Add what the arguments and variables change, by comparing with the task run bare."""
    bare = world.with_shell(exported=world.shell.exported & {"PATH"})
    plain = _steps(bare, _body(found.bare or found, bare, scope))
    given, usual = ([s.check for s in steps if s.check] for steps in (inside or (), plain))
    options, targets, filters = set(check.options), set[str](), set(check.filters)
    stricter: set[str] = set()
    if inside is not None and [c.key for c in given] == [c.key for c in usual]:
        for now, then in zip(given, usual, strict=True):
            options |= set(now.options) ^ set(then.options)
            stricter |= set(now.stricter) - set(then.options)
            filters |= set(now.filters) - set(then.filters)
            targets |= set(now.targets) if now.targets != then.targets else set()
            if now.directory != then.directory or not set(then.targets) <= set(now.targets):
                filters.add(digest(now.directory, *now.targets, salt=scope.project.salt))
    else:
        words = [word for word in found.arguments if not _DISPLAY.fullmatch(word)]
        if inside is not None and not found.arguments:  # a variable changed what it runs
            words = [check.setting]
        unknown = {digest(*words, salt=scope.project.salt)} if words else set()
        options, filters = options | unknown, filters | unknown
    return replace(
        check,
        options=tuple(sorted(options)),
        targets=tuple(sorted(targets)),
        filters=tuple(sorted(filters)),
        stricter=tuple(sorted(stricter)),
    )
