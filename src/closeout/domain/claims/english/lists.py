"""Several checks with one word for success: "tests, lint and types pass", "all green (a, b)"."""

from collections.abc import Iterable, Iterator

from closeout.domain.claims.english.hedges import is_asserted
from closeout.domain.claims.english.words import ASIDE, NOUN, described, kinds, subject_words
from closeout.domain.evidence import Claim
from closeout.domain.patterns import regex

_AFTER_LIST = regex(
    r"(?:(?: —|:)(?= all )|(?<=\)) is)?(?: (?:are|were|all|both|also|still|now|fully))* "
    r"(?:(?:pass(?:ed|ing)?|(?<=\) )passes|clean|green|succeed(?:ed)?)(?=[.,;!]|$| [(—–-]"
    r"| (?:for|across|locally|clean|cleanly|successfully|with|and|now|on (?:each|every))\b)"
    r"|[✅✓✔])"
)
_BEFORE_LIST = regex(
    r"\b(?:pass(?:es|ed|ing)?|green|clean|succeeded)(?: successfully| all checks| locally)?"
    r"(?: ?[(:—]| -) ?|(?:^|(?<=both )|(?<=all )|(?<=and ))pass(?:es|ed)? "
)
_ASIDE = regex(f" {ASIDE}")
_START = regex(r".*(?:[(—|;]|: | - |\b(?:but|with|ran|that) )")
_END = regex(r"[)—|;]|\.(?: |$)| - |\bbut ")
_SEPARATOR = regex(r",? and |[,:] | [&+] |(?<=[a-z])/(?=[a-z]+\b(?![./])|(?:test|lint|vet)/)")
_NAMED = regex(rf"(?<![\w./-]){NOUN}(?: locally)?$")
_NO_NAME = regex(
    r"\b(?<!-)(?!focused|targeted|related|affected|automated)\w+ed\b|\b(?:i|we|is|has|now|wrote|made|add"
    r"|fix|no|not|except|for|to|in|of|fails?|failing|pending|pass(?:es|ing)?)(?![\w:-])(?<![:-]fix)"
    r"|\b(?:jobs|sanity|visual|polish|cleanup)$"
)
"""An item with such a word is a statement of its own ("I added tests, and lint passes"), speaks of
CI, or makes a noun of "pass"."""
_SHORTFALL = regex(r"\b(\d+)/(?!\1\b)\d+\b")
_LONGEST_ITEM = 5
_REACH = 200


def claims(sentence: str) -> Iterator[Claim]:
    if _SHORTFALL.search(sentence):
        return
    for found in _AFTER_LIST.finditer(sentence):
        before = sentence[max(0, found.start() - _REACH) : found.start()]
        bracketed = before.endswith(")") and not _NAMED.search(_ASIDE.sub("", before))
        text = _START.sub("", before[:-1] if bracketed else _ASIDE.sub("", before))
        items = list(_names(reversed(_SEPARATOR.split(text))))
        if len(items) > 1 and is_asserted(sentence, found.start(), found.end()):
            yield from _claims(items, sentence[found.end() :])
    for found in _BEFORE_LIST.finditer(sentence):
        text = _END.split(_ASIDE.sub("", sentence[found.end() :][:_REACH]))[0]
        items = list(_names(_SEPARATOR.split(text)))
        if len(items) > 1 and is_asserted(sentence, found.start(), found.end()):
            yield from _claims(items, "")


def _names(items: Iterable[str]) -> Iterator[str]:
    """Up to the first that is more than a name."""
    for item in items:
        if len(item.split()) > _LONGEST_ITEM or _NO_NAME.search(item):
            return
        yield item.strip()


def _claims(items: Iterable[str], after: str) -> Iterator[Claim]:
    for item in items:
        if found := _NAMED.search(item):
            noun = "tests" if item == "test" else found[0]  # the name of a task
            yield described(kinds(noun)[0], noun, subject_words(item[: found.start()]), "", after)
