"""How much is followed. Past any of these, a call's results are unknown."""

from closeout.domain.text import Text, say

COMMAND_CHARACTERS = 200_000
PIPES = 1_500
"""Counted as characters. A long, broken pipeline takes the grammar quadratic memory."""
PARSE_SECONDS = 0.25
"""Of processor time. The grammar takes quadratic time over some invalid text."""
SYNTAX_NODES = 20_000
SYNTAX_DEPTH = 40
NESTING = 80
"""Statements, functions, scripts and tasks within one another."""
WORDS = 1_000
"""In one command. Also the parts of one word, and the pieces of one output."""
WORLDS = 256
"""Ways in which the call may have gone."""
WORK = 3_000
"""Statements followed, summed over all those ways. Long ones count as several."""
COMPARISONS = 50_000
"""Checks times steps, summed over all those ways."""


class Unfollowable(Exception):
    """The text is not valid shell, or is past a limit."""

    def __init__(self, reason: Text) -> None:
        super().__init__(str(reason))
        self.reason = reason


def invalid() -> Unfollowable:
    return Unfollowable(say("the command could not be read as shell"))


def too_long() -> Unfollowable:
    return Unfollowable(say("the command is too long to follow"))


def too_deep() -> Unfollowable:
    return Unfollowable(say("the command is nested too deeply to follow"))


def too_branched() -> Unfollowable:
    return Unfollowable(say("the command has too many branches to follow"))
