"""The sentences of a message in which its author may assert something."""

import re
from collections.abc import Iterator
from types import ModuleType

from closeout.domain.claims import english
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
_CI_HEADING = regex(r"(?:(?<![\w:/-])ci(?![\w/.-])|^pr #\d).*:$")
_CI_JOB = regex(
    r"\A(?!.*\b(?:fix|resolv|add|updat)).*\b(?:e2e|lint|test|ci|failed|x) jobs?\b"
    r"|\A(?!.*\b(?:fixed|resolv)).*\ba failed \w+ check\b"
)
"""The rest of the paragraph reports on a run elsewhere."""
_COMMANDS: dict[str, re.Pattern[str]] = {
    "typecheck": regex(r"\b(?:type-?check\w*|tsc|mypy|pyright|cargo check)\b"),
    "lint": regex(r"\b(?:lint|eslint|ruff|clippy|flake8|pylint|biome|rubocop|vet)\b"),
    "tests": regex(r"\b(?:pytest|jest|vitest|rspec|phpunit|unittest|ctest)\b| test\b(?![/.])"),
    "build": regex(r" build\b(?![/.])"),
}


def languages(text: str) -> tuple[ModuleType, ...]:
    """Chinese patterns are slow to compile, and they know no English denial."""
    if not _CHINESE.search(text):
        return (english,)
    from closeout.domain.claims import chinese

    return english, chinese


def sentences(message: str) -> Iterator[str]:
    """Lower-cased, without markup, quotations, questions, reports on CI or things to do."""
    for line in _own_lines(_without_markup(message.lower())):
        of_ci = False
        for sentence in _SENTENCE.split(line):
            asked = sentence.rstrip().endswith(("?", "？"))
            if sentence and not asked and (not of_ci or "local" in sentence):
                yield " ".join(sentence[:_LONGEST_SENTENCE].split())
            of_ci = of_ci or bool(_CI_JOB.search(sentence))


def _without_markup(text: str) -> str:
    text = _SET_ASIDE.sub("", _FENCED.sub("", text))
    text = _WIDE_DIGIT.sub(lambda digit: str(int(digit[0])), text)
    text = _QUOTED.sub("…", _CODE.sub(_named, text))
    return _THOUSANDS.sub("", text).replace("*", "").replace("’", "'").replace("\ufe0f", "")


def _own_lines(text: str) -> Iterator[str]:
    """Without the items of a list whose heading makes them plans, or results from CI."""
    heading = ""
    for line in text.split("\n"):
        if not (bullet := _BULLET.match(line)):
            heading = line.rstrip()[:_LONGEST_SENTENCE] or heading
            yield line
            continue
        planned = any(language.PLAN.search(heading) for language in languages(heading))
        of_ci = _CI_HEADING.search(heading) and "local" not in heading + line
        if not (planned or of_ci):
            yield line[bullet.end() :]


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
