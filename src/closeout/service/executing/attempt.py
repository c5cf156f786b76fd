"""One attempt to supply the evidence that a task lacks, by running its checks."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from closeout.domain import contract as c
from closeout.domain import gates
from closeout.domain.contract import command_of
from closeout.domain.errors import CloseoutError
from closeout.domain.facts import Facts
from closeout.domain.scope import checks_in
from closeout.domain.text import Text, say
from closeout.domain.verdict import judge
from closeout.domain.verification import Judgement
from closeout.domain.verifiers import Question
from closeout.service.context import Context
from closeout.service.executing import environment, running
from closeout.service.executing.processes import Confinement, Tail
from closeout.service.judging.gathering import gather
from closeout.service.observing.observe import Observer
from closeout.service.project import USER_SECONDS
from closeout.service.tasks import verifiers

if TYPE_CHECKING:
    from closeout.service.executing.active import Progress

HOST_SECONDS = 540
"""For all of one verification's checks: Claude Code and Codex wait 600 for a typed command."""


class Attempt:
    def __init__(
        self,
        ctx: Context,
        contract: c.Contract,
        cancelled: Callable[[], bool] | None,
        progress: "Progress | None",
    ) -> None:
        self.troubles: dict[str, Text] = {}
        """Why running it gave no evidence, by criterion id."""
        self.ran: dict[str, Text | None] = {}
        """Each command, or custom criterion, of this round, with its trouble."""
        self._ctx = ctx.acting(cwd=contract.workspace)
        self._contract = contract
        self._caller_cancelled = cancelled
        self._progress = progress
        self._deadline = time.monotonic() + HOST_SECONDS if ctx.in_host else None
        self._facts, self._results = self._look()

    def settle(self) -> None:
        """A second round is for the results that a check's edits made stale, its own too."""
        settled = self._round({criterion.id for criterion in self._contract.criteria})
        if first := self.ran:
            self.ran = {}
            self._round(settled)
            self.ran |= first

    def _round(self, ids: set[str]) -> set[str]:
        """Returns the criteria that were decided, or only stale, when their turn was over."""
        settled = set()
        for index, criterion in enumerate(self._contract.criteria):
            if criterion.id in ids and _lacks_evidence(self._results[index]):
                count = len(self.ran)
                if trouble := self._supply(criterion):
                    self.troubles[criterion.id] = trouble
                if len(self.ran) > count:
                    self._facts, self._results = self._look()
            result = self._results[index]
            stale = result.stale and not isinstance(criterion.spec, c.Custom)
            if result.status != "unknown" or (stale and criterion.id not in self.troubles):
                settled.add(criterion.id)
        return settled

    def _look(self) -> tuple[Facts, tuple[Judgement, ...]]:
        facts, _ = gather(self._ctx, self._contract, USER_SECONDS)
        return facts, judge(self._contract, facts)

    def _supply(self, criterion: c.Criterion) -> Text | None:
        spec = criterion.spec
        if self._facts.blind:
            return None
        if not isinstance(spec, c.Custom | c.TestReport | c.CommandExit | c.DiagnosticCount):
            return None
        policy, rules = self._contract.policy, self._ctx.config.enterprise
        if closed := gates.closed_to_criterion(spec, policy, rules):
            return closed
        if isinstance(spec, c.Custom):
            self.ran[criterion.id] = self._stopped() or self._ask(criterion, spec)
            return self.ran[criterion.id]
        named = command_of(spec)
        commands = [named] if named else [text for text, _ in self._facts.suite.commands]
        if not commands:
            return say("no test command was found in this project; name one with --command")
        for command in commands:
            if command not in self.ran:
                self.ran[command] = self._stopped() or self._run(command)
        return next(filter(None, map(self.ran.get, commands)), None)

    def _ask(self, criterion: c.Criterion, spec: c.Custom) -> Text | None:
        if self._progress:
            self._progress.starting(spec.provider_id)
        question = Question(criterion, self._contract.workspace, spec.params, *self._limits())
        return verifiers.ask(self._ctx, self._contract, spec, question, self._cancelled)

    def _run(self, command: str) -> Text | None:
        ctx, (timeout_ms, most) = self._ctx, self._limits()
        env = environment.allow_listed(
            ctx.config.verification.pass_env, for_agent=ctx.actor == "agent"
        )
        wants = self._facts.wants.values()
        keys = frozenset(check.key for want in wants for check in checks_in(want))
        sink = self._progress.output if self._progress else None
        if self._progress:
            self._progress.starting(command)
        try:
            ended, _ = running.observed(
                ctx,
                Observer(ctx, "active", keys),
                command,
                running.argv_of(command, ctx.cwd, env),
                env,
                (Tail(most, sink), Tail(most, sink)),
                Confinement(timeout_ms / 1000, self._cancelled),
            )
        except CloseoutError as error:
            if error.code != "invalid-input":
                raise
            return error.text
        streams = filter(None, (ended.output.text, ended.output.stderr))
        if sink and not all(text.endswith("\n") for text in streams):
            sink(b"\n")  # or our next line would be glued to its last
        if ended.interrupted:
            raise KeyboardInterrupt
        if ended.ending == "timed-out":
            return say("it timed out after {seconds} s", seconds=f"{timeout_ms / 1000:g}")
        return None

    def _limits(self) -> tuple[int, int]:
        """Milliseconds and bytes. A contract can lower the configured ones, never raise them."""
        settings, policy = self._ctx.config.verification, self._contract.policy
        left = max(1, int(self._deadline - time.monotonic())) * 1000 if self._deadline else None
        return (
            min(filter(None, (settings.timeout_seconds * 1000, policy.timeout_ms, left))),
            min(filter(None, (settings.max_output_bytes, policy.max_output_bytes))),
        )

    def _cancelled(self) -> bool:
        asked = self._caller_cancelled is not None and self._caller_cancelled()
        return asked or self._ctx.shared.closing.is_set()

    def _stopped(self) -> Text | None:
        if self._cancelled():
            return say("the verification was cancelled")
        if self._deadline and time.monotonic() > self._deadline:
            return say("the host's time ran out; use `closeout verify --run` in a terminal")
        return None


def _lacks_evidence(result: Judgement) -> bool:
    """One more run cannot end a conflict, or restore a weakened suite."""
    return result.status == "unknown" and not result.waivable
