"""One snapshot of a repository, with its settings files parsed on demand."""

import posixpath
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from iffgate.core.facts.change import Snapshot
from iffgate.core.facts.settings import Place
from iffgate.gather.checks import formats
from iffgate.gather.checks.formats import Unreadable
from iffgate.util.text import MAX_DOCUMENT_BYTES

if TYPE_CHECKING:
    from iffgate.util.yaml_text import YamlText

MAX_COMMANDS = 50_000

T = TypeVar("T")


class TooManyCommands(Exception):
    pass


def join(folder: str, path: str) -> str:
    """Returns a path from the repository's root, which is itself the empty path."""
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def upwards(folder: str) -> Iterator[str]:
    """Yields the folder, then each one above it."""
    yield folder
    while folder.strip("/"):
        folder = posixpath.dirname(folder)
        yield folder


class ProjectFiles:
    def __init__(self, tree: Snapshot) -> None:
        self._tree = tree
        self._texts: dict[str, str | None] = {}
        self._commands = 0
        self._cache: dict[object, object] = {}
        self.unreadable: dict[str, str] = {}
        """The cause for each file that was asked for and could not be parsed."""

    @property
    def paths(self) -> frozenset[str]:
        return self._tree.paths

    @cached_property
    def folders(self) -> frozenset[str]:
        return frozenset(above for folder in self._by_folder for above in upwards(folder))

    def named(self, folder: str, name: str) -> list[str]:
        """Returns the path of the file of this name in the folder, if there is one. The name may start with `*`."""
        if name.startswith("*"):
            return [path for path in self.in_folder(folder) if path.endswith(name[1:])]
        return [path] if (path := join(folder, name)) in self.paths else []

    def in_folder(self, folder: str) -> list[str]:
        return self._by_folder.get(folder, [])

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for path in sorted(self.paths):
            folders.setdefault(path.rpartition("/")[0], []).append(path)
        return folders

    def text(self, path: str) -> str | None:
        if path not in self._texts:
            text = self._tree.text(path) if path in self.paths else None
            self._texts[path] = text and text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a")
        return self._texts[path]

    def data(self, path: str) -> Any:
        """Returns the parsed file. None where it is absent, empty or unreadable."""
        return self._read(path)[0]

    def document(self, path: str) -> "YamlText | None":
        """Returns a YAML file with the lines of its keys. None where it is absent or unreadable."""
        return cast("YamlText | None", self._read(path)[1])

    def place(self, path: str, *keys: str | int) -> Place:
        """Returns where a key of a YAML file stands."""
        document = self._read(path)[1]
        return Place(path, document.line(keys) if document else None)

    def find(self, path: str, *words: str) -> Place:
        """Looks for each word after the one before, and returns where the last one stands."""
        return self.cached(ProjectFiles._find, path, words)

    def _find(self, path: str, words: tuple[str, ...]) -> Place:
        text, at = self.text(path) or "", -1
        for word in words:
            at = max(at, text.find(word, max(at, 0)))
        return Place(path, text.count("\n", 0, at) + 1 if at >= 0 else None)

    def cached(self, read: Callable[..., T], *arguments: object) -> T:
        """Returns `read(self, *arguments)`, which is worked out only once."""
        if (key := (read, arguments)) not in self._cache:
            self._cache[key] = read(self, *arguments)
        return cast(T, self._cache[key])

    def count_command(self) -> None:
        """Raises TooManyCommands past the limit, since scripts that call each other can multiply without end."""
        self._commands += 1
        if self._commands > MAX_COMMANDS:
            raise TooManyCommands(f"CI runs more commands than the limit of {MAX_COMMANDS:,}")

    def _read(self, path: str) -> tuple[Any, Any]:
        text = self.text(path)
        if text is None:
            if path in self.paths:
                self.unreadable[path] = "it is too large, or is not a file"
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
