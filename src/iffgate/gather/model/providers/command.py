"""Any program that reads a prompt on standard input and prints the reply, such as a coding agent's own CLI."""

import json
import os
import shlex
import tempfile
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, NonNegativeFloat, ValidationError

from iffgate.gather.model.call import CUT_OFF, Model, NoReply, Prompt, Reply, timed_out
from iffgate.gather.model.providers.anthropic import Usage
from iffgate.gather.model.redact import redact, without_key
from iffgate.util.process import run, scrubbed_environment
from iffgate.util.text import quoted

_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY")


class _Envelope(BaseModel):
    """What `claude -p --output-format json` prints."""

    type: Literal["result"]
    is_error: bool
    result: str = ""
    usage: Usage
    total_cost_usd: NonNegativeFloat | None = None


def send(model: Model, prompt: Prompt, max_tokens: int) -> Reply:
    """It runs in an empty folder, so an agent finds no commit message or instruction file to read.

    A program cannot be held to `max_tokens`; the budget counts what it used.
    """
    text = f"{prompt.system}\n\nThe reply's JSON Schema: {json.dumps(prompt.schema)}\n\n{prompt.user}\n"
    keys = {name: os.environ[name] for name in _KEYS if name in os.environ}
    kept = {k: v for k, v in scrubbed_environment().items() if not k.startswith("GITHUB_") and not k.endswith("PWD")}
    with tempfile.TemporaryDirectory(prefix="iffgate-", ignore_cleanup_errors=True) as folder:
        done = run(
            shlex.split(model.name),
            Path(folder),
            seconds=model.timeout,
            stdin=text.encode(errors="replace"),
            environment=kept | keys,
            merge_errors=False,
        )
    if done.exit_code is None:
        raise NoReply(timed_out(model) if done.timed_out else done.problem)
    output, errors = done.output, done.errors
    for key in keys.values():
        output, errors = without_key(output, key), without_key(errors, key)
    if done.exit_code:
        last_words = redact((errors.strip() or output.strip()).rpartition("\n")[2])
        cause = f"the model's command exited with {done.exit_code}"
        raise NoReply(f"{cause}: {quoted(last_words, 200)}" if last_words else cause)
    try:
        envelope = _Envelope.model_validate_json(output)
    except ValidationError:
        return Reply(output, flaw=CUT_OFF if done.cut else "")
    if envelope.is_error:
        raise NoReply(f"the model's command failed: {quoted(redact(envelope.result), 200)}")
    usage, cache_writes = envelope.usage, envelope.usage.cache_creation_input_tokens or 0
    return Reply(envelope.result, usage.tokens_in, usage.output_tokens, "", envelope.total_cost_usd, cache_writes)
