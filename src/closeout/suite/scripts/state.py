"""What a script has set so far, and the words that follow from it."""

import re
import shlex
from dataclasses import dataclass, field, replace

from closeout.checks.shell import syntax as s
from closeout.domain.record import digest

_LONGEST_VALUE = 2_000


@dataclass
class Shell:
    errexit: bool = False
    pipefail: bool = False
    folder: str = ""
    """The `cd` commands that lead to it."""
    variables: dict[str, str] = field(default_factory=dict)
    exported: tuple[str, ...] = ()
    ended: str = ""
    """`exit` or `return`, once it has come to one."""
    exits: tuple[str, ...] = ()
    """One of those for each condition so far on which it would have left early."""

    def copy(self) -> "Shell":
        return replace(self, variables=dict(self.variables))

    def set_options(self, words: list[str]) -> None:
        for sign, letters, name in re.findall(r"([-+])(\w+)(?: (\w+))?", " ".join(words)):
            if "e" in letters or name == "errexit":
                self.errexit = sign == "-"
            if name == "pipefail":
                self.pipefail = sign == "-"

    def enter(self, folder: str) -> None:
        # A computed folder is taken for the script's own way home.
        self.folder = "" if "$" in folder else f"{self.folder}cd {shlex.quote(folder)} && "

    def line(self, words: list[str], assigned: dict[str, str]) -> str:
        """A command as it would be typed in a new shell."""
        env = {name: self.variables[name] for name in self.exported if name in self.variables}
        prefix = "".join(f"{k}={shlex.quote(v)} " for k, v in (env | assigned).items())
        return self.folder + prefix + shlex.join(words)

    def fields(self, word: s.Word) -> list[str]:
        match tuple(part for part in word if part != ""):
            case (s.Parameter(quoted=False) | s.Parameter(name="@"),):
                return self.expand(word).split()
        return [self.expand(word)]

    def expand(self, word: s.Word) -> str:
        """A word, with a stand-in for each part that is not known."""
        return "".join(map(self._value, word))[:_LONGEST_VALUE]

    def _value(self, part: s.Part) -> str:
        match part:
            case str():
                return part
            case s.Pattern(text=text):
                return text
            case s.Parameter(name=name) if name in self.variables:
                return self.variables[name]
            case s.Parameter(default=tuple() as default):
                return self.expand(default)
            case s.Parameter(name=name):
                return "" if name in ("@", "*") else f"${name}"
        return f"$({digest(part)})"
