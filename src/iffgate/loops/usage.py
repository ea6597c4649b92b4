"""Reads what Claude Code and Codex print about a run: tokens, cost, the last message, and whether it ended well."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from iffgate.core.policy.model import Price
from iffgate.util.text import one_line

CACHED_SHARE_OF_PRICE = 0.1

Event = dict[str, Any]


@dataclass(frozen=True)
class Usage:
    fresh: int = 0
    cached: int = 0
    """Input that was read from the provider's cache."""
    output: int = 0
    usd: float | None = None
    message: str | None = None
    error: str = ""
    out_of_budget: bool = False
    cache_writes: int = 0
    """Input that was written to the provider's cache, which costs more than other input."""
    denied_tools: tuple[str, ...] = ()

    @property
    def tokens(self) -> int:
        return self.fresh + self.cached + self.cache_writes + self.output

    def cost(self, price: Price) -> float:
        if self.usd is not None:
            return self.usd
        read = self.fresh + self.cache_writes + round(self.cached * CACHED_SHARE_OF_PRICE)
        return price.of(read, self.output, self.cache_writes)


def read_usage(output: str) -> Usage:
    """Any maker may print either format. Whatever else it prints counts for nothing."""
    usage = Usage()
    for event in _events(output):
        kind, item = event.get("type"), _part(event, "item")
        if kind == "result" or (kind is None and ("total_cost_usd" in event or "usage" in event)):
            usage = _claude_result(event)  # its figures are running totals
        elif kind == "turn.completed":
            usage = _with_codex_turn(usage, _part(event, "usage"))
        elif kind == "turn.failed":
            usage = replace(usage, error=str(_part(event, "error").get("message") or "its turn failed"))
        elif kind == "item.completed" and item.get("type") == "agent_message":
            usage = replace(usage, message=str(item.get("text", "")))
    return usage


def _events(output: str) -> Iterator[Event]:
    """One JSON document, a list of them, or one a line."""
    whole = _parsed(output)
    for value in map(_parsed, output.split("\n")) if whole is None else [whole]:
        yield from (event for event in (value if isinstance(value, list) else [value]) if isinstance(event, dict))


def _parsed(text: str) -> object:
    try:
        return json.loads(text) if text.lstrip().startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


def _claude_result(event: Event) -> Usage:
    # `modelUsage` covers subagents too; `usage` only the main loop.
    models = [model for model in _part(event, "modelUsage").values() if isinstance(model, dict)]
    main = [] if models else [_part(event, "usage")]

    def total(in_model: str, in_main: str) -> int:
        return int(sum(_number(model, in_model) for model in models) + sum(_number(part, in_main) for part in main))

    subtype, message = str(event.get("subtype", "success")), event.get("result")
    failed = event.get("is_error") is True or subtype.startswith("error")
    cause = "; ".join(map(str, _items(event, "errors")))
    denials = [denial for denial in _items(event, "permission_denials") if isinstance(denial, dict)]
    return Usage(
        fresh=total("inputTokens", "input_tokens"),
        cache_writes=total("cacheCreationInputTokens", "cache_creation_input_tokens"),
        cached=total("cacheReadInputTokens", "cache_read_input_tokens"),
        output=total("outputTokens", "output_tokens"),
        usd=_number(event, "total_cost_usd") if "total_cost_usd" in event else None,
        message=message if isinstance(message, str) else None,
        error=str(cause or message or subtype) if failed else "",
        out_of_budget=subtype == "error_max_budget_usd",
        denied_tools=tuple(sorted({one_line(str(denial.get("tool_name")), 40) for denial in denials})),
    )


def _with_codex_turn(usage: Usage, turn: Event) -> Usage:
    """Here cached tokens are a part of the input, and reasoning tokens of the output."""
    read = int(_number(turn, "input_tokens"))
    cached = min(int(_number(turn, "cached_input_tokens")), read)
    output = usage.output + int(_number(turn, "output_tokens"))
    return replace(usage, fresh=usage.fresh + read - cached, cached=usage.cached + cached, output=output)


def _part(event: Event, key: str) -> Event:
    return part if isinstance(part := event.get(key), dict) else {}


def _items(event: Event, key: str) -> list[Any]:
    return items if isinstance(items := event.get(key), list) else []


def _number(event: Event, key: str) -> float:
    """No figure can give budget back."""
    value = event.get(key)
    return min(value, 10**15) if isinstance(value, int | float) and 0 < value < math.inf else 0
