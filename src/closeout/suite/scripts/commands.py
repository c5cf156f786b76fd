"""The commands of a task's shell text, and how each one bears on the task's exit code.

Nothing is run or decided here: it is enough that two versions of a task are read alike.
"""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from closeout.checks.shell import syntax as s
from closeout.checks.shell.limits import Unfollowable
from closeout.checks.shell.parse import parse
from closeout.checks.tasks.task import Line
from closeout.domain.text import say
from closeout.suite.scripts.failing import Failing
from closeout.suite.scripts.state import Shell

_MOST_STATEMENTS = 5_000
_NO_CHECKS = {
    *("echo", "printf", "true", ":", "cat", "tee", "tail", "head", "sleep", "date", "pwd", "ls"),
    *("mkdir", "rm", "rmdir", "rimraf", "cp", "mv", "ln", "touch", "chmod", "mktemp", "clear"),
    *("shift", "unset", "shopt", "umask", "read", "wait", "popd", "which", "type", "dirname"),
}
_DECLARES = {"export", "local", "readonly", "declare"}
_TESTS = {"[", "[[", "test"}
_SHELLS = {"sh", "bash", "zsh", "dash"}

Sourced = Callable[[str], str | None]
"""The text of the file that `source` is given, if it is known."""


class Command(NamedTuple):
    words: tuple[str, ...]
    line: str
    """With the folder and the variables that it is run with."""
    decisive: bool
    guards: int
    negated: bool = False


class _Place(NamedTuple):
    last: bool = True
    """Its exit code becomes the task's."""
    strict: bool = True
    """If `set -e` ends the shell here, the task fails."""
    guards: int = 0

    def deciding(self, last: bool) -> "_Place":
        return _Place(last, False, self.guards)


def commands(
    line: Line, environment: dict[str, str], sourced: Sourced | None = None
) -> list[Command]:
    """Raises `Unfollowable` if the text is not shell, or is too much to follow."""
    shell = Shell(variables=dict(environment), exported=tuple(environment))
    shell.errexit, shell.pipefail = "errexit" in line.options, "pipefail" in line.options
    if line.text.startswith("#!"):
        shell.set_options(line.text.partition("\n")[0].split()[1:])
    if line.directory:
        shell.enter(line.directory)
    reader = _Reader(line.text, shell, sourced)
    reader.visit(parse(line.text), _Place())
    if reader.trapped or line.ignored:
        return [command._replace(decisive=False) for command in reader.found]
    return reader.found


class _Reader:
    def __init__(self, text: str, shell: Shell, sourced: Sourced | None) -> None:
        self.found: list[Command] = []
        self.shell = shell
        self.sourced = sourced
        self.functions: dict[str, s.Node] = {}
        self.failing = Failing(text, self.functions)
        self.trapped = False
        self.budget = _MOST_STATEMENTS

    def visit(self, node: s.Node, place: _Place) -> None:
        self.budget -= 1
        if self.budget < 0:
            raise Unfollowable(say("the command is too long to follow"))
        match node:
            case _ if self.shell.ended:
                pass
            case s.Command():
                self.command(node, place)
            case s.Block(statements=statements):
                self.block(statements, place)
            case s.Chain():
                self.chain(node, place)
            case s.Pipeline(stages=(*first, final)):
                for stage in first:
                    self.apart(stage, place if self.shell.pipefail else place.deciding(False))
                self.apart(final, place)
            case s.Function(name=name, body=body):
                self.functions[name] = body
            case s.Subshell(body=body):
                self.apart(body, place)
            case s.Background(body=body):
                self.apart(body, place.deciding(False))
            case s.Not(body=body):
                self.negating(body, place._replace(strict=False))
            case s.Redirected(body=s.Command() as body, redirects=redirects):
                # A here-document may be the whole check, as with `python - <<EOF`.
                fed = tuple(each.target for each in redirects if each.operator == "<<")
                self.visit(replace(body, words=body.words + fed) if body.words else body, place)
            case s.Redirected(body=body):
                self.visit(body, place)
            case _:
                self.control(node, place)

    def control(self, node: s.Node, place: _Place) -> None:
        match node:
            case s.If(condition=condition, then=then, otherwise=otherwise):
                if self.fails(then, place):
                    self.negating(condition, place.deciding(True))
                else:
                    self.visit(condition, place.deciding(self.fails(otherwise, place)))
                self.maybe([then, otherwise], place)
            case s.Case(arms=arms):
                self.maybe([body for _, body in arms], place)
            case s.For(name=name, values=values, body=body):
                for value in values or [(s.Obscure("each"),)]:
                    self.shell.variables[name] = self.shell.expand(value)
                    self.visit(body, place)
            case s.Loop(condition=condition, body=body):
                self.visit(condition, place.deciding(False))
                self.maybe([body], place)

    def negating(self, node: s.Node, place: _Place) -> None:
        before = len(self.found)
        self.visit(node, place)
        self.found[before:] = [c._replace(negated=not c.negated) for c in self.found[before:]]

    def counts(self, place: _Place) -> bool:
        return place.last or (place.strict and self.shell.errexit)

    def fails(self, node: s.Node, place: _Place) -> bool:
        return self.failing.follows(node, self.counts(place))

    def apart(self, node: s.Node, place: _Place) -> None:
        """In a subshell, which fails the task only if its own code counts."""
        counts, before = self.counts(place), len(self.found)
        outer, self.shell = self.shell, self.shell.copy()
        self.visit(node, _Place(True, True, place.guards))
        self.shell = outer
        if not counts:
            self.found[before:] = [c._replace(decisive=False) for c in self.found[before:]]

    def maybe(self, branches: Sequence[s.Node], place: _Place) -> None:
        early: list[str] = []
        for branch in branches:
            self.visit(branch, place._replace(guards=place.guards + 1))
            # Giving up with an error leaves nothing unchecked behind a pass.
            if self.shell.ended and not self.fails(branch, place):
                early.append(self.shell.ended)
            self.shell.ended = ""
        self.shell.exits += tuple(early)

    def block(self, statements: Sequence[s.Node], place: _Place) -> None:
        for statement, following in pairwise(statements):
            counts = self.counts(place._replace(last=place.last and following is statements[-1]))
            self.visit(statement, place._replace(last=self.failing.heeds_status(following, counts)))
        if statements:
            self.visit(statements[-1], place)

    def chain(self, node: s.Chain, place: _Place) -> None:
        operators = ["&&", *(operator for operator, _ in node.rest)]
        parts = [node.first, *(part for _, part in node.rest)]
        # From the end: a failure goes to the next `||`, or else ends the chain. One that ends in
        # `&& exit 1` is decided by its other parts as surely.
        places = [place]
        onward = place.deciding(place.last or self.fails(parts[-1], place))
        for operator, part in reversed(node.rest):
            if operator == "||":
                onward = place.deciding(self.fails(part, place))
            places.append(onward)
        previous = ""
        for operator, part, own in zip(operators, parts, reversed(places), strict=True):
            program = s.last_program(part)
            is_guarded = previous == "false" or (previous in _TESTS and not place.last)
            leaves = program in ("exit", "return") and part is not node.first
            if operator == "||" or leaves or is_guarded:
                self.maybe([part], own)
            else:
                self.visit(part, own)
            previous = program

    def command(self, node: s.Command, place: _Place) -> None:
        shell = self.shell
        for word in (*node.words, *(value for _, value in node.assignments)):
            for part in word:
                if isinstance(part, s.Substitution):
                    self.apart(part.body, place.deciding(False) if node.words else place)
        assigned = {name: shell.expand(value) for name, value in node.assignments}
        match [each for word in node.words for each in shell.fields(word)]:
            case []:
                shell.variables |= assigned
            case [name, *rest] if name in _DECLARES:
                assigned |= dict(word.split("=", 1) for word in rest if "=" in word)
                shell.variables |= assigned
                shell.exported += (*assigned, *rest) if name == "export" else ()
            case [name, *rest] if name in self.functions:
                self.call(name, rest, place)
            case ["source" | ".", file, *rest] if (
                self.sourced and (text := self.sourced(file)) is not None
            ):
                self.failing.read(text)
                self.functions[file] = parse(text)
                self.call(file, rest, place)
            case ["set", *options]:
                shell.set_options(options)
            case ["cd" | "pushd", *_, folder]:
                shell.enter(folder)
            case ["exit" | "return" as how, *_]:
                shell.ended = how
            case ["trap", action, *_]:
                self.trapped |= re.search(r"\bexit 0\b", action) is not None
            case ["exec", *rest] if rest:
                self.run(rest, assigned, place._replace(last=True))
                shell.ended = "exit"
            case words:
                self.run(words, assigned, place)

    def run(self, words: list[str], assigned: dict[str, str], place: _Place) -> None:
        if words[0] in _SHELLS and words[1:2] == ["-c"] and words[2:]:
            anew = s.Command((("set",), ("+e",), ("+o",), ("pipefail",)))
            self.apart(s.Block((anew, parse(words[2]))), place)
        elif words[0] not in _NO_CHECKS:
            line, guards = self.shell.line(words, assigned), place.guards + len(self.shell.exits)
            self.found.append(Command(tuple(words), line, self.counts(place), guards))

    def call(self, name: str, arguments: list[str], place: _Place) -> None:
        body = self.functions.pop(name)  # so that it does not call itself
        shell = self.shell
        given = {"@": " ".join(arguments)} | {str(n): a for n, a in enumerate(arguments, 1)}
        outer, exits = {key: shell.variables.get(key, "") for key in given}, shell.exits
        shell.variables |= given
        self.visit(body, place._replace(last=self.counts(place)))
        shell.ended = shell.ended.replace("return", "")
        shell.exits = exits + tuple(how for how in shell.exits[len(exits) :] if how == "exit")
        shell.variables |= outer
        self.functions[name] = body
