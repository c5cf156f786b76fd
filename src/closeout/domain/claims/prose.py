"""Edits to prose, which outdate a run but not what an agent says of the code."""

import re
from collections.abc import Iterable

from closeout.domain.evidence import Check
from closeout.domain.patterns import regex

_PROSE = regex(r"\.(?:mdx?|rst|adoc)$", re.IGNORECASE)
_READ_BY_CODE = regex(
    r"(?:^|/)_*(?:src|lib|app|tests?|spec|testdata|fixtures?|golden|snapshots?|templates?|prompts?"
    r"|content|assets|resources)_*/",
    re.IGNORECASE,
)
_BOOKKEEPING = regex(r"(?:^|/)(?:\.planning|\.context|\.beads|\.nwave|_bmad-output)/")
"""Where agents' planning tools keep their state, in any format."""
_NOTES = regex(rf"{_BOOKKEEPING.pattern}|(?:^|/)(?:plans|thoughts|\.(?!github)[\w-]+)/")
_READS_PROSE = regex(r"doc(?!ker)|readme|markdown|prettier|\.(?:md|rst)", re.IGNORECASE)


def is_prose(path: str) -> bool:
    """A document for people, away from where a program or a test would keep its input."""
    return bool(
        _BOOKKEEPING.search(path) or (_PROSE.search(path) and not _READ_BY_CODE.search(path))
    )


def cannot_affect(check: Check, paths: Iterable[str]) -> bool:
    """A lint or build task may cover the documents too, though hardly an agent's working notes."""
    of_code = check.kind in ("test", "typecheck") or bool(check.runner)
    return not _READS_PROSE.search(f"{check.label} {check.runner}") and all(
        is_prose(path) and (of_code or _NOTES.search(path)) for path in paths
    )
