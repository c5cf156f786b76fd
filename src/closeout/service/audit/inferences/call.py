"""A finished call, as the inferences look at it."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property

from msgspec.structs import replace

from closeout.checks import calls
from closeout.checks.model import Finding
from closeout.checks.reading.plausible import by_exit_code
from closeout.checks.runners.output import clean
from closeout.checks.shell.world import World
from closeout.domain.events import Output, ShellEnded, ShellStarted
from closeout.domain.patterns import regex
from closeout.service.audit.places import Place

_ASIDE = regex(r"(?:\[\S+\] )?[$>] |(?:[ MADR][MD ]|\?\?) \S+$")
"""The announcement of a script, or a line of `git status --short`."""
_ENDS_IN_GREP = regex(r"""\| *(?:e?grep|rg) (?:[^|;&\n'"]|'[^']*'|"[^"]*")*+\Z""")
_LAST_LINES = 200
_LONGEST_COMMAND = 20_000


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
        return clean(self.end.output.both)

    @cached_property
    def unspelt(self) -> str:
        """That without the lines that the call itself spells out, as with `echo`."""
        spelt = self.command[:_LONGEST_COMMAND]
        return "\n".join(line for line in self.text.split("\n") if not line or line not in spelt)

    @cached_property
    def spoken(self) -> str:
        """Its last lines in lower case, without asides and the call's own words."""
        lines = self.text.strip().rsplit("\n", _LAST_LINES)[-_LAST_LINES:]
        own = (line for line in lines if not _ASIDE.match(line) and line not in self.command)
        return "\n".join(own).lower()

    @property
    def ended_well(self) -> bool:
        """As far as is known. `grep` exits 1 when it has nothing to show."""
        code = self.end.exit_code
        return not code or (code == 1 and bool(_ENDS_IN_GREP.search(self.command)))

    @property
    def courses(self) -> Sequence[World]:
        """The ways in which it may have gone. A host may report the exit 1 of `grep` as 0."""
        worlds = self.plan.worlds
        if self.end.exit_code != 0 or _ENDS_IN_GREP.search(self.command):
            return worlds
        return by_exit_code(worlds, self.end) or worlds

    def following(self, plan: calls.Plan) -> "Finished":
        """The same call with another plan. Its output is not cleaned again."""
        other = copy(self)
        other.plan = plan
        return other

    def plan_as(self, command: str) -> calls.Plan:
        """The plan of another command, had it been typed in this one's place."""
        return self._place.plan(replace(self._start, command=command))

    def read_as(self, command: str, exit_code: int | None, text: str) -> tuple[Finding, ...]:
        """What another command would prove by this code and this output."""
        end = replace(self.end, exit_code=exit_code, output=Output(text))
        return calls.read(self.plan_as(command), end).findings
