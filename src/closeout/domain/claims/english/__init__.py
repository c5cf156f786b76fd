"""Claims in a lower-cased English sentence."""

from collections.abc import Iterator

from closeout.domain.claims.english import lists, statements
from closeout.domain.claims.english.admitting import admissions, failures
from closeout.domain.claims.english.hedges import PLAN
from closeout.domain.claims.english.words import SUBJECTS, SUCCESS
from closeout.domain.evidence import Claim

__all__ = ["PLAN", "admissions", "claims", "failures"]


def claims(sentence: str) -> Iterator[Claim]:
    """Most sentences are spared the patterns."""
    if SUBJECTS.search(sentence) and SUCCESS.search(sentence):
        yield from statements.claims(sentence)
        yield from lists.claims(sentence)
