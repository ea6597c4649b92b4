"""What the changed code says, in terms that hold for every language."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CodeFacts:
    pass
