"""Following a call before it runs."""

from collections.abc import Callable, Collection, Iterator

from msgspec.structs import replace

from closeout.checks.identity import Namer
from closeout.checks.model import Files, Writes, joined
from closeout.checks.shell import limits, machine, syntax
from closeout.checks.shell.blurring import common
from closeout.checks.shell.limits import Unfollowable
from closeout.checks.shell.parse import parse
from closeout.checks.shell.processes import finish
from closeout.checks.shell.scope import Project, Scope
from closeout.checks.shell.steps import CHECKING, Code, Ran, Step
from closeout.checks.shell.values import Unknown
from closeout.checks.shell.world import Shell, World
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
    shells: tuple[Shell, ...]
    """What it may leave behind, if it does not exit."""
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
        return joined([ran.step.writes for world in self.worlds for ran in world.trace])

    @property
    def reads_only(self) -> bool:
        return not self.checks and not self.writes

    @property
    def asked_for(self) -> bool:
        """Whether a criterion names the call, or a command in it."""
        return any(map(self.is_named, self.steps))

    @property
    def carries(self) -> Carried:
        """A shell that exited is started afresh."""
        if not self.shells:
            return Shell(None)
        shell = common(self.shells[0], self.shells)
        variables = {
            name: value
            if all(isinstance(part, str | Unknown) for part in value)
            else (Unknown(f"${name}?"),)
            for name, value in shell.variables.items()
        }
        return replace(shell, variables=variables, on_exit=None)

    def is_named(self, step: Step) -> bool:
        return bool(self.project.named) and self._key_of(step) in self.project.named

    def _key_of(self, step: Step) -> str:
        if step.check:
            return step.check.key
        return self.project.key_of(step.node) if step.node else ""

    def check_of(self, step: Step) -> Check:
        if step.check and step.check.label:
            return step.check
        namer = Namer(self.project, World(Shell(step.cwd)))
        if step.check:
            return replace(step.check, label=namer.label((), step.words))
        # The same text asks something else if a function or a variable changes its commands.
        steps = [each for each in self.steps if each.check and step.encloses(each)]
        tasks = [each for each in steps if each.followed]
        outermost = (s for s in steps if not any(t.site != s.site and t.encloses(s) for t in tasks))
        checks = [self.check_of(each) for each in outermost]
        key = self._key_of(step)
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
    named: Collection[str] = (),
) -> Plan:
    """Reads the project's files, so call it before the command runs. It never raises.

    `named` has the keys of the commands that criteria ask for.
    """
    project = Project(files, salt, command, named)
    start = carried or Shell(None)
    if cwd is not None:
        start = replace(start, cwd=project.absolute(None, cwd.replace("\\", "/"), literal=True))
    if shell == "zsh":
        start = replace(start, options=start.options | {shell})
    read = _parser(shell)
    try:
        return _follow(read(command), start, project)
    except Unfollowable as refusal:
        return _guess(read, start, project, refusal.reason)
    except RecursionError:
        return _guess(read, start, project, limits.too_deep().reason)


def _parser(shell: events.Shell) -> Callable[[str], syntax.Node]:
    if shell == "powershell":
        from closeout.checks import powershell

        return powershell.parse
    return parse


def _follow(node: syntax.Node, start: Shell, project: Project) -> Plan:
    scope = Scope(project, machine.run)
    ends = machine.run(node, World(start, Code((-1,)), ()), scope)
    whole = Step((), "statement", node=node, cwd=start.cwd)
    worlds = tuple([end.after(whole, end.status) for end in finish(ends, scope)])
    sizes = [len(world.trace) for world in worlds for r in world.trace if r.step.role in CHECKING]
    if sum(sizes) > limits.COMPARISONS:
        raise limits.too_long()
    return Plan(project, worlds, tuple([end.shell for end in ends if end.flow != "exit"]))


def _guess(read: Callable[[str], syntax.Node], start: Shell, project: Project, why: Text) -> Plan:
    """For a call that cannot be followed: the checks that its pieces look like, without results."""
    steps, project.work = [], limits.WORK // 2
    for index, text in enumerate(_SEPARATORS.split(project.command[:20_000])[:_MOST_GUESSES]):
        try:
            guessed = _follow(read(text.strip().removesuffix("2>")), start, project).worlds
        except (Unfollowable, RecursionError):
            continue
        found = (
            ran.step for world in guessed[:1] for ran in world.trace if ran.step.kind != "other"
        )
        steps += [replace(step, site=(index, *step.site)) for step in found]
    check = Namer(project, World(start)).of_program([project.command.strip()])
    whole = Step((-1,), "unknown", check, writes=Writes(anywhere=True, incidental=True))
    trace = (*(Ran(step, None) for step in steps), Ran(whole, Code(())))
    return Plan(project, (World(start, Code(()), trace=trace),), (replace(start, cwd=None),), why)
