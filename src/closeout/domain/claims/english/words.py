"""The names of checks, and the words that say how many of them are meant."""

import re
from typing import Literal

from closeout.domain.evidence import Claim
from closeout.domain.patterns import regex

ClaimKind = Literal["test", "lint", "typecheck", "build"]

NOUNS: dict[ClaimKind, str] = {
    "typecheck": r"type[- ]?check(?:s|ing|er)?|typescript(?: checks?| compilation)?"
    r"|tsc(?::check)?|mypy|pyright|types",
    "lint": r"lint(?:ing|ers?|s|[:-]fix)?(?: checks?)?|eslint|ruff(?: check)?|clippy|flake8"
    r"|pylint|biome|golangci-lint|rubocop|(?:go )?vet",
    "test": r"test:(?:ci|all)|test suites?|test cases?|test run|tests?|specs|suites?"
    r"|pytest|jest|vitest",
    "build": r"builds?|compilation",
}
NUMBER = r"\d{1,7}"
JOINER = r"(?:,? and |, | ?[/&+] ?)"
ASIDE = r"\([^()]{0,80}\)"
NOUN = "(?:" + "|".join(NOUNS.values()) + r")(?![\w/-]|\.\w)"
_KINDS = regex(
    r"(?<![\w./-])(?:" + "|".join(f"(?P<{k}>{v})" for k, v in NOUNS.items()) + r")(?![\w-]|\.\w)"
)
SUBJECTS = regex(
    "test|spec|suite|lint|type|buil|compil|pass|tsc|mypy|pyright|ruff|clippy|flake8|biome|rubocop"
    "|vet|jest"
)
SUCCESS = regex(
    r"pass|green|clean|succe|ok\b|compil|valid|happy|buil|error|issue|fail|problem|warn|[✅✓✔]"
)
"""Every claim has both a subject and one of these in it."""

_WORDS = regex(r"(?:[\w@./+-]+ ){0,6}$")
_STARTS_SUBJECT = {"and", "but", "so", "with", "that", "now", "then", "as", "because", "since", "-"}
_NEUTRAL = {
    *("it", "the", "of", "our", "your", "my", "project", "local", "automated", "existing", "total")
}
_EVERY = {"all", "every", "full", "entire", "whole", "complete"}
_RATIO = regex(rf"(?<![\w.])({NUMBER})(?: ?/ ?| of | out of )({NUMBER})\b")
_COUNT = regex(rf"(?<![\w.#+-])({NUMBER})(?![\w%-]|\.\d)")
_COUNT_AFTER = regex(
    rf" ?[(:—] ?({NUMBER})(?:/({NUMBER}))?"
    r"(?:(?: (?!new|fail)\w+)? tests| passed| pass| passing| total)?(?:[),]|\.(?!\d)|$)"
)
_EXCEPTED = regex(r"[^.]{0,30}?\b(?:except|apart from|aside from|other than|besides)\b")
_PLACED = regex(r" (?:for|in) (?:the |this |that )?(?:x|\w+ (?:package|module|file))\b")


def kinds(text: str) -> list[ClaimKind]:
    named = [found.lastgroup for found in _KINDS.finditer(text)]
    return [kind for kind in NOUNS if kind in named]


def subject_words(before: str) -> list[str]:
    found = _WORDS.search(before[-100:])
    words = found[0].split() if found else []
    for index in reversed(range(len(words))):
        if words[index] in _STARTS_SUBJECT:
            return words[index + 1 :]
        if words[index] in ("all", "every", "both"):
            return words[index - (words[index - 1 : index] in (["almost"], ["nearly"])) :]
    return words


def described(kind: ClaimKind, noun: str, words: list[str], between: str, after: str) -> Claim:
    plain = _NEUTRAL | _EVERY | {"both", "out", "confirmed", "verified", "reran", "ran", "also"}
    some = (
        any(word not in plain and not word[0].isdigit() for word in words)
        or bool(_EXCEPTED.match(after) or _PLACED.match(after))
        or (noun == "test" and "all" not in between and not _EVERY.intersection(words))
    )
    whole = not some and bool(_EVERY.intersection([*words, *between.split()]))
    if kind != "test":
        return Claim(kind, whole=whole, some=some)
    passed, total = numbers("" if noun == "test" else " ".join(words))  # "the HTTP 401 test"
    if passed is None and "," not in between:
        passed, total = numbers(re.sub(r"\d+ (?:packages|files|tasks|suites|errors)", "", between))
    if passed is None and (count := _COUNT_AFTER.match(after)):
        passed, total = int(count[1]), int(count[2]) if count[2] else None
    if passed is not None and total is not None and passed < total:
        return Claim(kind, passed, total, some=True)
    return Claim(kind, passed or None, total or (passed if whole else None), whole, some)


def numbers(text: str) -> tuple[int | None, int | None]:
    if ratio := _RATIO.search(text):
        return int(ratio[1]), int(ratio[2])
    count = _COUNT.search(text)
    return int(count[1]) if count else None, None
