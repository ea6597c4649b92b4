"""The registry of ecosystems. It loads each part of `iffgate.ecosystems.NAME` only when that part is needed.

The parts are `conventions` (plain data), `syntax` (the grammar, and what tests look like), `tools` (the checkers and
their options), `tasks` (task runners) and `commands` (how to run the tools). Only `conventions` must exist.
"""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from iffgate.core.conventions import Conventions

NAMES = ("python", "javascript", "go", "jvm", "rust")


@cache
def load(name: str, part: str) -> ModuleType | None:
    """Returns one part of one ecosystem, or None if the ecosystem has no such part."""
    module = f"iffgate.ecosystems.{name}.{part}"
    return import_module(module) if find_spec(module) else None


def load_all(part: str) -> list[ModuleType]:
    """Returns this part of every ecosystem that has it."""
    return [module for name in NAMES if (module := load(name, part))]


@cache
def all_conventions() -> Mapping[str, Conventions]:
    """Returns each ecosystem's conventions by its name."""
    return {name: import_module(f"iffgate.ecosystems.{name}.conventions").CONVENTIONS for name in NAMES}


def ecosystem_of(path: str) -> str | None:
    """Returns the name of the ecosystem whose grammar reads this file."""
    return _names_by_suffix().get(path.rpartition(".")[2])


def is_readable(path: str) -> bool:
    """Tells whether some ecosystem has a grammar for this file."""
    return ecosystem_of(path) is not None


@cache
def _names_by_suffix() -> Mapping[str, str]:
    return {suffix: name for name, conventions in all_conventions().items() for suffix in conventions.suffixes}
