"""Turns, usage and ratings from DSH's session events, which are the same live and in a log."""

from typing import get_args

from msgspec.json import Decoder

from closeout.domain.events import (
    Event,
    MessageRated,
    ModelUsed,
    Session,
    Tokens,
    TurnEnded,
    TurnReason,
    TurnStarted,
)
from closeout.hosts.dsh.log_format import Answer, Feedback, Row, Turn
from closeout.hosts.logs.lines import decode

TYPES = frozenset(
    {
        "turn/start",
        "turn/end",
        "assistant/message",
        "feedback/message-put",
        "feedback/message-delete",
    }
)
_REASONS: dict[str, TurnReason] = {reason: reason for reason in get_args(TurnReason)}
_TURN, _ANSWER, _FEEDBACK = Decoder(Turn), Decoder(Answer), Decoder(Feedback)


class Turns:
    """One session's. `closing` is the agent's last message in the present turn."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.closing = ""

    def feed(self, row: Row) -> list[Event]:
        match row.type:
            case "assistant/message" if row.surface_op == "append":
                return self._answer(row, decode(_ANSWER, row.data))
            case "turn/start":
                self.closing = ""
                return [TurnStarted(self.session, row.time, str(decode(_TURN, row.data).turn))]
            case "turn/end":
                turn = decode(_TURN, row.data)
                reason = _REASONS.get(turn.reason.kind, "error")
                return [
                    TurnEnded(self.session, row.time, str(turn.turn), reason, self.closing, row.seq)
                ]
            case "feedback/message-put" | "feedback/message-delete":
                return self._rating(row, decode(_FEEDBACK, row.data))
        return []

    def _answer(self, row: Row, answer: Answer) -> list[Event]:
        message, usage = answer.message, answer.usage
        goes_on = any(block.type == "tool-call" for block in message.content)
        self.closing = "" if goes_on else message.text
        if usage is None:
            return []
        tokens = Tokens(
            usage.input_tokens,
            usage.output_tokens,
            usage.cache_read_tokens,
            usage.cache_write_tokens,
        )
        request, source = message.id or str(row.seq), message.source
        return [ModelUsed(self.session, row.time, request, source.provider, source.model, tokens)]

    def _rating(self, row: Row, feedback: Feedback) -> list[Event]:
        item = feedback.item
        if item is None:
            return [MessageRated(self.session, row.time, feedback.message_id, None)]
        if item.rating == "positive":
            return [MessageRated(self.session, row.time, item.message_id, "positive")]
        if item.rating == "negative":
            return [MessageRated(self.session, row.time, item.message_id, "negative")]
        return []
