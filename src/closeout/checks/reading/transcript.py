"""A call's output, cleaned and cut to size, with each search of it made once."""

import re
from collections.abc import Sequence
from functools import cached_property

from closeout.checks.runners import registry
from closeout.checks.runners.base import Runner, Summary
from closeout.checks.runners.output import by_prefix, clean
from closeout.domain.events import Output
from closeout.domain.patterns import regex

_UNSTARTED = (
    *("not found", "No such file or directory", "Permission denied", "No module named"),
    *("Failed to spawn", "could not determine executable", "is not recognized as"),
    *("Missing script", "No rule to make target", "Is a directory", "Directory nonexistent"),
    *(
        "cannot overwrite existing file",
        "file exists",
        "permission denied",
        "Read-only file system",
    ),
)
_SHELL_FAULTS = ("Illegal option", "unbound variable", "parameter not set", "Bad substitution")
_UNMADE = regex(r": (failed with could not find python|exit \d+ \(.{,500} pip install )")
_MOST_COMPLAINTS = 20


class Transcript:
    def __init__(self, output: Output) -> None:
        self._output = output
        self.stdout = clean(output.text)
        self.stderr = clean(output.stderr) if output.stderr else None
        """None if it may be among `stdout`."""
        self.both = self.stdout if self.stderr is None else f"{self.stdout}\n{self.stderr}"
        self._summaries: dict[tuple[str, str], list[Summary]] = {}
        self._recognised: dict[str, list[tuple[Runner, Summary]]] = {}

    def summaries(self, runner: Runner, text: str) -> list[Summary]:
        if (key := (runner.NAME, text)) not in self._summaries:
            self._summaries[key] = runner.summaries(text)
        return self._summaries[key]

    def recognised(self, text: str) -> list[tuple[Runner, Summary]]:
        if text not in self._recognised:
            self._recognised[text] = registry.recognise(text) if text.strip() else []
        return self._recognised[text]

    @cached_property
    def by_prefix(self) -> dict[str, str]:
        return by_prefix(self._output.both)

    @cached_property
    def complaints(self) -> list[str]:
        """The lines that may say that something could not be started."""
        text, lines = self.both, []
        for phrase in _UNSTARTED:
            at = -1
            for _ in range(_MOST_COMPLAINTS):
                if (at := text.find(phrase, at + 1)) < 0:
                    break
                before = text[max(0, at - 200) : at].rpartition("\n")[2]
                lines.append(before + text[at : at + 200].partition("\n")[0])
        return [line for line in lines if not line.startswith("tee: ")]  # it carries on

    def complains_of(self, names: Sequence[str]) -> bool:
        """Whether one of these programs or files could not be started or opened."""
        return any(
            name in line and _names(name, line) for name in names for line in self.complaints
        )

    @cached_property
    def broke_off(self) -> bool:
        """Whether the shell, or tox in making an environment, gave up before the next command."""
        end = self.both[-500:]
        return any(fault in end for fault in _SHELL_FAULTS) or bool(_UNMADE.search(self.both))


def _names(name: str, line: str) -> bool:
    return bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w./-])", line))
