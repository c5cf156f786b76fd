"""Takes credentials, personal data, code and absolute paths out of text that is to be shared.

The rules are a superset of the original's `outcome-loop.redact.v1`. Each starts at the edge of a
word, or is bounded, so that the cost is linear in the text.
"""

import re
import string
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from closeout.domain.patterns import regex

VERSION = "outcome-loop.redact.v1"

Finding = Literal["secret", "personal-data", "code", "path"]


class Redacted(NamedTuple):
    text: str
    findings: tuple[Finding, ...] = ()
    """One for each place that was changed."""


class _Rule(NamedTuple):
    finding: Finding
    cues: frozenset[str]
    """Every match holds one of these characters, so most texts are spared most searches."""
    pattern: re.Pattern[str]


def _rule(finding: Finding, cues: str, hidden: str, after: str = "") -> _Rule:
    """What `after` matches comes first, and is kept."""
    return _Rule(finding, frozenset(cues), regex(f"(?P<kept>{after})(?:{hidden})", re.ASCII))


_QUOTES = "\"'"
_QUOTED = r"""(?:"(?:\\[\s\S]|[^"\\])*+"?|'[^']*+'?)"""
_VALUE = rf"(?!\[secret\](?![^\s\"']))(?:{_QUOTED}|[^\s\"'])++"
_NAME = (
    r"(?i:authorization|cookie|credentials?|pass(?:word|wd|phrase)|secret|token"
    r"|(?:api|access|private|secret|signing|license)[ _-]?key|[_-](?:key|pass|pwd|pat|auth))"
)
_SCHEME = r"(?i:(?:bearer|basic|token|digest)[ \t]++)?+"
_EDGE = r"(?<![A-Za-z0-9])"
_TOKENS = (
    r"sk-[\w-]{16,}",
    r"(?:[sr]k_(?:live|test)|github_pat|npm|hf)_[A-Za-z0-9]\w{15,}",
    r"(?:glpat|xox[a-z]|pypi)-[\w-]{16,}",
    r"(?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,}",
    r"AIza[\w-]{30,}",
)
_SECRETS = (
    _rule(
        "secret", "-", r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[\s\S]*?(?:-----END [A-Z ]*+-----|\Z)"
    ),
    _rule("secret", "@", r"[^\s/]{1,2000}(?=@)", after=r"://(?!\[secret\]@)"),
    # A quoted header's value runs to the closing quote.
    _rule(
        "secret",
        ":",
        r"(?!\[secret\])[^'\"\n]++(?:['\"]\w\S*)?",
        after=rf"['\"][\w-]{{0,30}}{_NAME}: ?+{_SCHEME}",
    ),
    _rule(
        "secret",
        ":=：",
        _VALUE,
        # `tests/token::test_x` is a test's name, and `token == 1` a comparison.
        after=rf"""{_NAME}(?:_[A-Z_]{{1,30}})?\\?["']?[ \t]*+(?::(?!:)|=(?!=)|：)\s*+{_SCHEME}""",
    ),
    _rule("secret", ":=：", _VALUE, after=r"(?:密码|密钥|口令|令牌)[ \t]*+[:=：][ \t]*+"),
    _rule("secret", "-", rf"(?!-){_VALUE}", after=rf"(?<!\S)--?[\w-]{{0,30}}{_NAME}[ \t]++"),
    _rule("secret", ":", rf"(?=[^\s:]++:[^\d\s]){_VALUE}", after=r"(?<!\S)(?:-u|--user)[ =]"),
    _rule("secret", "-", _VALUE, after=r"\b(?:mysql\w{0,8}|sshpass)\b[^\n|;&]{0,200}? -p ?+"),
    _rule("secret", "bB", r"(?=[\w.~+/-]*\d)[\w.~+/-]{12,}=*", after=r"\b(?i:bearer)[ \t]++"),
    _rule("secret", "_-A", r"gh[pousr]_[A-Za-z0-9]{20,}|" + f"{_EDGE}(?:{'|'.join(_TOKENS)})"),
    _rule("secret", "J", r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
)

_INTERPRETER = r"(?:python[\d.]{0,5}|py|node|deno|bun|ruby|perl|php|pwsh|powershell|psql|mysql)"
_INLINE = r"(?:-[cepr]|--eval|--print|-[Cc]ommand|eval)"
_START = r"(?<![\w./\\~*}\])>-])"
_PART = r"[^\s\"'`<>|;,:()\[\]，。；、）]"
_NEAR_THE_ROOT = r"(?:tmp|etc|home|root|var|opt|usr|srv|mnt|data|work|workspace|Users)\b"
_BEGINNING = r"(?:file://|~[\w.-]{0,32}/|[A-Za-z]:[\\/]|\\\\\w|/(?=[^\s/'\"]++/))"
_OTHERS = (
    _rule("code", "`", r"```[\s\S]*?(?:```|\Z)"),
    _rule("code", "<", r"[\s\S]+", after=r"<<-? ?['\"]?\w{1,40}['\"]?[^\n]{0,200}\n"),
    _rule(
        "code",
        _QUOTES,
        _QUOTED,
        after=rf"\b{_INTERPRETER}(?:\.exe)?(?: -\S{{1,40}}){{0,5}} {_INLINE} ",
    ),
    # Neither `pkg@1.2.3` nor `logo@2x.png` is an address.
    _rule(
        "personal-data", "@", r"(?<![\w.%+-])[\w.%+-]++@(?!\dx\.)(?:[A-Za-z0-9-]++\.)+[A-Za-z]{2,}"
    ),
    _rule(
        "personal-data",
        string.digits,
        rf"{_EDGE}(?:\d{{17}}[\dXx]|(?:\+?86)?1[3-9]\d{{9}})(?![A-Za-z0-9])",
    ),
    _rule(
        "path",
        _QUOTES + "`",
        rf"{_BEGINNING}[^\"'`\n]{{0,500}}(?=[\"'`])",
        after=r"(?<![\w\"'`])[\"'`]",
    ),
    # Folder names on Windows and macOS often hold a space.
    _rule(
        "path",
        ":\\",
        rf"{_START}(?:[A-Za-z]:(?=[\\/](?!/))|\\(?=\\\w))(?:{_PART}| (?=[\w.]++\\))++",
    ),
    _rule("path", "U", rf"{_START}/Users/[\w.]++ [\w.]++/{_PART}*+"),
    _rule("path", ":~", rf"(?:file://|{_START}~[\w.-]{{0,32}}/)(?:{_PART}|:(?=[\\/]))*+"),
    _rule(
        "path",
        "/",
        rf"(?!/dev/(?:null|std(?:in|out|err))\b)/(?={_NEAR_THE_ROOT}|[^\s/]++/){_PART}++",
        after=rf"{_START}|(?<=[0-9 ]>)|(?<=>>)|(?<= -[A-Za-z])",
    ),
)
_EVERYTHING = _SECRETS + _OTHERS


def redact(text: str, root: str = "") -> Redacted:
    """The text as it may be shared. A path below `root` only becomes relative to it."""
    return _redact(_relative(text, root))


@lru_cache(maxsize=512)
def redact_secrets(text: str) -> Redacted:
    """The text as it may be stored on the user's own machine."""
    return _apply(_SECRETS, text)


@lru_cache(maxsize=512)  # criteria and reasons repeat from one task to the next
def _redact(text: str) -> Redacted:
    return _apply(_EVERYTHING, text)


def _apply(rules: Sequence[_Rule], text: str) -> Redacted:
    findings: list[Finding] = []
    characters = set(text)
    for finding, cues, pattern in rules:
        if not cues.isdisjoint(characters) and pattern.search(text):
            text, count = pattern.subn(rf"\g<kept>[{finding}]", text)
            findings += [finding] * count
    return Redacted(text, tuple(findings))


def _relative(text: str, root: str) -> str:
    root = root.rstrip("/\\")
    if not root or root not in text:
        return text
    whole = rf"{_START}{re.escape(root)}(?![^\s/\\\"'`;,:)])"
    return re.sub(whole, ".", text)
