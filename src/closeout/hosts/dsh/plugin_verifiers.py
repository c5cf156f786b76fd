"""Custom verifiers that live in other DSH plugins."""

from functools import partial

from closeout.domain.evidence import Strength
from closeout.domain.verifiers import Answer, Question, Verifier
from closeout.hosts.dsh.channel import Channel
from closeout.service.context import Context
from closeout.sharing.original import outgoing


def adopt(ctx: Context, channel: Channel, offers: dict[str, Strength], ticket: int | None) -> None:
    """The bridge keeps the list and sends it with each request, so a restart loses none.

    `ticket` is the id of that request, whose abort signal the verifiers are given.
    """
    ctx.shared.verifiers = {
        id: Verifier(partial(_ask, channel, id, ticket), strength)
        for id, strength in offers.items()
    }


def _ask(channel: Channel, id: str, ticket: int | None, question: Question) -> Answer:
    given = {
        "criterion": {"id": question.criterion.id} | outgoing.criterion(question.criterion),
        "workspaceRoot": question.root,
        "config": {
            "commandTimeoutMs": question.timeout_ms,
            "maxCommandOutputBytes": question.max_output_bytes,
        },
        "params": question.params,
    }
    request = {"id": id, "ticket": ticket, "input": given}
    fact: Answer = channel.ask("verifier", request, question.timeout_ms / 1000 + 1)
    return fact
