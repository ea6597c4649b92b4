"""What tests need from the checkout and git does not hold: installed packages, generated files and submodules."""

import logging
import os
import posixpath
import re
import shutil
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from iffgate.core.facts.change import Snapshot
from iffgate.ecosystems.javascript.commands import OUTPUT_FOLDERS
from iffgate.gather.run.jobs import Job
from iffgate.util.git import Repository
from iffgate.util.scratch import remove

MAX_BORROWED_BYTES = 256 << 20
MAX_BORROWED_FILES = 20_000

# Caches and environments; and files that steer a test run, which nobody would see in the change.
_NEVER = re.compile(
    r"""(^|/)( node_modules | __pycache__ | \.git | \.(tox|nox|hypothesis|gradle|turbo|next|nx|idea|nyc_output)
             | \.[\w-]*cache | htmlcov | \.coverage[^/]* | [^/]*\.(py[co]|tsbuildinfo)
             | conftest\.py | sitecustomize\.py | \.?pytest\.(ini|toml) | (jest|vitest)\.config\.\w+ | \.mocharc\.\w+
             | go\.work(\.sum)? )$""",
    re.VERBOSE,
)
_NOT_A_SOURCE = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
_PACKAGE_CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")

log = logging.getLogger("iffgate")


def checkouts(repository: Repository) -> list[Path]:
    """Where the project's environment may be: this working tree, and the main one if this is a linked one."""
    found = [repository.root] if repository.has_working_tree else []
    if repository.git_dir.name == ".git" and (main := repository.git_dir.parent.resolve()) not in found:
        found.append(main)
    return found


class Borrowed:
    """Ignored files are copied, so that no test can write to the originals. `node_modules` is mirrored by links."""

    def __init__(self, repository: Repository, tree: Snapshot, jobs: Sequence[Job]) -> None:
        self.checkouts = checkouts(repository)
        self.files: dict[str, Path] = {}
        self._rebuilt = [job for job in jobs if job.kind == "build" or job.build]
        self._bytes = 0
        for checkout in self.checkouts:
            for name in _beyond_git(checkout, tree):
                self._borrow(checkout, name)

    def keeps(self, name: str) -> bool:
        return name in self.files

    def supply(self, root: Path, state: Snapshot) -> None:
        for name, source in self.files.items():
            if name not in state.paths and (root / name).parent.resolve().is_relative_to(root):
                self._copy(source, root / name, root)
        folders = {"", *(posixpath.dirname(path) for path in state.paths if path.endswith("/package.json"))}
        for folder in folders:
            mirror = root / folder / "node_modules"
            if (packages := self._packages(folder)) and (mirror.is_symlink() or not mirror.exists()):
                remove(mirror)
                self._mirror(packages, mirror, root)

    def _borrow(self, checkout: Path, name: str) -> None:
        files = dict(islice(self._walk(checkout, name), MAX_BORROWED_FILES + 1))
        size = sum(path.lstat().st_size for path in files.values())
        if len(self.files) + len(files) > MAX_BORROWED_FILES or self._bytes + size > MAX_BORROWED_BYTES:
            log.warning("%s is too large to copy, so the commands run without it", name)
        else:
            self.files, self._bytes = files | self.files, self._bytes + size

    def _walk(self, checkout: Path, name: str) -> Iterator[tuple[str, Path]]:
        path = checkout / name
        if _NEVER.search(name) or not os.access(path, os.R_OK):
            return
        if path.is_symlink() or path.is_file():
            yield name, path
        elif path.is_dir() and not self._is_rebuilt(name) and not any((path / n).exists() for n in _NOT_A_SOURCE):
            for child in sorted(path.iterdir()):
                yield from self._walk(checkout, f"{name}/{child.name}")

    def _is_rebuilt(self, folder: str) -> bool:
        """An old build's output would stand in for the code under test."""
        is_output = posixpath.basename(folder) in (*OUTPUT_FOLDERS, "target")
        return is_output and any(job.covers(folder) for job in self._rebuilt)

    def _copy(self, source: Path, copy: Path, root: Path) -> None:
        if not source.is_symlink() and copy.is_file() and _signature(copy) == _signature(source):
            return
        remove(copy)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if source.is_symlink():
            copy.symlink_to(self._in_scratch(source, root))
        else:
            shutil.copy2(source, copy)

    def _packages(self, folder: str) -> Path | None:
        places = [checkout / folder for checkout in self.checkouts]
        if places and not folder:
            places += places[0].parents
        return next((place / "node_modules" for place in places if (place / "node_modules").is_dir()), None)

    def _mirror(self, packages: Path, mirror: Path, root: Path) -> None:
        mirror.mkdir()
        for entry in packages.iterdir():
            if (entry.name == ".bin" or entry.name.startswith("@")) and entry.is_dir():
                self._mirror(entry, mirror / entry.name, root)
            elif entry.name not in _PACKAGE_CACHES:
                (mirror / entry.name).symlink_to(self._in_scratch(entry, root))

    def _in_scratch(self, entry: Path, root: Path) -> Path:
        """A link to one of the project's own packages must lead to the scratch tree's copy of it."""
        real = Path(os.path.realpath(entry))
        for checkout in self.checkouts:
            if real.is_relative_to(checkout) and "node_modules" not in (inner := real.relative_to(checkout)).parts:
                return root / inner
        return real


def _beyond_git(checkout: Path, tree: Snapshot) -> Iterator[str]:
    """Submodules, then ignored files, then ignored folders other than repositories of their own."""
    submodules = re.findall(r"(?m)^\s*path\s*=\s*(.+?)\s*$", tree.text(".gitmodules") or "")
    yield from (name for name in submodules if not name.startswith("/") and ".." not in name.split("/"))
    with Repository(checkout) as repository:
        listed = repository.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    for name in sorted(filter(None, os.fsdecode(listed).split("\0")), key=lambda name: (name.endswith("/"), name)):
        if not (checkout / name / ".git").exists():
            yield name.rstrip("/")


def _signature(file: Path) -> tuple[int, int]:
    found = file.stat()
    return found.st_size, found.st_mtime_ns
