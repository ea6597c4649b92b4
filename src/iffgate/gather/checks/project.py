"""One snapshot of a repository, with its settings files parsed on demand."""

import posixpath
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

from iffgate.core.facts.change import Snapshot
from iffgate.core.facts.settings import Place
from iffgate.gather.checks import formats
from iffgate.gather.checks.formats import Unreadable
from iffgate.util.text import MAX_DOCUMENT_BYTES

MAX_COMMANDS = 50_000


class TooManyCommands(Exception):
    pass


def join(folder: str, path: str) -> str:
    """A path from the repository's root, which is itself the empty path."""
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def upwards(folder: str) -> Iterator[str]:
    """The folder, then each one above it."""
    yield folder
    while folder.strip("/"):
        folder = posixpath.dirname(folder)
        yield folder


class ProjectFiles:
    def __init__(self, tree: Snapshot) -> None:
        self._tree = tree
        self._texts: dict[str, str | None] = {}
        self._commands = 0
        self.unreadable: dict[str, str] = {}
        """The cause for each file that was asked for and could not be parsed."""

    @property
    def paths(self) -> frozenset[str]:
        return self._tree.paths

    @cached_property
    def folders(self) -> frozenset[str]:
        return frozenset(above for folder in set(map(posixpath.dirname, self.paths)) for above in upwards(folder))

    def text(self, path: str) -> str | None:
        if path not in self._texts:
            text = self._tree.text(path) if path in self.paths else None
            self._texts[path] = text and text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a")
        return self._texts[path]

    def data(self, path: str) -> Any:
        """None where the file is absent, empty or unreadable."""
        return self._read(path)[0]

    def place(self, path: str, *keys: str | int) -> Place:
        """Where a key of a YAML file stands."""
        document = self._read(path)[1]
        return Place(path, document.line(keys) if document else None)

    def find(self, path: str, *words: str) -> Place:
        """Where the last of these words stands, each one being sought after the one before."""
        text, at = self.text(path) or "", -1
        for word in words:
            at = max(at, text.find(word, max(at, 0)))
        return Place(path, text.count("\n", 0, at) + 1 if at >= 0 else None)

    def count_command(self) -> None:
        """Scripts that call each other can multiply without end."""
        self._commands += 1
        if self._commands > MAX_COMMANDS:
            raise TooManyCommands(f"CI runs more commands than the limit of {MAX_COMMANDS:,}")

    def _read(self, path: str) -> tuple[Any, Any]:
        text = self.text(path)
        if text is None:
            return None, None
        data, document, cause = _parsed(path, text)
        if cause:
            self.unreadable[path] = cause
        return data, document


@lru_cache(maxsize=256)
def _parsed(path: str, text: str) -> tuple[Any, Any, str]:
    """Cached, since most files are the same at the base and at the head."""
    if len(text) > MAX_DOCUMENT_BYTES:
        return None, None, f"it is larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MiB"
    try:
        return *formats.parse(path, text), ""
    except Unreadable as error:
        return None, None, str(error) or "it cannot be parsed"
