"""One way in which a call may have gone: what ran, what each code can be, and what was printed.

A program's exit code is a `Code`, an unknown. A world splits in two wherever the shell's path
depends on one, and each half remembers what the code must then have been.
"""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, Literal

from msgspec.structs import replace

from closeout.checks.shell import limits
from closeout.checks.shell.steps import ARBITRARY, WHOLE, Code, Piece, Ran, Site, Status, Step
from closeout.checks.shell.syntax import Node
from closeout.checks.shell.values import Value, known, value_of
from closeout.domain.record import Record

Codes = int
"""A set of exit codes, one bit each."""
ANY: Codes = (1 << 256) - 1
ZERO: Codes = 1
NONZERO: Codes = ANY - ZERO
EMPTY: Mapping[Any, Any] = MappingProxyType({})

STDOUT, STDERR, NOWHERE = "<stdout>", "<stderr>", "/dev/null"
READONLY = "readonly "
"""Before a variable's name: it can no longer be assigned."""


class Shell(Record, frozen=True):
    """What a subshell inherits and cannot hand back."""

    cwd: str | None
    variables: Mapping[str, Value] = EMPTY
    exported: frozenset[str] = frozenset()
    functions: Mapping[str, Node | None] = EMPTY
    """None for an alias."""
    arguments: tuple[Value, ...] = ()
    script: str = ""
    folders: tuple[str | None, ...] = ()
    descriptors: Mapping[int, str] = MappingProxyType({0: NOWHERE, 1: STDOUT, 2: STDERR})
    options: frozenset[str] = frozenset()
    """Of `set -o`; `posix` is a shell that may not be bash, and `zsh` is that one."""
    on_exit: Node | None = None
    launchers: tuple[str, ...] = ()
    task: str = ""
    """The script of a package.json that it runs within, which package managers hand down."""
    lost: bool = False
    """Something that we could not read may have redefined anything."""


class World(Record, frozen=True):
    shell: Shell
    status: Status = 0
    pipestatus: tuple[Status, ...] = (0,)
    flow: Literal["on", "exit", "return", "break", "continue"] = "on"
    facts: Mapping[Code, Codes] = EMPTY
    trace: tuple[Ran, ...] = ()
    sinks: Mapping[str, tuple[Piece, ...]] = EMPTY
    """What has gone to the terminal, to each pipe, and to each file by its absolute path."""
    jobs: tuple[tuple[Site, Status], ...] = ()
    """Background jobs that nothing has waited for."""

    def codes(self, status: Status) -> Codes:
        return 1 << status if isinstance(status, int) else self.facts.get(status, ANY)

    def given(self, status: Status, codes: Codes) -> "World | None":
        """This world if `status` is one of `codes`; None if it cannot be."""
        possible = self.codes(status)
        if not possible & codes:
            return None
        if isinstance(status, int) or not possible & ~codes:
            return self
        return replace(self, facts={**self.facts, status: possible & codes})

    def ending(self, status: Status) -> "World":
        return replace(self, status=status, pipestatus=(status,))

    def with_shell(self, **changes: object) -> "World":
        return replace(self, shell=replace(self.shell, **changes))

    def assigned(self, name: str, value: Value) -> "World":
        shell = self.shell
        if READONLY + name in shell.variables:  # shells differ on what then goes on
            return self.with_shell(lost=True)
        exported = shell.exported
        if "allexport" in shell.options or name == "PATH":
            exported |= {name}
        return self.with_shell(variables={**shell.variables, name: value}, exported=exported)

    def exporting(self, name: str, word: str | None) -> "World":
        """None takes the variable away."""
        exported = self.shell.exported
        world = self.with_shell(exported=exported - {name} if word is None else exported | {name})
        return world.assigned(name, value_of(word or ""))

    def appending(self, sink: str, pieces: Iterable[Piece]) -> "World":
        if sink == NOWHERE:
            return self
        held = (*self.sinks.get(sink, ()), *pieces)
        if len(held) > limits.WORDS:
            raise limits.too_long()
        return replace(self, sinks={**self.sinks, sink: held})

    def printing(self, *pieces: Piece, descriptor: int = 1) -> "World":
        sink = self.shell.descriptors.get(descriptor, NOWHERE)
        return self.appending(sink, (ARBITRARY,) if self.shell.lost else pieces)

    def with_output_of(self, step: Step) -> "World":
        world = self.printing(Piece("output", (), step))
        return world.printing(Piece("output", (), step, "stderr"), descriptor=2)

    def overwriting(self, sink: str, pieces: tuple[Piece, ...]) -> "World":
        """Replace a file's content. What it held is kept aside, to tell whose log it was."""
        return replace(self, sinks={**self.sinks, sink: pieces, f"<was>{sink}": self.held(sink)})

    def written(self, sink: str | None) -> str | None:
        """The text that this call put in a file: "" if it is not known, None if it put none."""
        if sink is None or (pieces := self.sinks.get(sink)) is None:
            return None
        if any(piece.kind != "literal" or piece.view != WHOLE for piece in pieces):
            return ""
        return known(tuple(part for piece in pieces for part in piece.text)) or ""

    def held(self, sink: str) -> tuple[Piece, ...]:
        return (*self.sinks.get(f"<was>{sink}", ()), *self.sinks.get(sink, ()))

    def after(self, step: Step, status: Status | None) -> "World":
        status = None if self.shell.lost else status
        return replace(self, trace=(*self.trace, Ran(step, status)))

    def exiting(self, step: Step) -> "World":
        """After a program, whose code could be any."""
        code = Code(step.site)
        return self.after(step, code).ending(code)


def split(worlds: Iterable[World]) -> tuple[list[World], list[World], list[World]]:
    """Those in which the last command succeeded, those in which it failed, and those that left."""
    good, bad, gone = [], [], []
    for world in worlds:
        if world.flow != "on":
            gone.append(world)
            continue
        if succeeded := world.given(world.status, ZERO):
            good.append(succeeded)
        if failed := world.given(world.status, NONZERO):
            bad.append(failed)
    return good, bad, gone
