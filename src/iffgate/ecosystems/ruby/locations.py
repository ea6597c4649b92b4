"""Finds the file of a Minitest class. Some reporters name only the class."""

import posixpath
import re
from collections.abc import Mapping
from functools import cached_property

from iffgate.core.facts.change import Snapshot


class Locator:
    def __init__(self, tree: Snapshot) -> None:
        self._tree = tree

    def file_of(self, group: str, name: str, reported_file: str | None) -> str | None:
        """`Shop::CartTest` lies in `cart_test.rb`, and `TestCart` in `test_cart.rb`."""
        *classes, method = f"{group}::{name}".split("::")
        if reported_file or not method.startswith("test_") or not classes[-1][:1].isupper():
            return None
        stem = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", classes[-1]).lower()
        files = self._files_by_name.get(f"{stem}.rb", [])
        return files[0] if len(files) == 1 else None

    def path_of(self, import_path: str) -> str | None:
        """Ruby's tools write file paths, never module paths."""
        return None

    @cached_property
    def _files_by_name(self) -> Mapping[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._tree.paths:
            if path.endswith(".rb"):
                found.setdefault(posixpath.basename(path), []).append(path)
        return found
