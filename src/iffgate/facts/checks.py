"""What a test does: its checks, its table of cases, and what keeps it from running."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Body:
    pass
