"""A check's name, then only words that leave it asserted, then a word for success.

So a denial or a hedge in between needs no rule: it is not on the list.
"""

import re
from collections.abc import Iterator

from closeout.domain.claims.english.hedges import is_asserted
from closeout.domain.claims.english.words import (
    ASIDE,
    JOINER,
    NOUN,
    NUMBER,
    ClaimKind,
    described,
    kinds,
    numbers,
    subject_words,
)
from closeout.domain.evidence import Claim
from closeout.domain.patterns import regex

_GOOD = (
    r"(?:pass(?:es|ed|ing)?(?! (?:a|an|the|it|them|x|this|that|to|into|through|as)\b)|green"
    r"|clean(?:ly)?|succeed(?:s|ed)?|successful(?:ly)?|(?<=[—:-] )success(?=[.!]?$)|ok"
    r"|compiles?(?! errors?| time)|compiled|valid|happy|0 failed"
    r"|(?:with )?(?:no|zero|0|without(?: any)?) (?:new )?(?:errors?|issues?|failures?|problems?))"
    r"(?![\w-])|[✅✓✔](?! (?:fixed|added|updated|removed|written|created|implemented|renamed))"
)
_ASSERTING = (
    r"(?:is|are|was|were|has|have|now|still|all|both|also|again|already|fully|completely|remains?"
    r"|stays?|continues? to|ran|runs?|completes?|completed|comes? back|came back|looks?|reports?"
    r"|shows?|found|verified|total|results?|status|and|with|checks?|tasks?|step|gate"
    r"|\d{1,7}(?:/\d{1,7})?)\b"
)
_ALSO = r"(?:,? and|,) (?:formatting|format|fmt|docs)\b|compiles? and\b"
_LINK = rf"{_ALSO}|{_ASSERTING}|[:|=→—–-]|,(?= all\b)|[,/](?= 0 fail)|{ASIDE}"
_BETWEEN = rf"(?: ?(?:{_LINK})){{0,7}} ?(?:\((?:all )?)?"
_COUNTED_PART = rf"(?:all )?{NUMBER}(?:/{NUMBER})? (?:[\w-]+ ){{0,3}}?"
_STATED = regex(rf"{NOUN}(?P<between>{_BETWEEN}(?:{_COUNTED_PART})??)(?P<good>{_GOOD})")
_REVERSED = regex(
    rf"\b(?:pass(?:es|ed|ing) (?P<all>all (?:the )?(?:{NUMBER} )?|the )(?P<passed>{NOUN})"
    rf"|(?:no|zero|0) (?P<faultless>type|{NOUN}) (?:errors|issues|failures|warnings)"
    rf"|(?:no|zero) (?P<failing>failing tests)|^clean (?P<clean>build|type-?check)(?=[.,]|$))"
)
_REVERSED_CUES = ("passes ", "passed ", "passing ", "errors", "issues", "fail", "warn", "clean ")
_BUILT = regex(
    r"\b(?:(?:builds|built|compiles|compiled) (?:successfully|cleanly|clean|fine|without errors)"
    r"|compiles without warnings"
    r"|(?:everything|it|code|project) (?:now |still )?(?:compiles|builds)(?=[.,]| and |$))"
)
_NO_BUILD = regex(r"(?:typescript|\b(?:that|this|which)(?: \w+){0,2}) $")
_SUMMARY = regex(
    rf"(?:^|[:(—] ?)(?:all )?(?P<passed>{NUMBER})(?:/(?P<total>{NUMBER}))? (?:passed|passing)"
    r"(?=, \d+ (?:fail|skip|desel|warn)| in [\d.]+s)"
)
_NOT_A_SUBJECT = {"no", "zero", "0", "few", "fewer", "markdown", "yaml"}
_AFTER_ANOTHER = regex(f"{JOINER}$")


def claims(sentence: str) -> Iterator[Claim]:
    def asserted(pattern: re.Pattern[str], *cues: str) -> Iterator[re.Match[str]]:
        """A pattern is compiled only once one of its cues turns up."""
        if not cues or any(cue in sentence for cue in cues):
            yield from (m for m in pattern.finditer(sentence) if is_asserted(sentence, *m.span()))

    for found in asserted(_STATED):
        yield from _stated(sentence, found)
    for found in asserted(_REVERSED, *_REVERSED_CUES):
        noun = found["passed"] or found["faultless"] or found["failing"] or found["clean"]
        every = found["all"] or ""
        for kind in kinds("types" if noun == "type" else noun):
            yield Claim(kind, numbers(every)[0], whole="all" in every)
    for found in asserted(_BUILT, "buil", "compil"):
        if not _NO_BUILD.search(sentence[: found.start()]):
            yield Claim("build")
    for found in asserted(_SUMMARY, "passed", "passing"):
        yield Claim("test", int(found["passed"]), int(found["total"] or 0) or None)


def _stated(sentence: str, found: re.Match[str]) -> Iterator[Claim]:
    start, good, between = found.start(), found["good"], found["between"]
    before, noun = sentence[:start], sentence[start : found.start("between")]
    if re.search(r"[a-z0-9_./-]\Z", before[-1:]):
        return
    kind, words = kinds(noun)[0], subject_words(before)
    if _fits(kind, noun, good, between) and not _NOT_A_SUBJECT.intersection(words):
        if _AFTER_ANOTHER.search(before) and kinds(before[-40:]):  # "lint and tests all pass"
            between = between.replace(" all", "", 1)
        yield described(kind, noun, words, between, sentence[found.end() :])


def _fits(kind: ClaimKind, noun: str, good: str, between: str) -> bool:
    if good.startswith(("compil", "valid")):
        return kind == "typecheck"
    if noun in ("types", "typescript", "suite") and re.search(r"\d|\(", between):
        return noun == "suite" and bool(re.fullmatch(r":? \d+(?:/\d+| tests) ", between))
    return not re.search(r"\b(?:fail|not|skipped\b(?<!\d skipped))", re.sub(r"0 fail", "", between))
