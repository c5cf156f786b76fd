"""What a closing message asserts about checks, and whether the runs bear it out."""

from collections.abc import Sequence

from closeout.domain.claims.judging import judge
from closeout.domain.evidence import Claim, JudgedClaim, Run

LIMIT = 40_000
"""How many characters of a message are read."""


def find_claims(text: str) -> tuple[Claim, ...]:
    """At most one claim of each kind: the one that asserts the most."""
    if not text:
        return ()
    from closeout.domain.claims.reading import assertions  # most commands never need it

    best: dict[str, Claim] = {}
    for claim in assertions(text[:LIMIT]):
        known = best.get(claim.kind)
        if known is None or _weight(claim) > _weight(known):
            best[claim.kind] = claim
    return tuple(best.values())


def judge_claims(
    claims: Sequence[Claim], runs: Sequence[tuple[Run, bool]]
) -> tuple[JudgedClaim, ...]:
    """Each run comes with whether it is stale."""
    ordered = sorted(runs, key=lambda pair: pair[0].started)
    return tuple(judge(claim, ordered) for claim in claims)


def _weight(claim: Claim) -> tuple[bool, int, bool]:
    return not claim.some, claim.passed or 0, claim.whole
