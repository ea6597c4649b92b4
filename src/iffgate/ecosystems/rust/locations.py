"""Finds the file of a Rust test. Reports name only the root of its crate, and its modules."""

import posixpath

from iffgate.core.facts.change import Snapshot


class Locator:
    def __init__(self, tree: Snapshot) -> None:
        self._tree = tree

    def file_of(self, group: str, name: str, reported_file: str | None) -> str | None:
        if not reported_file or not reported_file.endswith(".rs"):
            return None
        folder, modules = posixpath.dirname(reported_file), name.split("::")[:-1]
        stems = (posixpath.join(folder, *modules[:length]) for length in range(len(modules), 0, -1))
        files = (stem + ending for stem in stems for ending in (".rs", "/mod.rs"))
        return next((file for file in files if file in self._tree.paths), None)

    def path_of(self, import_path: str) -> str | None:
        """Rust's tools write file paths, never module paths."""
        return None
