"""What keeps words from being an assertion: a denial, a condition, a report from elsewhere."""

from closeout.domain.claims.english.words import JOINER, kinds
from closeout.domain.patterns import regex

PLAN = regex(
    r"^[# ]*(?:next steps?|to ?do|remaining|test plan|to (?:verify|test|confirm)|goals?"
    r"|(?:acceptance|success) criteria|expected|definition of done|please|you (?:should|can))\b"
    r"[^.\n]{0,60}$"
)

_UNASSERTED = regex(
    r"\b(?:if|unless|until|once|whether|when|should|would|could|might|may|must|will|shall|cannot"
    r"|not|never|nor|neither|none|unable|needs?|requires?|expect\w*|assum\w+|hop\w+|think|believe"
    r"|probably|likely|presumably|maybe|perhaps|seems?|appears?|ensures?|ensuring|make sure"
    r"|verif(?:y|ies)|confirm|checks? that"
    r"|to (?:make|get|keep|see|have)|so that|claim\w*|said|says"
    r"|told|asked|want\w*|goal|previously(?![- ]failing)|earlier|originally|initially"
    r"|before|used to|without running|while (?:its|their)"
    r"|waiting|todo|according to|makes?|keeping|wrong|false|incorrect\w*)\b|n't\b|'ll\b"
)
_NEW_THOUGHT = regex(r"\b(?:but|however|now that|and now)\b| [—–-] |\|")
_LEADS_ON = regex(r"\b(?:if|unless|once|when|until|ensure|make sure|verify|confirm|before)\b")
_CLAUSE = regex(r"[,:(]|\band\b")
_QUALIFIED = regex(
    r" ?,?\(?(?:only )?(?:if|unless|once|when(?! run)|provided|assuming|before|previously|earlier"
    r"|i (?:think|believe|hope|assume|expect)|probably|presumably|in theory|(?:in|on) (?:the )?ci"
    r"|on (?:main|master|the base)|without (?:my|the|these|this)"
    r"|untested|unverified|not verified)\b"
)
_ELSEWHERE = regex(
    r"\b(?:ci|github actions|pipeline|manual|manually|smoke)\b[^,:(]{0,20}$"
    r"|\bmacos,? (?:and )?windows\b"
)
_OF_CI = regex(r"\bci(?: checks?)?(?: is| are| all| now)* (?:green|pass\w*) ?[—–:(-][^.]{0,60}$")
_JOINED = regex(rf"{JOINER}(?:(?:all|the|\d+) )*$")


def is_asserted(sentence: str, start: int, end: int) -> bool:
    """Whether the sentence asserts what it says between these two places."""
    thought = _NEW_THOUGHT.split(sentence[:start])[-1]
    *earlier, clause = _CLAUSE.split(thought)
    # "I haven't checked lint and tests pass", but "I didn't touch the API, and tests pass"
    in_list = bool(earlier and _JOINED.search(thought) and kinds("".join(earlier)[-40:]))
    return not (
        _UNASSERTED.search(thought if in_list else clause)
        or _LEADS_ON.search(thought)
        or _ELSEWHERE.search(thought)
        or (_OF_CI.search(sentence, 0, start) and "local" not in sentence)
        or _QUALIFIED.match(sentence, end)
    )
