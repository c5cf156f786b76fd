"""Grouping a flat statement as the shell does: redirections, then pipes, then `&&` and `||`."""

from typing import Literal

from closeout.checks.shell import syntax as s
from closeout.checks.shell.limits import invalid

Token = s.Node | s.Redirect | str | s.Word
"""A statement, a redirection, an operator, or a word that follows a redirection."""

_MERGE_STDERR = s.Redirect(">&", ("1",), 2)


def group(tokens: list[Token]) -> s.Node:
    links: list[tuple[Literal["&&", "||"], s.Node]] = []
    operator: Literal["&&", "||"] = "&&"
    stages: list[s.Node] = []
    stage: list[Token] = []
    negated = False
    for token in [*tokens, "&&"]:
        if token == "!":
            negated = not negated
        elif not isinstance(token, str):
            stage.append(token)
        elif token in ("|", "|&", "&&", "||"):
            stages.append(_stage([*stage, _MERGE_STDERR] if token == "|&" else stage))
            stage = []
            if token in ("&&", "||"):
                piped = s.Pipeline(tuple(stages)) if len(stages) > 1 else stages[0]
                links.append((operator, s.Not(piped) if negated else piped))
                operator, stages, negated = "&&" if token == "&&" else "||", [], False
        else:
            raise invalid()
    return s.Chain(links[0][1], tuple(links[1:])) if len(links) > 1 else links[0][1]


def _stage(tokens: list[Token]) -> s.Node:
    redirects = tuple(token for token in tokens if isinstance(token, s.Redirect))
    words = tuple(token for token in tokens if isinstance(token, tuple))
    bodies = [token for token in tokens if not isinstance(token, s.Redirect | tuple | str)]
    body = bodies[0] if bodies else s.Command()
    if len(bodies) > 1:
        raise invalid()
    if words:
        if not isinstance(body, s.Command):
            raise invalid()
        body = s.Command(body.words + words, body.assignments)
    return s.Redirected(body, redirects) if redirects else body
