"""What a task used of models."""

from collections.abc import Sequence

from closeout.domain.events import Tokens
from closeout.domain.record import Record


def total(tokens: Sequence[Tokens]) -> Tokens:
    return Tokens(
        sum(each.input for each in tokens),
        sum(each.output for each in tokens),
        sum(each.cache_read for each in tokens),
        sum(each.cache_write for each in tokens),
    )


class RouteUsage(Record, frozen=True):
    provider: str
    model: str
    calls: int
    tokens: Tokens


class Usage(Record, frozen=True):
    routes: tuple[RouteUsage, ...] = ()
    """In the order in which they were first used."""

    @property
    def calls(self) -> int:
        return sum(route.calls for route in self.routes)

    @property
    def tokens(self) -> Tokens:
        return total([route.tokens for route in self.routes])

    @property
    def total(self) -> int:
        """Cache reads and writes included."""
        return self.tokens.total
