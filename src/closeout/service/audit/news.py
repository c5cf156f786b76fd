"""Passes that a filter keeps from a runner's reader, but not from a person.

An audit may go by them. They are never stored as evidence.
"""

import re

from msgspec.structs import replace

from closeout.checks.model import Finding
from closeout.domain.evidence import Check, Counts, Reading
from closeout.domain.patterns import regex

_GO_GOOD_NEWS = r"(?:\^ok ?|\^\\?\?|no test files|cached)"
_GO_BAD_NEWS_ONLY = regex(
    r"(?:(?:cd|go build|go vet) [^\s;&|]+ && )*go test [^;&|<>\n]+ 2>&1"
    rf"""(?: \| grep -E?vE? (['"]){_GO_GOOD_NEWS}(?:\\?\|{_GO_GOOD_NEWS})*\1)+"""
    r"(?: \| (?:head|tail)(?: -[1-9]\d*)?)?"
)
_BUN_LAST_LINES = regex(r" *0 fail\n +[1-9]\d* expect\(\) calls\nRan \d+ tests? across [^\n]*")
_TAILED = regex(r"2>&1 \| tail -(?:n ?)?\d+$")
_LAST_SCRIPT = regex(r"(?:use Prettier code style!|\nSummary: 0 error\(s\))\Z")
"""Scripts joined by `&&` end on a failure, or on the good news of the last one."""
_BUN_SUMMARY = regex(
    r"^ *([1-9]\d{0,6}) pass\n(?: *\d+ (?:skip|todo)\n)* *0 fail\n(?: *\d+ expect\(\) calls\n)?"
    r"Ran \d+ tests? across [^\n]*\Z",
    re.MULTILINE,
)
_GREPPED = regex(r"""bun test [^;&|\n]*2>&1 \| grep -i?E (['"])[^'"]*\1(?: \| tail -\d+)?""")
"""A file that did not load counts under `fail` too, so the summary's three lines are enough."""


def with_good_news(command: str, findings: tuple[Finding, ...], text: str) -> tuple[Finding, ...]:
    """The last finding's result is unknown, and `text` is all that the call printed."""
    *earlier, last = findings
    reading = _news(command, last.check, text[-2000:])
    return (*earlier, replace(last, reading=reading)) if reading else findings


def _news(command: str, check: Check, text: str) -> Reading | None:
    passed = Reading(summary="pass")
    if check.runner == "go_test":
        silent = not text and not check.filters and _GO_BAD_NEWS_ONLY.fullmatch(command)
        return passed if silent else None
    if _GREPPED.fullmatch(command) and (whole := _BUN_SUMMARY.search(text)):
        return replace(passed, counts=Counts(int(whole[1])))
    if not _TAILED.search(command):
        return None
    if check.runner == "bun":
        return passed if _BUN_LAST_LINES.fullmatch(text) else None
    is_script = check.label.startswith(("npm ", "pnpm ", "yarn ", "bun "))
    return passed if is_script and _LAST_SCRIPT.search(text) else None
