"""What tests need from the checkout and git does not hold: installed packages, generated files and submodules."""

import os
import posixpath
import re
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from iffgate.core.facts.change import Snapshot
from iffgate.gather.checks.project import upwards
from iffgate.gather.run import submodules
from iffgate.gather.run.project_command import ProjectCommand
from iffgate.gather.run.support import all_support, any_pattern
from iffgate.util.git import Repository
from iffgate.util.log import log
from iffgate.util.scratch import remove

MAX_COPIED_BYTES = 256 << 20
MAX_COPIED_FILES = 20_000

_CACHES = r"\.git|\.idea|\.[\w-]*cache"
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")


def checkouts(repository: Repository) -> list[Path]:
    """Returns where the project's environment may be: this working tree, and the main one if this is a linked one."""
    found = [repository.root] if repository.has_working_tree else []
    if repository.git_dir.name == ".git" and (main := repository.git_dir.parent.resolve()) not in found:
        found.append(main)
    return found


class CheckoutFiles:
    """The checkout's ignored files and submodules. They are copied, so that no test can write to the originals."""

    def __init__(self, repository: Repository, tree: Snapshot, commands: Sequence[ProjectCommand]) -> None:
        self.checkouts = checkouts(repository)
        self.files: dict[str, Path] = {}
        self.inexact_submodules: set[str] = set()
        """Those that a run needed at a commit which the checkout does not have."""
        self._rebuilt = [command for command in commands if command.kind == "build" or command.after_build.build]
        self._never = re.compile(rf"(^|/)({_CACHES}|{any_pattern(lambda support: support.never_copied)})$")
        self._bytes = 0
        self._submodules: dict[str, tuple[Path, str]] = {}
        names = submodules.submodule_paths(tree)
        for checkout in self.checkouts:
            for name in names:
                if name not in self._submodules and (commit := submodules.checked_out_commit(checkout / name)):
                    self._submodules[name] = checkout / name, commit
                    self._add(checkout, name)
        self.absent_submodules = [name for name in names if name not in self._submodules]
        in_submodules = set(self.files)
        for checkout in self.checkouts:
            for name in _ignored(checkout):
                # Git lists the contents of a folder that ignores itself, as environments and caches do.
                above = [folder for folder in upwards(posixpath.dirname(name)) if folder]
                if not any(self._never.search(folder) or _is_environment(checkout / folder) for folder in above):
                    self._add(checkout, name)
        self.ignored = self.files.keys() - in_submodules

    def supply(self, root: Path, held: Collection[str], wanted_commits: Mapping[str, str]) -> None:
        """Copies the files, other than those `held`, and puts each submodule at the commit that is wanted."""
        exact = tuple(f"{name}/" for name, commit in wanted_commits.items() if self._put_submodule(root, name, commit))
        for name, source in self.files.items():
            if name not in held and not name.startswith(exact) and (root / name).parent.resolve().is_relative_to(root):
                self._copy(source, root / name, root)

    def _put_submodule(self, root: Path, name: str, commit: str) -> bool:
        """Returns True if it wrote the submodule from git, because the checkout has it at another commit."""
        source, checked_out = self._submodules.get(name, (None, None))
        if source and (root / name).resolve() == root / name:
            remove(root / name)
            (root / name).mkdir()
            if commit == checked_out:
                return False
            if submodules.write_commit(source, commit, root / name, root / ".git/submodule-index"):
                return True
        self.inexact_submodules.add(name)
        return False

    def _add(self, checkout: Path, name: str) -> None:
        files = dict(islice(self._walk(checkout, name), MAX_COPIED_FILES + 1))
        size = sum(path.lstat().st_size for path in files.values())
        if len(self.files) + len(files) > MAX_COPIED_FILES or self._bytes + size > MAX_COPIED_BYTES:
            log.warning("%s is too large to copy, so the commands run without it", name)
        else:
            self.files, self._bytes = files | self.files, self._bytes + size

    def _walk(self, checkout: Path, name: str) -> Iterator[tuple[str, Path]]:
        path = checkout / name
        if self._never.search(name) or not os.access(path, os.R_OK):
            return
        if path.is_symlink() or path.is_file():
            yield name, path
        elif path.is_dir() and not self._is_rebuilt(name) and not _is_environment(path):
            for child in sorted(path.iterdir()):
                yield from self._walk(checkout, f"{name}/{child.name}")

    def _is_rebuilt(self, folder: str) -> bool:
        """Tells whether a build writes this folder. An old build's output would stand in for the code under test."""
        if any(folder.startswith(f"{name}/") for name in self._submodules):
            return False
        is_output = any(posixpath.basename(folder) in support.output_folders for support in all_support())
        return is_output and any(command.covers(folder) for command in self._rebuilt)

    def _copy(self, source: Path, copy: Path, root: Path) -> None:
        if not source.is_symlink() and copy.is_file() and _signature(copy) == _signature(source):
            return
        remove(copy)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if source.is_symlink():
            copy.symlink_to(link_target(source, root, self.checkouts))
        else:
            shutil.copy2(source, copy)


def _is_environment(folder: Path) -> bool:
    return any((folder / mark).exists() for mark in _MARKS_OF_AN_ENVIRONMENT)


def link_target(entry: Path, root: Path, checkouts: Sequence[Path]) -> Path:
    """Returns where a link to `entry` must lead. For the project's own files, that is their copy under `root`."""
    real = Path(os.path.realpath(entry))
    installed = {name for support in all_support() for name in support.package_folders}
    for checkout in checkouts:
        if real.is_relative_to(checkout) and installed.isdisjoint((inner := real.relative_to(checkout)).parts):
            return root / inner
    return real


def _ignored(checkout: Path) -> Iterator[str]:
    """Yields the ignored files, and then the ignored folders other than repositories of their own."""
    with Repository(checkout) as repository:
        listed = repository.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    for name in sorted(filter(None, os.fsdecode(listed).split("\0")), key=lambda name: (name.endswith("/"), name)):
        if not (checkout / name / ".git").exists():
            yield name.rstrip("/")


def _signature(file: Path) -> tuple[int, int]:
    found = file.stat()
    return found.st_size, found.st_mtime_ns
