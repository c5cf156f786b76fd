"""An agent's closing message."""

from closeout.domain.claims import LIMIT, find_claims, judge_claims
from fuzz.targets import storable
from fuzz.targets.examples import strings

LONGEST = 600
WORDS = [
    "tests",
    " pass",
    "all ",
    "lint",
    "测试",
    "通过",
    "全部",
    "```",
    "**",
    "²",
    "９",
    "1,",
    "~",
]


def seeds():
    return strings("domain/test_claims*.py")


def prepare(_):
    return feed


def feed(data):
    # A slow pattern shows only on a long input, so what stands between two `~` fills the message.
    text = data.decode(errors="replace")
    if text.count("~") == 2:
        before, repeated, after = text.split("~")
        text = before + repeated * ((LIMIT - LONGEST) // (len(repeated) or 1)) + after
    for judged in judge_claims(find_claims(text), []):
        storable(judged)
        assert judged.status != "supported"
