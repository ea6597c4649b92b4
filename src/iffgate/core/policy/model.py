"""The policy's `model` section. It holds no address: that is the caller's choice, since the key follows it."""

from collections.abc import Mapping
from dataclasses import field

from iffgate.util import globs
from iffgate.util.documents import Section
from iffgate.util.records import record
from iffgate.util.text import suggest

PROVIDERS = ("anthropic", "openai", "ollama", "command")
MIN_WINDOW = 2048
_CACHE_WRITE_SURCHARGE = 0.25


def split_model_name(text: str) -> tuple[str, str]:
    """The two halves of PROVIDER:NAME. Raises ValueError, with words that follow the setting's name."""
    provider, _, name = (part.strip() for part in text.partition(":"))
    if not name:
        raise ValueError(f"must be PROVIDER:NAME, where the provider is one of {', '.join(PROVIDERS)}")
    if provider not in PROVIDERS:
        raise ValueError(f"has the unknown provider {provider!r}{suggest(provider, PROVIDERS)}")
    return provider, name


@record
class Price(Section):
    """US dollars for a million tokens."""

    input: float
    output: float

    def __post_init__(self) -> None:
        if min(self.input, self.output) < 0:
            raise ValueError("a price cannot be negative")

    def of(self, tokens_in: int, tokens_out: int, cache_writes: int = 0) -> float:
        """Returns the cost in dollars. `cache_writes` are those of `tokens_in` that the provider put in its cache."""
        billed_in = tokens_in + cache_writes * _CACHE_WRITE_SURCHARGE
        return round((billed_in * self.input + tokens_out * self.output) / 1e6, 6)


@record
class StandingQuestion(Section):
    """A criterion that the model checks on every change to some paths."""

    ask: str
    """A statement that must hold, or a question whose answer must be yes."""
    paths: tuple[str, ...] = ()
    """It is asked when a change touches one of these. Without it, always."""

    def __post_init__(self) -> None:
        if not self.ask.strip():
            raise ValueError("ask cannot be empty")
        globs.validate(self.paths)


@record
class ModelPolicy(Section):
    """The optional model, which reviews a change and writes challenge tests."""

    name: str | None = None
    """The model, as PROVIDER:NAME."""
    stronger: str | None = None
    """A second model, asked once about whatever the first cannot tell."""
    questions: tuple[StandingQuestion, ...] = ()
    """Criteria to check beside the task's."""
    exclude: tuple[str, ...] = ()
    """Paths whose names and contents are never sent."""
    critic: bool = False
    """Also ask for suggestions. They are notes, and never block."""
    window: int | None = None
    """The model's context window in tokens. The default depends on the provider."""
    budget_tokens: int = 500_000
    """The most tokens, in and out, that one run may use."""
    timeout_seconds: float = 600
    """The time limit of one call, with its retries."""
    prices: Mapping[str, Price] = field(default_factory=dict)
    """Prices by PROVIDER:NAME, where the built-in list has none or is out of date."""

    def __post_init__(self) -> None:
        named = [("name", self.name), ("stronger", self.stronger), *(("prices", name) for name in self.prices)]
        for key, name in named:
            try:
                if name is not None:
                    split_model_name(name)
            except ValueError as error:
                raise ValueError(f"{key} {error}") from None
        globs.validate(self.exclude)
        if self.window is not None and self.window < MIN_WINDOW:
            raise ValueError(f"window must be {MIN_WINDOW} tokens or more")
        if self.budget_tokens < 1:
            raise ValueError("budget-tokens must be 1 or more")
        if not 0 < self.timeout_seconds <= 86_400:
            raise ValueError("timeout-seconds must be more than 0, and at most a day")
