"""A glance at a logged call, to spare most calls the full analysis.

It errs towards analysing. A call that it passes over is still analysed for edits, if they matter.
"""

import re
from functools import lru_cache
from typing import Literal

from closeout.checks.runners.registry import PROGRAMS

_HEREDOC = re.compile(r"<<-? ?(['\"]?)(\w+)\1([^\n]*)\n.*?^\s*\2$", re.DOTALL | re.MULTILINE)
_NESTED = re.compile(r"sh['\"]? -\w*c |-exec|\beval ")
_QUOTED = re.compile(
    r"""'[^']*'|"(?:[^"\\$`]++|\\.|\$(?!\()|\$\(cat <<\s*\))*+"|\\.|\d?>&\d|(?<!\S)#[^\n]*""", re.S
)
_COMMAND = re.compile(
    r"[;&|\n()`][ \t]*+(?:(?:if|then|else|elif|do|while|until|rtk|!|\{|\w+=[^\s;&|(`]*+)[ \t]+)*+"
    r"([^\s;&|()`=]++)(?!=)([^;&|\n()`]*)"
)
_PLAIN = """[ [[ awk basename cat cd chmod cp curl cut date diff dirname done du echo esac exit
export false fd fi file find for gh git grep head jq kill ln ls lsof mkdir mv nl printf ps pwd read
rg rm rmdir sed set sleep sort stat tail tee test touch tr tree true uniq wc which }"""
_NO_CHECK = frozenset(_PLAIN.split())
_MANY_USES = {"node", "tsx", "bun", "go"}
_RUNNERS = {program for programs in PROGRAMS.values() for program in programs} - _MANY_USES
_CHECK_WORDS = re.compile(
    r"test|spec\b|lint|check|type|typing|build|compile|bundle|verify|e2e|fmt|format|\b(?:"
    + "|".join(map(re.escape, ["ci", "vet", "t", "tox", "nox", *_RUNNERS]))
    + r")\b",
    re.IGNORECASE,
)
_TASK = re.compile(r"\b(?:p?npm|yarn|bun|make|just|mise|task|hatch|pdm|poe|turbo|(?:ba)?sh)\b|\./")
_HOOKED = re.compile(r"\b(?:commit|push)\b")
_SUMMARY = re.compile(
    r"\d (?:pass|fail|test|example|problem)|\bRan \d|\bpass \d|^(?:ok|FAIL|not ok|OK)\b"
    r"|Tests?(?: run)?:|error TS|Success: no|Found \d|^\$ [a-z]",
    re.MULTILINE,
)
_SUMMARY_WITHIN = 4000
_LONGEST = 20_000

_Prospect = Literal["none", "by-output", "task", "check"]


def may_hold_check(command: str, output: str, *, tasks_readable: bool) -> bool:
    prospect = _prospect(command) if len(command) <= _LONGEST else "check"
    if prospect == "none":
        return False
    if prospect == "check" or (prospect == "task" and tasks_readable):
        return True
    return bool(_SUMMARY.search(output[-_SUMMARY_WITHIN:]))


@lru_cache(maxsize=512)
def _prospect(command: str) -> _Prospect:
    if 0 < command.count("<<") < 20:
        command = _HEREDOC.sub(r"<<\3", command)
    if _NESTED.search(command):
        return "check" if _CHECK_WORDS.search(command) else "task"
    found = _COMMAND.findall("\n" + _QUOTED.sub("$", command.replace("\\\n", " ")))
    others = " ".join(program + rest for program, rest in found if program not in _NO_CHECK)
    if not others:
        # Git runs the project's hooks, whose checks show only in the output.
        hooked = any(program == "git" and _HOOKED.search(rest) for program, rest in found)
        return "by-output" if hooked else "none"
    if _CHECK_WORDS.search(others) or others.startswith("$"):
        return "check"
    return "task" if _TASK.search(others) else "by-output"
