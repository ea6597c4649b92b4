"""Finds the formats of one syntax: each is a module in that syntax's package."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

from iffgate.core.facts.reports import ReportKind
from iffgate.gather.reports.errors import Unreadable
from iffgate.util.modules import public_modules

_MOST_COMMON = ("junit", "cobertura", "eslint", "ruff")


def formats_in(package: str) -> Iterator[Any]:
    """Loads the formats one by one, the most common first, so that a search which ends early loads few."""
    return (import_module(f"{package}.{name}") for name in _names_in(package))


@cache
def _names_in(package: str) -> Sequence[str]:
    names = public_modules(import_module(package).__path__)
    return sorted(names, key=lambda name: (name not in _MOST_COMMON, name))


@contextmanager
def reading(kind: ReportKind) -> Iterator[None]:
    """Marks an error with the kind of report that was being read."""
    try:
        yield
    except Unreadable as error:
        error.kind = kind
        raise
