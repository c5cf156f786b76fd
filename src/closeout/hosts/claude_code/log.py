"""Reads a Claude Code transcript, or a subagent's."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.json import Decoder

from closeout.domain.events import (
    Event,
    ModelUsed,
    Session,
    Tokens,
    TurnEnded,
    TurnReason,
    TurnStarted,
)
from closeout.hosts.claude_code.log_calls import Calls, text_of
from closeout.hosts.claude_code.log_format import Identity, Line, Message, Usage
from closeout.hosts.logs.lines import decode

HOST = "claude-code"

_LINE, _IDENTITY = Decoder(Line), Decoder(Identity)
_LOCAL = ("<command-", "<local-command-", "<bash-input>")


class ClaudeCodeReader:
    """A fork's file starts with a copy of its parent's. Readers that share `seen`, as those
    of a family of forks should, give the copied part once."""

    def __init__(self, path: Path, seen: dict[int, Path] | None = None) -> None:
        self.session: Session | None = None
        self.origin = ""
        """The first message's id, which forks share."""
        self.opened = 0
        """When the first prompt of this very file was queued, if it says."""
        self._path = path
        self._seen = seen
        self._copying = seen is not None
        self._turn: str | None = None
        self._closing = ""
        self._reason: TurnReason | None = None
        self._answered = 0
        self._usage: tuple[str, Usage] | None = None

    def feed(self, line: bytes) -> Sequence[Event]:
        entry = decode(_LINE, line)
        if entry.timestamp is None:
            return ()
        message, at = entry.message, int(entry.timestamp.timestamp() * 1000)
        if message is None:
            return self._aside(entry, at)
        session = self.session or self._begin(entry)
        if entry.type == "assistant":
            events = self._assistant(session, entry, message, at)
        elif entry.type == "user":
            events = self._user(session, entry, message, at)
        else:
            return ()
        copied = self._seen is not None and self._is_copy(line, self._seen)
        if copied or at < self.opened:
            self._turn = None
            return ()
        return events

    def finish(self) -> Sequence[Event]:
        if self.session is None:
            return ()
        return [*self._calls.finish(), *self._end_turn(self.session)]

    def _begin(self, entry: Line) -> Session:
        id, cwd = entry.session_id or self._path.stem, entry.cwd or ""
        transcript = self._path
        if entry.agent_id:
            self.session = Session(entry.agent_id, HOST, cwd, parent=id)
            if transcript.parent.name == "subagents":
                transcript = transcript.parent.parent.with_name(f"{id}.jsonl")
        else:
            self.session = Session(id, HOST, cwd)
        self.origin = entry.uuid
        self._calls = Calls(self.session, transcript)
        return self.session

    def _is_copy(self, line: bytes, seen: dict[int, Path]) -> bool:
        identity = decode(_IDENTITY, line)
        key = hash((identity.uuid, bytes(identity.message)))
        self._copying &= seen.setdefault(key, self._path) != self._path
        return self._copying

    def _aside(self, entry: Line, at: int) -> Sequence[Event]:
        if self.session is None:
            if entry.type == "queue-operation" and not self.opened:
                self.opened = at
        elif entry.attachment and entry.attachment.type == "queued_command":
            return self._calls.notified(at, text_of(entry.attachment.prompt))
        return ()

    def _assistant(self, session: Session, entry: Line, message: Message, at: int) -> list[Event]:
        if message.model == "<synthetic>":  # the client's own words
            if entry.is_api_error_message:
                self._reason, self._closing, self._answered = "error", "", at
            return []
        self._answered = at
        if self._turn is None:
            self._turn = entry.uuid
        for block in () if isinstance(message.content, str) else message.content:
            if block.type == "tool_use":
                self._calls.called(at, block)
                self._reason, self._closing = None, ""
            elif block.type == "text" and message.stop_reason != "tool_use":
                self._reason = "max-tokens" if message.stop_reason == "max_tokens" else "completed"
                self._closing = block.text
        usage = message.usage
        # Each content block is a line of its own, and repeats the usage.
        if usage is None or (message.id, usage) == self._usage:
            return []
        self._usage = message.id, usage
        tokens = Tokens(
            usage.input_tokens,
            usage.output_tokens,
            usage.cache_read_input_tokens or 0,
            usage.cache_creation_input_tokens or 0,
        )
        request = message.id or entry.uuid
        return [ModelUsed(session, at, request, "anthropic", message.model, tokens)]

    def _user(self, session: Session, entry: Line, message: Message, at: int) -> list[Event]:
        prompt = message.content
        if not isinstance(prompt, str):
            if prompt and prompt[0].type == "tool_result":
                return self._calls.returned(at, entry, prompt)
            prompt = "".join(block.text for block in prompt)
        self._calls.cwd = entry.cwd or self._calls.cwd
        if prompt.startswith("[Request interrupted"):
            self._reason, self._closing, self._answered = "aborted", "", at
            return self._end_turn(session)
        notices = self._calls.notified(at, prompt)
        if entry.is_meta or entry.is_compact_summary or prompt.startswith(_LOCAL):
            return notices
        events = self._end_turn(session)
        self._turn = entry.prompt_id or entry.uuid
        return [*events, TurnStarted(session, at, self._turn), *notices]

    def _end_turn(self, session: Session) -> list[Event]:
        """No line ends a turn, since a stop hook may send the agent back; the next prompt does."""
        turn, reason, closing = self._turn, self._reason, self._closing
        self._turn, self._reason, self._closing = None, None, ""
        if turn is None or reason is None:
            return []
        return [TurnEnded(session, self._answered, turn, reason, closing)]
