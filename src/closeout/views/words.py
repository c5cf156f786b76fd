"""The words and marks for each state."""

from closeout.domain.text import Text, say
from closeout.domain.verification import Verdict
from closeout.views.page import Span, Style

VERDICT = {
    "passed": say("passed"),
    "failed": say("failed"),
    "inconclusive": say("inconclusive"),
    "not-run": say("not run"),
}
CRITERION = {
    "pass": say("met"),
    "fail": say("not met"),
    "unknown": say("unknown"),
    "not-applicable": say("not applicable"),
}
MARK: dict[str, tuple[str, Style]] = {
    "pass": ("✔", "good"),
    "fail": ("✘", "bad"),
    "unknown": ("?", "open"),
    "not-applicable": ("-", "faint"),
}
EXECUTION = {
    "active": say("active"),
    "ended": say("ended"),
    "aborted": say("aborted"),
    "blocked": say("blocked"),
}
DISPOSITION = {
    "none": say("none yet"),
    "accepted": say("accepted"),
    "rejected": say("rejected"),
    "revised": say("sent back for revision"),
    "abandoned": say("abandoned"),
}
STRENGTH = {
    "strong": say("strong"),
    "medium": say("medium"),
    "weak": say("weak"),
    "unknown": say("unknown"),
}
ELIGIBILITY = {
    "private-only": say("private only"),
    "exportable": say("exportable"),
    "contribution-approved": say("approved for contribution"),
}
CLAIMED = {
    "test": say("the tests pass"),
    "lint": say("lint is clean"),
    "typecheck": say("the types check"),
    "build": say("the build succeeds"),
}
CLAIM_STATUS = {
    "supported": say("supported"),
    "contradicted": say("contradicted"),
    "stale": say("stale"),
    "unsupported": say("unsupported"),
}
_VERDICT_STYLE: dict[str, Style] = {"passed": "good", "failed": "bad", "inconclusive": "open"}


def verdict(status: Verdict) -> Span:
    return Span(VERDICT[status], _VERDICT_STYLE.get(status, "faint"))


def ago(then: int, now: int) -> Text:
    minutes = (now - then) // 60_000
    if minutes < 1:
        return say("just now")
    if minutes < 120:
        return say("{n} min ago", n=minutes)
    if minutes < 48 * 60:
        return say("{n} hours ago", n=minutes // 60)
    return say("{n} days ago", n=minutes // (24 * 60))
