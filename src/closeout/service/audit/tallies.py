"""Home-made test scripts, which no runner's reader knows. For audits only."""

import re

from msgspec.structs import replace

from closeout.checks.model import Finding
from closeout.domain.evidence import Counts, Reading
from closeout.domain.patterns import regex

_SCRIPT = regex(
    r"(?:cd [^\s;&|]+(?: && |\n))?(?:(?:node|bun|tsx|python3?|bash|sh|ruby|uv run|npx) ){0,2}"
    r"(?P<path>(?!/(?:private/)?tmp/)(?:[\w./-]*/)?"
    r"(?:(?:run[_-])?tests?(?:[_-][\w-]+)?|[\w-]+[._-]tests?)\.(?:[cm]?[jt]s|py|sh|rb))"
    r"(?: 2>&1)?(?P<piped> \| tail -(?:n ?)?\d+)?"
)
_WHOLE_END = regex(r"[^|;\n]+(?: \| tail -(?:n ?)?\d+)?")
_LABELLED = regex(
    r"^\W*Passed: +(\d{1,7})\W+(?:(?:Warnings|Skipped): +\d+\W+)?Failed: +(\d{1,7})\b",
    re.IGNORECASE | re.MULTILINE,
)
_WORDED = regex(r"\b(\d{1,7}) (?:tests? )?passed, (\d{1,7}) failed\b", re.IGNORECASE)
_ALL_PASSED = regex(r"^\W*All [\w ]{0,40}(?:tests|checks) passed\W*\Z", re.I | re.MULTILINE)
_TROUBLE = regex(r"\b(?:fail\w*|err\w*|traceback|exception)\b|Error\b|[✗✘❌]", re.IGNORECASE)
_CRASH = regex(r"\bTraceback\b|^\w*Error\b|^npm (?:error|ERR!)|ELIFECYCLE", re.MULTILINE)
_LAST = 400


def with_tally(command: str, finding: Finding, text: str) -> Finding:
    """`finding` is the call's only one, and `text` all that the call printed."""
    check, known = finding.check, finding.reading
    if check.runner or known.counts or known.nonzero or check.kind not in ("test", "other"):
        return finding
    script = _SCRIPT.fullmatch(command)
    if not script and not (check.kind == "test" and _WHOLE_END.fullmatch(command)):
        return finding
    reading = _read(known, text[-_LAST:], alone=bool(script))
    if reading is None:
        return finding
    if script and check.kind == "other":  # one script among what may be many
        check = replace(check, kind="test", label=script["path"], targets=(script["path"],))
    return replace(finding, check=check, reading=reading)


def _read(known: Reading, text: str, *, alone: bool) -> Reading | None:
    """A task may run several scripts, so its last tally is only a lower bound."""
    tallies = [*_LABELLED.finditer(text), *_WORDED.finditer(text)]
    if not tallies:
        said = _ALL_PASSED.search(text) and not _TROUBLE.search(text)
        return replace(known, summary="pass", doubt=None) if said else None
    passed, failed = (sum(int(tally[group]) for tally in tallies) for group in (1, 2))
    after = text[max(tally.end() for tally in tallies) :]
    if not failed and (not passed or _TROUBLE.search(after) or _CRASH.search(text)):
        return None
    if not failed and known.exit_code is None and after.strip().count("\n") > 3:
        return None  # something else ran afterwards
    counts = Counts(passed, failed, partial=not alone)
    return replace(known, counts=counts, summary="fail" if failed else "pass", doubt=None)
