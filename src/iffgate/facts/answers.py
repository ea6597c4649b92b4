"""What the model answered."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ModelFacts:
    pass
