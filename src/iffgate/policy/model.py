"""The policy's `model` section."""

from dataclasses import dataclass

from iffgate.documents import Section


@dataclass(frozen=True)
class ModelPolicy(Section):
    """The optional model verifier."""

    name: str | None = None
    """The model, as PROVIDER:NAME."""
