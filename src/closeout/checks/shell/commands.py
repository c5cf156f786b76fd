"""A simple command: assignments, then a function, a builtin or a program."""

from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks.shell import conditions, executing, launching
from closeout.checks.shell import syntax as s
from closeout.checks.shell.builtins import BUILTINS, LOCAL
from closeout.checks.shell.limits import Unfollowable
from closeout.checks.shell.parse import parse
from closeout.checks.shell.scope import TEMPORARY, Scope
from closeout.checks.shell.steps import HARMLESS, Code, Status
from closeout.checks.shell.values import Unknown, Value, known, spelt, word_of
from closeout.checks.shell.words import expand
from closeout.checks.shell.world import World
from closeout.domain.patterns import regex

_ACTIVATION = regex(
    r"(^|/)(activate|\.env[\w.]*|env|nvm\.sh|conda\.sh|asdf\.sh|sdkman-init\.sh|\.(bash|zsh)rc"
    r"|\.?(bash_|z)?profile)$"
)
_VERSION_MANAGERS = ("pyenv", "rbenv", "fnm", "mise", "conda", "micromamba", "direnv", "brew")
_UNFOLLOWED = {
    **dict.fromkeys(["coproc", "enable", "!"], regex("")),
    "hash": regex(r" -\w*p"),  # redefines a program
    "shopt": regex(r" -\w*o"),  # sets the options of `set`
}


def run(node: s.Command, world: World, scope: Scope) -> list[World]:
    ends = []
    for start, values in expand(node.words, world, scope):
        if values and not node.assignments:
            ends += _dispatch(node, values, start, scope.at(0))
            continue
        worlds = [start]
        for index, (name, word) in enumerate(node.assignments):
            worlds = [
                after.assigned(name, value)
                for before in worlds
                for after, (value,) in expand([word], before, scope.at(index + 1), split=False)
            ]
        if not values:
            ends += [each.ending(_substituted(node, world, each)) for each in worlds]
            continue
        temporary = {name for name, _ in node.assignments}
        for each in worlds:
            each = each.with_shell(exported=each.shell.exported | temporary)
            outcomes = _dispatch(node, values, each, scope.at(0))
            ends += [_restore(end, start, temporary) for end in outcomes]
    return ends


def _substituted(node: s.Command, before: World, after: World) -> Status:
    """The status of a command without a name: that of its last substitution, or 0."""
    words = [*node.words, *(word for _, word in node.assignments)]
    ran = any(isinstance(part, s.Substitution) for word in words for part in word)
    return after.status if ran or after.status != before.status else 0


def _restore(world: World, before: World, names: set[str]) -> World:
    variables = {name: value for name, value in world.shell.variables.items() if name not in names}
    variables |= {name: value for name, value in before.shell.variables.items() if name in names}
    exported = (world.shell.exported - names) | (before.shell.exported & names)
    return world.with_shell(variables=variables, exported=exported)


def _dispatch(node: s.Command, values: Sequence[Value], world: World, scope: Scope) -> list[World]:
    name, args = known(values[0]) or "", values[1:]
    if name in world.shell.functions:
        if body := world.shell.functions[name]:
            return _call(body, args, world, scope)
        return executing.unknown([word_of(value) for value in values], world, scope, disguised=True)
    if name in ("command", "builtin") and args and not spelt(args[0]).startswith("-"):
        values, name, args = args, known(args[0]) or "", args[1:]
    match name:
        case "time" if args:
            return _dispatch(node, args[spelt(args[0]) == "-p" :] or [(":",)], world, scope)
        case "exec":
            ends = launching.launch([word_of(arg) for arg in args] or ["true"], world, scope)
            return (
                [replace(end.with_shell(on_exit=None), flow="exit") for end in ends]
                if args
                else ends
            )
        case "source" | "." if args:
            return _source(word_of(args[0]), args[1:], world, scope)
        case "eval":
            return _eval(node, args, world, scope)
        case "test" | "[" | "[[" | "((" if decided := conditions.decide(name, args, world):
            return decided
        case _ if name in _UNFOLLOWED and _UNFOLLOWED[name].search(" ".join(map(spelt, values))):
            return [_lose(world, scope)]
        case _ if name in BUILTINS:
            return BUILTINS[name](name, args, world, scope)
    return launching.launch(list(map(word_of, values)), world, scope)


def _call(body: s.Node, args: Sequence[Value], world: World, scope: Scope) -> list[World]:
    outer = world.shell.variables
    theirs = {name: value for name, value in outer.items() if name.startswith(LOCAL)}
    visible = {name: value for name, value in outer.items() if name not in theirs}
    ends = []
    for end in _returning(body, world.with_shell(variables=visible, arguments=tuple(args)), scope):
        now = end.shell.variables
        saved = {name[len(LOCAL) :]: now[name] for name in now if name.startswith(LOCAL)}
        kept = {name: value for name, value in now.items() if not name.startswith(LOCAL)}
        ends.append(
            end.with_shell(variables=kept | saved | theirs, arguments=world.shell.arguments)
        )
    return ends


def _returning(body: s.Node, world: World, scope: Scope) -> list[World]:
    exits = ("exit", "return")
    return [
        replace(end.ending(end.status), flow="on" if end.flow == "return" else end.flow)
        for end in scope.run(body, world, replace(scope.at(0), exits=exits))
    ]


def _source(path: str, args: Sequence[Value], world: World, scope: Scope) -> list[World]:
    project = scope.project
    absolute = project.absolute(world.shell.cwd, path)
    inside = project.relative(absolute)
    if absolute in world.sinks or (inside and project.outdated(world, inside)):
        return [_lose(world, scope)]
    text = project.read(inside) if inside else None
    if _ACTIVATION.search(path) and not (text and path.rpartition("/")[2].startswith(".env")):
        return [_activate(path.removeprefix(TEMPORARY), world, scope)]
    if text is None or args or not (body := _parsed(text)):
        return [_lose(world, scope)]
    return _returning(body, world, replace(scope, tasks=(*scope.tasks, path)))


def _eval(node: s.Command, args: Sequence[Value], world: World, scope: Scope) -> list[World]:
    if (text := known(tuple(part for arg in args for part in (*arg, " ")))) is not None:
        body = _parsed(text)
        ends = scope.run(body, world, scope.at(0)) if body else [_lose(world, scope)]
        return [end.ending(end.status) for end in ends]
    match [part for word in node.words[1:] for part in word if part != ""]:
        case [s.Substitution(body=s.Command(words=((str(tool),), *_)))] if (
            tool.rpartition("/")[2] in _VERSION_MANAGERS
        ):
            return [_activate(tool, world, scope)]
    return [_lose(world, scope)]


def _parsed(text: str) -> s.Node | None:
    try:
        return parse(text)
    except Unfollowable:
        return None


def _activate(what: str, world: World, scope: Scope) -> World:
    """A virtual environment or a version manager changes the setting, and nothing else."""
    launchers = tuple(dict.fromkeys((*world.shell.launchers, what)))
    return world.with_shell(launchers=launchers).printing(HARMLESS).ending(Code(scope.site))


def _lose(world: World, scope: Scope) -> World:
    lost = world.with_shell(lost=True).assigned("PATH", (Unknown("$"),))
    return executing.unknown(["source"], lost, scope, disguised=True)[0]
