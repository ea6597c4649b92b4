"""Finds the modules of a package without loading them, and without `pkgutil`, which is slow to start."""

import os
from collections.abc import Iterable


def public_modules(folders: Iterable[str]) -> list[str]:
    """Takes a package's `__path__`, and returns the names in order."""
    entries = (entry for folder in folders for entry in os.scandir(folder) if entry.name[0].isalpha())
    modules = (each for each in entries if each.name.endswith(".py") or os.access(f"{each.path}/__init__.py", os.F_OK))
    return sorted(module.name.removesuffix(".py") for module in modules)
