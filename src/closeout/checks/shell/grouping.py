"""Grouping a flat statement as the shell does: redirections, then pipes, then `&&` and `||`."""

from typing import Literal

from closeout.checks.shell import syntax as s
from closeout.checks.shell.limits import invalid

Operand = s.Node | s.Redirect | s.Word
"""A word belongs to the command beside it."""
Token = Operand | str
"""A string is an operator."""

MERGE_STDERR = s.Redirect(">&", ("1",), 2)


def group(tokens: list[Token]) -> s.Node:
    links: list[tuple[Literal["&&", "||"], s.Node]] = []
    operator: Literal["&&", "||"] = "&&"
    stages: list[s.Node] = []
    stage: list[Operand] = []
    negated = False
    for token in [*tokens, "&&"]:
        if not isinstance(token, str):
            stage.append(token)
        elif token == "!":
            negated = not negated
        elif token in ("|", "|&", "&&", "||"):
            stages.append(_stage([*stage, MERGE_STDERR] if token == "|&" else stage))
            stage = []
            if token in ("&&", "||"):
                piped = s.Pipeline(tuple(stages)) if len(stages) > 1 else stages[0]
                links.append((operator, s.Not(piped) if negated else piped))
                operator, stages, negated = "&&" if token == "&&" else "||", [], False
        else:
            raise invalid()
    return s.Chain(links[0][1], tuple(links[1:])) if len(links) > 1 else links[0][1]


def _stage(tokens: list[Operand]) -> s.Node:
    body: s.Node | None = None
    words, redirects = [], []
    for token in tokens:
        if isinstance(token, tuple):
            words.append(token)
        elif isinstance(token, s.Redirect):
            redirects.append(token)
        elif body is None:
            body = token
        else:
            raise invalid()
    if body is None:
        body = s.Command(tuple(words))
    elif words:
        if not isinstance(body, s.Command):
            raise invalid()
        body = s.Command((*body.words, *words), body.assignments)
    return s.Redirected(body, tuple(redirects)) if redirects else body
