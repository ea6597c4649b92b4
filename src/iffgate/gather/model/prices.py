"""List prices, to show what a call cost. The policy's `model.prices` adds to them and overrides them."""

import re
from collections.abc import Mapping

from iffgate.core.policy.model import Price

# As of November 2026, checked against the data of the genai-prices package, 0.2.3.
LIST_PRICES: Mapping[str, Price] = {
    "anthropic:claude-fable-5-2": Price(8, 40),
    "anthropic:claude-opus-5-5": Price(4, 20),
    "anthropic:claude-opus-5": Price(5, 25),
    "anthropic:claude-sonnet-5-5": Price(2, 10),
    "anthropic:claude-sonnet-5": Price(2, 10),
    "anthropic:claude-sonnet-4-6": Price(3, 15),
    "anthropic:claude-haiku-5-5": Price(0.1, 0.5),
    "anthropic:claude-haiku-4-5": Price(1, 5),
    "openai:gpt-6.3-astra": Price(8, 40),
    "openai:gpt-6.2-sol": Price(2, 10),
    "openai:gpt-6.1-terra": Price(1, 5),
    "openai:gpt-6-luna": Price(0.1, 0.5),
    "openai:gpt-5.4-mini": Price(0.75, 4.5),
    "openai:gpt-5": Price(1.25, 10),
    "openai:gpt-5-mini": Price(0.25, 2),
}
# A longer prompt than this is billed at a higher rate, which the list does not hold.
_FLAT_RATE_UP_TO = {"anthropic:claude-haiku-5-5": 100_000, "openai:gpt-6": 272_000}


def price_of(model: str, overrides: Mapping[str, Price] | None = None, prompt_tokens: int = 0) -> Price | None:
    """The price of PROVIDER:NAME, or of the model that it is a dated snapshot of; None where it is not known."""
    undated = re.sub(r"-\d{4}-?\d\d-?\d\d$", "", model)
    if overrides and (price := overrides.get(model) or overrides.get(undated)):
        return price
    if any(undated.startswith(start) and prompt_tokens > most for start, most in _FLAT_RATE_UP_TO.items()):
        return None
    return LIST_PRICES.get(undated)
