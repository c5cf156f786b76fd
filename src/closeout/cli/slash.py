"""`/outcome …` inside a host: the same commands, from one typed line."""

from typing import NamedTuple

from closeout.cli.commands import IN_HOSTS
from closeout.cli.invocation import Invocation
from closeout.cli.parameters import Typed
from closeout.cli.root import dispatch, spoken_as
from closeout.domain.patterns import regex
from closeout.domain.text import say
from closeout.service.context import Context
from closeout.views.terminal import render

LONGEST_LINE = 20_000
VERBS = frozenset(IN_HOSTS)
# A quote groups words only where a word starts, so that "don't" and `C:\dir` stay as typed.
_WORD = regex(
    r"""(--[\w-]+=)?(?:"([^"]*)"|'([^']*)'|“([^“”]*)”|‘([^‘’]*)’)(?!\S)|(\S+)""",
)


class Reply(NamedTuple):
    ok: bool
    text: str


def split(line: str) -> list[str]:
    words: list[str] = []
    for match in _WORD.finditer(line):
        word = Typed("".join(filter(None, match.groups())))
        word.raw = match[0]
        words.append(word)
    return words


def answer(context: Context, line: str, *, logged: bool = True, name: str = "/outcome") -> Reply:
    """Answer what the user typed after the command's name.

    `logged` says that the host keeps and uploads the reply, as DSH does.
    """
    reply: list[str] = []
    invocation = Invocation(
        context.acting(actor="user", in_host=True),
        reply.append,
        logged=logged,
        reword=spoken_as(name),
    )
    if len(line) > LONGEST_LINE:
        text = say("The command is longer than {limit} characters.", limit=LONGEST_LINE)
        return Reply(False, render([text], invocation.screen))
    code, refusal = dispatch(invocation, split(line) or ["status"], name)
    if refusal:
        return Reply(False, render([refusal], invocation.screen))
    return Reply(code != 2, "\n".join(reply).rstrip())
