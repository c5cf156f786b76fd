"""A finished call, as the inferences look at it."""

from functools import cached_property

from msgspec.structs import replace

from closeout.checks import calls
from closeout.checks.model import Finding
from closeout.checks.runners.output import clean
from closeout.domain.events import Output, ShellEnded, ShellStarted
from closeout.service.audit.places import Place


class Finished:
    def __init__(
        self, start: ShellStarted, plan: calls.Plan, end: ShellEnded, place: Place
    ) -> None:
        self.command = start.command
        self.plan = plan
        self.end = end
        self._start = start
        self._place = place

    @cached_property
    def text(self) -> str:
        """All that it printed."""
        output = self.end.output
        return clean(f"{output.text}\n{output.stderr}" if output.stderr else output.text)

    def plan_as(self, command: str) -> calls.Plan:
        """The plan of another command, had it been typed in this one's place."""
        return self._place.plan(replace(self._start, command=command))

    def read_as(
        self, command: str, exit_code: int | None, text: str | None = None
    ) -> tuple[Finding, ...]:
        """What another command would prove by this code, and by `text` or this call's output."""
        output = self.end.output if text is None else Output(text)
        end = replace(self.end, exit_code=exit_code, output=output)
        return calls.read(self.plan_as(command), end).findings
