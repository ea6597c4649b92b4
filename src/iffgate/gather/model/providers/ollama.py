"""Ollama's own API. Unlike its OpenAI route, this one can set the window and refuse to truncate."""

from typing import Any

from pydantic import BaseModel, NonNegativeInt

from iffgate.gather.model.call import CUT_OFF, ONLY_THINKING, Model, Prompt, Reply
from iffgate.gather.model.providers._http import post


class _Message(BaseModel):
    content: str | None = None
    thinking: str | None = None


class _Chat(BaseModel):
    message: _Message
    done: bool
    done_reason: str | None = None
    prompt_eval_count: NonNegativeInt | None = None
    eval_count: NonNegativeInt | None = None


def send(model: Model, prompt: Prompt, max_tokens: int) -> Reply:
    body = {
        "model": model.name,
        "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
        "format": prompt.schema,
        "stream": True,
        # Thinking is on unless it is refused, and would use up a small window's reply. gpt-oss cannot do without.
        "think": "low" if "gpt-oss" in model.name else False,
        "truncate": False,
        "shift": False,
        "options": {"num_ctx": model.window, "num_predict": max_tokens, "temperature": 0, "seed": 0},
    }
    chat = post(model, model.url.removesuffix("/v1").removesuffix("/api") + "/api/chat", body, _Chat, _joined)
    text = chat.message.content or ""
    flaw = "" if chat.done and chat.done_reason == "stop" else CUT_OFF
    if not text.strip() and chat.message.thinking:
        flaw = flaw or ONLY_THINKING
    return Reply(text, chat.prompt_eval_count or 0, chat.eval_count or 0, flaw)


def _joined(chunks: list[Any]) -> object:
    """The last chunk has the counts. Raises LookupError if the stream ends before it."""
    pieces = [chunk.get("message") or {} for chunk in chunks]
    message = {field: "".join(piece.get(field) or "" for piece in pieces) for field in _Message.model_fields}
    return [chunk for chunk in chunks if chunk.get("done")][-1] | {"message": message}
