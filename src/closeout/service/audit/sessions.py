"""What a past session proved, and whether its closing words were true. Nothing is stored."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from msgspec.structs import replace

from closeout.domain import events
from closeout.domain.claims import find_claims
from closeout.domain.events import Session, Tokens
from closeout.domain.evidence import CHECK_KINDS, JudgedClaim, Run
from closeout.domain.patterns import regex
from closeout.domain.record import Record, digest
from closeout.domain.usage import total
from closeout.service.audit.claims import AuditedRun, weighed
from closeout.service.audit.edits import ANYWHERE
from closeout.service.audit.freshness import Freshness
from closeout.service.audit.history import History, Logged
from closeout.service.audit.inferences.stashes import without_baselines
from closeout.service.audit.places import Places

__all__ = ["ANYWHERE", "Audit", "AuditedRun", "Places", "audit"]

_REQUESTS_KEPT = 2000
_PLAIN_WORD = regex(r"(?<![^\s;&|(])(?:[A-Za-z_.:/@*-]|e2e){1,80}+\d{0,3}(?![^\s;&|)])")
"""Names and paths, but not what may be a token."""


class Audit(Record, frozen=True):
    session: Session
    workspace: str
    at: int
    """When the last thing happened."""
    runs: tuple[AuditedRun, ...]
    claims: tuple[JudgedClaim, ...]
    claims_then: tuple[JudgedClaim, ...]
    """The same claims, leaving aside what has changed since they were made."""
    tokens: dict[str, Tokens]
    """By model, with the subagents'."""


class _Usage:
    """Sums tokens. A repeat of a request replaces it, and never comes long after it."""

    def __init__(self) -> None:
        self._recent: dict[tuple[str, str], events.ModelUsed] = {}
        self._totals: dict[str, Tokens] = {}

    def add(self, event: events.ModelUsed) -> None:
        self._recent[event.session.id, event.request] = event
        if len(self._recent) > _REQUESTS_KEPT:
            self._fold(_REQUESTS_KEPT // 2)

    def totals(self) -> dict[str, Tokens]:
        self._fold(len(self._recent))
        return self._totals

    def _fold(self, count: int) -> None:
        by_model = {model: [tokens] for model, tokens in self._totals.items()}
        for key in list(self._recent)[:count]:
            event = self._recent.pop(key)
            by_model.setdefault(event.model, []).append(event.tokens)
        self._totals = {model: total(tokens) for model, tokens in by_model.items()}


def audit(session: Session, log: Iterable[events.Event], places: Places | None = None) -> Audit:
    """`log` has the events of the session and of its subagents."""
    places = places or Places()
    history, usage = History(places, infer=True), _Usage()
    closing: events.TurnEnded | None = None
    last = unseen = 0
    for event in without_baselines(log, places):
        if event.at > last:
            last = event.at
        match event:
            case events.ModelUsed():
                usage.add(event)
            case events.ShellStarted() | events.ShellEnded() | events.FileWriting():
                history.feed(event)
            case events.WorkUnseen():
                unseen = max(unseen, event.at)
            case events.TurnEnded() if event.closing and event.session.id == session.id:
                closing = event
    logged = history.finish()
    freshness = Freshness(logged, history)
    checks = _checks(logged)
    checks = [_spelt_out(each) if "#" in each.run.check.label else each for each in checks]
    in_log = [freshness.in_log(each) for each in checks]
    runs = tuple(
        AuditedRun(each.run, freshness.by_now(each, paths))
        for each, paths in zip(checks, in_log, strict=True)
    )
    claims = find_claims(closing.closing) if closing else ()
    said = closing.at if closing else last
    known = [index for index, each in enumerate(runs) if each.run.started <= said]
    then = weighed(claims, [AuditedRun(runs[i].run, in_log[i]) for i in known], unseen)
    now = weighed(claims, [runs[i] for i in known], unseen)
    # A later change can outdate a true claim, but it cannot excuse a false one.
    now = tuple(b if a.status == "supported" else a for a, b in zip(then, now, strict=True))
    return Audit(session, places.of(session.cwd).root, last, runs, now, then, usage.totals())


def _checks(logged: Sequence[Logged]) -> list[Logged]:
    """Each execution once, though a task and the runner in it are both runs."""
    checks = (each for each in logged if each.run.check.kind in CHECK_KINDS)
    calls = (list(call) for _, call in groupby(checks, lambda each: each.run.call))
    return [each for call in calls for each in call if not _is_told_by_others(each.run, call)]


def _is_told_by_others(run: Run, call: Sequence[Logged]) -> bool:
    """A task stands for its parts if they are all of its kind and went as it did."""
    if len(call) == 1:
        return False

    def parts(task: Run) -> list[Run]:
        return [each.run for each in call if task.check in each.run.within]

    def stands_for_parts(task: Run) -> bool:
        same = task.check.kind, task.reading.result
        return all((part.check.kind, part.reading.result) == same for part in parts(task))

    if any(each.run.check in run.within and stands_for_parts(each.run) for each in call):
        return True
    own = [part for part in parts(run) if part.check.kind == run.check.kind]
    unexplained = run.reading.result == "fail" and all(
        part.reading.result != "fail" for part in parts(run)
    )
    return bool(own) and not stands_for_parts(run) and not unexplained


def _spelt_out(logged: Logged) -> Logged:
    """A label hides unknown words so that it can be stored. Here, show those that are plain."""
    words = {f"#{digest(word)[:6]}": word for word in _PLAIN_WORD.findall(logged.command[:2000])}
    check = logged.run.check
    label = " ".join(words.get(word, word) for word in check.label.split(" "))
    return replace(logged, run=replace(logged.run, check=replace(check, label=label)))
