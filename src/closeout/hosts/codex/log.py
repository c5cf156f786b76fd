"""Reads a Codex rollout."""

from collections.abc import Sequence

from msgspec.json import Decoder

from closeout.domain.errors import CloseoutError
from closeout.domain.events import Event, ModelUsed, Session, Tokens, TurnEnded, TurnStarted
from closeout.domain.patterns import regex
from closeout.domain.text import say
from closeout.hosts.codex import HOST
from closeout.hosts.codex.log_calls import ToolCalls, shell_named
from closeout.hosts.codex.log_format import HISTORY_MODES, Header, Line, Meta, Totals, Usage
from closeout.hosts.logs.lines import decode, milliseconds

_PROSE = frozenset({"message", "reasoning", "agent_message"})
_ENVIRONMENT = regex(rb"</cwd>\\n +<shell>(\w+)</shell>")
_HEADER, _LINE = Decoder(Header), Decoder(Line)


class CodexReader:
    def __init__(self, *, has_subagents: bool = False) -> None:
        self.session: Session | None = None
        self.began = 0
        self.origin = ""
        self._has_subagents = has_subagents
        self._model = ""
        self._total: Usage | None = None
        self._records_usage = False

    def feed(self, line: bytes) -> Sequence[Event]:
        session = self.session
        if session is None:
            header = decode(_HEADER, line)
            self.began = milliseconds(header.timestamp)
            self._begin(header.payload)
            return ()
        entry = decode(_LINE, line)
        payload = entry.payload
        if payload.role == "user" and (shell := _ENVIRONMENT.search(line)):
            self._calls.shell = shell_named(shell[1].decode())
        if payload.type in _PROSE:
            return ()
        at = milliseconds(entry.timestamp)
        if entry.type == "turn_context":
            self._model = payload.model or self._model
            self._calls.cwd = payload.cwd or self._calls.cwd
        # A subagent's file starts with its parent's history, and a false `turn_aborted`.
        if entry.ordinal is not None and entry.ordinal < self._first_own:
            return ()
        turn = payload.turn_id or ""
        match payload.type or entry.type:
            case "token_usage_record" if payload.usage:
                self._records_usage = True
                return (self._used(session, at, payload.response_id or str(at), payload.usage),)
            case "token_count" if payload.info and not self._records_usage:
                return self._counted(session, at, payload.info)
            case "task_started":
                return (TurnStarted(session, at, turn),)
            case "task_complete":
                closing = payload.last_agent_message or ""
                return (TurnEnded(session, at, turn, "completed", closing, entry.ordinal),)
            case "turn_aborted":
                return (TurnEnded(session, at, turn, "aborted", position=entry.ordinal),)
        return self._calls.feed(at, payload)

    def finish(self) -> Sequence[Event]:
        return self._calls.finish() if self.session else ()

    def _begin(self, meta: Meta) -> None:
        if meta.history_mode not in HISTORY_MODES:
            raise CloseoutError(
                "schema-version-unsupported",
                say("Codex rollout format {version} is not known", version=meta.history_mode),
            )
        root = meta.session_id if meta.session_id != meta.id else None
        parent = (root or meta.parent_thread_id) if meta.parent_thread_id else None
        self.session = Session(meta.id, HOST, meta.cwd, parent)
        self._calls = ToolCalls(
            self.session,
            itemised=meta.history_mode == "paginated",
            has_subagents=self._has_subagents,
        )
        self._first_own = meta.subagent_history_start_ordinal or 0
        self._provider = meta.model_provider or "openai"
        self._records_usage = meta.history_mode == "paginated"

    def _counted(self, session: Session, at: int, totals: Totals) -> Sequence[Event]:
        """The legacy format has only running totals, and repeats them."""
        total = totals.total_token_usage
        if total == self._total:
            return ()
        self._total = total
        request = f"total-{total.input_tokens}-{total.output_tokens}"
        return (self._used(session, at, request, totals.last_token_usage),)

    def _used(self, session: Session, at: int, request: str, usage: Usage) -> ModelUsed:
        read, written = usage.cached_input_tokens, usage.cache_write_input_tokens
        uncached = max(0, usage.input_tokens - read - written)
        tokens = Tokens(uncached, usage.output_tokens, read, written)
        return ModelUsed(session, at, request, self._provider, self._model, tokens)
