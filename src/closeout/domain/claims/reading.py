"""Finds assertions of success in a message, sentence by sentence, in either language."""

from collections.abc import Iterator

from msgspec.structs import replace

from closeout.domain.claims import english
from closeout.domain.claims.sentences import languages, sentences
from closeout.domain.evidence import Claim
from closeout.domain.patterns import regex

_NEW = regex(r"\b(?:new|added|my|these|those)\b|新")


def assertions(message: str) -> Iterator[Claim]:
    said = list(sentences(message))
    admitted = {
        kind
        for sentence in said
        for language in languages(sentence)
        for kind in language.admissions(sentence)
    }
    failed = _failures(said) if "test" in admitted else None
    stated: set[str] = set()
    for sentence in sorted(said, key=lambda sentence: sentence.startswith("#")):
        for language in languages(sentence):
            for claim in language.claims(sentence):
                if sentence.startswith("#") and (claim.some or claim.kind in stated):
                    continue  # a title, which the text spells out
                stated.add(claim.kind)
                if claim.kind not in admitted:
                    yield claim
                else:
                    # "The new tests pass" is not borne out by the number of failures alone.
                    general = claim.kind == "test" and not (claim.some and _NEW.search(sentence))
                    yield replace(claim, some=True, failed=failed if general else None)


def _failures(said: list[str]) -> int | None:
    owned = (english.failures(each) for each in said if "test" in english.admissions(each))
    return next(filter(None, owned), None)
