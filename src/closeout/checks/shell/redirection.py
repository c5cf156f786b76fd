"""Where a statement's input comes from and its output goes."""

from msgspec.structs import replace

from closeout.checks.shell import syntax as s
from closeout.checks.shell.blurring import blur, unordered
from closeout.checks.shell.processes import subshell
from closeout.checks.shell.scope import Scope
from closeout.checks.shell.steps import ARBITRARY, HARMLESS, Piece, Step
from closeout.checks.shell.values import Value, spelt
from closeout.checks.shell.words import expand, printed
from closeout.checks.shell.world import NOWHERE, World

_EXEC = s.Command((("exec",),))
_DEVICES = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2, "/dev/fd/1": 1, "/dev/fd/2": 2}
_SOURCE_FILES = (
    *(".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".go", ".rs", ".java", ".kt", ".cs"),
    *(".rb", ".php", ".c", ".h", ".cpp", ".css", ".toml", ".yaml", ".yml", ".mod", ".json"),
    *(".html", ".vue", ".svelte", ".sql", ".ini", ".cfg", ".lock", "Makefile", ".gitignore"),
    *(".sh", ".mk"),
)
_DOCUMENTS = (".md", ".mdx", ".rst", ".adoc", "README", "LICENSE", "requirements.txt")


def run(node: s.Redirected, world: World, scope: Scope) -> list[World]:
    targets = [redirect.target for redirect in node.redirects]
    processes = _process_sinks(node, scope)
    ends = []
    for start, values in expand(targets, world, scope, split=False):
        start = replace(start, status=world.status)
        for index, (redirect, value) in enumerate(zip(node.redirects, values, strict=True)):
            start = _open(redirect, value, start, scope.at(index + 1))
        if node.body == _EXEC:
            lost = start.shell.lost or any(r.process and not _tees(r) for r in node.redirects)
            kept = {r: world.shell.descriptors.get(1, NOWHERE) for r in processes}
            descriptors = {fd: kept.get(to, to) for fd, to in start.shell.descriptors.items()}
            ends.append(start.with_shell(descriptors=descriptors, lost=lost).ending(0))
            continue
        outcomes = scope.run(node.body, start, scope.at(0))
        if "posix" in world.shell.options and any(r.operator[0] == "&" for r in node.redirects):
            # To dash, `&>` sends the command to the background.
            outcomes = [blur(start, outcomes, (*scope.site, -3000), repeated=True)]
        for end in outcomes:
            # A subshell's exit trap may still run under the redirection in which it was set.
            lost = end.shell.lost or end.shell.on_exit is not world.shell.on_exit
            ends.append(end.with_shell(descriptors=world.shell.descriptors, lost=lost))
    for sink, process in processes.items():
        ends = [after for end in ends for after in _feed(sink, process, end, scope)]
    return ends


def _tees(redirect: s.Redirect) -> bool:
    return isinstance(redirect.process, s.Command) and redirect.process.words[:1] == (("tee",),)


def _process_sinks(node: s.Redirected, scope: Scope) -> dict[str, s.Node]:
    numbered = enumerate(node.redirects, 1)
    return {f"<{(*scope.site, n)}>": each.process for n, each in numbered if each.process}


def _feed(sink: str, process: s.Node, world: World, scope: Scope) -> list[World]:
    if sink not in world.sinks:
        return [world]
    late = tuple(map(unordered, world.sinks[sink]))
    start = replace(world, sinks={**world.sinks, sink: late}, flow="on")
    shell = replace(world.shell, descriptors={**world.shell.descriptors, 0: sink})
    return [
        replace(end, status=world.status, pipestatus=world.pipestatus, flow=world.flow)
        for end in subshell(process, start, scope.at(-3001 - len(world.trace)), shell)
    ]


def _open(redirect: s.Redirect, value: Value, world: World, scope: Scope) -> World:
    operator, text, descriptors = redirect.operator, spelt(value), world.shell.descriptors
    numbers = [int(operator[0] != "<") if redirect.descriptor is None else redirect.descriptor]
    if operator.endswith("&") and text.isdecimal() and len(text) < 4:
        return world.with_shell(
            descriptors={**descriptors, numbers[0]: descriptors.get(int(text), NOWHERE)}
        )
    sink = f"<{scope.site}>"
    if operator == "<<":
        world = world.appending(sink, printed(value)).appending(
            f"{sink}source", [Piece("value", (text,))]
        )
    elif operator[0] == "<":
        world = world.appending(sink, contents(text, world, scope))
    else:
        numbers = [1, 2] if "&" in operator else numbers
        if not redirect.process:
            world, sink = create(text, world, scope, append=operator.endswith(">>"))
    return world.with_shell(descriptors={**descriptors, **dict.fromkeys(numbers, sink)})


def create(path: str, world: World, scope: Scope, *, append: bool) -> tuple[World, str]:
    """Open a file for writing, and name its sink."""
    if path in _DEVICES:
        return world, world.shell.descriptors.get(_DEVICES[path], NOWHERE)
    if path.startswith("/dev/") or path in ("NUL", "nul"):
        return world, NOWHERE
    project, cwd = scope.project, world.shell.cwd
    sink = project.absolute(cwd, path) or path
    world = world.overwriting(sink, world.sinks.get(sink, (ARBITRARY,)) if append else ())
    step = Step(scope.site, "plain", names=(path,), sink=sink, writes=project.writes(cwd, [path]))
    return world.after(step, 0), sink


def contents(path: str, world: World, scope: Scope) -> tuple[Piece, ...]:
    """What a file holds. Only what this call put there can be told from an old log."""
    if path in ("-", "/dev/stdin"):
        return world.sinks.get(world.shell.descriptors[0], ())
    if path == NOWHERE:
        return ()
    sink = scope.project.absolute(world.shell.cwd, path) or path
    if sink not in world.sinks and path.endswith(_DOCUMENTS):
        return (Piece("arbitrary", document=scope.project.inside(world.shell.cwd, path) or ""),)
    return world.sinks.get(sink, (HARMLESS if path.endswith(_SOURCE_FILES) else ARBITRARY,))


def here_text(world: World) -> str:
    """The here-document that a command is given, if any."""
    pieces = world.sinks.get(f"{world.shell.descriptors[0]}source", ())
    return spelt(pieces[-1].text) if pieces else ""
