"""Finds the file of a Go test. Reports name only its package."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from iffgate.core.facts.change import Snapshot


class Locator:
    def __init__(self, tree: Snapshot) -> None:
        self._tree = tree
        self._files_by_function: dict[str, dict[str, str]] = {}

    def file_of(self, group: str, name: str, reported_file: str | None) -> str | None:
        if not name.startswith(("Test", "Example", "Fuzz", "Benchmark")):
            return None
        if group not in self._files_by_function:
            folder = self.path_of(group)
            files = [] if folder is None else self._test_files.get(folder, [])
            self._files_by_function[group] = {
                function: path
                for path in files
                for function in re.findall(r"^func (\w+)\(", self._tree.text(path) or "", re.MULTILINE)
            }
        return self._files_by_function[group].get(name.partition("/")[0])

    def path_of(self, import_path: str) -> str | None:
        """Returns where the repository keeps a package or a file, if one of its modules holds it."""
        for module, folder in self._modules:
            if import_path == module or import_path.startswith(module + "/"):
                return posixpath.join(folder, import_path[len(module) + 1 :]).rstrip("/")
        return None

    @cached_property
    def _modules(self) -> Sequence[tuple[str, str]]:
        """Each module's name and folder, the longest name first."""
        found = []
        for path in self._tree.paths:
            is_manifest = posixpath.basename(path) == "go.mod"
            if is_manifest and (name := re.search(r'(?m)^module\s+"?([^\s"]+)', self._tree.text(path) or "")):
                found.append((name[1], posixpath.dirname(path)))
        return sorted(found, reverse=True)

    @cached_property
    def _test_files(self) -> Mapping[str, list[str]]:
        by_folder: dict[str, list[str]] = {}
        for path in sorted(path for path in self._tree.paths if path.endswith("_test.go")):
            by_folder.setdefault(posixpath.dirname(path), []).append(path)
        return by_folder
