"""Custom verifiers: registering them, and asking one about a criterion."""

import time
from collections.abc import Callable
from threading import Thread

from msgspec.structs import replace

from closeout.domain.contract import Contract, Custom
from closeout.domain.errors import CloseoutError
from closeout.domain.notes import Source, VerifierFact
from closeout.domain.text import Text, listing, say
from closeout.domain.verifiers import Answer, Question, Verifier
from closeout.service.context import Context
from closeout.service.tasks import notes
from closeout.workspace.snapshot import Snapshot

ENTRY_POINTS = "closeout.verifiers"


def register(
    ctx: Context, name: str, verifier: Verifier | Callable[[Question], Answer]
) -> Callable[[], object]:
    """Let `custom` criteria name this verifier. Returns the function that unregisters it."""
    known = ctx.shared.verifiers
    if name in known:
        text = say("A verifier named {name} is registered already.", name=name)
        raise CloseoutError("invalid-input", text)
    known[name] = _wrapped(verifier)
    return lambda: known.pop(name, None)


def ask(
    ctx: Context,
    contract: Contract,
    spec: Custom,
    question: Question,
    cancelled: Callable[[], bool],
) -> Text | None:
    """Store the verifier's answer as evidence. Returns why there is none, if so."""
    name = spec.provider_id
    before = notes.content_of(ctx, contract)
    match _within_time(ctx, name, question, cancelled):
        case Text() as trouble:
            return trouble
        case verifier, answer:
            pass
    if answer is None or isinstance(answer, bool):
        answer = VerifierFact(name, "unknown" if answer is None else "pass" if answer else "fail")
    try:
        source: Source = "model" if verifier.by_model else "verifier"
        note = notes.drafted(ctx, contract, question.criterion, answer, source, verifier.strength)
    except CloseoutError:
        return say("the verifier {name} gave an answer that is not valid", name=name)
    if isinstance(note.fact, VerifierFact):
        note = replace(note, fact=replace(note.fact, provider_id=name))
    after = notes.content_of(ctx, contract)
    if isinstance(before, Snapshot) and isinstance(after, Snapshot) and before.id != after.id:
        moved = {path for path, _ in before.files.items() ^ after.files.items()}
        before = say("{files} changed while it ran", files=listing(sorted(moved)))
    notes.store(ctx, contract, note, before)
    return None


def _within_time(
    ctx: Context, name: str, question: Question, cancelled: Callable[[], bool]
) -> tuple[Verifier, Answer] | Text:
    """Python cannot stop a thread, so one that is late is left to finish unheard."""
    heard: list[tuple[Verifier, Answer] | Text] = []

    def call() -> None:
        try:
            if verifier := ctx.shared.verifiers.get(name) or _installed(name):
                heard.append((verifier, verifier.run(question)))
            else:
                heard.append(say("no verifier named {name} is registered", name=name))
        except (Exception, SystemExit) as error:  # its message may quote anything
            kind = type(error).__name__
            heard.append(say("the verifier {name} raised {error}", name=name, error=kind))

    thread = Thread(target=call, daemon=True)
    thread.start()
    deadline = time.monotonic() + question.timeout_ms / 1000
    while thread.is_alive() and time.monotonic() < deadline and not cancelled():
        thread.join(0.05)
    return heard[0] if heard else say("the verifier {name} did not answer in time", name=name)


def _installed(name: str) -> Verifier | None:
    from importlib.metadata import entry_points

    found = entry_points(group=ENTRY_POINTS, name=name)
    return next((_wrapped(entry.load()) for entry in found), None)


def _wrapped(verifier: Verifier | Callable[[Question], Answer]) -> Verifier:
    return verifier if isinstance(verifier, Verifier) else Verifier(verifier)
