"""Passes that a filter or a translation keeps from a runner's reader, but not from a person.

An audit may go by them. They are never stored as evidence.
"""

import re

from msgspec.structs import replace

from closeout.checks.model import Finding
from closeout.domain.evidence import Check, Counts, Reading

_GO_GOOD_NEWS = r"(?:\^ok ?|\^\\?\?|no test files|cached)"
_GO_BAD_NEWS_ONLY = re.compile(
    r"(?:(?:cd|go build|go vet) [^\s;&|]+ && )*go test [^;&|<>\n]+ 2>&1"
    rf"""(?: \| grep -E?vE? (['"]){_GO_GOOD_NEWS}(?:\\?\|{_GO_GOOD_NEWS})*\1)+"""
    r"(?: \| (?:head|tail)(?: -[1-9]\d*)?)?"
)
_BUN_LAST_LINES = re.compile(r" *0 fail\n +[1-9]\d* expect\(\) calls\nRan \d+ tests? across [^\n]*")
_TAILED = re.compile(r"2>&1 \| tail -(?:n ?)?\d+$")
_LAST_SCRIPT = re.compile(r"(?:use Prettier code style!|\nSummary: 0 error\(s\))\Z")
"""Scripts joined by `&&` end on a failure, or on the good news of the last one."""
_LABEL = r"[^\n:：,，]{1,24}[:：] *"
_DOTNET_TESTS = re.compile(
    rf"! +[-–] {_LABEL}0[,，]{_LABEL}([1-9]\d{{0,6}})[,，]{_LABEL}(\d{{1,7}})[,，]"
    r"[^\n]*\.dll[^\n]*\Z"
)
"""Failed, passed and skipped, in any language."""
_DOTNET_BUILD = re.compile(r"\n +0 [^\n]{1,20}\n+[^\n]{1,30} \d\d:\d\d:\d\d\.\d\d\Z")
"""No errors, and then the time taken."""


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
    if not _TAILED.search(command):
        return None
    if check.runner == "bun":
        return passed if _BUN_LAST_LINES.fullmatch(text) else None
    if check.label.startswith("dotnet build"):
        return passed if _DOTNET_BUILD.search(text) else None
    if check.runner != "dotnet":
        is_script = check.label.startswith(("npm ", "pnpm ", "yarn ", "bun "))
        return passed if is_script and _LAST_SCRIPT.search(text) else None
    # A solution has a line for each project, and only one named project is sure to be all here.
    if len(check.targets) != 1 or check.targets[0].endswith((".sln", ".slnx")):
        return None
    found = _DOTNET_TESTS.search(text) if text.count("! ") == 1 else None
    return found and replace(passed, counts=Counts(int(found[1]), skipped=int(found[2])))
