"""What a task used of models."""

from closeout.domain.events import Tokens
from closeout.domain.record import Record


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
        each = [route.tokens for route in self.routes]
        return Tokens(
            sum(tokens.input for tokens in each),
            sum(tokens.output for tokens in each),
            sum(tokens.cache_read for tokens in each),
            sum(tokens.cache_write for tokens in each),
        )

    @property
    def total(self) -> int:
        """Cache reads and writes included."""
        tokens = self.tokens
        return tokens.input + tokens.output + tokens.cache_read + tokens.cache_write
