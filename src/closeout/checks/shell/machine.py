"""Control flow: from one world and a statement to every world that may follow."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from msgspec.structs import replace

from closeout.checks.shell import commands, limits, redirection
from closeout.checks.shell import syntax as s
from closeout.checks.shell.blurring import added, blur, unordered
from closeout.checks.shell.processes import job_name, subshell
from closeout.checks.shell.scope import Scope
from closeout.checks.shell.steps import ARBITRARY, CHECKING, Code, Status, Step
from closeout.checks.shell.values import Unknown, Vague, Value, known, word_of
from closeout.checks.shell.words import expand
from closeout.checks.shell.world import NONZERO, ZERO, World, split

_CROWD = 24
"""With more worlds than this, branches that run no check are no longer told apart."""
_MOST_ROUNDS = 24
_TRIES = 3
"""How many rounds of `until pytest` are followed one by one."""


def run(node: s.Node, world: World, scope: Scope) -> list[World]:
    project = scope.project
    project.work += 1
    if project.work > limits.WORK:
        raise limits.too_long()
    if len(scope.site) > limits.NESTING:
        raise limits.too_deep()
    worlds = _follow(node, world, scope)
    if len(worlds) > limits.WORLDS:
        raise limits.too_branched()
    # The whole call, whose site is empty, gets its step only after its exit trap.
    if project.named and scope.site and not scope.tasks and project.key_of(node) in project.named:
        step = Step(scope.site, "statement", node=node, cwd=world.shell.cwd)
        return [end.after(step, end.status) for end in worlds]
    return worlds


def _follow(node: s.Node, world: World, scope: Scope) -> list[World]:
    match node:
        case s.Command():
            return _errexit(commands.run(node, world, scope.at(0)), scope)
        case s.Redirected():
            return redirection.run(node, world, scope)
        case s.Pipeline():
            return _errexit(_pipeline(node.stages, world, scope), scope)
        case s.Subshell():
            return _errexit(subshell(node.body, world, scope.at(0)), scope)
        case s.Not():
            good, bad, gone = split(run(node.body, world, scope.at(0, guarded=True)))
            return [replace(w, status=1) for w in good] + [replace(w, status=0) for w in bad] + gone
        case s.Chain():
            return _chain(node, world, scope)
        case s.Block(statements=()):
            return [replace(world, status=0)]
        case s.Block():
            worlds = [world]
            for index, statement in enumerate(node.statements):
                worlds = _each(statement, worlds, scope.at(index))
            return worlds
        case s.If():
            good, bad, gone = split(run(node.condition, world, scope.at(0, guarded=True)))
            return (
                _each(node.then, good, scope.at(1)) + _each(node.otherwise, bad, scope.at(2)) + gone
            )
        case s.For():
            states, scope = expand(node.values, world, scope), _looping(scope)
            return [end for start, values in states for end in _for(node, values, start, scope)]
        case s.Loop():
            return _while(node, world, _looping(scope))
        case s.Case():
            return _case(node, world, scope)
        case s.Background():
            return _background(node.body, world, scope)
        case s.Function():
            functions = {**world.shell.functions, node.name: node.body}
            return [replace(world.with_shell(functions=functions), status=0)]


def _each(node: s.Node, worlds: Sequence[World], scope: Scope) -> list[World]:
    ends: list[World] = []
    for world in worlds:
        outcomes = run(node, world, scope) if world.flow == "on" else [world]
        if len(worlds) * len(outcomes) > _CROWD and len(outcomes) > 1 and _idle(world, outcomes):
            outcomes = [blur(world, outcomes, (*scope.site, -2000))]
        ends += outcomes
        if len(ends) > limits.WORLDS:
            raise limits.too_branched()
    return ends


def _idle(before: World, outcomes: Iterable[World]) -> bool:
    return all(
        end.flow == "on"
        and end.shell == before.shell
        and all(ran.step.role not in CHECKING for ran in end.trace[len(before.trace) :])
        for end in outcomes
    )


def _errexit(worlds: list[World], scope: Scope) -> list[World]:
    if scope.guarded:
        return worlds
    ends = []
    for world in worlds:
        if "errexit" in world.shell.options:
            good, bad, gone = split([world])
            ends += [*good, *(replace(failed, flow="exit") for failed in bad), *gone]
        else:
            ends.append(world)
    return ends


def _chain(node: s.Chain, world: World, scope: Scope) -> list[World]:
    worlds = run(node.first, world, scope.at(0, guarded=True))
    for index, (operator, link) in enumerate(node.rest, 1):
        good, bad, gone = split(worlds)
        taken, skipped = (good, bad) if operator == "&&" else (bad, good)
        worlds = (
            _each(link, taken, scope.at(index, guarded=index < len(node.rest))) + skipped + gone
        )
    return worlds


def _pipeline(stages: Sequence[s.Node], world: World, scope: Scope) -> list[World]:
    states: list[tuple[World, tuple[Status, ...]]] = [(world, ())]
    pipe = f"<{scope.site}|"
    for index, stage in enumerate(stages):
        descriptors = dict(world.shell.descriptors)
        if index:
            descriptors[0] = f"{pipe}{index}>"
        if index + 1 < len(stages):
            descriptors[1] = f"{pipe}{index + 1}>"
        shell = replace(world.shell, descriptors=descriptors)
        states = [
            (end, (*statuses, end.status))
            for start, statuses in states
            for end in subshell(
                stage,
                replace(start, status=world.status, pipestatus=world.pipestatus),
                scope.at(index),
                shell,
            )
        ]
    ends = []
    for end, statuses in states:
        rest: World | None = replace(_raced(world, end, scope), pipestatus=statuses)
        if "pipefail" in world.shell.options:
            for status in reversed(statuses[1:]):
                if rest and (failed := rest.given(status, NONZERO)):
                    ends.append(replace(failed, status=status))
                rest = rest and rest.given(status, ZERO)
            rest = rest and replace(rest, status=statuses[0])
        ends += [rest] if rest else []
    return ends


def _raced(before: World, after: World, scope: Scope) -> World:
    """A file that two stages of a pipeline write may hold anything."""
    stages: dict[str, int] = {}
    for ran in after.trace[len(before.trace) :]:
        sink, stage = ran.step.sink, ran.step.site[len(scope.site)]
        if sink and stages.setdefault(sink, stage) != stage:
            after = after.overwriting(sink, (ARBITRARY,))
    return after


def _looping(scope: Scope) -> Scope:
    return replace(scope, exits=(*scope.exits, "break", "continue"))


def _for(node: s.For, values: list[Value], world: World, scope: Scope) -> list[World]:
    lists = [_items(value, world, scope) for value in values]
    items = [item for each in lists for item in each or ()]
    if None in lists or len(items) > _MOST_ROUNDS:
        return _repeat(node.body, world.assigned(node.name, (Unknown(f"${node.name}"),)), scope)
    worlds = [world if items else replace(world, status=0)]
    for index, item in enumerate(items):
        starts = [w.assigned(node.name, (item,)) if w.flow == "on" else w for w in worlds]
        worlds = _resume(_each(node.body, starts, scope.at(index)), "continue")
    return _resume(worlds, "break")


def _items(value: Value, world: World, scope: Scope) -> list[str] | None:
    text = word_of(value)
    if known(value) is not None and not set(text) & set("*?["):
        return [text]
    return None if isinstance(text, Vague) else scope.project.matches(world, text)


def _resume(worlds: Iterable[World], flow: str) -> list[World]:
    return [replace(world, flow="on") if world.flow == flow else world for world in worlds]


def _while(node: s.Loop, world: World, scope: Scope) -> list[World]:
    """A loop on a check's result mostly ends soon, and that check runs at least once."""
    one_round = s.If(node.condition, node.body, s.Block())
    tested = run(node.condition, world, scope.at(0, guarded=True))
    if not any(ran.step.runner for end in tested for ran in end.trace[len(world.trace) :]):
        return _repeat(one_round, world, scope)
    going, ends = [world], []
    for index in range(_TRIES):
        starts, going = going, []
        for start in starts:
            true, false, gone = split(run(node.condition, start, scope.at(2 * index, guarded=True)))
            if any(end.flow == "continue" for end in gone):
                raise limits.invalid()
            ends += [replace(end, status=start.status if index else 0) for end in false] + gone
            for end in _resume(_each(node.body, true, scope.at(2 * index + 1)), "continue"):
                (going if end.flow == "on" else ends).append(end)
    later = [end for start in going for end in _repeat(one_round, start, scope.at(2 * _TRIES))]
    return _resume(ends, "break") + later


def _repeat(body: s.Node, world: World, scope: Scope) -> list[World]:
    """Any number of rounds. Whatever one round changes is unknown to all of them."""
    for _ in range(3):
        start = world.ending(Code((*scope.site, -2001)))
        outcomes = run(body, start, scope.at(0))
        blurred = blur(world, outcomes, (*scope.site, -2002), repeated=True)
        if blurred.shell == world.shell:
            break
        world = replace(world, shell=blurred.shell)
    flows = {"on"} | {end.flow for end in outcomes if end.flow in ("exit", "return")}
    return [replace(blurred, flow=flow) for flow in sorted(flows)]


def _case(node: s.Case, world: World, scope: Scope) -> list[World]:
    ends = []
    for start, (subject,) in expand([node.subject], world, scope, split=False):
        rest: World | None = start
        for index, (words, body) in enumerate(node.arms):
            if not rest:
                break
            patterns = [word_of(value) for value in expand(words, rest, scope, split=False)[0][1]]
            taken, rest = _matching(subject, patterns, rest)
            ends += run(body, taken, scope.at(index)) if taken else []
        ends += [replace(rest, status=0)] if rest else []
    return ends


def _matching(
    subject: Value, patterns: Sequence[str], world: World
) -> tuple[World | None, World | None]:
    """The world if one of the patterns matches, and the world if none does."""

    def matches(text: str) -> bool:
        return any(fnmatchcase(text, pattern) for pattern in patterns)

    parts = [part for part in subject if part != ""]
    if "*" in patterns:
        return world, None
    if any(isinstance(pattern, Vague) for pattern in patterns):
        return world, world
    if len(parts) == 1 and isinstance(code := parts[0], Code):
        codes = sum(1 << number for number in range(256) if matches(str(number)))
        return world.given(code, codes), world.given(code, ~codes)
    if (text := known(subject)) is None:
        return world, world
    return (world, None) if matches(text) else (None, world)


def _background(body: s.Node, world: World, scope: Scope) -> list[World]:
    ends = []
    start = replace(world, status=Code((*scope.site, -2003)), pipestatus=())  # shells differ
    for end in subshell(body, start, scope.at(0)):
        trace = tuple(replace(ran, beside=True) for ran in end.trace[len(world.trace) :])
        sinks = {}
        for name, pieces in end.sinks.items():
            new = added(world.sinks.get(name, ()), pieces)
            sinks[name] = (*pieces[: len(pieces) - len(new)], *map(unordered, new))
        jobs = (*end.jobs, (scope.site, end.status))
        end = replace(end, trace=world.trace + trace, sinks=sinks, jobs=jobs, status=0)
        ends.append(replace(end.assigned("!", (job_name(scope.site),)), pipestatus=()))
    return ends
