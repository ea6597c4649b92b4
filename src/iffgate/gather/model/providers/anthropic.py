"""Anthropic's Messages API."""

from typing import Any

from pydantic import BaseModel, NonNegativeInt

from iffgate.gather.model.call import CUT_OFF, ONLY_THINKING, REFUSED, TOO_LONG, Model, Prompt, Reply
from iffgate.gather.model.providers._http import post
from iffgate.util.text import quoted

API_VERSION = "2026-10-21"  # it refuses `temperature`

_FLAWS = {"end_turn": "", "max_tokens": CUT_OFF, "refusal": REFUSED, "model_context_window_exceeded": TOO_LONG}


class _Block(BaseModel):
    type: str
    text: str = ""


class Usage(BaseModel):
    input_tokens: NonNegativeInt
    output_tokens: NonNegativeInt
    cache_creation_input_tokens: NonNegativeInt | None = None
    cache_read_input_tokens: NonNegativeInt | None = None

    @property
    def tokens_in(self) -> int:
        return self.input_tokens + (self.cache_creation_input_tokens or 0) + (self.cache_read_input_tokens or 0)


class _Message(BaseModel):
    content: list[_Block]
    stop_reason: str
    usage: Usage


def send(model: Model, prompt: Prompt, max_tokens: int) -> Reply:
    body = {
        "model": model.name,
        "max_tokens": max_tokens,
        "system": prompt.system,
        "messages": [{"role": "user", "content": prompt.user}],
        "output_config": {"format": {"type": "json_schema", "schema": prompt.schema}},
        "stream": True,
    }
    url = model.url.removesuffix("/v1") + "/v1/messages"
    message = post(model, url, body, _Message, _joined, {"anthropic-version": API_VERSION})
    text = "".join(block.text for block in message.content if block.type == "text")
    flaw = _FLAWS.get(message.stop_reason, f"the model stopped with {quoted(message.stop_reason)}")
    if not text.strip() and any(block.type.endswith("thinking") for block in message.content):
        flaw = flaw or ONLY_THINKING
    usage = message.usage
    return Reply(text, usage.tokens_in, usage.output_tokens, flaw, cache_writes=usage.cache_creation_input_tokens or 0)


def _joined(events: list[Any]) -> object:
    """Raises LookupError if the stream ends early."""
    last = {event["type"]: event for event in events}
    start, end = last["message_start"]["message"], last["message_delta"]
    blocks = [{"type": event["content_block"]["type"]} for event in events if event["type"] == "content_block_start"]
    text = "".join(event["delta"].get("text", "") for event in events if event["type"] == "content_block_delta")
    final_counts = {name: number for name, number in end["usage"].items() if number is not None}
    return {
        "content": [*blocks, {"type": "text", "text": text}],
        "stop_reason": end["delta"]["stop_reason"],
        "usage": start["usage"] | final_counts,
    }
