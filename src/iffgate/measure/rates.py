"""A count out of a total, with the interval that says how far to trust it."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt
from typing import Any, Self

_Z = 1.959964  # 95%, two-sided


@dataclass(frozen=True)
class Rate:
    count: int
    total: int

    @classmethod
    def of(cls, outcomes: Iterable[bool]) -> Self:
        listed = list(outcomes)
        return cls(sum(listed), len(listed))

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% score interval, which also holds at a count of zero."""
        if not self.total:
            return 0.0, 1.0
        centre = self.count + _Z**2 / 2
        spread = _Z * sqrt(self.count * (self.total - self.count) / self.total + _Z**2 / 4)
        scale = self.total + _Z**2
        return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)

    def to_data(self) -> dict[str, Any]:
        return {"count": self.count, "total": self.total, "interval": [round(end, 4) for end in self.interval]}

    def __str__(self) -> str:
        if not self.total:
            return "0 of 0"
        low, high = self.interval
        return f"{self.count:,} of {self.total:,}, {self.count / self.total:.1%} ({low:.1%} to {high:.1%})"
