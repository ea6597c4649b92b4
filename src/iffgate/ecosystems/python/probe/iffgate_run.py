"""What iffgate asks of a test run, which the plug-ins for pytest and unittest share."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PYTEST_OPTIONS = "-p iffgate_pytest -o junit_family=xunit1"  # As sitecustomize adds them.


class Request:
    """Where to report, and which tests to run."""

    def __init__(self) -> None:
        self._folder = Path(os.environ["IFFGATE_REPORTS"])
        self.files = [Path(file) for file in os.environ.get("IFFGATE_FILES", "").splitlines()]
        self.names = os.environ.get("IFFGATE_NAMES", "").splitlines()
        self.lists_others = bool(os.environ.get("IFFGATE_LIST_OTHERS"))
        self.needs_coverage = bool(os.environ.get("IFFGATE_COVERAGE"))

    def new_report(self) -> Path:
        """Returns a name of its own for each run, since one script may start several."""
        number = len(list(self._folder.glob("report-*.xml")))
        return self._folder / f"report-{number}-{os.getpid()}.xml"

    def wants_file(self, path: Path) -> bool:
        """Tells whether a file is selected, or a folder may hold one that is."""
        return not self.files or any(path == f or path in f.parents or f in path.parents for f in self.files)

    def wants_name(self, name: str) -> bool:
        return not self.names or name.partition("[")[0] in self.names


def is_asked() -> bool:
    return "IFFGATE_REPORTS" in os.environ


@contextmanager
def hidden_from_tests() -> Iterator[None]:
    """A test may start a test run of its own, which often fails on purpose. That one must not report."""
    saved = {name: os.environ.pop(name) for name in ("IFFGATE_REPORTS", "PYTEST_ADDOPTS") if name in os.environ}
    if options := saved.get("PYTEST_ADDOPTS", "").replace(PYTEST_OPTIONS, "").strip():
        os.environ["PYTEST_ADDOPTS"] = options
    try:
        yield
    finally:
        os.environ.update(saved)
