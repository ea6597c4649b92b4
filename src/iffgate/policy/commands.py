"""The policy's `commands` section."""

from dataclasses import dataclass

from iffgate.documents import Section


@dataclass(frozen=True)
class Command(Section):
    """A named check."""
