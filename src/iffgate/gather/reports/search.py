"""From globs to files."""

import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from iffgate.core.facts.reports import ReportKind
from iffgate.util.records import record

_NEVER_ENTERED = (".git", ".venv", "node_modules")


@record
class Search:
    """One glob and what it matched."""

    kind: ReportKind
    pattern: str
    paths: tuple[Path, ...]
    wide: bool
    """True for a wildcard or a folder, which may catch files that are not reports."""


@record
class ReportFiles:
    searches: tuple[Search, ...] = ()
    folder: Path = Path()

    @property
    def paths(self) -> list[Path]:
        return [path for search in self.searches for path in search.paths]


def find_reports(patterns: Mapping[ReportKind, Sequence[str]], folder: Path) -> ReportFiles:
    """Relative patterns start at `folder`."""
    folder = folder.absolute()
    searches = (_search(kind, pattern, folder) for kind, globs in patterns.items() for pattern in sorted(set(globs)))
    return ReportFiles(tuple(searches), folder)


def _search(kind: ReportKind, pattern: str, folder: Path) -> Search:
    named = folder / pattern
    if os.path.isdir(named):  # noqa: PTH112  (Path's own test raises for a name that is too long)
        return Search(kind, pattern, tuple(sorted(filter(Path.is_file, _matching("**/*", named)))), wide=True)
    if os.path.lexists(named):
        return Search(kind, pattern, (named,), wide=False)
    matches = {path for path in _matching(pattern.replace("\\", "/"), folder) if path.is_file()}
    return Search(kind, pattern, tuple(sorted(matches)), wide=glob.has_magic(pattern))


def _matching(pattern: str, folder: Path) -> Iterator[Path]:
    """As `glob`, but `**` follows no link and enters no dependencies: a workspace's links can form cycles."""
    start, recursive, rest = f"/{pattern}/".partition("/**/")
    if not recursive:
        yield from (folder / name for name in glob.glob(pattern, root_dir=folder, include_hidden=True))
        return
    for top in _matching(start[1:] + "/", folder) if start else [folder]:
        for parent, folders, _ in os.walk(top):
            folders[:] = [name for name in folders if name not in _NEVER_ENTERED]
            yield from _matching(rest[:-1] or "*", Path(parent))
