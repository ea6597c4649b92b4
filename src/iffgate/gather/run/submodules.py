"""Writes a submodule's files as one of its commits has them, from the repository that the checkout holds of it."""

import os
import re
from pathlib import Path

from iffgate.core.facts.change import Snapshot
from iffgate.util.git import GitError, Repository


def submodule_paths(tree: Snapshot) -> list[str]:
    listed = re.findall(r"(?m)^\s*path\s*=\s*(.+?)\s*$", tree.text(".gitmodules") or "")
    return [name.rstrip("/") for name in listed if not name.startswith("/") and ".." not in name.split("/")]


def checked_out_commit(submodule: Path) -> str | None:
    """Returns None for a submodule that was never checked out."""
    if not (submodule / ".git").exists():
        return None
    with Repository(submodule) as repository:
        return repository.find_commit("HEAD")


def write_commit(submodule: Path, commit: str, folder: Path, index: Path) -> bool:
    """Writes the commit's files into `folder`, using the scratch file `index`. False if the commit was not fetched."""
    environment = {"GIT_INDEX_FILE": str(index)}
    try:
        with Repository(submodule) as repository:
            repository.run("read-tree", commit, environment=environment)
            repository.run("checkout-index", "--all", "--force", f"--prefix={folder}{os.sep}", environment=environment)
    except GitError:
        return False
    return True
