"""Whether a failure could be missing from a summary, given the filters that it came through."""

import re
from collections.abc import Sequence
from functools import lru_cache

from closeout.checks.runners.base import Runner, Summary, Threshold
from closeout.checks.shell.steps import Piece, Step, View
from closeout.domain.text import Text, say

_TRIMMED = 3
"""Hosts trim blank lines, so this many may be missing from a count."""
_BOTH = {"stdout", "stderr"}


def loss(
    step: Step, runner: Runner, summary: Summary, own: Sequence[Piece], text: str, *, present: bool
) -> Text | None:
    """Why not to trust good news. `own` is all that reached `text` of the step's two streams."""
    ran = bool(summary.counts and summary.counts.passed)
    by_its_end = not summary.closed and summary.tail_tells and ran and not step.timed
    needs_start = not (summary.closed or by_its_end)
    # A task may run several suites. If its file is gone, this one is all that we can go by.
    several = step.role == "task" and present
    needs_start |= several and not step.complaint
    if "\0" in text[0 if needs_start else summary.end :]:
        return say("the host left out part of its output")
    needed = _BOTH if runner.STREAM == "both" else {runner.STREAM}
    if (by_its_end or several) and any(_is_cut(piece.view, text) for piece in own):
        needed = _BOTH  # what tells of an earlier failure is on standard error
    lines = summary.failure_lines or runner.FAILURE_LINES
    faithful = {p.stream for p in own if shows(p.view, text, lines, anywhere=needs_start)}
    sieved = several and any(piece.view.sieves for piece in own)
    return None if needed <= faithful and not sieved else hidden()


def hides_threshold(threshold: Threshold, own: Sequence[Piece], text: str) -> bool:
    """Whether the line that tells of too little coverage could be missing."""
    in_view = not threshold.above or threshold.above in text
    lines = (threshold.failure,)
    if "\0" in text and not in_view:
        return True
    return not all(shows(piece.view, text, lines, anywhere=not in_view) for piece in own)


def hidden() -> Text:
    return say("a filter may have hidden a failure")


def may_lose(view: View, text: str) -> bool:
    return view.mangled or bool(view.sieves) or _is_cut(view, text)


def keeps_start(view: View) -> bool:
    return not (view.mangled or view.sieves or view.loses_start)


def keeps_end(view: View) -> bool:
    return not (view.mangled or view.sieves or view.loses_end)


def _is_cut(view: View, text: str) -> bool:
    cuts = view.loses_start or view.loses_end
    return cuts and ("\0" in text or text.count("\n") + _TRIMMED >= view.room)


def shows(view: View, text: str, lines: tuple[str, ...], *, anywhere: bool = False) -> bool:
    """Whether such lines would be in `text`, had they been printed last, or `anywhere`."""
    if view.mangled or (_is_cut(view, text) and (view.loses_end or anywhere)):
        return False
    return all(_lets_through(sieve, lines) for sieve in view.sieves)


@lru_cache(maxsize=256)
def _lets_through(sieve: tuple[str, bool], lines: tuple[str, ...]) -> bool:
    expression, kept = sieve
    try:
        return all(bool(re.search(expression, line)) == kept for line in lines)
    except (re.error, OverflowError):
        return False
