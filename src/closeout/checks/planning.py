"""Following a call before it runs."""

from collections.abc import Container, Iterator

from msgspec.structs import replace

from closeout.checks import powershell
from closeout.checks.identity import Namer
from closeout.checks.model import Files, Writes
from closeout.checks.shell import limits, machine, syntax
from closeout.checks.shell.blurring import common
from closeout.checks.shell.limits import Unfollowable
from closeout.checks.shell.parse import parse
from closeout.checks.shell.processes import finish
from closeout.checks.shell.scope import Project, Scope
from closeout.checks.shell.world import (
    Code,
    Ran,
    Shell,
    Step,
    Unknown,
    World,
    joined,
)
from closeout.domain import events
from closeout.domain.evidence import Check
from closeout.domain.patterns import regex
from closeout.domain.record import Record, digest
from closeout.domain.text import Text

Carried = Shell
"""What a persistent shell keeps for its next call."""

_SEPARATORS = regex(r"[;&|\n(){}]+")
_MOST_GUESSES = 40


class Plan(Record, frozen=True):
    """Every way in which a call may go."""

    project: Project
    worlds: tuple[World, ...]
    carries: Carried
    last_program: str = ""
    refusal: Text | None = None
    """Why it could not be followed. Its checks are then only guessed at."""

    @property
    def steps(self) -> Iterator[Step]:
        return iter({ran.step: None for world in self.worlds for ran in world.trace})

    @property
    def checks(self) -> tuple[Check, ...]:
        """Those that may run, read-only commands aside."""
        found = (step.check for step in self.steps if step.role != "plain" and not step.inert)
        return tuple(dict.fromkeys(filter(None, found)))

    @property
    def writes(self) -> Writes:
        return joined(step.writes for step in self.steps)

    @property
    def reads_only(self) -> bool:
        return not self.checks and not self.writes

    def asks(self, keys: Container[str]) -> bool:
        """Whether one of the keys names the call, or a command in it."""
        return bool(keys) and any(self.key_of(step) in keys for step in self.steps)

    def key_of(self, step: Step) -> str:
        if step.check:
            return step.check.key
        return digest("statement", step.node, salt=self.project.salt) if step.node else ""

    def check_of(self, step: Step) -> Check:
        namer = Namer(self.project, World(Shell(step.cwd)))
        if step.check:
            return replace(step.check, label=step.check.label or namer.label((), step.words))
        # The same text asks something else if a function or a variable changes its commands.
        steps = [each for each in self.steps if each.check and step.encloses(each)]
        tasks = [each for each in steps if each.followed]
        outermost = (s for s in steps if not any(t.site != s.site and t.encloses(s) for t in tasks))
        checks = [self.check_of(each) for each in outermost]
        key = self.key_of(step)
        return Check(
            key,
            " … ".join([*list(dict.fromkeys(check.label for check in checks))[:3], f"#{key[:6]}"]),
            directory=namer.directory(step.cwd),
            options=(digest(*sorted({check.key for check in checks})),),
            filters=tuple(sorted({each for check in checks for each in check.filters})),
        )


def plan(
    command: str,
    cwd: str | None,
    files: Files,
    salt: bytes,
    *,
    shell: events.Shell = "bash",
    carried: Carried | None = None,
) -> Plan:
    """Reads the project's files, so call it before the command runs. It never raises."""
    project = Project(files, salt, command)
    start = carried or Shell(None)
    if cwd is not None:
        start = replace(start, cwd=project.absolute(None, cwd.replace("\\", "/"), literal=True))
    read = powershell.parse if shell == "powershell" else parse
    try:
        node = read(command)
        worlds, shells = _follow(node, start, project)
        return Plan(project, worlds, _carry(shells), syntax.last_program(node))
    except Unfollowable as refusal:
        reason = refusal.reason
    except RecursionError:
        reason = limits.too_deep().reason
    steps, project.work = [], limits.WORK // 2
    for index, text in enumerate(_SEPARATORS.split(command[:20_000])[:_MOST_GUESSES]):
        try:
            guessed, _ = _follow(read(text.strip().removesuffix("2>")), start, project)
        except (Unfollowable, RecursionError):
            continue
        found = (
            ran.step for world in guessed[:1] for ran in world.trace if ran.step.kind != "other"
        )
        steps += [replace(step, site=(index, *step.site)) for step in found]
    check = Namer(project, World(start)).of_program([command.strip()])
    whole = Step((-1,), "unknown", check, writes=Writes(anywhere=True, incidental=True))
    trace = (*(Ran(step, None) for step in steps), Ran(whole, Code(())))
    world = World(start, Code(()), trace=trace)
    return Plan(project, (world,), replace(start, cwd=None), refusal=reason)


def _follow(
    node: syntax.Node, start: Shell, project: Project
) -> tuple[tuple[World, ...], list[Shell]]:
    scope = Scope(project, machine.run)
    ends = scope.run(node, World(start, Code((-1,)), ()), scope)
    # An exit trap has the last word on the whole call.
    whole = ends[0].trace[-1].step
    untold = (replace(end, trace=end.trace[:-1]) for end in ends)
    worlds = tuple(end.after(whole, end.status) for end in finish(untold, scope))
    size = sum(
        len(world.trace) * sum(ran.step.role not in ("plain", "statement") for ran in world.trace)
        for world in worlds
    )
    if size > limits.COMPARISONS:
        raise limits.too_long()
    return worlds, [end.shell for end in ends if end.flow != "exit"]


def _carry(shells: list[Shell]) -> Carried:
    """A shell that exited is started afresh."""
    if not shells:
        return Shell(None)
    shell = common(shells[0], shells)
    variables = {
        name: value if all(isinstance(p, str | Unknown) for p in value) else (Unknown(f"${name}?"),)
        for name, value in shell.variables.items()
    }
    return replace(shell, variables=variables, on_exit=None)
