"""The environment in which a command finds the project's own tools, and the scratch tree's code."""

import logging
import os
import posixpath
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from iffgate.core.facts.change import Change, Role, Snapshot
from iffgate.core.policy.commands import Command
from iffgate.gather.run.jobs import Job
from iffgate.util import process

_PROBE = Path(__file__).parents[2] / "ecosystems" / "python" / "probe"
_SEARCH_PATHS = ("PYTHONPATH", "MYPYPATH", "NODE_PATH", "CLASSPATH", "GOWORK")
_MAX_CHANGED_MODULES = 1000
_SETTINGS = {
    "PYTHONDONTWRITEBYTECODE": "1",  # no stale bytecode in the scratch tree, and none written to the environment
    "INSTA_UPDATE": "no",
    "CARGO_TERM_COLOR": "never",
    "npm_config_verify_deps_before_run": "false",  # pnpm would reinstall into the checkout's node_modules
}

log = logging.getLogger("iffgate")


@dataclass
class Toolchain:
    change: Change
    checkouts: Sequence[Path]
    root: Path
    """The scratch tree."""
    cache: Path
    """For build caches. It lasts, and no other run uses it meanwhile."""
    _pythons: dict[str, Path | None] = field(default_factory=dict)

    def environment(self, job: Job, record: Path) -> dict[str, str]:
        """`record` is where the Python probe writes."""
        inherited = {"CI": "true", **_inherited()}
        moved = {name: self._moved(inherited[name]) for name in _SEARCH_PATHS if name in inherited}
        folder = self.root / job.folder
        programs = [
            place / "node_modules/.bin" for place in (folder, *folder.parents) if place.is_relative_to(self.root)
        ]
        programs += filter(None, [self.python_programs(job.folder)])
        roots = [self.root / root for root in _python_roots(self.change.head_tree, job.folder)]
        return {
            **inherited,
            **moved,
            **_SETTINGS,
            "PWD": str(folder),
            "PATH": _joined(*programs, inherited.get("PATH"), Path(sys.executable).parent),
            "CARGO_TARGET_DIR": str(self.cache / "cargo"),
            "PYTHONPATH": _joined(_PROBE, moved.get("PYTHONPATH")),
            "IFFGATE_SCRATCH": str(self.root),
            "IFFGATE_RECORD": str(record),
            "IFFGATE_FROM": "\n".join(map(str, self.checkouts)),
            "IFFGATE_ROOTS": "\n".join(map(str, roots)),
            "IFFGATE_CHANGED": "\n".join(sorted(set(_changed_modules(self.change)))[:_MAX_CHANGED_MODULES]),
        }

    def python_programs(self, folder: str) -> Path | None:
        """The `bin` folder of the project's Python environment; None where PATH is right as it is."""
        if folder not in self._pythons:
            found = (place / "bin" for place in self._python_environments(folder))
            self._pythons[folder] = next((place for place in found if (place / "python3").exists()), None)
        return self._pythons[folder]

    def _python_environments(self, folder: str) -> Iterator[Path]:
        places = [checkout / name for checkout in self.checkouts for name in dict.fromkeys((folder, ""))]
        names = filter(None, (os.environ.get("UV_PROJECT_ENVIRONMENT"), ".venv", "venv", ".env", "env"))
        yield from (place / name for name in names for place in places)
        if active := _inherited().get("VIRTUAL_ENV"):
            yield Path(active)
        for place in places:
            if (place / "poetry.lock").exists():
                ask = ["poetry", "env", "info", "--path"]
                asked = process.run(ask, place, seconds=60, environment=_inherited(), merge_errors=False)
                if asked.exit_code == 0:
                    yield Path(asked.output.strip())
        yield from self._made_by_uv(folder)
        # pipx, for one, keeps pytest in an environment that is not on PATH.
        pytest = Path(shutil.which("pytest") or Path(sys.executable).with_name("pytest")).resolve()
        if pytest.exists() and (pytest.parent.parent / "pyvenv.cfg").exists():
            yield pytest.parent.parent

    def _made_by_uv(self, folder: str) -> Iterator[Path]:
        """`uv run` makes a missing environment from the lock file, so its users need never have made one."""
        locked = (name for name in (folder, "") if posixpath.join(name, "uv.lock") in self.change.target_tree.paths)
        if (project := next(locked, None)) is not None and shutil.which("uv"):
            log.info("making the project's environment with uv")
            made = self.cache / "uv" / project / ".venv"
            environment = process.scrubbed_environment() | {"UV_PROJECT_ENVIRONMENT": str(made)}
            sync = ["uv", "sync", "--frozen", "--all-packages"]
            if process.run(sync, self.root / project, seconds=Command.seconds, environment=environment).exit_code == 0:
                yield made

    def _moved(self, search_path: str) -> str:
        entries = [Path(entry) for entry in search_path.split(os.pathsep)]
        for checkout in self.checkouts:
            own = [
                e for e in entries if e.is_relative_to(checkout) and not {"node_modules", "site-packages"} & {*e.parts}
            ]
            entries = [self.root / entry.relative_to(checkout) if entry in own else entry for entry in entries]
        return _joined(*entries) if search_path else ""


def _inherited() -> dict[str, str]:
    """The pre-commit framework activates the environment that it made for iffgate, which is not the project's."""
    environment, own = process.scrubbed_environment(), Path(sys.prefix)
    if own.name.startswith("py_env-"):
        environment.pop("VIRTUAL_ENV", None)
        environment["PATH"] = _joined(*(entry for entry in os.get_exec_path() if Path(entry) != own / "bin"))
    return environment


def _joined(*entries: str | Path | None) -> str:
    return os.pathsep.join(str(entry) for entry in entries if entry)


def _python_roots(tree: Snapshot, folder: str) -> list[str]:
    """The folders that an install would put on `sys.path`: the command's own first, then its siblings'."""
    manifests = (path for path in tree.paths if path.endswith(("pyproject.toml", "setup.py")))
    others = {posixpath.dirname(path) for path in manifests if not re.search(r"(^|/)(tests?|examples?|docs?)/", path)}
    roots = []
    for project in dict.fromkeys((folder, *sorted(others))):
        source = posixpath.join(project, "src")
        has_source = any(path.startswith(f"{source}/") and path.endswith(".py") for path in tree.paths)
        roots += [source] if has_source and f"{source}/__init__.py" not in tree.paths else [project]
    return roots


def _changed_modules(change: Change) -> Iterator[str]:
    """The names under which changed source files are imported."""
    known = change.head_tree.paths | change.base_tree.paths
    for path in (path for file in change.files if file.role is Role.SOURCE for path in file.paths):
        if path.endswith(".py") and path.isprintable():
            top = posixpath.dirname(path)
            while top and f"{top}/__init__.py" in known:
                top = posixpath.dirname(top)
            for root in {top, *re.findall(r"^((?:.*/)?src)/", path)}:  # a namespace package has no __init__.py
                yield (
                    posixpath.relpath(path, root or ".").removesuffix(".py").removesuffix("/__init__").replace("/", ".")
                )
