"""What the doctor says of one thing."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Diagnosis:
    level: Literal["ok", "advice", "problem"]
    """A problem keeps the gate from working; advice closes a gap or saves a false alarm."""
    found: str
    fix: str = ""


def ok(found: str) -> Diagnosis:
    return Diagnosis("ok", found)


def advice(found: str, fix: str) -> Diagnosis:
    return Diagnosis("advice", found, fix)


def problem(found: str, fix: str) -> Diagnosis:
    return Diagnosis("problem", found, fix)
