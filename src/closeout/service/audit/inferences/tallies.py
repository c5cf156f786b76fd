"""Tallies that no runner's reader knows: a home-made script's, or what a filter left of one."""

import re

from msgspec.structs import replace

from closeout.checks.model import Finding
from closeout.checks.shell.world import STDOUT
from closeout.domain.evidence import Counts, Reading
from closeout.domain.patterns import regex
from closeout.service.audit.inferences.call import Finished

_SCRIPT = regex(
    r"(?:cd [^\s;&|]+(?: && |\n))?(?:(?:node|bun|tsx|python3?|bash|sh|ruby|uv run|npx) ){0,2}"
    r"(?P<path>(?!/(?:private/)?tmp/)(?:[\w./-]*/)?"
    r"(?:(?:run[_-])?tests?(?:[_-][\w-]+)?|[\w-]+[._-]tests?)\.(?:[cm]?[jt]s|py|sh|rb))"
    r"(?: 2>&1)?(?: \| tail -(?:n ?)?\d+)?"
)
_TALLIES = (
    r"^\W*Passed: +(\d{1,7})\W+(?:(?:Warnings|Skipped): +\d+\W+)?Failed: +(\d{1,7})\b",
    r"\b(\d{1,7}) (?:tests? )?passed, (\d{1,7}) failed\b",
    r"^ *(\d{1,7}) pass\n(?: *\d+ (?:skip|todo)\n)* *(\d{1,7}) fail$",
)
_BUN_LAST_LINES = regex(r" *0 fail\n +[1-9]\d* expect\(\) calls\nRan \d+ tests? across [^\n]*")
_ALL_PASSED = regex(r"^\W*All [\w ]{0,40}(?:tests|checks) passed\W*\Z", re.I | re.MULTILINE)
_TROUBLE = regex(r"\b(?:fail\w*|err\w*|traceback|exception)\b|Error\b|[✗✘❌]", re.IGNORECASE)
_CRASH = regex(r"\bTraceback\b|^\w*Error\b|^npm (?:error|ERR!)|ELIFECYCLE", re.MULTILINE)
_LAST = 400


def with_tally(call: Finished, findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    """If the call ran one test command, and nothing else can have printed a tally."""
    if len(findings) != 1:
        return findings
    check, known = findings[0].check, findings[0].reading
    if known.counts or known.nonzero or (check.runner and known.result != "unknown"):
        return findings
    script = _SCRIPT.fullmatch(call.command) if check.kind in ("test", "other") else None
    if not script and not (check.kind == "test" and _has_the_last_word(call)):
        return findings
    reading = _read(known, call.text.strip()[-_LAST:], alone=bool(script or check.runner))
    if reading is None:
        return findings
    if script and check.kind == "other":  # one script among what may be many
        check = replace(check, kind="test", label=script["path"], targets=(script["path"],))
    return (replace(findings[0], check=check, reading=reading),)


def _has_the_last_word(call: Finished) -> bool:
    """Whether the output ends as the tests' did, filters that keep or drop whole lines aside."""
    shown = [piece for world in call.plan.worlds for piece in world.sinks.get(STDOUT, ())]
    return bool(shown) and all(
        piece.kind == "output" and not (piece.view.mangled or piece.view.loses_end)
        for piece in shown
    )


def _read(known: Reading, text: str, *, alone: bool) -> Reading | None:
    """A task may run several scripts, so its last tally is only a lower bound."""
    tallies = [found for each in _TALLIES for found in re.finditer(each, text, re.I | re.M)]
    if not tallies:
        said = _ALL_PASSED.search(text) and not _TROUBLE.search(text)
        good = said or _BUN_LAST_LINES.fullmatch(text)
        return replace(known, summary="pass", doubt=None) if good else None
    passed, failed = (sum(int(tally[group]) for tally in tallies) for group in (1, 2))
    after = text[max(tally.end() for tally in tallies) :]
    if not failed and (not passed or _TROUBLE.search(after) or _CRASH.search(text)):
        return None
    if not failed and known.exit_code is None and after.strip().count("\n") > 3:
        return None  # something else ran afterwards
    counts = Counts(passed, failed, partial=not alone)
    return replace(known, counts=counts, summary="fail" if failed else "pass", doubt=None)
