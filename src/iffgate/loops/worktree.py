"""A worktree of its own for a maker, and the commits that keep what it leaves there."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from iffgate.util.errors import UsageError
from iffgate.util.git import GitError, Repository
from iffgate.util.scratch import remove, scratch_folder

_PREFIX = "iffgate-work-"
_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "iffgate"), ("EMAIL", "iffgate@localhost"))
}


@contextmanager
def checked_out(repository: Repository, commit: str) -> Iterator[Path]:
    """Outside the checkout, where no test runner or watcher takes it for a part of the project."""
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):
        if name in os.environ:
            raise UsageError(f"{name} is set, so git would take the maker's worktree for yours; unset it")
    try:
        with scratch_folder("maker") as scratch:
            _forget_removed(repository)  # those of killed runs, whose folders have just been cleared
            path = scratch / f"{_PREFIX}{token_hex(6)}"
            repository.run("worktree", "add", "--quiet", "--detach", str(path), commit)
            yield path
    finally:
        _forget_removed(repository)


def _forget_removed(repository: Repository) -> None:
    """`git worktree prune` would touch the user's own worktrees too."""
    for link in repository.git_dir.glob(f"worktrees/{_PREFIX}*/gitdir"):
        with suppress(OSError):  # another run may be doing the same
            if not (link.parent / os.fsdecode(link.read_bytes().strip())).parent.exists():
                remove(link.parent)


def snapshot(repository: Repository, path: Path, since: str) -> str:
    """Stores the worktree's files as a tree, whether or not the maker committed them. Raises UsageError."""
    with Repository(path) as inside:
        if inside.git_dir != repository.git_dir:
            raise GitError("it is no longer a worktree of this repository")
        tree = inside.working_tree().id
        pack = inside.run(
            "pack-objects", "--revs", "--stdout", "--quiet", stdin=f"{tree}\n^{since}^{{tree}}\n".encode()
        )
    repository.run("unpack-objects", "-q", stdin=pack)
    return tree


def stand_on(path: Path, branch: str) -> None:
    """Puts the worktree on the branch, wherever the maker took it, and leaves its files as they are."""
    with Repository(path) as inside:
        inside.run("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        inside.run("read-tree", "--reset", "HEAD")


def tree_of(repository: Repository, commit: str) -> str:
    return repository.text("rev-parse", f"{commit}^{{tree}}")


def commit_tree(repository: Repository, tree: str, parent: str, message: str, date: str | None = None) -> str:
    """Runs no hook, and moves no branch. With a `date`, the same arguments give the same commit."""
    arguments = ("commit-tree", "--no-gpg-sign", "-p", parent, tree)
    dates: Mapping[str, str] = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date} if date else {}
    text = message.encode(errors="replace")
    try:
        return repository.run(*arguments, stdin=text, environment=dates).decode().strip()
    except GitError:  # a machine for scheduled jobs often has no identity
        return repository.run(*arguments, stdin=text, environment={**dates, **_IDENTITY}).decode().strip()
