"""Replies kept on disk by model, prompt and content, so that a rerun costs nothing and says the same.

Whatever runs in a job can write to any folder, so the place proves nothing: each entry is signed.
The model's key signs it, since a change's tests do not hold that. Without a key, a secret in the
user's own folder does, but never in CI, where the tests could read it.
"""

import hmac
import json
import os
import secrets
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from iffgate.gather.model.call import Model, Prompt, Reply
from iffgate.util.files import cache_folder, write_whole
from iffgate.util.log import log

VERSION = 1

_MIN_SECRET = 20  # local servers take placeholders for keys, which anyone could guess
_MAX_ENTRY_BYTES = 32 << 20


class Cache:
    """Stores and finds one model's replies. It keeps nothing without a secret to sign with, and never raises."""

    def __init__(self, model: Model, repository: Path) -> None:
        self._model = model
        self._folder = cache_folder("replies")
        self._secret = model.key.encode() if len(model.key) >= _MIN_SECRET else _users_secret(self._folder, repository)

    def get(self, prompt: Prompt, max_tokens: int) -> Reply | None:
        file = self._file(prompt, max_tokens)
        try:
            if not self._secret or not file.is_file() or file.stat().st_size > _MAX_ENTRY_BYTES:
                return None
            entry = json.loads(file.read_bytes())
            if entry["version"] == VERSION and hmac.compare_digest(
                entry["signature"], self._sign(file, entry["reply"])
            ):
                return Reply(**entry["reply"])
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            pass
        log.warning("ignored %s, which was not signed with this key", file)
        return None

    def put(self, prompt: Prompt, max_tokens: int, reply: Reply) -> None:
        if not self._secret:
            return
        file, data = self._file(prompt, max_tokens), asdict(reply)
        try:
            entry = {"version": VERSION, "reply": data, "signature": self._sign(file, data)}
            write_whole(file, json.dumps(entry).encode(), private=True)
        except OSError as error:
            log.warning("the model's reply was not cached in %s: %s", self._folder, error.strerror)

    def _file(self, prompt: Prompt, max_tokens: int) -> Path:
        model = self._model
        call = [model.provider, model.name, model.url, model.window, max_tokens, asdict(prompt)]
        return self._folder / f"{sha256(json.dumps(call).encode()).hexdigest()}.json"

    def _sign(self, file: Path, reply: object) -> str:
        """Signs the file's name with the reply. Otherwise a pass on one change could be copied to another."""
        message = json.dumps(["iffgate reply", file.name, reply], sort_keys=True)
        return hmac.new(self._secret, message.encode(), sha256).hexdigest()


def _users_secret(folder: Path, repository: Path) -> bytes:
    """Returns the user's signing secret, which it makes on first use. Empty where a change's tests could read it."""
    in_ci = os.environ.get("CI") or os.environ.get("GITHUB_ACTIONS")
    if in_ci or not folder.is_absolute() or folder.resolve().is_relative_to(repository.resolve()):
        return b""
    file = folder.parent / "secret"
    try:
        if not file.exists():
            write_whole(file, secrets.token_hex(32).encode(), private=True)
        return file.read_bytes()
    except OSError as error:
        log.warning("the model's replies are not cached in %s: %s", folder, error.strerror)
        return b""
