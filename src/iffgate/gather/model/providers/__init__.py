"""The providers. Each is a module with `send(model, prompt, max_tokens) -> Reply`, which raises NoReply.

This module decides where a call goes and which key goes with it. Only the caller and the caller's
environment choose an address; the policy, the task and the change never do.
"""

import os
import re
import shlex
import shutil
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit

from iffgate.core.policy.model import ModelPolicy, split_model_name
from iffgate.gather.model.call import Model, NoReply, Prompt, Reply
from iffgate.util.errors import UsageError
from iffgate.util.records import record


@record
class _Defaults:
    window: int
    url: str = ""
    url_variable: str = ""
    key_variable: str = ""


_DEFAULTS = {
    "anthropic": _Defaults(200_000, "https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
    "openai": _Defaults(128_000, "https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY"),
    "ollama": _Defaults(16_384, "http://127.0.0.1:11434", "OLLAMA_HOST", "OLLAMA_API_KEY"),
    "command": _Defaults(128_000),
}


def choose_models(
    policy: ModelPolicy, name: str | None, url: str | None, key: str | None
) -> tuple[Model, Model | None]:
    """Returns the model and the stronger one, if any. Address, key and window are for the first one's provider."""
    try:
        provider, model_name = split_model_name(name or policy.name or "")
    except ValueError as error:
        raise UsageError(f"--model {error}") from None
    first = _model(provider, model_name, url, key, policy, from_policy=not name)
    if not policy.stronger or split_model_name(policy.stronger) == (provider, model_name):
        return first, None
    stronger_provider, stronger_name = split_model_name(policy.stronger)
    if stronger_provider != provider:
        url, key, policy = None, None, replace(policy, window=None)
    return first, _model(stronger_provider, stronger_name, url, key, policy, from_policy=True)


def missing_key(model: Model) -> str:
    """Says which key the provider's own service needs, or returns "" if none is missing."""
    defaults = _DEFAULTS[model.provider]
    if not model.key and model.url == defaults.url and model.url.startswith("https:"):
        return f"there is no key for {model.provider}; set {defaults.key_variable}"
    return ""


def send(model: Model, prompt: Prompt, max_tokens: int) -> Reply:
    if missing := missing_key(model):
        raise NoReply(f"{missing}, or the Action's model-key")
    reply: Reply = import_module(f"{__name__}.{model.provider}").send(model, prompt, max_tokens)
    return reply


def _model(
    provider: str, name: str, url: str | None, key: str | None, policy: ModelPolicy, *, from_policy: bool
) -> Model:
    defaults = _DEFAULTS[provider]
    window, timeout = policy.window or defaults.window, policy.timeout_seconds
    if provider == "command":
        if url:
            raise UsageError("--model-url has no meaning for a command")
        return Model(provider, _located(name, from_policy), "", window, timeout)
    # An earlier step of a job can set variables, so a key that was handed over never follows one.
    if not url and not key:
        url = os.environ.get(defaults.url_variable, "").strip()
        if url and provider == "ollama" and "://" not in url:
            url = _ollama_address(url)
    key = (key or os.environ.get(defaults.key_variable, "")).strip()
    if not re.fullmatch("[!-~]*", key):
        raise UsageError(f"the key for {provider} holds a space, a line break or a character that is not ASCII")
    return Model(provider, name, _checked(url) if url else defaults.url, window, timeout, key)


def _ollama_address(host: str) -> str:
    """Returns the URL for an `OLLAMA_HOST` that has no scheme. Ollama's hosted service speaks only HTTPS."""
    host, slash, path = host.partition("/")
    if host.lower() in ("ollama.com", "ollama.com:443"):
        return "https://ollama.com"
    return f"http://{host}{'' if re.search(r':[0-9]+$', host) else ':11434'}{slash}{path}"


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise UsageError("the model's address must be an http or https URL, such as http://localhost:8080/v1")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise UsageError("the model's address cannot hold a user, a password or a query; pass the key by itself")
    return parts.geturl().rstrip("/")


def _located(command: str, from_policy: bool) -> str:
    """The command with its program's full path, since it will run in an empty folder."""
    try:
        program, *arguments = shlex.split(command)
    except ValueError as error:
        raise UsageError(f"the model's command cannot be read: {str(error).lower()}") from None
    if from_policy and os.environ.get("GITHUB_ACTIONS"):
        # A pull request picks its target branch, and so the policy; this job may hold secrets.
        raise UsageError("on GitHub Actions only the workflow can name a command as the model, not the policy")
    found = shutil.which(program)
    if found is None:
        raise UsageError(f"the model's command {program!r} was not found, or is not executable")
    if from_policy and not Path(found).is_absolute():
        raise UsageError(f"the policy's model {program!r} is a file that a change could edit; use one on PATH")
    return shlex.join([str(Path(found).absolute()), *arguments])
