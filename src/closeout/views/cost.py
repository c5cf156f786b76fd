"""Tokens and money, for one task and for many."""

from collections.abc import Sequence
from typing import Any

from closeout.domain.contract import Contract
from closeout.domain.events import Tokens
from closeout.domain.text import Text, say, verbatim
from closeout.insights.cost import Cost, Line
from closeout.insights.prices import Price
from closeout.views.outcome import short_id
from closeout.views.page import Cell, Page, Span, Table, headed

MOST_TASKS = 50


def data(cost: Cost) -> dict[str, Any]:
    usage = cost.usage
    return {
        "calls": usage.calls,
        "tokens": usage.tokens,
        "total_tokens": usage.total,
        "output_input_ratio": _ratio(usage.tokens),
        "amounts": {currency: float(amount) for currency, amount in cost.amounts.items()},
        "unpriced_tokens": cost.unpriced,
        "feedback": {"positive": cost.positive, "negative": cost.negative},
        "models": [_line_data(line) for line in cost.lines],
    }


def page(cost: Cost) -> Page:
    if not cost.lines:
        return [say("No model request is on record."), *_feedback(cost)]
    headings = [say("model"), say("requests"), say("input"), say("output")]
    headings += [say("cache read"), say("cache write"), say("cost")]
    rows: list[list[Cell]] = []
    for line in cost.lines:
        name = "/".join(filter(None, (line.used.provider, line.used.model))) or "?"
        rows.append([name, *_figures(Cost((line,)))])
    if len(cost.lines) > 1:
        rows.append([Span(say("total"), "strong"), *_figures(cost)])
    prices = dict.fromkeys(line.price for line in cost.lines)
    below = [_origin(price) for price in prices if price and (price.source or price.dated)]
    if cost.unpriced:
        count = f"{cost.unpriced:,}"
        below.append(
            say("{count} tokens have no price under [[prices]] in config.toml.", count=count)
        )
    return [headed(headings, rows), *(Span(text, "faint") for text in below), *_feedback(cost)]


def summary(costs: Sequence[tuple[Contract, Cost]], every: Cost) -> Page:
    headings = [say("id"), say("requests"), say("tokens"), say("cost"), say("goal")]
    rows: list[list[Cell]] = [
        [short_id(task), f"{x.usage.calls:,}", f"{x.usage.total:,}", _money(x), task.title]
        for task, x in costs[:MOST_TASKS]
    ]
    blocks: list[Cell | Table] = [headed(headings, rows)]
    if len(costs) > MOST_TASKS:
        blocks.append(say("{count} older ones are in --json.", count=len(costs) - MOST_TASKS))
    blocks += ["", *page(every)]
    if (ratio := _ratio(every.usage.tokens)) is not None:
        blocks.append(say("Output per input token: {ratio}", ratio=f"{ratio:.3f}"))
    return blocks


def _origin(price: Price) -> Text:
    model, source = price.model, price.source or "config.toml"
    if not price.dated:
        return say("{model}: {source}", model=model, source=source)
    day = str(price.effective_from)
    return say("{model}: {source}, from {day}", model=model, source=source, day=day)


def _line_data(line: Line) -> dict[str, Any]:
    price, amount = line.price, line.amount
    return {
        "provider": line.used.provider,
        "model": line.used.model,
        "calls": line.used.calls,
        "tokens": line.used.tokens,
        "amount": None if amount is None else float(amount),
        "currency": price.currency if price else None,
        "source": price.source if price else None,
        "effective_from": price.effective_from if price and price.dated else None,
    }


def _figures(cost: Cost) -> list[Cell]:
    usage, tokens = cost.usage, cost.usage.tokens
    counts = usage.calls, tokens.input, tokens.output, tokens.cache_read, tokens.cache_write
    return [*(f"{count:,}" for count in counts), _money(cost)]


def _money(cost: Cost) -> Text:
    amounts = " + ".join(f"{amount:.6f} {currency}" for currency, amount in cost.amounts.items())
    if amounts and cost.unpriced:
        return say("at least {amount}", amount=amounts)
    return verbatim(amounts or "-")


def _ratio(tokens: Tokens) -> float | None:
    """Cached input is input too."""
    read = tokens.input + tokens.cache_read + tokens.cache_write
    return tokens.output / read if read else None


def _feedback(cost: Cost) -> Page:
    if not (cost.positive or cost.negative):
        return []
    return [say("Messages rated: {up} up, {down} down", up=cost.positive, down=cost.negative)]
