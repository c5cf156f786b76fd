"""How much is followed. Past any of these, a call's results are unknown."""

from closeout.domain.text import Text

COMMAND_CHARACTERS = 200_000
SYNTAX_DEPTH = 40
NESTING = 80
"""Statements, functions, scripts and tasks within one another."""
WORLDS = 256
"""Ways in which the call may have gone."""
WORK = 5_000
"""Statements followed, summed over all those ways."""
COMPARISONS = 100_000
"""Checks times steps, summed over the worlds."""
VALUE_CHARACTERS = 400_000
OUTPUT_HEAD, OUTPUT_TAIL = 50_000, 250_000
"""Characters read from each end of a longer output. The middle counts as left out."""


class Unfollowable(Exception):
    """The text is not valid shell, or is past a limit."""

    def __init__(self, reason: Text) -> None:
        super().__init__(str(reason))
        self.reason = reason
