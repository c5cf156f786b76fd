"""Code mode in a legacy rollout, which has only each script and what it printed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.json import decode

from closeout.domain.patterns import regex
from closeout.hosts.codex.log_format import Arguments
from closeout.hosts.codex.log_printed import replies
from closeout.hosts.codex.log_processes import Reply
from closeout.hosts.codex.log_script import Call, Script, follow

_HEADER = regex(
    r"Script (?:(?P<completed>completed)|running with cell ID (?P<cell>\S+)|failed|terminated)\n"
    r"Wall time (?P<seconds>\d{1,9}\.\d+) seconds\n"
)
_COMMAND = regex(r'exec_command\(\{\s*"?cmd"?\s*:\s*("(?:[^"\\\x00-\x1f]|\\["\\nt])*+")')
_ROUNDING_MS = 50


class Made(NamedTuple):
    """A shell call that a script made."""

    id: str
    at: int
    arguments: Arguments
    reply: Reply


class Cell:
    """A script, from its call to the last `wait` for it."""

    def __init__(self, call: str, at: int, source: str) -> None:
        self.call = call
        self.began = at
        self.script = follow(source)
        self.polls = "write_stdin" in source
        self.patched: list[int] = []
        """When patches were applied since it began."""
        self._source = source
        self._items: list[str] = []
        self._waits: list[float] = []
        self._replies: list[Reply] = []

    def answered(self, at: int, items: Sequence[str]) -> str | None:
        """The id to wait for, if it still runs."""
        header = _HEADER.match(items[0]) if items else None
        if not header:
            return None
        self._items += items[1:]
        self._waits.append(float(header["seconds"]) * 1000)
        if header["completed"] and self.script:
            self._replies = replies(self.script, self._items, self._elapsed(at))
        return header["cell"]

    def made(self) -> Iterator[Made]:
        script = self.script or self._mentioned()
        for number, (arguments, patches) in enumerate(script.calls):
            if patches > len(self.patched) and not self._replies:
                return  # a patch that does not apply ends the script
            at = max(self.patched[:patches], default=self.began)
            reply = self._replies[number] if self._replies else Reply()
            yield Made(f"{self.call}:{number}", at, arguments, reply)

    def _elapsed(self, at: int) -> float:
        """At most this. It also runs between two waits, and a fork's copies have no true times."""
        if len(self._waits) == 1:
            return self._waits[0] + _ROUNDING_MS
        return at - self.began if at - self.began > sum(self._waits) else float("inf")

    def _mentioned(self) -> Script:
        commands = (decode(literal, type=str) for literal in _COMMAND.findall(self._source))
        return Script([Call(Arguments(cmd=command), 0) for command in commands], [])
