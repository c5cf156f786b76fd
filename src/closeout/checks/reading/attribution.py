"""Whose summary is whose, in one world."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec.structs import replace

from closeout.checks.model import main_kind
from closeout.checks.programs import setup
from closeout.checks.reading import fidelity, labels, summing
from closeout.checks.reading.markers import Fit, Landmark, literal
from closeout.checks.reading.transcript import Transcript
from closeout.checks.runners.base import Manner, Runner, Summary
from closeout.checks.runners.output import clean
from closeout.checks.shell.scope import Project
from closeout.checks.shell.steps import Excuse, Piece, Step
from closeout.checks.shell.world import STDERR, STDOUT, ZERO
from closeout.domain.evidence import Counts, Diagnostics, Kind
from closeout.domain.patterns import regex
from closeout.domain.record import Record
from closeout.domain.text import Text, say

Found = list[tuple[Runner, Summary]]
_LAST_WORDS = 1500
_GENERATING = regex(r"(?<![a-z])(fmt|format|gen|generate|codegen|render|tidy)(?![a-z])")


class Shown(Record, frozen=True):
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


def carries_summary(piece: Piece, runner: Runner) -> bool:
    """Whether it is the stream on which a run of this runner sums up."""
    ours = piece.step is not None and piece.step.runner is runner and not piece.step.inert
    return ours and runner.STREAM in ("both", piece.stream)


def _may_check(step: Step) -> bool:
    """Whether it is a task whose name does not tell what it runs."""
    return step.role == "task" and step.kind == "other" and not _GENERATING.search(step.names[-1])


class Attribution:
    """The call's output, as one world accounts for it."""

    def __init__(self, fit: Fit, transcript: Transcript, project: Project) -> None:
        self.fit = fit
        self.world = fit.world
        self.transcript = transcript
        self.project = project
        self.out = tuple([item for item in fit.printed if isinstance(item, Piece)])
        self.err = fit.world.sinks.get(STDERR, ())
        self.ran = {ran.step.site: ran for ran in fit.world.trace if ran.step.check}

    def shown_of(self, step: Step, *, summaries: bool = True) -> Shown:
        own = self._printed_by(step)
        telling = [p for p in own if carries_summary(p, step.runner)] if step.runner else own
        if not telling:
            return Shown(doubt=say("its result was not shown"))
        stretch = self._stretch(telling)
        if len(self.out) > 1:
            text = labels.without(stretch.text, self.world, self.transcript)
            stretch = replace(stretch, text=text)
        found: Found | None = []
        if step.runner:
            found = self._of_runner(step, step.runner, stretch)
            found = found and found + self._failures_on_stderr(step.runner, found[-1][1])
        elif summaries:
            found = self._of_anything(step, stretch)
        text = stretch.text if len(own) == len(telling) else self._stretch(own).text
        complained = self._complained(step, text)
        if found is None:
            doubt = say("its output cannot be told from the rest of the call's")
            return Shown(doubt=doubt, complained=complained)
        streams = {piece.stream for piece in own if not fidelity.may_lose(piece.view, text)}
        whole = text if len(streams) == 2 and "\0" not in text else None
        shown = self._weigh(step, found, own, stretch.text) if found else Shown()
        if step.kind == "setup" and not found:
            shown = self._of_install(step, stretch)
        return replace(shown, whole=whole, complained=complained)

    def succeeded(self, step: Step) -> bool:
        ran = self.ran.get(step.site)
        return ran is not None and ran.status is not None and self.world.codes(ran.status) == ZERO

    def shows_that_it_ran(self, step: Step, excuse: Excuse) -> bool:
        """For a task that may exit 0 unrun, and has not been seen to say so."""
        own = self._printed_by(step)
        shown = self.shown_of(step)
        return (
            (shown.whole is not None and not excuse.muted)
            or (shown.kind is not None and not excuse.replays)
            or bool(own and excuse.denial and re.search(excuse.denial, self._stretch(own).text))
        )

    def imitates(
        self, piece: Piece, runner: Runner, found: Sequence[Summary] = (), text: str = ""
    ) -> bool:
        """Whether something other than a run of this runner may have printed its summaries."""
        if piece.kind == "literal":
            return piece.view.mangled or bool(self.transcript.summaries(runner, literal(piece)))
        if piece.step is None:
            return self._may_quote(piece, found, text)
        if piece.step.runner and piece.step.runner is not runner:  # some formats are shared
            theirs = self.transcript.summaries(piece.step.runner, self.transcript.both)
            return piece.step.kind == runner.KIND and any(
                ours.counts == other.counts and ours.diagnostics == other.diagnostics
                for ours in found[:1]
                for other in theirs
            )
        return piece.step.opaque and (piece.step.kind == runner.KIND or _may_check(piece.step))

    def _printed_by(self, step: Step) -> list[Piece]:
        return [piece for piece in (*self.out, *self.err) if piece.step and step.holds(piece.step)]

    def _may_quote(self, piece: Piece, found: Iterable[Summary], text: str) -> bool:
        """Whether text that comes from no step may hold one of the summaries found in `text`."""
        view = piece.view
        if piece.kind != "arbitrary" or view.mangled:
            return piece.kind == "arbitrary"
        if piece.indented:  # a host may trim the first line that a filter leaves
            starts = (text.rfind("\n", 0, summary.start) + 1 for summary in found)
            return not fidelity.keeps_start(view) or any(
                text.startswith("    ", at) for at in starts
            )
        if not piece.document or self.project.outdated(self.world, piece.document):
            return True
        document = self.project.read(piece.document)
        return document is None or bool(self.transcript.recognised(clean(document)))

    def _complained(self, step: Step, text: str) -> bool:
        if not step.complaint or not re.search(f"\n{step.complaint}", "\n" + text[-_LAST_WORDS:]):
            return False
        others = (ran.step for ran in self.ran.values() if ran.step.complaint == step.complaint)
        rivals = [other for other in others if not step.holds(other) and not other.holds(step)]
        return all(map(self.succeeded, rivals)) and all(p.kind != "arbitrary" for p in self.out)

    def _stretch(self, own: Sequence[Piece]) -> Stretch:
        transcript, printed, ids = self.transcript, self.fit.printed, set(map(id, own))
        merged = transcript.stderr is None
        if merged and printed == self.world.sinks.get(STDOUT):  # no marker divides it
            return Stretch(transcript.both, (*self.out, *self.err))
        at = [index for index, item in enumerate(printed) if id(item) in ids]
        if not ids.isdisjoint(map(id, self.err)):
            if not (at or merged):
                return Stretch(transcript.stderr or "", self.err)
            # A host may put the two streams together in any order, so markers divide nothing.
            said = (piece for piece in self.world.sinks.get(STDOUT, ()) if piece.kind == "literal")
            return Stretch(transcript.both, (*self.out, *said, *self.err))
        marks = [(index, item) for index, item in enumerate(printed) if isinstance(item, Landmark)]
        later = [] if any(piece.view.unordered for piece in own) else marks
        first, start = max(((i, mark.end) for i, mark in marks if i < at[0]), default=(0, 0))
        last, end = next(((i, mark.start) for i, mark in later if i > at[-1]), (len(printed), None))
        pieces = [
            item
            if isinstance(item, Piece)
            else Piece("literal", (transcript.stdout[item.start : item.end],))
            for index, item in enumerate(printed[:last])
            if index > first or (isinstance(item, Piece) and (item.view.unordered or not start))
        ]
        return Stretch(transcript.stdout[start:end], (*pieces, *(self.err if merged else ())))

    def _of_runner(self, step: Step, runner: Runner, stretch: Stretch) -> Found | None:
        """None if its summaries cannot be told from others."""
        found = self.transcript.summaries(runner, stretch.text)
        if not found:
            return []
        pieces = [piece for piece in stretch.pieces if carries_summary(piece, runner)]
        runs = list({piece.step.site: piece.step for piece in pieces if piece.step}.values())
        # A test run that succeeds sums up, so one of the summaries is certainly its own.
        # One `tail` over several runs may drop the earlier ones altogether.
        shown = [p for p in pieces if len(runs) == 1 or not fidelity.may_lose(p.view, stretch.text)]
        certain = [
            runner.KIND == "test"
            and "\0" not in stretch.text
            and self.succeeded(run)
            and any(piece.step is run and fidelity.keeps_end(piece.view) for piece in shown)
            for run in runs
        ]
        surplus = len(found) > len(runs)
        if surplus and any(piece.step and piece.step.opaque for piece in stretch.pieces):
            return None
        imitated = any(
            self.imitates(piece, runner, found, stretch.text) for piece in stretch.pieces
        )
        if imitated and not (all(certain) and len(found) == len(runs)):
            return None
        if len(runs) == 1:
            return [(runner, _completed(summary, step.manner)) for summary in found]
        repeated = len(pieces) != len(runs) * (1 + (runner.STREAM == "both"))
        if surplus or repeated or any(piece.view.mangled for piece in pieces):
            return None
        on_stderr = {piece in self.err for piece in pieces if piece.stream == pieces[0].stream}
        if len(on_stderr) > 1 or any(piece.view.unordered for piece in pieces):
            if len(found) != len(runs):
                return None
            own = labels.of_package(step, runs, found, self.transcript, self.project)
            least = _least(found)
            # Once one package fails, the others may be killed, even after their summaries.
            chosen = own if own and (least or own.verdict == "fail") else least
            return [(runner, chosen)] if chosen else None
        if len(found) < len(runs) and not (found[0].closed and all(certain[: len(found)])):
            return None
        index = [run.site for run in runs].index(step.site)
        return [(runner, _completed(each, step.manner)) for each in found[index : index + 1]]

    def _failures_on_stderr(self, runner: Runner, last: Summary) -> Found:
        """Vitest sums up on one stream, and names the failed tests on the other."""
        counts, stderr = last.counts, self.transcript.stderr
        if (
            not (stderr and counts and counts.failed)
            or counts.failures
            or runner.STREAM != "stdout"
        ):
            return []
        if len({piece.step for piece in self.err if piece.step and not piece.step.followed}) > 1:
            return []
        said = self.transcript.summaries(runner, stderr)
        return [(runner, each) for each in said if summing.is_remnant(each)]

    def _of_anything(self, step: Step, stretch: Stretch) -> Found | None:
        """For a step that may run any runner. A summary goes to the step whose name fits it."""
        if not (recognised := self.transcript.recognised(stretch.text)):
            return []
        others = {p.step for p in stretch.pieces if p.step and not step.holds(p.step)}
        candidates = [step, *(other for other in others if other.opaque and other.kind != "setup")]
        found = []
        for runner, summary in recognised:
            if any(other.runner is runner for other in others):
                continue
            fitting = [each for each in candidates if each.kind == runner.KIND]
            owners = fitting or [each for each in candidates if each.kind == "other"] or candidates
            if step in owners and len(owners) > 1:
                return None
            found += [(runner, summary)] * (step in owners)
        quoted = found and any(
            self._may_quote(piece, (summary for _, summary in found), stretch.text)
            or (piece.text and self.transcript.recognised(literal(piece)))
            for piece in stretch.pieces
        )
        return None if quoted else found

    def _of_install(self, step: Step, stretch: Stretch) -> Shown:
        """Whether an install whose exit code is hidden can account for a change of result."""
        rivals = (
            piece.kind == "arbitrary"
            or (piece.step and piece.step is not step and piece.step.kind == "setup")
            for piece in stretch.pieces
        )
        if self.succeeded(step) or any(rivals):
            return Shown()
        alone = all(piece.step in (None, step) for piece in stretch.pieces)
        return Shown(setup.outcome(stretch.text, alone=alone))

    def _weigh(self, step: Step, found: Found, own: Sequence[Piece], text: str) -> Shown:
        succeeded = self.succeeded(step)
        if step.runner and len(found) > 1 and (found[-1][1].closed or len(own) > 2):
            failed = [summary for _, summary in found if summary.verdict == "fail"]
            # One execution: the others are repeats, or were printed by its tests.
            found = (
                found[-1:] if succeeded or not failed else [(step.runner, summing.failure(failed))]
            )
        kinds = {runner.KIND for runner, _ in found}
        kind = step.kind if step.kind in kinds else main_kind(kinds)
        verdicts = {summary.verdict for _, summary in found}
        present = step.role == "task" and self.project.present
        losses = (fidelity.loss(step, *pair, own, text, present=present) for pair in found)
        cut = "\0" in text or any(fidelity.may_lose(piece.view, text) for piece in own)
        doubt = next(filter(None, losses), fidelity.hidden() if cut and None in verdicts else None)
        threshold = step.manner.threshold
        if threshold and not succeeded and fidelity.hides_threshold(threshold, own, text):
            doubt = doubt or say("a filter may have hidden a missed coverage threshold")
        partial = bool(doubt) or (cut and (step.opaque or not all(s.closed for _, s in found)))
        counts = summing.counts((s.counts for r, s in found if r.KIND == "test"), partial=partial)
        noted = summing.diagnostics(
            (s.diagnostics for _, s in found if s.diagnostics), partial=partial
        )
        if "fail" in verdicts:
            return Shown("fail", counts, noted, kind)
        if doubt and not succeeded:
            return Shown(kind=kind, doubt=doubt)
        green = verdicts == {"pass"} and not doubt and (step.runner or step.kind in (kind, "other"))
        last = not text[found[-1][1].end :].strip() and self.transcript.stderr is None
        return Shown("pass" if green else None, counts, noted, kind, doubt, last)


def _completed(summary: Summary, manner: Manner) -> Summary:
    """With what is known of the run besides its words."""
    counts = summary.counts
    if summary.short and counts and manner.census:
        complete = manner.census() == counts.passed + counts.skipped
        return replace(summary, verdict="pass") if complete else summary
    return replace(summary, closed=True) if manner.single else summary


def _least(found: Sequence[Summary]) -> Summary | None:
    """What holds of each of several runs whose summaries came in an unknown order."""
    if any(summary.verdict != "pass" for summary in found):
        return None
    least = min(found, key=lambda summary: summary.counts.passed if summary.counts else 0)
    return replace(least, counts=summing.counts([least.counts], partial=True))
