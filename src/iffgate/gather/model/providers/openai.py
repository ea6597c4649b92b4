"""OpenAI's Chat Completions API, which many other servers speak too."""

import re
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, NonNegativeInt

from iffgate.gather.model.call import CUT_OFF, ONLY_THINKING, REFUSED, Model, Prompt, Reply
from iffgate.gather.model.providers._http import post
from iffgate.util.text import quoted

_FLAWS = {"stop": "", "length": CUT_OFF, "content_filter": REFUSED}


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    # Where other servers put a model's thinking.
    reasoning: object = None
    reasoning_content: object = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str


class _PromptDetails(BaseModel):
    cache_write_tokens: NonNegativeInt | None = None


class _Usage(BaseModel):
    prompt_tokens_details: _PromptDetails | None = None
    prompt_tokens: NonNegativeInt = 0
    completion_tokens: NonNegativeInt = 0


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def send(model: Model, prompt: Prompt, max_tokens: int) -> Reply:
    body = {
        "model": model.name,
        _limit_name(model): max_tokens,
        "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "review", "schema": prompt.schema, "strict": True},
        },
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    base = model.url.removesuffix("/chat/completions") if urlsplit(model.url).path else model.url + "/v1"
    completion = post(model, base + "/chat/completions", body, _Completion, _joined)
    choice, usage = completion.choices[0], completion.usage or _Usage()
    message, text = choice.message, choice.message.content or ""
    flaw = _FLAWS.get(choice.finish_reason, f"the model stopped with {quoted(choice.finish_reason)}")
    if message.refusal:
        flaw = REFUSED
    elif not text.strip() and (message.reasoning or message.reasoning_content):
        flaw = flaw or ONLY_THINKING
    cache_writes = (usage.prompt_tokens_details or _PromptDetails()).cache_write_tokens or 0
    return Reply(text, usage.prompt_tokens, usage.completion_tokens, flaw, cache_writes=cache_writes)


def _joined(chunks: list[Any]) -> object:
    """Raises LookupError if the stream ends early."""
    choices = [choice for chunk in chunks for choice in chunk.get("choices") or ()]
    deltas = [choice.get("delta") or {} for choice in choices]
    message = {field: "".join(str(delta.get(field) or "") for delta in deltas) for field in _Message.model_fields}
    reasons = [choice["finish_reason"] for choice in choices if choice.get("finish_reason")]
    usage = next((chunk["usage"] for chunk in reversed(chunks) if chunk.get("usage")), None)
    return {"choices": [{"message": message, "finish_reason": reasons[-1]}], "usage": usage}


def _limit_name(model: Model) -> str:
    """OpenAI's newer models refuse the old name. Other servers, Ollama for one, ignore the new name."""
    by_openai = re.match(r"gpt-(?!oss)|o\d", model.name) or re.search(r"api\.openai\.com|\.azure\.com", model.url)
    return "max_completion_tokens" if by_openai else "max_tokens"
