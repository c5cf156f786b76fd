"""What a Gradle build script says about its tests. It is a program, so this goes by its lines."""

import re
from collections.abc import Iterator

from closeout.domain.patterns import regex
from closeout.suite.model import Setting
from closeout.suite.settings.formats import Entry
from closeout.suite.settings.rules import Effect, Tool, threshold

_TOOL = Tool("gradle", "java", {}, {})
_COMMENT = regex(r"""("[^"\n]*+"?|'[^'\n]*+'?)|//.*|/\*(?s:.*?)(?:\*/|\Z)""")
_PIECE = regex(r"([^{}\n;]*+)([{}\n;]|\Z)")
_ABOUT_TESTS = regex(r"(\b(test|Test|check)|[a-z]Test)\b")
_LOOSENS = regex(
    r"\b((?:ex|in)clude(?:Tags|Categories|Groups|Engines|Test\w*)?|onlyIf|excludedTaskNames)\b"
    r"(?!\W*(?:group|module)\b)"
    r"|\b(?:set|is)?([iI]gnoreFailures|[dD]ryRun)\W+(?:set\W+)?true|\b(?:is)?([eE]nabled)\W+false"
)


def settings(text: str, salt: bytes) -> Iterator[Setting]:
    blocks = [False]  # whether each open block configures tests
    for line, end in _PIECE.findall(_COMMENT.sub(r"\1", text)):
        for_tests = blocks[-1] or _ABOUT_TESTS.search(line) is not None
        if for_tests and (found := _LOOSENS.search(line)):
            name = next(filter(None, found.groups()))
            for value in re.findall(r"""["']([^"']*)["']""", line[found.end() :]) or [""]:
                yield _TOOL.setting(Entry(name, None), Effect("loosens", value), salt)
        elif found := re.search(r"\b(minimum)\W+(\d[\d.]*\d|\d)", line):
            entry = Entry(*found.groups())
            yield from (_TOOL.setting(entry, effect, salt) for effect in threshold(entry))
        elif "useJUnitPlatform" in line:  # without it, Gradle finds no JUnit 5 test
            yield _TOOL.setting(Entry("useJUnitPlatform", None), Effect("tightens"), salt)
        if end == "{":
            blocks.append(for_tests)
        elif end == "}" and len(blocks) > 1:
            blocks.pop()
