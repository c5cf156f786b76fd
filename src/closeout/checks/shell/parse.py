"""From shell text to `syntax`."""

import re
from functools import lru_cache

from closeout.checks.shell import limits
from closeout.checks.shell import syntax as s
from closeout.checks.shell.grouping import MERGE_STDERR, Token, group
from closeout.domain.patterns import regex

_KEYWORD = (
    "if|then|else|elif|fi|for|select|while|until|do|done|case|esac|in|function"
    "|declare|typeset|export|readonly|local|unset|unsetenv"
)
_WORD = r"""(?!2>|=)(?:[\w./:=,@+%-]++|'[^']*+'|"(?:[^"$`\\]++|\\[^"$`\\\n])*+")++"""
_OPERATORS: dict[str, Token] = {
    **{operator: operator for operator in ("&&", "||", "|")},
    "2>&1": MERGE_STDERR,
    "2>/dev/null": s.Redirect(">", ("/dev/null",), 2),
}
_COMMAND = rf"(?!(?:{_KEYWORD})\b|-)[\w./-]++(?: {_WORD})*+(?: 2>&1| 2>/dev/null)?"
_SIMPLE = regex(rf"{_COMMAND}(?:(?: && | \|\| | \| |; |\n){_COMMAND})*+", re.ASCII)
_TOKEN = regex(r"""(?:[^ ;\n'"]++|'[^']*+'|"[^"]*+")++|[;\n]""")


@lru_cache(maxsize=64)
def parse(text: str) -> s.Node:
    """Raises `Unfollowable` if the text is too long, too deep or not valid."""
    if len(text) > limits.COMMAND_CHARACTERS or text.count("|") > limits.PIPES:
        raise limits.too_long()
    if _SIMPLE.fullmatch(text):
        return _simple(text)
    from closeout.checks.shell import trees

    return trees.parse(text)


def _simple(text: str) -> s.Node:
    """Most commands are literal words between operators. The grammar reads them alike, but it is
    slow to load and to walk."""
    statements: list[list[Token]] = [[]]
    for token in _TOKEN.findall(text):
        if token in (";", "\n"):
            statements.append([])
        else:
            statements[-1].append(_OPERATORS.get(token) or (s.unquote(token),))
    return s.block([group(tokens) for tokens in statements])
