"""The registry of ecosystems. It loads each part of `iffgate.ecosystems.NAME` only when that part is needed.

CONTRIBUTING.md lists the parts. Only `conventions` must exist.
"""

from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from iffgate.core.conventions import Conventions

NAMES = (
    "python",
    "javascript",
    "go",
    "jvm",
    "rust",
    "ruby",
    "dotnet",
    "other",
)
_UNKNOWN = Conventions()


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


def conventions_of(path: str) -> Conventions:
    """Returns the conventions that hold for a file of code. For any other file, they are all empty."""
    name = family_of(path)
    return all_conventions()[name] if name else _UNKNOWN


def joined(pattern_of: Callable[[Conventions], str]) -> str:
    """Returns one pattern that matches whatever this pattern of any ecosystem matches."""
    return "|".join(f"(?:{pattern})" for pattern in map(pattern_of, all_conventions().values()) if pattern)


def ecosystem_of(path: str) -> str | None:
    """Returns the name of the ecosystem whose grammar reads this file."""
    return family_of(path) if _suffix(path) in conventions_of(path).suffixes else None


def family_of(path: str) -> str | None:
    """Returns the name of the ecosystem that a file of code belongs to, whether or not a grammar reads it."""
    return _names_by_suffix().get(_suffix(path))


def is_readable(path: str) -> bool:
    """Tells whether some ecosystem has a grammar for this file."""
    return ecosystem_of(path) is not None


def _suffix(path: str) -> str:
    _, dot, suffix = path.rpartition(".")
    return suffix if dot else ""


@cache
def _names_by_suffix() -> Mapping[str, str]:
    return {
        suffix: name
        for name, conventions in all_conventions().items()
        for suffix in (*conventions.suffixes, *conventions.other_suffixes)
    }
