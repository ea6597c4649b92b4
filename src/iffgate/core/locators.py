"""Finds files that reports name in a language's own way. An ecosystem's `locations` module defines one `Locator`."""

from typing import Protocol

from iffgate.core import ecosystems
from iffgate.core.facts.change import Snapshot


class Locator(Protocol):
    """Each method returns None for a name that is not of its language, or that the tree does not hold."""

    def file_of(self, group: str, name: str, reported_file: str | None) -> str | None:
        """Returns the file that holds the test `group::name`. `reported_file` is the one that the report gives."""

    def path_of(self, import_path: str) -> str | None:
        """Returns the file or folder that a path which starts with a module's name stands for."""


def locators(tree: Snapshot) -> list[Locator]:
    """Returns each ecosystem's locator for this tree."""
    return [module.Locator(tree) for module in ecosystems.load_all("locations")]
