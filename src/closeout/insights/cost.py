"""What a task's model requests cost, each at the price of its own model and day."""

from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal

from closeout.domain.contract import Contract
from closeout.domain.events import Tokens
from closeout.domain.record import Record
from closeout.domain.usage import RouteUsage, Usage, total
from closeout.insights.prices import Price, price_of
from closeout.ledger import usage
from closeout.ledger.database import Ledger


class Line(Record, frozen=True):
    """The requests to one model at one price."""

    used: RouteUsage
    price: Price | None

    @property
    def amount(self) -> Decimal | None:
        if self.price is None:
            return None
        return sum((count * rate for count, rate in self._rates() if rate), Decimal()) / 1_000_000

    @property
    def unpriced(self) -> int:
        """How many of its tokens the table has no price for."""
        return sum(count for count, rate in self._rates() if rate is None)

    def _rates(self) -> list[tuple[int, Decimal | None]]:
        tokens, price = self.used.tokens, self.price
        kinds = Tokens.__struct_fields__
        return [(getattr(tokens, kind), getattr(price, kind) if price else None) for kind in kinds]


class Cost(Record, frozen=True):
    lines: tuple[Line, ...] = ()
    positive: int = 0
    """Messages that the user rated up."""
    negative: int = 0

    @property
    def usage(self) -> Usage:
        return Usage(tuple(line.used for line in self.lines))

    @property
    def amounts(self) -> dict[str, Decimal]:
        """By currency. They are lower bounds if any token is `unpriced`."""
        sums: dict[str, Decimal] = {}
        for line in self.lines:
            if line.price and line.amount is not None:
                currency = line.price.currency.strip().upper()
                sums[currency] = sums.get(currency, Decimal()) + line.amount
        return sums

    @property
    def unpriced(self) -> int:
        return sum(line.unpriced for line in self.lines)


def cost_of(ledger: Ledger, contract: Contract, table: Sequence[Price]) -> Cost:
    lines = (
        Line(RouteUsage(provider, model, 1, tokens), price_of(table, provider, model, at))
        for at, provider, model, tokens in usage.requests(ledger, contract.id)
    )
    rated = Counter(usage.ratings(ledger, contract.id))
    return Cost(_merged(lines), rated["positive"], rated["negative"])


def summed(costs: Sequence[Cost]) -> Cost:
    return Cost(
        _merged(line for cost in costs for line in cost.lines),
        sum(cost.positive for cost in costs),
        sum(cost.negative for cost in costs),
    )


def _merged(lines: Iterable[Line]) -> tuple[Line, ...]:
    groups: dict[tuple[str, str, Price | None], list[RouteUsage]] = {}
    for line in lines:
        groups.setdefault((line.used.provider, line.used.model, line.price), []).append(line.used)
    return tuple(
        Line(
            RouteUsage(
                provider, model, sum(x.calls for x in used), total([x.tokens for x in used])
            ),
            price,
        )
        for (provider, model, price), used in groups.items()
    )
