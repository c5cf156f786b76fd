"""A glance at a logged call, to spare most calls the full analysis.

It errs towards analysing. A call that it passes over is still analysed for edits, if they matter.
"""

import re

_HEREDOC = re.compile(r"<<-? ?(['\"]?)(\w+)\1([^\n]*)\n.*?^\s*\2$", re.DOTALL | re.MULTILINE)
_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\$`]|\\.|\$(?!\()|\$\(cat <<\s*\))*+"|\\.|\d?>&\d""", re.S)
_COMMENT = re.compile(r"(?:^|\s)#[^\n]*")
_COMMAND = re.compile(
    r"(?:^|[;&|\n(`])[ \t]*+(?:(?:if|then|else|elif|do|while|until|!|\{|\w+=[^\s;&|(`]*+)[ \t]+)*+"
    r"([^\s;&|()`=]++)(?!=)"
)
_NO_CHECK = frozenset(
    ["[", "[[", "awk", "basename", "cat", "cd", "chmod", "cp", "curl", "cut", "date", "diff", "dirname", "done", "du", "echo", "esac", "exit", "export", "false", "fd", "fi", "file", "find", "for", "gh", "git", "grep", "head", "jq", "kill", "ln", "ls", "lsof", "mkdir", "mv", "nl", "printf", "ps", "pwd", "read", "rg", "rm", "rmdir", "sed", "set", "sleep", "sort", "stat", "tail", "tee", "test", "touch", "tr", "tree", "true", "uniq", "wc", "which", "}"]
)
_HOOKED = re.compile(r"\bgit\b[^\n;&|]* (?:commit|push)\b")
_LONGEST = 20_000


def may_hold_check(command: str, output: str) -> bool:
    if len(command) > _LONGEST or command.count("<<") > 20:
        return True
    if "<<" in command:
        command = _HEREDOC.sub(r"<<\3", command)
    bare = _QUOTED.sub("x", command)
    if "#" in bare:
        bare = _COMMENT.sub("", bare)
    if not _NO_CHECK.issuperset(_COMMAND.findall(bare)) or " -exec" in bare:
        return True
    # Git runs the project's hooks, whose checks show only in the output.
    return ("pass" in output or "fail" in output or "ok " in output) and bool(_HOOKED.search(bare))
