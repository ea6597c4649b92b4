"""Finds the formats of one syntax: each is a module in that syntax's package."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from iffgate.core.facts.reports import ReportKind
from iffgate.gather.reports.errors import Unreadable


@cache
def formats_in(package: str) -> Sequence[Any]:
    names = sorted(module.name for module in iter_modules(import_module(package).__path__))
    return [import_module(f"{package}.{name}") for name in names if not name.startswith("_")]


@contextmanager
def reading(kind: ReportKind) -> Iterator[None]:
    """Marks an error with the kind of report that was being read."""
    try:
        yield
    except Unreadable as error:
        error.kind = kind
        raise
