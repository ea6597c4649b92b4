"""A pytest plugin that narrows a run to some files and test names, within what the project's own settings collect."""

from __future__ import annotations

from pathlib import Path
from typing import Any


def pytest_addoption(parser: Any) -> None:
    parser.addoption("--iffgate-file", action="append", default=[], type=Path)
    parser.addoption("--iffgate-name", action="append", default=[])


def _wanted(config: Any, path: Path) -> bool:
    files = [config.invocation_params.dir / file for file in config.option.iffgate_file]
    return not files or any(path == file or path in file.parents for file in files)


class _SkipOtherFiles:
    def pytest_ignore_collect(self, collection_path: Path, config: Any) -> bool | None:
        return None if collection_path.name == "__init__.py" or _wanted(config, collection_path) else True


def pytest_configure(config: Any) -> None:
    import pytest

    if hasattr(pytest, "version_tuple"):  # before pytest 7 the hook had other arguments
        config.pluginmanager.register(_SkipOtherFiles())


def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    names = config.option.iffgate_name
    items[:] = [
        item
        for item in items
        if _wanted(config, Path(item.fspath)) and (not names or item.name.partition("[")[0] in names)
    ]
