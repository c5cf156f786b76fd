"""Active verification: running what a contract's evidence lacks, where the gates allow it."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from closeout.domain import contract as c
from closeout.domain import gates
from closeout.domain.errors import CloseoutError
from closeout.domain.facts import Facts
from closeout.domain.scope import checks_in
from closeout.domain.text import Text, say
from closeout.domain.verdict import command_of, judge
from closeout.domain.verification import Judgement, Outcome
from closeout.service.context import Context
from closeout.service.executing import environment
from closeout.service.judging import verifying
from closeout.service.judging.gathering import gather
from closeout.service.project import USER_SECONDS
from closeout.service.tasks import contracts

HOST_SECONDS = 540
"""For all of one verification's checks: Claude Code and Codex wait 600 for a typed command."""


class Progress(NamedTuple):
    starting: Callable[[str], object]
    """Given each command, or custom verifier's name."""
    output: Callable[[bytes], object]


def verify(
    ctx: Context,
    id: str | None = None,
    *,
    run: bool = False,
    cancelled: Callable[[], bool] | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Judge a task and store that verification. `run` first runs what is missing or stale.

    In a host that happens whenever every gate is open, and `run` only asks why it does not.
    """
    contract = contracts.find(ctx, id)
    closed = gates.closed_to_task(
        contract, in_host=ctx.in_host, auto_run=ctx.config.verification.auto_run
    )
    if environment.WITHIN_CHECK in os.environ:
        closed = say("this is already a check that closeout runs")
    if run and closed:
        raise CloseoutError("policy-denied", say("closeout may not run checks: {why}.", why=closed))
    if closed or not (run or ctx.in_host):
        return verifying.verify(ctx, contract.id)
    attempt = _Attempt(
        ctx.acting(cwd=contract.workspace),
        contract,
        lambda: ctx.shared.closing.is_set() or bool(cancelled and cancelled()),
        progress,
        time.monotonic() + HOST_SECONDS if ctx.in_host else None,
    )
    attempt.settle()
    return verifying.verify(ctx, contract.id, troubles=attempt.troubles, active=bool(attempt.ran))


def set_auto_run(
    ctx: Context,
    on: bool,
    id: str | None = None,
    *,
    only: Sequence[str] | None = None,
    timeout_ms: int | None = None,
) -> c.Contract:
    """Open or close a task's own gates. `only` names criterion kinds and custom verifiers."""
    ctx.require_user(say("say what closeout may run"))

    def change(old: c.Contract) -> c.Contract:
        policy = replace(
            old.policy,
            auto_run=on,
            allow_active=on,
            allowed_verifiers=old.policy.allowed_verifiers if only is None else tuple(only),
            timeout_ms=timeout_ms or old.policy.timeout_ms,
        )
        return replace(old, policy=policy)

    return contracts.revise(ctx, contracts.find(ctx, id).id, change)


@dataclass
class _Attempt:
    ctx: Context
    contract: c.Contract
    cancelled: Callable[[], bool]
    progress: Progress | None
    deadline: float | None
    troubles: dict[str, Text] = field(default_factory=dict)
    """Why running it gave no evidence, by criterion id."""
    ran: dict[str, Text | None] = field(default_factory=dict)
    """Each command, or custom criterion, of this round, with its trouble."""

    def settle(self) -> None:
        """A second round is for the results that a later check's edits made stale."""
        settled = self._round({criterion.id for criterion in self.contract.criteria})
        if first := self.ran:
            self.ran = {}
            self._round(settled)
            self.ran |= first

    def _round(self, ids: set[str]) -> set[str]:
        """Returns the criteria that were decided when their turn was over."""
        settled = set()
        facts, results = self._look()
        for index, criterion in enumerate(self.contract.criteria):
            if criterion.id in ids and _lacks_evidence(results[index]) and not facts.blind:
                count = len(self.ran)
                if trouble := self._supply(criterion, facts):
                    self.troubles[criterion.id] = trouble
                if len(self.ran) > count:
                    facts, results = self._look()
            if results[index].status != "unknown":
                settled.add(criterion.id)
        return settled

    def _look(self) -> tuple[Facts, tuple[Judgement, ...]]:
        facts, _ = gather(self.ctx, self.contract, USER_SECONDS)
        return facts, judge(self.contract, facts)

    def _supply(self, criterion: c.Criterion, facts: Facts) -> Text | None:
        spec = criterion.spec
        if not isinstance(spec, c.Custom | c.TestReport | c.CommandExit | c.DiagnosticCount):
            return None
        policy, rules = self.contract.policy, self.ctx.config.enterprise
        if closed := gates.closed_to_criterion(spec, policy, rules):
            return closed
        if isinstance(spec, c.Custom):
            self.ran[criterion.id] = self._stopped() or self._ask(criterion, spec)
            return self.ran[criterion.id]
        named = command_of(spec)
        commands = [named] if named else [text for text, _ in facts.suite.commands]
        if not commands:
            return say("no test command was found in this project; name one with --command")
        for command in commands:
            if command not in self.ran:
                self.ran[command] = self._stopped() or self._run(command, facts)
        return next(filter(None, map(self.ran.get, commands)), None)

    def _ask(self, criterion: c.Criterion, spec: c.Custom) -> Text | None:
        from closeout.domain.verifiers import Question
        from closeout.service.tasks import verifiers

        if self.progress:
            self.progress.starting(spec.provider_id)
        question = Question(criterion, self.contract.workspace, spec.params, *self._limits())
        return verifiers.ask(self.ctx, self.contract, spec, question, self.cancelled)

    def _run(self, command: str, facts: Facts) -> Text | None:
        from closeout.service.executing import running
        from closeout.service.executing.processes import Confinement, Tail
        from closeout.service.observing.observe import Observer

        ctx, (timeout_ms, most) = self.ctx, self._limits()
        env = environment.allow_listed(
            ctx.config.verification.pass_env, for_agent=ctx.actor == "agent"
        )
        keys = frozenset(check.key for want in facts.wants.values() for check in checks_in(want))
        sink = self.progress.output if self.progress else None
        if self.progress:
            self.progress.starting(command)
        try:
            ended, _ = running.observed(
                ctx,
                Observer(ctx, "active", keys),
                command,
                running.argv_of(command, ctx.cwd, env),
                env,
                (Tail(most, sink), Tail(most, sink)),
                Confinement(timeout_ms / 1000, self.cancelled),
            )
        except CloseoutError as error:
            if error.code != "invalid-input":
                raise
            return error.text
        if ended.interrupted:
            raise KeyboardInterrupt
        if ended.ending == "timed-out":
            return say("it timed out after {seconds} s", seconds=f"{timeout_ms / 1000:g}")
        return None

    def _limits(self) -> tuple[int, int]:
        """Milliseconds and bytes. A contract can lower the configured ones, never raise them."""
        settings, policy = self.ctx.config.verification, self.contract.policy
        left = max(1, int(self.deadline - time.monotonic())) * 1000 if self.deadline else None
        return (
            min(filter(None, (settings.timeout_seconds * 1000, policy.timeout_ms, left))),
            min(filter(None, (settings.max_output_bytes, policy.max_output_bytes))),
        )

    def _stopped(self) -> Text | None:
        if self.cancelled():
            return say("the verification was cancelled")
        if self.deadline and time.monotonic() > self.deadline:
            return say("the host's time ran out; use `closeout verify --run` in a terminal")
        return None


def _lacks_evidence(result: Judgement) -> bool:
    """One more run cannot end a conflict, or restore a weakened suite."""
    return result.status == "unknown" and not result.waivable
