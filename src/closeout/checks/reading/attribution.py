"""Whose summary is whose, in one world, and whether it came through whole."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from msgspec.structs import replace

from closeout.checks.reading import summing
from closeout.checks.reading.markers import Fit, Landmark, literal
from closeout.checks.reading.transcript import Transcript
from closeout.checks.runners.base import Runner, Summary
from closeout.checks.shell.world import CHECK_KINDS, STDERR, ZERO, Piece, Step, View
from closeout.domain.evidence import Counts, Diagnostics, Kind
from closeout.domain.record import Record
from closeout.domain.text import Text, say

_TRIMMED = 3
"""Hosts trim blank lines, so this many may be missing from a count."""
Found = list[tuple[Runner, Summary]]


class Heard(Record, frozen=True):
    """What the output says of one step."""

    verdict: Literal["pass", "fail"] | None = None
    counts: Counts | None = None
    diagnostics: Diagnostics | None = None
    kind: Kind | None = None
    """Set if a summary of its own was found."""
    doubt: Text | None = None
    last: bool = False
    """Nothing follows its summary."""
    complained: bool = False
    """A task's tool said that it failed."""
    whole: str | None = None
    """All that it printed, if none of it can be missing. Others' output may be among it."""


class Stretch(Record, frozen=True):
    """The part of the output in which a step's lies, and all that may have gone into it."""

    text: str
    pieces: tuple[Piece, ...]


def speaks(piece: Piece, runner: Runner) -> bool:
    """Whether it is the stream on which a run of this runner sums up."""
    ours = piece.step is not None and piece.step.runner is runner and not piece.step.inert
    return ours and runner.STREAM in ("both", piece.stream)


class Listener:
    def __init__(self, fit: Fit, transcript: Transcript, *, present: bool) -> None:
        self.fit = fit
        self.transcript = transcript
        self.present = present
        self.out = tuple(item for item in fit.printed if isinstance(item, Piece))
        self.err = fit.world.sinks.get(STDERR, ())
        self.ran = {ran.step.site: ran for ran in fit.world.trace if ran.step.check}

    def hear(self, step: Step, *, summaries: bool = True) -> Heard:
        own = [p for p in (*self.out, *self.err) if p.step and _within(p.step, step)]
        speaking = [p for p in own if not step.runner or speaks(p, step.runner)]
        if not speaking:
            return Heard(doubt=say("its output was not shown"))
        stretch = self._stretch(speaking)
        if step.runner:
            found = self._of_runner(step, step.runner, stretch)
        else:
            found = self._of_anything(step, stretch) if summaries else []
        everything = self._stretch(own)
        streams = {p.stream for p in own if not _may_lose(p.view, everything.text)}
        whole = len(streams) == 2 and "\0" not in everything.text
        heard = (
            Heard(doubt=found) if isinstance(found, Text) else self._weigh(step, found, speaking)
        )
        text = self.transcript.both
        complained = bool(step.complaint and re.search(f"(?m)^{step.complaint}", text))
        return replace(
            heard,
            whole=everything.text if whole and not isinstance(found, Text) else None,
            complained=complained and self._alone(step),
        )

    def _alone(self, step: Step) -> bool:
        """Whether no other task that may have failed complains in the same words."""
        if any(piece.kind == "hearsay" for piece in self.out):
            return False
        return not any(
            ran.step.complaint == step.complaint and not self._succeeded(ran.step)
            for ran in self.ran.values()
            if not _within(ran.step, step) and not ran.step.encloses(step)
        )

    def _succeeded(self, step: Step) -> bool:
        ran = self.ran.get(step.site)
        return (
            ran is not None and ran.status is not None and self.fit.world.codes(ran.status) == ZERO
        )

    def _stretch(self, own: Sequence[Piece]) -> Stretch:
        transcript, printed, ids = self.transcript, self.fit.printed, set(map(id, own))
        at = [index for index, item in enumerate(printed) if id(item) in ids]
        merged = transcript.stderr is None
        if any(id(piece) in ids for piece in self.err):
            if at or merged:  # a host may put the two streams together in any order
                said = tuple(
                    p for p in self.fit.world.sinks.get("<stdout>", ()) if p.kind == "said"
                )
                return Stretch(transcript.both, (*self.out, *said, *self.err))
            return Stretch(transcript.stderr or "", self.err)
        marks = [(index, item) for index, item in enumerate(printed) if isinstance(item, Landmark)]
        if any(piece.view.unordered for piece in own):
            marks = [(index, item) for index, item in marks if index < at[0]]
        first, start = max(((i, m.end) for i, m in marks if i < at[0]), default=(0, 0))
        last, end = min(
            ((i, m.start) for i, m in marks if i > at[-1]), default=(len(printed), None)
        )
        pieces = [
            item
            for index, item in enumerate(printed[:last])
            if isinstance(item, Piece) and (index >= first or item.view.unordered)
        ]
        return Stretch(transcript.stdout[start:end], (*pieces, *(self.err if merged else ())))

    def _of_runner(self, step: Step, runner: Runner, stretch: Stretch) -> Found | Text:
        found = self.transcript.summaries(runner, stretch.text)
        if not found:
            return []
        pieces = [piece for piece in stretch.pieces if speaks(piece, runner)]
        runs = list({p.step.site: p.step for p in pieces if p.step}.values())
        # A run that succeeds sums up, so as many summaries as such runs leave no room for others.
        certain = [
            self._succeeded(run) and any(p.step is run and _keeps_end(p.view) for p in pieces)
            for run in runs
        ]
        accounted = runner.KIND == "test" and all(certain) and len(found) == len(runs)
        if not accounted and any(self.imitates(p, runner, found) for p in stretch.pieces):
            return _mixed()
        if len(runs) == 1:
            return [(runner, summary) for summary in found]
        index = [run.site for run in runs].index(step.site)
        if len(pieces) != len(runs) * (2 if runner.STREAM == "both" else 1):
            return _mixed()
        if any(p.view.unordered for p in pieces) or len({p in self.err for p in pieces}) > 1:
            if len(found) != len(runs) or any(summary.verdict != "pass" for summary in found):
                return _mixed()
            least = min(found, key=lambda summary: summary.counts.passed if summary.counts else 0)
            counts = summing.counts([least.counts], partial=True)
            if runner.STREAM == "both" and not any(p.view.unordered for p in pieces):
                return [(runner, found[index])]
            return [(runner, replace(least, counts=counts))]
        if len(found) == len(runs) or (len(found) < len(runs) and all(certain[: len(found)])):
            ordered = len(found) == len(runs) or (runner.KIND == "test" and found[0].closed)
            return [(runner, summary) for summary in found[index:][:1]] if ordered else _mixed()
        return _mixed()

    def imitates(self, piece: Piece, runner: Runner, found: Sequence[Summary]) -> bool:
        if piece.kind == "said":
            return piece.view.mangled or bool(self.transcript.summaries(runner, literal(piece)))
        if piece.step is None:
            return piece.kind == "hearsay"
        if piece.step.runner and piece.step.runner is not runner:  # some formats are shared
            theirs = self.transcript.summaries(piece.step.runner, self.transcript.both)
            return piece.step.kind == runner.KIND and any(
                ours.counts == other.counts and ours.diagnostics == other.diagnostics
                for ours in found[:1]
                for other in theirs
            )
        return piece.step.opaque and piece.step.kind == runner.KIND

    def _of_anything(self, step: Step, stretch: Stretch) -> Found | Text:
        others = {p.step for p in stretch.pieces if p.step and not _within(p.step, step)}
        rivals = [other for other in others if other.opaque and other.kind != "setup"]
        found = []
        for runner, summary in self.transcript.recognised(stretch.text):
            if any(other.runner is runner for other in others):
                continue
            fitting = [each for each in (step, *rivals) if each.kind == runner.KIND]
            unnamed = [each for each in (step, *rivals) if each.kind == "other"]
            owners = fitting or unnamed or [step, *rivals]
            if step in owners and len(owners) > 1:
                return _mixed()
            if step in owners:
                found.append((runner, summary))
        for piece in stretch.pieces if found else ():
            if piece.kind == "hearsay" or (
                piece.text and self.transcript.recognised(literal(piece))
            ):
                return _mixed()
        return found

    def _weigh(self, step: Step, found: Found, own: Sequence[Piece]) -> Heard:
        if not found:
            return Heard()
        text, succeeded = self._stretch(own).text, self._succeeded(step)
        failed = [pair for pair in found if pair[1].verdict == "fail"]
        if step.runner and len(found) > 1 and (found[-1][1].closed or len(own) > 2):
            # One execution: the others are repeats, or were printed by its tests.
            found = found[-1:] if succeeded or not failed else failed[-1:]
        kinds = {runner.KIND for runner, _ in found}
        kind = next(each for each in (step.kind, *CHECK_KINDS, "other") if each in kinds)
        doubts = [self._loss(step, runner, summary, own, text) for runner, summary in found]
        doubt = next(filter(None, doubts), None)
        verdicts = {summary.verdict for _, summary in found}
        cut = "\0" in text or all(_may_lose(piece.view, text) for piece in own)
        if cut and None in verdicts:
            doubt = doubt or say("a filter may have hidden a failure")
        partial = bool(doubt) or (cut and (step.opaque or not all(s.closed for _, s in found)))
        counts = summing.counts((s.counts for r, s in found if r.KIND == "test"), partial=partial)
        noted = summing.diagnostics(
            (s.diagnostics for _, s in found if s.diagnostics), partial=partial
        )
        if "fail" in verdicts:
            return Heard("fail", counts, noted, kind)
        if doubt and not succeeded:
            return Heard(None, None, None, kind, doubt)
        green = verdicts == {"pass"} and not doubt and step.kind in (kind, "other")
        last = not text[found[-1][1].end :].strip() and self.transcript.stderr is None
        return Heard("pass" if green else None, counts, noted, kind, doubt, last)

    def _loss(
        self, step: Step, runner: Runner, summary: Summary, own: Sequence[Piece], text: str
    ) -> Text | None:
        """Why a failure might be missing from what this summary says."""
        if "\0" in text[summary.end :]:
            return say("the host left out part of its output")
        by_tail = (
            summary.tail_tells and not step.timed and bool(summary.counts and summary.counts.passed)
        )
        needs_start = not (summary.closed or by_tail)
        if not step.runner and self.present and not step.complaint.startswith(("g?make", "error")):
            needs_start = needs_start or step.role == "task"  # an earlier suite may have failed
        if needs_start and "\0" in text:
            return say("the host left out part of its output")
        streams = {"stdout", "stderr"} if runner.STREAM == "both" else {runner.STREAM}
        if not summary.closed and _is_cut_at_all(own, text):
            streams = {"stdout", "stderr"}
            own = [p for p in (*self.out, *self.err) if p.step and _within(p.step, step)]
        faithful = {p.stream for p in own if _is_faithful(p.view, runner, text, needs_start)}
        if step.runner or (runner.STREAM != "both" and not summary.closed):
            fine = streams <= faithful
        else:
            fine = bool(faithful) and all(
                _is_faithful(p.view, runner, text, needs_start) for p in own
            )
        return None if fine else say("a filter may have hidden a failure")


def _mixed() -> Text:
    return say("its output cannot be told from the rest of the call's")


def _within(step: Step, outer: Step) -> bool:
    return step.site == outer.site or outer.encloses(step)


def _is_cut(view: View, text: str) -> bool:
    return (view.loses_start or view.loses_end) and (
        "\0" in text or text.count("\n") + _TRIMMED >= view.room
    )


def _is_cut_at_all(pieces: Sequence[Piece], text: str) -> bool:
    return any(_is_cut(piece.view, text) for piece in pieces)


def _may_lose(view: View, text: str) -> bool:
    return view.mangled or bool(view.sieves) or _is_cut(view, text)


def _keeps_end(view: View) -> bool:
    return not (view.mangled or view.sieves or view.loses_end)


def _is_faithful(view: View, runner: Runner, text: str, needs_start: bool) -> bool:
    if view.mangled or (_is_cut(view, text) and (view.loses_end or needs_start)):
        return False
    return all(_lets_through(sieve, runner.FAILURE_LINES) for sieve in view.sieves)


@lru_cache(maxsize=256)
def _lets_through(sieve: tuple[str, bool], lines: tuple[str, ...]) -> bool:
    expression, kept = sieve
    return all(bool(re.search(expression, line)) == kept for line in lines)
