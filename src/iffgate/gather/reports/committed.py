"""Finds the reports that came from git, which no run wrote."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from iffgate.core.facts.change import Change
from iffgate.util.git import Repository


def committed(paths: Sequence[Path], change: Change, repository: Repository) -> tuple[set[Path], set[Path]]:
    """The files that are just as they were committed: before the change, and by it."""
    if not paths:
        return set(), set()
    names = {path: repository.relative(Path(os.path.realpath(path))) for path in paths}
    tracked = {path: name for path, name in names.items() if name and name in change.head_tree.paths}
    as_stored = _as_stored(tracked, change.head or "HEAD", repository) if tracked else set()
    by_change = {path for path in as_stored if tracked[path] in change.by_path}
    # A job may upload a committed file as an artifact, which then arrives under another path.
    written = {(Path(file.path).name, file.new) for file in change.files if file.new}
    sizes = {(name, len(data)) for name, data in written}
    copies = {
        path
        for path in paths
        if path not in tracked and path.is_file() and (path.name, path.stat().st_size) in sizes
        if (path.name, path.read_bytes()) in written
    }
    return as_stored - by_change, by_change | copies


def _as_stored(tracked: Mapping[Path, str], commit: str, repository: Repository) -> set[Path]:
    """A file that is staged, and in no commit yet, counts too."""
    listing = os.fsdecode(repository.run("ls-tree", "-r", "-z", "--full-tree", commit))
    stored = {entry.partition("\t")[2]: entry.split()[2] for entry in listing.split("\0") if entry}
    files = [path for path, name in tracked.items() if path.is_file() and "\n" not in name]
    request = b"".join(os.fsencode(f"./{tracked[path]}\n") for path in files)
    ids = repository.run("hash-object", "--stdin-paths", stdin=request).decode().split()
    rewritten = {path for path, id in zip(files, ids, strict=True) if stored.get(tracked[path], id) != id}
    return tracked.keys() - rewritten
