"""List prices, to show what a call cost. The policy's `model.prices` adds to them and overrides them."""

import re
from collections.abc import Mapping

from iffgate.core.policy.model import Price

# As of December 2026, from the data of the genai-prices package, 0.4.0. Each price has the models that cost that.
_MODELS_BY_PRICE = {
    "anthropic": {
        Price(10, 50): ("claude-fable-5", "claude-fable-5-1"),
        Price(8, 40): ("claude-fable-5-2", "claude-mythos-5-2"),
        Price(5, 25): ("claude-opus-4-5", "claude-opus-4-6", "claude-opus-4-7", "claude-opus-4-8", "claude-opus-5"),
        Price(4, 20): ("claude-opus-5-5",),
        Price(3, 15): ("claude-sonnet-4-5", "claude-sonnet-4-6"),
        Price(2, 10): ("claude-sonnet-5", "claude-sonnet-5-5"),
        Price(1, 5): ("claude-haiku-4-5",),
        Price(0.1, 0.5): ("claude-haiku-5-5",),
    },
    "openai": {
        Price(30, 180): ("gpt-5.4-pro", "gpt-5.5-pro"),
        Price(10, 50): ("gpt-6-astra",),
        Price(8, 40): ("gpt-6.2-astra", "gpt-6.3-astra"),
        Price(5, 30): ("gpt-5.5", "gpt-5.6-sol"),
        Price(2.5, 15): ("gpt-5.4",),
        Price(1.75, 14): ("gpt-5.2", "gpt-5.3", "gpt-5.3-codex"),
        Price(2, 12): ("gpt-5.6-terra",),
        Price(2, 10): ("gpt-6-sol", "gpt-6.1-sol", "gpt-6.2-sol"),
        Price(1.25, 10): ("gpt-5", "gpt-5.1"),
        Price(1, 5): ("gpt-6.1-terra",),
        Price(0.75, 4.5): ("gpt-5.4-mini",),
        Price(0.25, 2): ("gpt-5-mini",),
        Price(0.2, 1.2): ("gpt-5.6-luna",),
        Price(0.1, 0.5): ("gpt-6-luna",),
    },
}
LIST_PRICES: Mapping[str, Price] = {
    f"{provider}:{name}": price
    for provider, models in _MODELS_BY_PRICE.items()
    for price, names in models.items()
    for name in names
}
# A longer prompt than this is billed at a higher rate, which the list does not hold.
_FLAT_RATE_UP_TO = {
    r"anthropic:claude-haiku-5-5": 100_000,
    r"anthropic:claude-sonnet-4-5": 200_000,
    r"openai:gpt-(6|5\.[456](?!-mini))": 272_000,
}


def price_of(model: str, overrides: Mapping[str, Price] | None = None, prompt_tokens: int = 0) -> Price | None:
    """Returns the price of PROVIDER:NAME, or of the model that it is a dated snapshot of. None if unknown."""
    undated = re.sub(r"-\d{4}-?\d\d-?\d\d$", "", model)
    if overrides and (price := overrides.get(model) or overrides.get(undated)):
        return price
    if any(re.match(models, undated) and prompt_tokens > most for models, most in _FLAT_RATE_UP_TO.items()):
        return None
    return LIST_PRICES.get(undated)
