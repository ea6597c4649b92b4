"""A pytest plug-in that asks for a JUnit report and a whole run, and selects within what the project collects."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from iffgate_run import Request, hidden_from_tests, is_asked  # type: ignore[import-not-found]


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> None:
    """Most runs need no coverage, and a few tests are not worth starting workers for."""
    if not is_asked():
        return
    request, options = Request(), early_config.known_args_namespace
    if not request.needs_coverage and getattr(options, "cov_source", None):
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
        items[:] = [item for item in items if self._request.wants_file(Path(item.fspath))]
        if not self._request.lists_others:
            items[:] = [item for item in items if self._request.wants_name(item.name)]
        for item in items:
            if not self._request.wants_name(item.name):
                item.add_marker(pytest.mark.skip(reason="not selected"))

    def pytest_collection_finish(self, session: Any) -> None:
        """For its own style of traceback pytest parses each frame's file, which takes longer than most tests."""
        if self._request.names or self._request.files:
            session.config.option.tbstyle = "native"

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self) -> Iterator[None]:
        with hidden_from_tests():
            yield
