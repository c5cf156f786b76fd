"""How a report writes words, times and states."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta, timezone
from typing import Literal, NamedTuple

from closeout.domain.text import Text, say
from closeout.views import words
from closeout.views.terminal import printable

LONGEST_VALUE = 600
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LAST_MS = 4_102_444_800_000  # the year 2100: an imported time may be beyond any calendar

Tone = Literal["good", "bad", "open", "stale", "faint", "plain"]
"""Each has a colour, and also an icon and a hatching of its own."""


class Chip(NamedTuple):
    text: Text | str
    tone: Tone


VERDICTS = {
    "passed": Chip(words.VERDICT["passed"], "good"),
    "outdated": Chip(say("outdated"), "stale"),
    "inconclusive": Chip(words.VERDICT["inconclusive"], "open"),
    "failed": Chip(words.VERDICT["failed"], "bad"),
    "not-run": Chip(words.VERDICT["not-run"], "faint"),
}
CRITERIA = {
    "pass": Chip(words.CRITERION["pass"], "good"),
    "fail": Chip(words.CRITERION["fail"], "bad"),
    "unknown": Chip(words.CRITERION["unknown"], "open"),
    "not-applicable": Chip(words.CRITERION["not-applicable"], "faint"),
}
CLAIMS = {
    "contradicted": Chip(words.CLAIM_STATUS["contradicted"], "bad"),
    "unsupported": Chip(words.CLAIM_STATUS["unsupported"], "open"),
    "stale": Chip(words.CLAIM_STATUS["stale"], "stale"),
    "supported": Chip(words.CLAIM_STATUS["supported"], "good"),
}
DISPOSITIONS = {
    "accepted": Chip(words.DISPOSITION["accepted"], "good"),
    "revised": Chip(words.DISPOSITION["revised"], "open"),
    "rejected": Chip(words.DISPOSITION["rejected"], "bad"),
    "abandoned": Chip(words.DISPOSITION["abandoned"], "faint"),
}


class Writer(NamedTuple):
    translate: Callable[[str], str]
    redact: Callable[[str], str]

    def __call__(self, text: Text | str) -> str:
        """One line in the reader's language, with others' words masked, cut and made visible."""
        if isinstance(text, Text):
            values = tuple((key, v if isinstance(v, int) else self(v)) for key, v in text.values)
            return Text(text.template, values).render(self.translate)
        masked = self.redact(text)
        return printable(masked[:LONGEST_VALUE]) + ("…" if len(masked) > LONGEST_VALUE else "")


class Clock:
    """Times in the zone of the moment of the report, so that the page can name one offset."""

    def __init__(self, now: int) -> None:
        self.now = now
        local = datetime.fromtimestamp(now / 1000).astimezone()
        self._zone = timezone(local.utcoffset() or timedelta())

    def moment(self, at: int) -> datetime:
        return (_EPOCH + timedelta(milliseconds=min(max(at, 0), _LAST_MS))).astimezone(self._zone)

    def day(self, at: int) -> str:
        return f"{self.moment(at):%Y-%m-%d}"

    def time(self, at: int) -> str:
        return f"{self.moment(at):%H:%M:%S}"

    def full(self, at: int) -> str:
        return f"{self.moment(at):%Y-%m-%d %H:%M}"

    @property
    def stamp(self) -> str:
        return f"{self.full(self.now)} {self._zone}"


def flowed(prose: str) -> str:
    """A goal or a note, in which a line break is only a space."""
    return " ".join(prose.split())


def compact(number: float) -> str:
    for size, unit in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= size * 0.9995:
            return f"{number / size:.3g}{unit}"
    return f"{number:.0f}"
