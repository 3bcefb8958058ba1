"""Tokens before and after: as recorded, with their cost, or else estimated."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import product
from operator import add
from typing import Any, NamedTuple

BYTES_A_TOKEN = 4


class Usage(NamedTuple):
    input: int
    output: int
    cache_read: int = 0
    # The counts as the provider gave them, and how genai-prices reads those.
    reported: Any = None
    read_as: tuple[str, str, str] | None = None


class Spent(NamedTuple):
    usage: Usage
    model: str
    url: str


@dataclass(frozen=True)
class Tokens:
    old_input: int = 0
    new_input: int = 0
    old_output: int = 0
    new_output: int = 0
    # In US dollars. A request counts only if the models of both its sides have a price.
    old_cost: float = 0
    new_cost: float = 0
    unpriced: int = 0
    # For prompts with no recorded usage.
    old_estimate: int = 0
    new_estimate: int = 0

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(*map(add, vars(self).values(), vars(other).values()))

    @property
    def is_recorded(self) -> bool:
        return bool(self.old_input or self.new_input)


def recorded(old: Spent | None, new: Spent | None) -> Tokens:
    """For one request. None is a side that did not send it."""
    before, now = (side.usage if side else Usage(0, 0) for side in (old, new))
    counts = (before.input, now.input, before.output, now.output)
    old_cost, new_cost = (cost_of(side) if side else 0 for side in (old, new))
    if old_cost is None or new_cost is None:
        return Tokens(*counts, unpriced=1)
    return Tokens(*counts, old_cost, new_cost)


def estimate(texts: Iterable[str]) -> int:
    size = sum(len(text.encode("utf-8", "replace")) for text in texts)
    return round(size / BYTES_A_TOKEN)


def cost_of(spent: Spent) -> float | None:
    """From the prices that genai-prices ships with. Nothing is fetched."""
    try:
        import genai_prices  # Slow to import, and prompt fixtures never need it.
    except ModuleNotFoundError:
        return None  # The base install leaves it out: it would put pydantic 2 into users' tests.

    # Some prices depend on the hour, and both sides should get the same.
    noon = datetime.now(UTC).replace(hour=12, minute=0)
    # If the details make no sense, the totals still have a price. A gateway's URL is in no price
    # list, so the model's name is also tried alone.
    for read_as, url in product((spent.usage.read_as, None), (spent.url, None)):
        with suppress(LookupError, ValueError, ArithmeticError):
            usage = genai_prices.Usage(cache_read_tokens=spent.usage.cache_read)
            if read_as:
                provider, api, key = read_as
                usage = genai_prices.extract_usage(
                    {key: spent.usage.reported}, provider_id=provider, api_flavor=api
                ).usage
            # APIs that copy another's format do not all add up in its way.
            usage.input_tokens, usage.output_tokens = spent.usage.input, spent.usage.output
            price = genai_prices.calc_price(
                usage, spent.model, provider_api_url=url, genai_request_timestamp=noon
            )
            return float(price.total_price)
    return None
