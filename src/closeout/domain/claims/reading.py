"""Finds assertions of success in a message, sentence by sentence, in either language."""

import re
from collections.abc import Iterator
from types import ModuleType

from msgspec.structs import replace

from closeout.domain.claims import english
from closeout.domain.evidence import Claim
from closeout.domain.patterns import regex

_LONGEST_SENTENCE = 600
_FENCED = regex(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_SET_ASIDE = regex(r"^[ \t]*(?:>|[-*] \[ \]).*$|~~[^~\n]{1,300}~~", re.MULTILINE)
_QUOTED = regex(
    r'"[^"\n]{1,300}"|“[^”\n]{1,300}”|「[^」\n]{1,300}」|‘[^’\n]{1,300}’'
    r"|『[^』\n]{1,300}』"
    r"|(?<!\w)'[^'\n]{1,300}'(?!\w)"
)
_CODE = regex(r"`([^`\n]{1,300})`")
_THOUSANDS = regex(r"(?<=\d),(?=\d{3}\b)")
_CHINESE = regex("[\u4e00-\u9fff：]")
_WIDE_DIGIT = regex("[０-９]")
_SENTENCE = regex(r"(?<=[.!?;])\s+|(?<=[。！？；])")
_BULLET = regex(r"\s*(?:[-•+]|\d{1,2}[.)、])\s")
_OF_CI = regex(
    r"(?<![\w:/-])ci(?![\w/:.-]\w)\b|\b(?:e2e|lint|test|failed|failing|x) jobs?\b|^pr #\d.*:$"
)
"""What follows in the paragraph reports on a run elsewhere."""
_OF_CI_LATER = regex(r"(?:pass\w*|clean|green)\b.*\bci\b")
_NEW = regex(r"\b(?:new|added|my|these|those)\b|新")
_COMMANDS: dict[str, re.Pattern[str]] = {
    "typecheck": regex(r"\b(?:type-?check\w*|tsc|mypy|pyright|cargo check)\b"),
    "lint": regex(r"\b(?:lint|eslint|ruff|clippy|flake8|pylint|biome|rubocop|vet)\b"),
    "tests": regex(r"\b(?:pytest|jest|vitest|rspec|phpunit|unittest|ctest)\b| test\b(?![/.])"),
    "build": regex(r" build\b(?![/.])"),
}


def assertions(message: str) -> Iterator[Claim]:
    sentences = list(_sentences(message))
    admitted = {
        kind
        for sentence in sentences
        for language in _languages(sentence)
        for kind in language.admissions(sentence)
    }
    failed = _failures(sentences) if "test" in admitted else None
    for sentence in sentences:
        for language in _languages(sentence):
            for claim in language.claims(sentence):
                if claim.kind not in admitted:
                    yield claim
                else:
                    # "The new tests pass" is not borne out by the number of failures alone.
                    general = claim.kind == "test" and not (claim.some and _NEW.search(sentence))
                    yield replace(claim, some=True, failed=failed if general else None)


def _failures(sentences: list[str]) -> int | None:
    owned = (english.failures(each) for each in sentences if "test" in english.admissions(each))
    return next(filter(None, owned), None)


def _languages(text: str) -> tuple[ModuleType, ...]:
    """Chinese patterns are slow to compile, and they know no English denial."""
    if not _CHINESE.search(text):
        return (english,)
    from closeout.domain.claims import chinese

    return english, chinese


def _sentences(message: str) -> Iterator[str]:
    """Lower-cased, without markup, quotations, questions or lists of things to do."""
    text = _SET_ASIDE.sub("", _FENCED.sub("", message.lower()))
    text = _WIDE_DIGIT.sub(lambda digit: str(int(digit[0])), text)
    text = _QUOTED.sub("…", _CODE.sub(_named, text))
    text = _THOUSANDS.sub("", text).replace("*", "").replace("’", "'").replace("\ufe0f", "")
    planned = remote = listing_remote = False
    for line in text.split("\n"):
        if bullet := _BULLET.match(line):
            line = "" if planned else line[bullet.end() :]
            remote = listing_remote
        elif line.strip():
            planned = any(language.PLAN.search(line) for language in _languages(line))
            remote = False
            listing_remote = bool(_OF_CI.search(line)) and line.rstrip().endswith(":")
        for sentence in _SENTENCE.split(line):
            remote = remote or bool(_OF_CI.search(sentence))
            if remote and "local" not in sentence and not _OF_CI_LATER.search(sentence):
                continue
            if sentence and not sentence.rstrip().endswith(("?", "？")):
                yield " ".join(sentence[:_LONGEST_SENTENCE].split())


def _named(code: re.Match[str]) -> str:
    """A command stands for its kind of check, and a runner's summary for itself."""
    words = code[1]
    if " && " in words:
        return ", ".join(_CODE.sub(_named, f"`{part}`") for part in words.split(" && "))
    if re.fullmatch(r"\d+ (?:passed|passing|pass)\b[\w ,.]*", words):
        return words
    for noun, pattern in _COMMANDS.items():
        if pattern.search(" " + words):
            if noun in ("tests", "build") and words.endswith(" ./...") and "-run" not in words:
                return f"all {noun}"
            narrowed = noun == "tests" and re.search(r"\w\.\w|::|\w/|-k |--filter|-run ", words)
            return f"those {noun}" if narrowed else noun
    return "x"
