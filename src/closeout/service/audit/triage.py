"""A glance at a logged call, to spare most calls the full analysis.

It errs towards analysing. A call that it passes over is still analysed for edits, if they matter.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from closeout.checks.runners.registry import PROGRAMS
from closeout.domain.patterns import regex

_HEREDOC = regex(r"<<-? ?(['\"]?)(\w+)\1([^\n]*)\n.*?^\s*\2$", re.DOTALL | re.MULTILINE)
_NESTED = regex(r"sh['\"]? -\w*c ")
_QUOTED = regex(
    r"""'[^']*'|"(?:[^"\\$`]++|\\.|\$(?!\()|\$\(cat <<\s*\))*+"|\\."""
    r"|2>&\d|1>&\d|>&\d|#(?<!\S#)[^\n]*",  # each starts with a literal, which `re` finds quickly
    re.DOTALL,
)
_COMMAND = regex(
    r"[;&|\n()`][ \t]*+"
    r"(?:(?:if|then|else|elif|do|while|until|rtk(?= git)|!|\{|\w+=[^\s;&|(`]*+)[ \t]+)*+"
    r"([^\s;&|()`=]++)(?!=)([^;&|\n()`]*)"
)
_READERS = """[ [[ basename cat cd cut date diff dirname done du echo esac exit export false fi file
for grep head jq kill ls lsof nl printf ps pwd read rg set sleep stat tail test tr tree true wc
which }"""
_READS = frozenset(_READERS.split())
_EDITORS = "awk chmod cp curl fd find gh git ln mkdir mv rm rmdir sed sort tee touch uniq"
_NO_CHECK = _READS.union(_EDITORS.split())
_READS_BY_ARGUMENTS = regex(
    r"git (?:-C \S+ )?(?:status|log|diff|show|add|commit|push|branch|fetch|remote|tag|blame|grep"
    r"|reflog|describe|merge-base|cat-file|for-each-ref|(?:rev|ls|check)-[\w-]+)\b"
    r"|gh (?:api|issue|run (?:view|list|watch)|pr (?:view|list|create|checks|diff|edit|comment))\b"
)
_REDIRECTS = regex(r">(?!/dev/null)")
_INLINE_CODE = regex(r"(?:python3?|node|bun) (?:-[ce] |- |<<)")
_CODE_THAT_WRITES = regex(
    r"""['"](?:[wax]|r\+)b?\+?['"]|write|unlink|remove|rename|\brm|copy|append[FT]|shutil|subprocess"""
    r"|system|exec|spawn|save|\.to_"
)
_EDIT_WORDS = regex(
    r"(?i)\b(?:(?:set|add|clear)-content|(?:new|remove|move|copy|rename)-item|out-file|write\w+"
    r"|sed|rm|mv|cp|del|tee|patch|git|fix)\b|>(?!&| ?\$null|/dev/null)"
)
_ENDINGS = (
    *("test", "tests", "spec", "specs", "e2e", "lint", "linter", "check", "checks", "types"),
    *("type", "typing", "build", "compile", "bundle", "verify", "fmt", "format"),
)
_MANY_USES = {"node", "tsx", "bun", "go", "cargo"}
_WORD = regex(r"[a-z0-9]+")
_WORDS = {"ci", "pre", "prek", "validate", "vet", "clippy", "t", "tox", "nox"}.union(
    _WORD.findall(program)[0] for programs in PROGRAMS.values() for program in programs
) - {*_MANY_USES, "py", "bin"}
_TASK = regex(r"\b(?:p?npm|yarn|bun|make|just|mise|task|hatch|pdm|poe|turbo|(?:ba)?sh)\b|\./")
_HOOKED = regex(r"git (?:-C \S+ )?(?:commit|push)\b")
_QUOTES_FILES = regex(r"cat (?!<<)|git (?:show|diff|log)(?!.* --(?:oneline|stat))")
_SUMMARY = regex(
    r" (?:(?<=\d )(?:pass|fail|test|example|problem|error)|(?<=pass )\d)"
    r"|\n(?:ok|FAIL|not ok|OK|Tests?(?: run)?:|Success: no|\$ [a-z])|error TS"
)
_ANNOUNCED = regex(r"\n(?:> \S+@|\$ [a-z])|\.\.\.(?:Passed|Failed)")
_SUMMARY_WITHIN = 2000
_LONGEST = 20_000

_Prospect = Literal["none", "by-output", "hook", "task", "check"]


def may_hold_check(command: str, output: str, *, tasks_readable: bool) -> bool:
    prospect = _prospect(command) if len(command) <= _LONGEST else "check"
    if prospect == "none":
        return False
    if prospect == "check" or (prospect == "task" and tasks_readable):
        return True
    if prospect != "by-output" and _ANNOUNCED.search(output):  # its summary may have been cut off
        return True
    return bool(_SUMMARY.search("\n" + output[-_SUMMARY_WITHIN:]))


def may_edit(command: str) -> bool:
    if len(command) > _LONGEST:
        return True

    def only_reads(program: str, spelt: str) -> bool:
        if _REDIRECTS.search(spelt):
            return False
        if _INLINE_CODE.match(spelt):
            return not has_code_that_writes(command)
        return program in _READS or bool(_READS_BY_ARGUMENTS.match(spelt))

    return not all(only_reads(program, program + rest) for program, rest in _commands(command))


def has_code_that_writes(command: str) -> bool:
    """For a call that hands Python or Node its program."""
    return bool(_CODE_THAT_WRITES.search(command))


def sounds_like_edit(command: str) -> bool:
    """For a call that cannot be followed."""
    return bool(_EDIT_WORDS.search(command))


def runs_git_hooks(command: str) -> bool:
    """And prints nothing else that could be taken for their output."""
    if "commit" not in command and "push" not in command:
        return False
    spelt = [program + rest for program, rest in _commands(command[:_LONGEST])]
    return any(map(_HOOKED.match, spelt)) and not any(map(_QUOTES_FILES.match, spelt))


def may_hide_hook_failure(command: str) -> bool:
    """Whether the call can exit 0 after git has refused: only `&&` passes the refusal on."""
    bare = _unquoted(command[:_LONGEST]).strip()
    found = _HOOKED.search(bare)
    return not found or bool(re.search(r"[;|\n]|(?<!&)&(?!&)", bare[found.end() :]))


@lru_cache(maxsize=8)
def _commands(command: str) -> Sequence[tuple[str, str]]:
    """Each program with its arguments, those that `find` runs too."""
    return _COMMAND.findall("\n" + _unquoted(command).replace(" -exec ", ";"))


def _unquoted(command: str) -> str:
    """Without here-documents, and with `$` for what is quoted."""
    if 0 < command.count("<<") < 20:
        command = _HEREDOC.sub(r"<<\3", command)
    return _QUOTED.sub("$", command.replace("\\\n", " "))


@lru_cache(maxsize=512)
def _prospect(command: str) -> _Prospect:
    if _hides_commands(command):
        return "check" if _names_check(command) else "task"
    others = " ".join(name + rest for name, rest in _commands(command) if name not in _NO_CHECK)
    if not others:
        return "hook" if runs_git_hooks(command) else "none"
    if _names_check(others):
        return "check"
    return "task" if "$" in others or _TASK.search(others) else "by-output"


def _hides_commands(command: str) -> bool:
    """Whether it may run what is quoted, as `bash -c` and `eval` do."""
    if _NESTED.search(command):
        return True
    return "eval " in command and any(name == "eval" for name, _ in _commands(command))


def _names_check(text: str) -> bool:
    return any(word in _WORDS or word.endswith(_ENDINGS) for word in _WORD.findall(text.lower()))
