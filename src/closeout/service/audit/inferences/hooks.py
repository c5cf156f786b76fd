"""The table that pre-commit and prek print: `Unit tests.......Passed`."""

import re

from closeout.checks.identity import kind_of
from closeout.checks.model import Finding
from closeout.domain.evidence import CHECK_KINDS, Check, Reading
from closeout.domain.patterns import regex
from closeout.domain.record import digest
from closeout.service.audit.inferences.call import Finished
from closeout.service.audit.triage import runs_git_hooks

_ROW = regex(r"^(\w[\w -]{0,60}?)\.{3,200}(Passed|Failed)$", re.MULTILINE)
_BY_HAND = regex(r"(?:^|&& )(?:uvx? (?:run )?)?(?:pre-commit|prek) run\b[^;&\n]*\Z")
_NOT_OF_CODE = regex(r"commit|message|markdown|yaml|docs?\b|format|naming|should")


def tabled(call: Finished) -> tuple[Finding, ...]:
    """The hooks whose names say that they are checks."""
    if "..." not in call.text or not (
        runs_git_hooks(call.command) or _BY_HAND.search(call.command)
    ):
        return ()
    found = []
    for name, result in _ROW.findall(call.unspelt):
        words = name.lower()
        kind = kind_of(re.sub(r".*\btype check\w*$", "typecheck", words))
        if kind in CHECK_KINDS and not _NOT_OF_CODE.search(words):
            check = Check(digest("hook", name), f"git hook: {name}", kind)
            found.append(Finding(check, Reading(summary="pass" if result == "Passed" else "fail")))
    return tuple(found)
