"""Maps the paths in a report (absolute, another machine's, Windows, relative to a package) to the repository's."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from iffgate.core.conventions import compiled, matches
from iffgate.core.ecosystems import joined
from iffgate.core.facts.change import Snapshot
from iffgate.core.locators import locators

# GitHub's runners repeat the repository's name, which is often that of a folder inside it too.
_HOSTED_CHECKOUT = r"/(?:home/runner/work|Users/runner/work|a|__w)/([^/]+)/\1/"


class Origin(NamedTuple):
    """What is known of where a report was written."""

    checkout: str = ""
    """The repository's absolute path on this machine."""
    folders: tuple[str, ...] = ()
    """Folders of the repository that the tool may have run in, likeliest first."""


class _Anchor(NamedTuple):
    """One way to read a report's paths: drop a start, and put a folder in its place."""

    dropped: str
    added: str


def normalised(path: str) -> str:
    if path.startswith("file:"):
        from urllib.parse import unquote

        path = unquote(re.sub(r"^file:(//[^/]*(?=/)|//)?", "", path))
    path = re.sub(r"^/?[A-Za-z]:/", "/", path.strip().replace("\\", "/"))
    return posixpath.normpath(path)


class Paths:
    """Finds the files of one snapshot that the paths in a report mean."""

    def __init__(self, tree: Snapshot) -> None:
        self.tree = tree
        self._locators = locators(tree)
        self._endings: dict[str, dict[str, list[str]]] = {}

    def place(self, written: Iterable[str], origin: Origin) -> dict[str, str]:
        """The repository's file for each path that has just one. The paths of a report help to place each other."""
        options = {path: self._options(path, origin) for path in set(written)}
        votes = Counter(anchor for found in options.values() for anchor in found)
        placed = {}
        for path, found in options.items():
            ranks = {a: (votes[a], -len(a.dropped), not a.added) for a in found if not _outvoted(a, votes)}
            best = sorted(ranks, key=ranks.__getitem__)[-2:]
            if best and (len(best) == 1 or ranks[best[0]] != ranks[best[1]]):
                placed[path] = found[best[-1]]
        return placed

    def ending_with(self, end: str) -> Sequence[str]:
        """The files whose path ends with these whole folder and file names."""
        name = end.rpartition("/")[2]
        if name not in self._by_name:
            return ()
        if name not in self._endings:
            endings = self._endings.setdefault(name, {})
            for path in self._by_name.get(name, ()):
                for ending in _endings(path):
                    endings.setdefault(ending, []).append(path)
        return self._endings[name].get(end, ())

    def _options(self, written: str, origin: Origin) -> Mapping[_Anchor, str]:
        files = self.tree.paths
        path = written if written in files else normalised(written)
        if path.rpartition("/")[2] not in self._by_name:
            return {}
        if installed := _own_package_installed().search(path):
            return self._below(installed[installed.lastindex or 0])
        for locator in self._locators:
            if (in_module := locator.path_of(path) or "") in files:
                return {_Anchor("", ""): in_module}
        if path.startswith("/"):
            hosted = re.match(_HOSTED_CHECKOUT, path)
            for checkout in (origin.checkout + "/", hosted[0] if hosted else "/"):
                if checkout != "/" and (own := path.removeprefix(checkout)) in files:
                    return {_Anchor(checkout, ""): own}
        else:
            for folder in origin.folders:
                if (near := posixpath.normpath(posixpath.join(folder, path))) in files:
                    return {_Anchor("", folder + "/"): near}
            path = re.sub(r"^(\.\./)+", "", path)
            if below := self._below(path):
                return below
        return self._above(path) or self._in_mounted_folder(path)

    def _below(self, path: str) -> dict[_Anchor, str]:
        return {_Anchor("", file.removesuffix(path)): file for file in self.ending_with(path)}

    def _above(self, path: str) -> dict[_Anchor, str]:
        found = {_Anchor(path.removesuffix(end), ""): end for end in _endings(path) if end in self.tree.paths}
        return {anchor: file for anchor, file in found.items() if not is_foreign(anchor.dropped)}

    def _in_mounted_folder(self, path: str) -> dict[_Anchor, str]:
        """A container sees `/app/src/a.py` where the repository has `backend/src/a.py`."""
        if not path.startswith("/") or is_foreign(path):
            return {}
        for end in _endings(path):
            dropped = path.removesuffix(end)
            if ("/" in end or dropped.count("/") <= 2) and (files := self.ending_with(end)):
                return {_Anchor(dropped, file.removesuffix(end)): file for file in files}
        return {}

    @cached_property
    def _by_name(self) -> Mapping[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in sorted(self.tree.paths):
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name


def _endings(path: str) -> Iterator[str]:
    """`a/b/c`, `b/c`, `c`."""
    while path:
        yield path
        path = path.partition("/")[2]


def is_foreign(path: str) -> bool:
    """Whether it lies among installed packages."""
    return matches(_installed_folders(), path)


@cache
def _installed_folders() -> str:
    return joined(lambda each: each.installed_folders)


@cache
def _own_package_installed() -> re.Pattern[str]:
    """Returns the pattern for an installed copy of a file. Its last group is the part that the repository has too."""
    return compiled(joined(lambda each: each.own_package_installed))


def _outvoted(anchor: _Anchor, votes: Mapping[_Anchor, int]) -> bool:
    """With the checkout at `/ci/`, `/ci/build/a.py` is a file that git lacks, and not the repository's `a.py`."""
    parts = anchor.dropped.split("/")[:-1]
    outer = ("".join(f"{part}/" for part in parts[:length]) for length in range(len(parts)))
    if anchor.dropped.startswith("/"):  # relative paths say nothing of where the checkout was
        next(outer)
    return any(votes.get(_Anchor(dropped, ""), 0) >= votes[anchor] for dropped in outer)
