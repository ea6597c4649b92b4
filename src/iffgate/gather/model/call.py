"""One call to a model, in terms that every provider shares."""

import json
import re
from dataclasses import field
from pathlib import PurePath
from typing import Any

from iffgate.util.records import record

BYTES_PER_TOKEN = 3
"""Used to estimate a prompt's size. Most tokenizers get 3 to 4 from code, so this errs towards a prompt that fits."""

CUT_OFF = "the model's reply was cut off"
REFUSED = "the model refused to answer"
ONLY_THINKING = "the model's reply holds only thinking, and no answer"
TOO_LONG = "the prompt is too long for the model; set `model.window` to its real window"

_TEMPLATE_TOKENS = 300  # what a server adds around the messages
# A word, a number, a run of marks or of spaces: tokenizers cut text at least this finely.
_PIECE = r"(?:[^\w\n]|_)?[^\W\d_]+|\d{1,3}| ?(?:[^\s\w]|_)+\n*|\s+(?!\S)|\s+"


def size(text: str) -> int:
    """Returns the length of the text in bytes."""
    return len(text.encode(errors="replace"))


@record
class Model:
    provider: str
    name: str
    url: str
    window: int
    timeout: float
    key: str = field(default="", repr=False)

    @property
    def label(self) -> str:
        """The name to show. A command's arguments are left out, since they may hold a secret."""
        name = PurePath(self.name.split()[0].strip("'\"")).name if self.provider == "command" else self.name
        return f"{self.provider}:{name}"

    @property
    def reply_tokens(self) -> int:
        """The share of the window that is kept for the reply, thinking included."""
        return min(self.window // 4, 16_000)

    @property
    def prompt_bytes(self) -> int:
        return (self.window - self.reply_tokens) * BYTES_PER_TOKEN


@record
class Prompt:
    system: str
    user: str
    schema: dict[str, Any]

    @property
    def size(self) -> int:
        return size(self.system) + size(self.user)

    @property
    def likely_tokens(self) -> int:
        return self.size // BYTES_PER_TOKEN

    @property
    def most_tokens(self) -> int:
        """An upper bound: no token is shorter than a byte, and some servers put the schema in the prompt."""
        return self.size + len(json.dumps(self.schema)) + _TEMPLATE_TOKENS

    def was_truncated(self, counted: int) -> bool:
        """Tells whether a server that counted this many tokens must have dropped a part of the prompt."""
        # Windows are powers of two, and a server that cuts a prompt counts just that many tokens, or one fewer.
        filled_a_window = counted >= 2047 and (counted.bit_count() == 1 or (counted + 1).bit_count() == 1)
        pieces = sum(1 for _ in re.finditer(_PIECE, self.system + self.user))
        fewest_possible = min(pieces * 0.85, self.size / 4.5)
        return filled_a_window or 0 < counted < fewest_possible


@record
class Reply:
    text: str
    tokens_in: int = 0
    tokens_out: int = 0
    """Both are 0 where the provider did not count."""
    flaw: str = ""
    """Why the text cannot be used, such as that it was cut off."""
    cost_usd: float | None = None
    """What the provider itself says that the call cost."""
    cache_writes: int = 0
    """How many of `tokens_in` the provider wrote to its cache, at a higher price."""


class NoReply(Exception):
    """A call gave nothing usable. The message is the cause, fit to show."""


def timed_out(model: Model) -> str:
    return f"the model did not answer in {model.timeout:g} s, which is `model.timeout-seconds`"
