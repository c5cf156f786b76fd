"""The user's price table. No price is built in."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Annotated

from msgspec import Meta

from closeout.domain.record import DAY_MS, Record

Filled = Annotated[str, Meta(pattern=r"\S")]
_EPOCH = date(1970, 1, 1)
_DEAREST = 10**12


class Price(Record, frozen=True, forbid_unknown_fields=True):
    """Amounts are per million tokens."""

    model: Filled
    currency: Filled
    input: Decimal
    output: Decimal
    cache_read: Decimal | None = None
    cache_write: Decimal | None = None
    provider: Filled | None = None
    """None for any provider."""
    effective_from: date = _EPOCH
    """In UTC."""
    source: str = ""

    def __post_init__(self) -> None:
        amounts = (self.input, self.output, self.cache_read, self.cache_write)
        if not all(x is None or (x.is_finite() and 0 <= x < _DEAREST) for x in amounts):
            raise ValueError("Expected prices that are finite and not negative")

    @property
    def dated(self) -> bool:
        return self.effective_from != _EPOCH

    @property
    def route(self) -> tuple[str, str]:
        return _plain(self.provider or ""), _plain(self.model)


def price_of(table: Iterable[Price], provider: str, model: str, at: int) -> Price | None:
    """The provider's own entry before one for any; then the latest that was in effect."""
    routes = {(_plain(provider), _plain(model)), ("", _plain(model))}
    begun = (
        price
        for price in table
        if price.route in routes and (price.effective_from - _EPOCH).days * DAY_MS <= at
    )
    return max(begun, key=lambda price: (bool(price.provider), price.effective_from), default=None)


def _plain(name: str) -> str:
    return name.strip().casefold()
