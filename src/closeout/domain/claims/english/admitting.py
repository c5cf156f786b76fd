"""Sentences that own up to a failure."""

import re

from closeout.domain.claims.english.words import NOUNS, ClaimKind, kinds
from closeout.domain.patterns import regex

_FAILURE = regex(
    r"\b(?:fails?|failing|failures?|failed|(?:pre-?existing|unrelated|remaining) [^.,]{0,30}?"
    r"(?:errors?|issues?))\b"
)
_STANDING = regex(
    r"pre-?existing|unrelated|\bin th(?:e|is) sandbox"
    r"|\b(?:still|remain\w*|only|except|known|flaky|but|other|expected)\b"
    r"|\b[1-9]\d* (?:tests? )?(?:fail|failed|failures?|failing)(?:[,.)]|$)"
)
_NOT_OURS = regex(r"pre-?existing|unrelated|only failures?|\d fail")
_NO_FAILURE = regex(
    r"\b(?:0|no|zero|without|previously|fixed(?: the)?(?: \d+)?|was|were) (?:\w+ )?fail\w*"
)
_OWNED = regex(
    r"(?<![\w./#-])(?:(?P<count>[1-9]\d{0,3}|one|two|three)|the (?:only|single|sole)|only the)"
    r"(?: (?:pre-?existing|unrelated|remaining|known|flaky|tests?|e2e|x)\b,?){0,4}"
    r" (?:failures?|fail(?:s|ed|ing)?)\b"
)
_IN_WORDS = {"one": 1, "two": 2, "three": 3}


def admissions(sentence: str) -> list[ClaimKind]:
    """The kinds of check of which the sentence says that something still fails."""
    if not any(cue in sentence for cue in ("fail", "error", "issue")):
        return []
    sentence = _NO_FAILURE.sub("", sentence)
    if not _FAILURE.search(sentence) or not _STANDING.search(sentence):
        return []
    clauses = [part for part in re.split(r",| but | — ", sentence) if _FAILURE.search(part)]
    named = kinds(" ".join(clauses)) or kinds(sentence)
    return named or (list(NOUNS) if _NOT_OURS.search(sentence) else [])


def failures(sentence: str) -> int | None:
    """How many tests an admission says are failing."""
    found = _OWNED.search(_NO_FAILURE.sub("", sentence))
    if not found:
        return None
    if count := found["count"]:
        return _IN_WORDS.get(count) or int(count)
    return 1 if found[0].endswith("failure") else None
