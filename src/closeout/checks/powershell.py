"""PowerShell: one simple command is understood, and nothing else."""

import re

from closeout.checks.shell import limits
from closeout.checks.shell import syntax as s
from closeout.checks.shell.limits import Unfollowable
from closeout.domain.patterns import regex
from closeout.domain.text import say

_PART = r"""[^\s;&|(){}<>$@`#,'"]++|'[^'\n]*+'|"[^"$`\n]*+\""""
_WORD = regex(rf"(?:{_PART})++")
_SIMPLE = regex(rf"(?:& +)?({_WORD.pattern}(?: +(?!2>){_WORD.pattern})*+)( +2>&1)?")
_READS = regex(r"(?i)(get|select|test|resolve|measure|format)-\w+|dir|gci|gc|sls|type")
_EDITS = regex(r"(?i)(set|add|new|remove|move|copy|rename|clear|out)-\w+|del|ren|move|copy|ni")
_ANY_CODE = s.Command((("wait",), ("%",)))


def parse(command: str) -> s.Node:
    """The same command in the shell's terms."""
    short = len(command) <= limits.COMMAND_CHARACTERS
    if not (found := _SIMPLE.fullmatch(command.strip()) if short else None):
        raise Unfollowable(say("only a simple PowerShell command can be followed"))
    words = [s.unquote(word) for word in _WORD.findall(found[1])]
    words = [
        word.replace("\\", "/") if re.fullmatch(r"[\w.:\\/ -]+", word) else word for word in words
    ]
    if words[0].lower() in ("set-location", "sl", "chdir"):
        words[0] = "cd"
    elif _READS.fullmatch(words[0]):
        words.insert(0, "ls")
    elif _EDITS.fullmatch(words[0]):
        words.insert(0, "patch")
    node = s.Command(tuple((word,) for word in words))
    # Windows PowerShell reports a failure whenever `2>&1` catches any text.
    return s.Chain(node, (("&&", _ANY_CODE),)) if found[2] else node
