"""The commands that change the shell itself, and those whose output we can work out."""

import posixpath
import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from closeout.checks.shell.limits import Unfollowable
from closeout.checks.shell.parse import parse
from closeout.checks.shell.processes import job_name
from closeout.checks.shell.scope import TEMPORARY, Scope
from closeout.checks.shell.steps import ARBITRARY, HARMLESS, Code, Piece
from closeout.checks.shell.syntax import unescape
from closeout.checks.shell.values import UNKNOWN_ARGUMENTS, Unknown, Value, known, spelt, status_in
from closeout.checks.shell.words import printed
from closeout.checks.shell.world import READONLY, World
from closeout.domain.patterns import regex

Builtin = Callable[[str, Sequence[Value], World, Scope], list[World]]

LOCAL = "local "
"""Before a variable's name: the value to restore when the function returns."""
_LETTERS = {"e": "errexit", "a": "allexport"}
_HARMLESS_OPTIONS = regex(r"[uxvhmbfEB]|nounset|xtrace|verbose|noglob|errtrace|monitor")
_MOST_FIELDS = 100
_FORMAT = regex(r"(%[sdb%]|%)")
_FIELDS = ("%s", "%d", "%b")


def _constant(name: str, args: Sequence[Value], world: World, scope: Scope) -> list[World]:
    return [world.ending(int(name == "false"))]


def _echo(name: str, args: Sequence[Value], world: World, scope: Scope) -> list[World]:
    flags = ""
    while args and re.fullmatch(r"-[neE]+", spelt(args[0])):
        flags, args = flags + spelt(args[0]), args[1:]
    parts = tuple(part for value in args for part in (" ", *value))[1:]
    posix = "posix" in world.shell.options
    pieces = printed(
        (*(_unescaped(parts) if "e" in flags else parts), "" if "n" in flags else "\n")
    )
    if posix and (flags or "\\" in spelt(parts)):  # each `sh` has its own way with these
        pieces = [replace(p, view=replace(p.view, mangled=True)) if p.text else p for p in pieces]
    return [world.printing(*pieces).ending(0)]


def _unescaped(value: Value) -> Value:
    plain = (unescape(part) if isinstance(part, str) else part for part in value)
    return tuple(Unknown("$") if part is None else part for part in plain)


def _printf(name: str, args: Sequence[Value], world: World, scope: Scope) -> list[World]:
    if args and spelt(args[0]) == "--":
        args = args[1:]
    if len(args) > 1 and spelt(args[0]) == "-v":
        return [world.assigned(spelt(args[1]), (Unknown("$"),)).ending(0)]
    pattern = unescape(known(args[0]) or "%") if args else None
    chunks = _FORMAT.split(pattern or "%")
    values = list(args[1:])
    fields = sum(chunk in _FIELDS for chunk in chunks)
    if "%" in chunks or not len(values) <= fields <= _MOST_FIELDS:
        return [world.printing(ARBITRARY).ending(0)]
    text: Value = ()
    for chunk in chunks:
        if chunk in _FIELDS:
            value = values.pop(0) if values else ("0" * (chunk == "%d"),)
            text += _unescaped(value) if chunk == "%b" else value
        else:
            text += (chunk.replace("%%", "%"),)
    return [world.printing(*printed(text)).ending(0)]


def _cd(name: str, args: Sequence[Value], world: World, scope: Scope) -> list[World]:
    project, shell = scope.project, world.shell
    paths = [spelt(arg) for arg in args if spelt(arg) not in ("-L", "-P", "--")]
    path, folders = paths[0] if paths else project.home, shell.folders
    if name == "popd":
        target, folders = folders[-1] if folders else None, folders[:-1]
    elif path == "-":
        target = known(shell.variables.get("OLDPWD", (Unknown("$"),)))
    else:
        target = None if "*" in path else project.absolute(shell.cwd, path or ".")
    if name == "pushd":
        folders = (*folders, shell.cwd)
    moved = world.assigned("OLDPWD", (shell.cwd or Unknown("$OLDPWD"),))
    moved = moved.with_shell(cwd=target, folders=folders)
    if name != "cd" or path == "-":
        moved = moved.printing(HARMLESS)
    inside = project.relative(target)
    if inside is None or project.outdated(world, inside):
        return [moved.ending(Code(scope.site))]
    if not inside or project.files.is_dir(inside):
        return [moved.ending(0)]
    if not project.present:
        return [moved.ending(Code(scope.site))]
    return [moved.ending(0), world.ending(2 if "posix" in shell.options else 1)]


def set_options(words: Sequence[str], options: frozenset[str]) -> tuple[frozenset[str] | None, int]:
    """Apply the leading flags of `set` or `bash`, and count them. None if one is not understood."""
    at = 0
    while at < len(words) and re.fullmatch(r"[-+][a-zA-Z]+", flags := words[at]):
        at += 1
        for letter in flags[1:]:
            option = _LETTERS.get(letter, letter)
            if letter == "o" and at < len(words):
                option, at = words[at], at + 1
            if option in ("errexit", "allexport", "pipefail", "c", "l"):
                options = options | {option} if flags[0] == "-" else options - {option}
            elif not _HARMLESS_OPTIONS.fullmatch(option):
                return None, at
    return options, at


def _set(name: str, args: Sequence[Value], world: World, scope: Scope) -> list[World]:
    options, used = set_options([spelt(arg) for arg in args], world.shell.options)
    rest = args[used:]
    if options is None or (rest and known(rest[0]) is None):  # that word may be a flag
        return [world.with_shell(lost=True)]
    if rest:
        world = world.with_shell(arguments=tuple(rest[1:] if spelt(rest[0]) == "--" else rest))
    return [world.with_shell(options=options).ending(0)]


def _shift(name: str, args: Sequence[Value], world: World, scope: Scope) -> list[World]:
    count, arguments = status_in(args[0]) if args else 1, world.shell.arguments
    if not isinstance(count, int) or UNKNOWN_ARGUMENTS in arguments:
        return [world.with_shell(arguments=(UNKNOWN_ARGUMENTS,)).ending(Code(scope.site))]
    if count > len(arguments):
        return [world.ending(1)]
    return [world.with_shell(arguments=arguments[count:]).ending(0)]


def _declare(name: str, args: Sequence[Value], world: World, scope: Scope) -> list[World]:
    if ("-",) in args:  # `local -` undoes every `set` when the function returns
        return [world.with_shell(lost=True)]
    flags = "".join(spelt(arg) for arg in args if spelt(arg).startswith("-"))
    for arg in args:
        variable, equals, text = spelt(arg[:1]).partition("=")
        if variable.startswith("$"):
            world = world.with_shell(exported=world.shell.exported | {variable})
        elif not variable.startswith("-"):
            if name == "local":
                outer = world.shell.variables.get(variable, (Unknown(f"${variable}"),))
                world = world.assigned(
                    key := LOCAL + variable, world.shell.variables.get(key, outer)
                )
            if equals:
                plain = not set(flags) - set("-xrg")
                world = world.assigned(variable, (text, *arg[1:]) if plain else (Unknown("$"),))
            elif name == "local":
                world = world.assigned(variable, ())
            if name == "readonly" or ("r" in flags and name != "local"):
                world = world.assigned(READONLY + variable, ())
            if name == "export" or "x" in flags:
                change = frozenset.difference if "n" in flags else frozenset.union
                world = world.with_shell(exported=change(world.shell.exported, {variable}))
    return [world.ending(0)]


def _unset(name: str, args: Sequence[Value], world: World, scope: Scope) -> list[World]:
    names, shell = set(map(spelt, args)), world.shell
    if "-f" in names or name == "unalias":
        functions = {key: body for key, body in shell.functions.items() if key not in names}
        return [world.with_shell(functions=functions).ending(0)]
    arrays = {each.partition("[")[0]: (Unknown("$"),) for each in names if "[" in each}
    variables = {**shell.variables, **dict.fromkeys(names, ()), **arrays}
    return [world.with_shell(variables=variables, exported=shell.exported - names).ending(0)]


def _read(name: str, args: Sequence[Value], world: World, scope: Scope) -> list[World]:
    for variable in re.findall(r"(?<![-\w])[A-Za-z_]\w*", " ".join(map(spelt, args))):
        world = world.assigned(variable, (Unknown(f"${variable}"),))
    return [world.ending(Code(scope.site))]


def _alias(name: str, args: Sequence[Value], world: World, scope: Scope) -> list[World]:
    names = [spelt(arg).partition("=")[0] for arg in args]
    return [world.with_shell(functions={**world.shell.functions, **dict.fromkeys(names)}).ending(0)]


def _leave(name: str, args: Sequence[Value], world: World, scope: Scope) -> list[World]:
    looping = name in ("break", "continue")
    if name not in scope.exits or (looping and args):
        return [world.with_shell(lost=True)]
    if looping:
        return [replace(world, flow=name, status=0)]
    status = status_in(args[0]) if args else world.status
    return [replace(world, flow=name, status=Code(scope.site) if status is None else status)]


def _trap(name: str, args: Sequence[Value], world: World, scope: Scope) -> list[World]:
    action, *signals = [spelt(arg) for arg in args if spelt(arg) != "--"] or [""]
    events = {signal.upper().removeprefix("SIG") for signal in signals}
    if {"ERR", "DEBUG", "RETURN"} & events and action not in ("", "-"):
        # Such a handler runs at points that we do not mark. It matters if it can exit.
        harmless = "exit" not in action and re.match(r"(echo|printf) [^;&|]*$", action)
        world = world.printing(ARBITRARY) if harmless else world.with_shell(lost=True)
    if {"EXIT", "0"} & events:
        try:
            world = world.with_shell(on_exit=None if action in ("", "-") else parse(action))
        except Unfollowable:
            world = world.with_shell(lost=True)
    return [world.ending(0)]


def _wait(name: str, args: Sequence[Value], world: World, scope: Scope) -> list[World]:
    jobs = {job_name(job[0]): job for job in world.jobs if job[0][-1:] != (-1,)}
    names = [spelt(arg) for arg in args]
    waited = [jobs[name] for name in names or jobs if name in jobs]
    status = 0 if not names else waited[-1][1] if names[-1] in jobs else Code(scope.site)
    return [replace(world, jobs=tuple(j for j in world.jobs if j not in waited)).ending(status)]


def _path(name: str, args: Sequence[Value], world: World, scope: Scope) -> list[World]:
    words = [spelt(arg) for arg in args if not spelt(arg).startswith("-")]
    text: str | None = None
    match name, words:
        case "pwd", _:
            text = world.shell.cwd
        case "dirname", [path] if "$" not in path:
            text = posixpath.dirname(path.rstrip("/")) or "."
        case "basename", [path] if "$" not in path:
            text = posixpath.basename(path.rstrip("/"))
        case "realpath", [path]:
            text = scope.project.absolute(world.shell.cwd, path)
        case "mktemp", _ if len(words) == 0 or words[0].startswith("/") or ("-t",) in args:
            text = f"{TEMPORARY}/{'_'.join(map(str, scope.site))}"
        case "seq", [*bounds] if len(bounds) == len(args) and re.fullmatch(
            r"(\d{1,2} )?\d{1,2}", " ".join(bounds)
        ):
            first, last = [1, *map(int, bounds)][-2:]
            text = "\n".join(map(str, range(first, last + 1))) if first <= last else None
    return [world.printing(HARMLESS if text is None else Piece("value", (f"{text}\n",))).ending(0)]


BUILTINS: dict[str, Builtin] = {
    **dict.fromkeys(["true", "false", ":", "sleep", "umask", "ulimit", "disown"], _constant),
    **dict.fromkeys(["cd", "pushd", "popd"], _cd),
    **dict.fromkeys(["export", "declare", "typeset", "local", "readonly"], _declare),
    **dict.fromkeys(["unset", "unalias"], _unset),
    **dict.fromkeys(["read", "mapfile", "readarray", "getopts", "let"], _read),
    **dict.fromkeys(["exit", "return", "break", "continue"], _leave),
    **dict.fromkeys(["pwd", "dirname", "basename", "realpath", "mktemp", "seq"], _path),
    "echo": _echo,
    "printf": _printf,
    "set": _set,
    "shift": _shift,
    "alias": _alias,
    "trap": _trap,
    "wait": _wait,
}
