"""A pytest plug-in that asks for a JUnit report and a whole run, and selects within what the project collects."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from iffgate_run import Request, hidden_from_tests, is_asked  # type: ignore[import-not-found]


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> None:
    """A selection needs no coverage, and a few tests are not worth starting workers for."""
    if not is_asked():
        return
    request, options = Request(), early_config.known_args_namespace
    if (request.files or request.names) and getattr(options, "cov_source", None):
        options.no_cov = True
    if request.names and getattr(options, "numprocesses", None) and "--" not in args:
        args.append("-n0")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    if not is_asked():
        return
    request = Request()
    config.option.xmlpath = str(request.new_report())
    config.option.continue_on_collection_errors = True
    config.option.maxfail = 0
    config.pluginmanager.register(_Selector(request))
    if hasattr(pytest, "version_tuple"):  # Before pytest 7 the hook had other arguments.
        config.pluginmanager.register(_SkipOtherFiles(request))


class _SkipOtherFiles:
    def __init__(self, request: Request) -> None:
        self._request = request

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return None if collection_path.name == "__init__.py" or self._request.wants_file(collection_path) else True


class _Selector:
    def __init__(self, request: Request) -> None:
        self._request = request

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        wants_file, wants_name = self._request.wants_file, self._request.wants_name
        items[:] = [item for item in items if wants_file(Path(item.fspath)) and wants_name(item.name)]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self) -> Iterator[None]:
        with hidden_from_tests():
            yield
