"""Makes a project's Python load the scratch tree's code, and records any that still came from elsewhere.
In a test run, it also loads the plug-ins that report for pytest and unittest.

Each Python that a command starts loads this from PYTHONPATH. That is the project's interpreter, not ours:
it has only the standard library to offer, and may be as old as 3.8.
"""

# ruff: noqa: PTH110, PTH118, PTH120, PTH123 - loading pathlib here would slow every process, and change what a test finds loaded
from __future__ import annotations

import atexit
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SCRATCH, RECORD = os.environ.get("IFFGATE_SCRATCH", ""), os.environ.get("IFFGATE_RECORD", "")
CHECKOUTS, ROOTS, CHANGED = (os.environ.get(f"IFFGATE_{key}", "").splitlines() for key in ("FROM", "ROOTS", "CHANGED"))
PYTEST_OPTIONS = "-p iffgate_pytest -o junit_family=xunit1"
HERE = os.path.dirname(__file__)
STANDARD_LIBRARY = os.path.dirname(os.__file__)


def inside(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path


def in_scratch(path: str) -> str:
    """Where a path in the checkout lies in the scratch tree. An environment kept in the checkout stays there."""
    if installed(path) or any(inside(path, folder) for folder in (SCRATCH, STANDARD_LIBRARY, HERE)):
        return path
    real = os.path.realpath(path)
    checkout = next((checkout for checkout in CHECKOUTS if inside(real, checkout)), None)
    prefix = os.path.realpath(sys.prefix)
    if checkout is None or (inside(real, prefix) and inside(prefix, checkout)):
        return path
    return SCRATCH + real[len(checkout) :]


class Redirect:
    """Stands before the import hooks of editable installs, which hold the checkout's paths."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(cls) + 1 :] if cls in sys.meta_path else []
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is None or not spec.has_location or not spec.origin:
            return spec
        if name == "unittest.suite" and "IFFGATE_REPORTS" in os.environ:
            report_unittest_runs(spec.loader)
        moved = in_scratch(spec.origin)
        if moved == spec.origin:
            return spec
        if not os.path.exists(moved):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        from importlib.util import spec_from_file_location

        return spec_from_file_location(name, moved)


def report_unittest_runs(loader: Any) -> None:
    """Waits until the program loads unittest: to load it here would slow every process, and change what tests see."""
    load = loader.exec_module

    def load_and_wrap(module: Any) -> None:
        load(module)
        from iffgate_unittest import install  # type: ignore[import-not-found]

        install(module.BaseTestSuite)

    loader.exec_module = load_and_wrap


def use_installed_bytecode(cache: str) -> None:
    """With a cache of its own, Python would pass over the compiled files that came with it and with its packages."""
    read = SourceFileLoader.get_data

    def get_data(self: Any, path: str) -> bytes:
        if inside(str(path), cache) and not os.path.exists(path):
            folder, name = os.path.split(str(path)[len(cache) :])
            if not inside(folder, SCRATCH) and (installed(folder) or inside(folder, STANDARD_LIBRARY)):
                path = os.path.join(folder, "__pycache__", name)
        return read(self, path)

    SourceFileLoader.get_data = get_data  # type: ignore[method-assign]


def report_pytest_runs() -> None:
    options = os.environ.get("PYTEST_ADDOPTS", "")
    if PYTEST_OPTIONS not in options:
        os.environ["PYTEST_ADDOPTS"] = f"{options} {PYTEST_OPTIONS}".strip()


def record_strays() -> None:
    files = {name: getattr(sys.modules.get(name), "__file__", None) for name in CHANGED}
    strays = [
        f"{name}\t{file}\n"
        for name, file in files.items()
        if isinstance(file, str)
        and not inside(os.path.realpath(file), SCRATCH)
        and (installed(file) or not inside(file, STANDARD_LIBRARY))
    ]
    record("".join(strays))


def record(text: str) -> None:
    try:
        with open(RECORD, "a", encoding="utf-8", errors="replace") as file:
            file.write(text)
    except OSError:  # a test has dropped its privileges, or outlived the run
        return


def run_next_sitecustomize() -> None:
    spec = PathFinder.find_spec("sitecustomize", sys.path[sys.path.index(HERE) + 1 :])
    if spec and spec.loader and spec.origin != __file__:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


if SCRATCH:
    if sys.pycache_prefix:
        use_installed_bytecode(sys.pycache_prefix)
    sys.path[:] = map(in_scratch, sys.path)
    first_installed = next((index for index, entry in enumerate(sys.path) if installed(entry)), len(sys.path))
    sys.path[first_installed:first_installed] = ROOTS
    sys.meta_path.insert(0, Redirect)
    if "IFFGATE_REPORTS" in os.environ:
        report_pytest_runs()
    record("")
    atexit.register(record_strays)
if HERE in sys.path:
    run_next_sitecustomize()
