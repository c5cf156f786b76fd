"""Reads a Claude Code transcript, or a subagent's."""

from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec import Raw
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
from closeout.hosts.claude_code import HOST
from closeout.hosts.claude_code.log_calls import ToolCalls, text_of
from closeout.hosts.claude_code.log_format import Identity, Line, Message, Progress, Usage
from closeout.hosts.logs.lines import decode, milliseconds

_LINE, _IDENTITY = Decoder(Line), Decoder(Identity)
_LOCAL = ("<command-", "<local-command-", "<bash-input>")


class ClaudeCodeReader:
    """A fork's file starts with a copy of its parent's. Readers that share `seen`, as those of a
    family of forks should, give the copied part once. `subagents` have logs of their own."""

    def __init__(
        self, path: Path, seen: dict[int, Path] | None = None, subagents: Collection[str] = ()
    ) -> None:
        self.session: Session | None = None
        self.origin = ""
        self.began = 0
        """When the first prompt of this very file was queued, if it says."""
        self._path = path
        self._seen = seen
        self._copying = seen is not None
        self._subagents = subagents
        self._own: _Conversation | None = None
        self._inline: dict[str, _Conversation] = {}

    def feed(self, line: bytes) -> Sequence[Event]:
        entry = decode(_LINE, line)
        if entry.message is None:
            return self._aside(entry)
        if entry.timestamp is None:
            return ()
        own, at = self._own or self._begin(entry), milliseconds(entry.timestamp)
        events = own.feed(entry, entry.message, at)
        if (self._seen is not None and self._is_copy(line, self._seen)) or at < self.began:
            own.forget()
            return ()
        return events

    def finish(self) -> Sequence[Event]:
        if self._own is None:
            return ()
        events = [event for each in (*self._inline.values(), self._own) for event in each.finish()]
        return events if self._subagents else [*events, *self._own.calls.unseen_subagents()]

    def _begin(self, entry: Line) -> "_Conversation":
        id, cwd = entry.session_id or self._path.stem, entry.cwd or ""
        transcript = self._path
        if entry.agent_id:
            self.session = Session(entry.agent_id, HOST, cwd, parent=id)
            if transcript.parent.name == "subagents":
                transcript = transcript.parent.parent.with_name(f"{id}.jsonl")
        else:
            self.session = Session(id, HOST, cwd)
        self.origin = entry.uuid
        self._own = _Conversation(self.session, transcript)
        return self._own

    def _is_copy(self, line: bytes, seen: dict[int, Path]) -> bool:
        identity = decode(_IDENTITY, line)
        key = hash((identity.uuid, bytes(identity.message)))
        self._copying &= seen.setdefault(key, self._path) != self._path
        return self._copying

    def _aside(self, entry: Line) -> Sequence[Event]:
        if self._own is None:
            if entry.type == "queue-operation" and entry.timestamp and not self.began:
                self.began = milliseconds(entry.timestamp)
        elif entry.data and entry.data.agent_id:
            return self._subagents_step(self._own, entry, entry.data)
        elif entry.timestamp and (prompt := _queued(entry)):
            return self._own.calls.notified(milliseconds(entry.timestamp), text_of(prompt))
        return ()

    def _subagents_step(self, own: "_Conversation", entry: Line, data: Progress) -> Sequence[Event]:
        """Older versions copy a subagent's steps into its parent's file, sometimes a turn late."""
        step = data.message
        if not (step and step.message and step.timestamp):
            return ()
        if self._copying or data.agent_id in self._subagents:
            return ()
        if data.agent_id not in self._inline:
            parent = own.session
            session = Session(data.agent_id, HOST, parent.cwd, parent.parent or parent.id)
            self._inline[data.agent_id] = subagent = _Conversation(session, self._path)
            subagent.calls.cwd = own.calls.shown_inline(entry.parent_tool_use_id)
        at = milliseconds(step.timestamp)
        return self._inline[data.agent_id].feed(step, step.message, at) if at >= self.began else ()


def _queued(entry: Line) -> Raw | None:
    """A task's notice is queued as the task ends, and may reach the agent much later."""
    if entry.attachment and entry.attachment.type == "queued_command":
        return entry.attachment.prompt
    return entry.content if entry.type == "queue-operation" else None


class _Conversation:
    """One agent's messages."""

    def __init__(self, session: Session, transcript: Path) -> None:
        self.session = session
        self.calls = ToolCalls(session, transcript)
        self._turn: str | None = None
        self._closing = ""
        self._reason: TurnReason | None = None
        self._answered = 0
        self._request = ""
        self._usage: Usage | None = None

    def feed(self, entry: Line, message: Message, at: int) -> Sequence[Event]:
        if entry.type == "assistant":
            return self._assistant(entry, message, at)
        if entry.type != "user":
            return ()
        content = message.content
        if isinstance(content, str):
            return self._prompted(entry, content, at)
        if content and content[0].type == "tool_result":
            return self.calls.returned(at, entry, content)
        return self._prompted(entry, "".join(block.text for block in content), at)

    def forget(self) -> None:
        """What it has been fed so far was another session's."""
        self._turn = None
        self.calls.delegated.clear()

    def finish(self) -> list[Event]:
        return [*self.calls.finish(), *self._end_turn()]

    def _assistant(self, entry: Line, message: Message, at: int) -> Sequence[Event]:
        if message.model == "<synthetic>":  # the client's own words
            if entry.is_api_error_message:
                self._reason, self._closing, self._answered = "error", "", at
            return ()
        self._answered = at
        if self._turn is None:
            self._turn = entry.uuid
        for block in () if isinstance(message.content, str) else message.content:
            if block.type == "tool_use":
                self.calls.called(at, block)
                self._reason, self._closing = None, ""
            elif block.type == "text" and message.stop_reason != "tool_use":
                self._reason = "max-tokens" if message.stop_reason == "max_tokens" else "completed"
                self._closing = block.text
        usage = message.usage
        # Each content block is a line of its own, and repeats the usage.
        if usage is None or (message.id == self._request and usage == self._usage):
            return ()
        self._request, self._usage = message.id, usage
        tokens = Tokens(
            usage.input_tokens,
            usage.output_tokens,
            usage.cache_read_input_tokens or 0,
            usage.cache_creation_input_tokens or 0,
        )
        request = message.id or entry.uuid
        return (ModelUsed(self.session, at, request, "anthropic", message.model, tokens),)

    def _prompted(self, entry: Line, prompt: str, at: int) -> Sequence[Event]:
        self.calls.cwd = entry.cwd or self.calls.cwd
        if prompt.startswith("[Request interrupted"):
            self._reason, self._closing, self._answered = "aborted", "", at
            return self._end_turn()
        calls = [*self.calls.notified(at, prompt), *self.calls.typed(at, entry.uuid, prompt)]
        if entry.is_meta or entry.is_compact_summary or prompt.startswith(_LOCAL):
            return calls
        events = self._end_turn()
        self._turn = entry.prompt_id or entry.uuid
        return [*events, TurnStarted(self.session, at, self._turn), *calls]

    def _end_turn(self) -> list[Event]:
        """No line ends a turn, since a stop hook may send the agent back; the next prompt does."""
        turn, reason, closing = self._turn, self._reason, self._closing
        self._turn, self._reason, self._closing = None, None, ""
        if turn is None or reason is None:
            return []
        return [TurnEnded(self.session, self._answered, turn, reason, closing)]
