"""Claims in a lower-cased English sentence."""

import re
from collections.abc import Iterator
from typing import Literal

from closeout.domain.evidence import Claim
from closeout.domain.patterns import regex

ClaimKind = Literal["test", "lint", "typecheck", "build"]

NOUNS: dict[ClaimKind, str] = {
    "typecheck": r"type[- ]?check(?:s|ing|er)?|typescript(?: checks?| compilation)?|tsc|mypy"
    r"|pyright|types",
    "lint": r"lint(?:ing|ers?|s)?(?: checks?)?|eslint|ruff(?: check)?|clippy|flake8|pylint|biome"
    r"|golangci-lint|rubocop|go vet",
    "test": r"test suites?|test cases?|test run|tests?|specs|suites?|pytest|jest|vitest",
    "build": r"builds?|compilation",
}
PLAN = regex(
    r"^[# ]*(?:next steps?|to ?do|remaining|test plan|to (?:verify|test|confirm)|goals?"
    r"|(?:acceptance|success) criteria|expected|definition of done|please|you (?:should|can))\b"
    r"[^.\n]{0,60}$"
)

_NUMBER = r"\d{1,7}"
_NOUN = "(?:" + "|".join(NOUNS.values()) + r")(?![\w/-]|\.\w)"
_KINDS = regex(
    r"(?<![\w./-])(?:" + "|".join(f"(?P<{k}>{v})" for k, v in NOUNS.items()) + r")(?![\w-]|\.\w)"
)
_GOOD = (
    r"(?:pass(?:es|ed|ing)?(?! (?:a|an|the|it|them|x|this|that|to|into|through|via|as)\b)|green"
    r"|clean|succeed(?:s|ed)?|successful(?:ly)?|ok|compiles?(?! errors?| time)|compiled"
    r"|valid|happy"
    r"|(?:with )?(?:no|zero|0|without(?: any)?) (?:new )?(?:errors?|issues?|failures?|problems?))"
    r"(?![\w-])|[✅✓✔](?! (?:fixed|added|updated|removed|written|created|implemented|renamed))"
)
_ASSERTING = (
    r"(?:is|are|was|were|has|have|now|still|all|both|also|again|already|fully|completely|remains?"
    r"|stays?|continues? to|ran|runs?|completes?|completed|comes? back|came back|looks?|reports?"
    r"|shows?|found|total|results?|status|and|with|checks?|tasks?|step|\d{1,7}(?:/\d{1,7})?)\b"
)
_ASIDE = r"\([^()]{0,80}\)"
_ALSO = r"(?:,? and|,) (?:formatting|format|fmt|docs)\b|compiles? and\b"
_BETWEEN = rf"(?: ?(?:{_ALSO}|{_ASSERTING}|[:|=→—–-]|,(?= all\b)|{_ASIDE})){{0,7}} ?\(?"
_COUNTED_PART = rf"(?:all )?{_NUMBER}(?:/{_NUMBER})? (?:[\w-]+ ){{0,3}}?"
_STATED = regex(rf"{_NOUN}(?P<between>{_BETWEEN}(?:{_COUNTED_PART})??)(?P<good>{_GOOD})")
_LISTED = regex(rf"(?<![\w./-]){_NOUN}(?: {_ASIDE})?(?:,? and |, | ?[/&+] ?)(?:(?:all|the|\d+) )*$")
_LIST = rf"(?:(?:{_NUMBER} )?{_NOUN}(?:,? and |, | ?[/+] ?)?){{2,6}}"
_BRACKETED = regex(
    rf"(?:{_GOOD})(?: successfully)?(?: ?[(:—]| -) ?(?P<list>{_LIST})(?:\)|\.|$)"
    rf"|\((?P<first>{_LIST})\) (?:all )?(?:{_GOOD})"
)
_REVERSED = regex(
    rf"\b(?:pass(?:es|ed|ing) (?P<all>all (?:the )?(?:{_NUMBER} )?|the )(?P<passed>{_NOUN})"
    rf"|(?:no|zero|0) (?P<faultless>type|{_NOUN}) (?:errors|issues|failures)"
    rf"|(?:no|zero) (?P<failing>failing tests))"
)
_BUILT = regex(
    r"\b(?:(?:builds|built|compiles|compiled) (?:successfully|cleanly|clean|fine|without errors)"
    r"|(?:everything|it|code|project) (?:now |still )?(?:compiles|builds)(?=[.,]| and |$))"
)
_NO_BUILD = regex(r"(?:typescript|\b(?:that|this|which)(?: \w+){0,2}) $")
_SUMMARY = regex(
    rf"(?:^|[:(—] ?)(?:all )?(?P<passed>{_NUMBER})(?:/(?P<total>{_NUMBER}))? (?:passed|passing)"
    r"(?=, \d+ (?:fail|skip|desel|warn)| in [\d.]+s)"
)

_UNASSERTED = regex(
    r"\b(?:if|unless|until|once|whether|when|should|would|could|might|may|must|will|shall|cannot"
    r"|not|never|nor|neither|none|unable|needs?|requires?|expect\w*|assum\w+|hop\w+|think|believe"
    r"|probably|likely|presumably|maybe|perhaps|seems?|appears?|ensures?|ensuring|make sure"
    r"|verif(?:y|ies)|confirm|checks? that"
    r"|to (?:make|get|keep|see|have)|so that|claim\w*|said|says"
    r"|told|asked|want\w*|goal|previously|earlier|originally|initially|before|used to"
    r"|without running"
    r"|waiting|todo|according to|makes?|keeping|wrong|false|incorrect\w*)\b|n't\b|'ll\b"
)
_NEW_THOUGHT = regex(r"\b(?:but|however|now that|and now)\b| [—–-] |\|")
_LEADS_ON = regex(r"\b(?:if|unless|once|when|until|ensure|make sure|verify|confirm|before)\b")
_CLAUSE = regex(r"[,:(]|\band\b")
_QUALIFIED = regex(
    r" ?,?\(?(?:only )?(?:if|unless|once|when(?! run)|provided|assuming|before|previously|earlier"
    r"|i (?:think|believe|hope|assume|expect)|probably|presumably|in theory|(?:in|on) (?:the )?ci"
    r"|on (?:main|master|the base)|without (?:my|the|these|this)"
    r"|untested|unverified|not verified)\b"
)
_EXCEPTED = regex(r"[^.]{0,30}?\b(?:except|apart from|aside from|other than|besides)\b")
_PLACED = regex(r" (?:for|in) (?:the |this |that )?(?:x|\w+ (?:package|module|file))\b")
_ELSEWHERE = regex(r"\b(?:ci|github actions|pipeline|manual|manually|smoke)\b[^,:(]{0,20}$")
_OF_CI = regex(r"\bci(?: checks?)?(?: is| are| all| now)* (?:green|pass\w*) ?[—–:(-][^.]{0,60}$")
_WORDS = regex(r"(?:[\w@./+-]+ ){0,6}$")
_STARTS_SUBJECT = {"and", "but", "so", "with", "that", "now", "then", "as", "because", "since", "-"}
_NEUTRAL = {"the", "of", "our", "your", "my", "project", "local", "automated", "existing", "total"}
_EVERY = {"all", "every", "full", "entire", "whole", "complete"}
_NOT_A_SUBJECT = {"no", "zero", "0", "few", "fewer"}
_RATIO = regex(rf"(?<![\w.])({_NUMBER})(?: ?/ ?| of | out of )({_NUMBER})\b")
_COUNT = regex(rf"(?<![\w.#+-])({_NUMBER})(?![\w%-]|\.\d)")
_COUNT_AFTER = regex(
    rf" ?[(:—] ?({_NUMBER})(?:/({_NUMBER}))?"
    r"(?:(?: (?!new|fail)\w+)? tests| passed| pass| passing| total)?(?:[),.]|$)"
)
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


def claims(sentence: str) -> Iterator[Claim]:
    for found in _STATED.finditer(sentence):
        yield from _stated(sentence, found)
    for found in _BRACKETED.finditer(sentence):
        if _is_asserted(sentence, found):
            yield from (Claim(kind) for kind in kinds(found["list"] or found["first"]))
    for found in _REVERSED.finditer(sentence):
        if _is_asserted(sentence, found):
            noun = found["passed"] or found["faultless"] or found["failing"]
            passed, _ = _numbers(found["all"] or "")
            for kind in kinds("types" if noun == "type" else noun):
                yield Claim(kind, passed, whole="all" in (found["all"] or ""))
    for found in _BUILT.finditer(sentence):
        if _is_asserted(sentence, found) and not _NO_BUILD.search(sentence[: found.start()]):
            yield Claim("build")
    for found in _SUMMARY.finditer(sentence):
        if _is_asserted(sentence, found):
            yield Claim("test", int(found["passed"]), int(found["total"] or 0) or None)


def admissions(sentence: str) -> list[ClaimKind]:
    """The kinds of check of which the sentence says that something still fails."""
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


def kinds(text: str) -> list[ClaimKind]:
    named = [found.lastgroup for found in _KINDS.finditer(text)]
    return [kind for kind in NOUNS if kind in named]


def _stated(sentence: str, found: re.Match[str]) -> Iterator[Claim]:
    start, good, between = found.start(), found["good"], found["between"]
    if start and re.match(r"[a-z0-9_./-]", sentence[start - 1]):
        return
    noun = sentence[start : found.start("between")]
    (kind,) = kinds(noun)[:1]
    if not _is_asserted(sentence, found) or not _fits(kind, noun, good, between):
        return
    words = _subject_words(sentence[:start])
    if _NOT_A_SUBJECT.intersection(words):
        return
    after = sentence[found.end() :]
    yield _described(kind, noun, words, between, after)
    # "tests, lint and types pass"
    while listed := _LISTED.search(sentence, max(0, start - 120), start):
        start = listed.start()
        words = _subject_words(sentence[:start])
        if not all(word in _NEUTRAL | _EVERY | {"ran"} or word.isdigit() for word in words):
            return  # it is another verb's object: "added tests, and lint passes"
        for kind in kinds(listed[0])[:1]:
            yield _described(kind, listed[0], [w for w in words if w != "ran"], "", "")


def _fits(kind: ClaimKind, noun: str, good: str, between: str) -> bool:
    if good.startswith(("compil", "valid")):
        return kind == "typecheck"
    if noun in ("types", "typescript", "suite") and re.search(r"\d|\(", between):
        return False
    return not re.search(r"\b(?:fail|not|skipped\b(?<!\d skipped))", re.sub(r"0 fail", "", between))


def _subject_words(before: str) -> list[str]:
    found = _WORDS.search(before[-100:])
    words = found[0].split() if found else []
    for index in reversed(range(len(words))):
        if words[index] in _STARTS_SUBJECT:
            return words[index + 1 :]
        if words[index] in ("all", "every", "both"):
            return words[index - (words[index - 1 : index] in (["almost"], ["nearly"])) :]
    return words


def _described(kind: ClaimKind, noun: str, words: list[str], between: str, after: str) -> Claim:
    plain = _NEUTRAL | _EVERY | {"both", "out", "confirmed", "verified", "reran", "ran"}
    some = (
        any(word not in plain and not word[0].isdigit() for word in words)
        or bool(_EXCEPTED.match(after) or _PLACED.match(after))
        or (noun == "test" and "all" not in between and not _EVERY.intersection(words))
    )
    whole = not some and bool(_EVERY.intersection([*words, *between.split()]))
    if kind != "test":
        return Claim(kind, whole=whole, some=some)
    passed, total = _numbers(" ".join(words))
    if passed is None and "," not in between:
        passed, total = _numbers(re.sub(r"\d+ (?:packages|files|tasks|suites|errors)", "", between))
    if passed is None and (count := _COUNT_AFTER.match(after)):
        passed, total = int(count[1]), int(count[2]) if count[2] else None
    if passed is not None and total is not None and passed < total:
        return Claim(kind, passed, total, some=True)
    return Claim(kind, passed or None, total or (passed if whole else None), whole, some)


def _numbers(text: str) -> tuple[int | None, int | None]:
    if ratio := _RATIO.search(text):
        return int(ratio[1]), int(ratio[2])
    count = _COUNT.search(text)
    return int(count[1]) if count else None, None


def _is_asserted(sentence: str, found: re.Match[str]) -> bool:
    thought = _NEW_THOUGHT.split(sentence[: found.start()])[-1]
    clause = _CLAUSE.split(thought)[-1]
    return not (
        _UNASSERTED.search(clause)
        or _LEADS_ON.search(thought)
        or (_UNASSERTED.search(thought) and _LISTED.search(thought[-120:]))
        or _ELSEWHERE.search(thought)
        or (_OF_CI.search(sentence, 0, found.start()) and "local" not in sentence)
        or _QUALIFIED.match(sentence, found.end())
    )
