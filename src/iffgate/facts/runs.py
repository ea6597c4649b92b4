"""What running the project's commands showed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RunFacts:
    pass
