"""A worktree of its own for a maker, and the commits that keep what it leaves there."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from iffgate.core.ecosystems import family_of
from iffgate.core.report_paths import is_foreign
from iffgate.util import globs
from iffgate.util.errors import UsageError
from iffgate.util.git import DEBRIS, GitError, Repository
from iffgate.util.log import log
from iffgate.util.scratch import remove, scratch_folder
from iffgate.util.text import quoted, some

_PREFIX = "iffgate-work-"
_TOOL_OUTPUT = (*DEBRIS, ".*/", "build/", "coverage/", "dist/", "htmlcov/", "obj/", "out/", "target/")
_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "iffgate"), ("EMAIL", "iffgate@localhost"))
}


class Worktree:
    """A checkout outside the user's own, where no test runner or watcher takes it for a part of the project."""

    def __init__(self, repository: Repository, parent: Path, commit: str) -> None:
        for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):
            if name in os.environ:
                raise UsageError(f"{name} is set, so git would take the maker's worktree for yours; unset it")
        _forget_removed(repository)
        self.path = parent / f"{_PREFIX}{token_hex(6)}"
        self.unsaved = ""
        """Why the folder may hold work that exists nowhere else. Empty while all of it is in a commit."""
        self._repository = repository
        repository.run("worktree", "add", "--quiet", "--detach", str(self.path), commit)

    def switch_to(self, branch: str) -> None:
        """Puts the worktree on the branch, wherever the maker took it, and leaves its files as they are."""
        with Repository(self.path) as inside:
            inside.run("symbolic-ref", "HEAD", f"refs/heads/{branch}")
            inside.run("read-tree", "--reset", "HEAD")

    def clear_locks(self, branch: str) -> None:
        """Removes the locks of git commands that were killed. Call it only once the maker has ended."""
        git_dir = self._repository.git_dir
        for lock in [*(git_dir / "worktrees" / self.path.name).glob("*.lock"), git_dir / f"refs/heads/{branch}.lock"]:
            lock.unlink(missing_ok=True)

    def snapshot(self, since: str) -> tuple[str, list[str]]:
        """Stores the files as a tree, whether or not the maker committed them. Raises UsageError.

        Returns the tree, and the folders whose content it lacks because they are repositories of their own.
        """
        with Repository(self.path) as inside:
            if inside.git_dir != self._repository.git_dir:
                raise GitError("it is no longer a worktree of this repository")
            tree = inside.working_tree()
            wanted = f"{tree.id}\n^{since}^{{tree}}\n".encode()
            pack = inside.run("pack-objects", "--revs", "--stdout", "--quiet", stdin=wanted)
            nested = [*tree.nested_repositories, *_changed_submodules(inside, since)]
        self._repository.run("unpack-objects", "-q", stdin=pack)
        return tree.id, nested

    def ignored_code(self) -> list[str]:
        """Returns the source files that git ignores, which no commit holds. What tools wrote does not count."""
        with Repository(self.path) as inside:
            ignored = inside.text("ls-files", "-z", "--others", "--ignored", "--exclude-standard").split("\0")
        return [
            path
            for path in ignored
            if family_of(path) and not is_foreign(path) and not globs.matches(_TOOL_OUTPUT, path)
        ]


@contextmanager
def lasting(repository: Repository, commit: str) -> Iterator[Worktree]:
    """Gives a worktree that is removed only if nothing in it is unsaved. It outlives a kill."""
    parent = Path(tempfile.mkdtemp(prefix="iffgate-loop-")).resolve()
    worktree = None
    try:
        worktree = Worktree(repository, parent, commit)
        yield worktree
    finally:
        if worktree and worktree.unsaved:
            log.warning("the maker's folder is kept, because %s: %s", worktree.unsaved, worktree.path)
        else:
            remove(parent)
            _forget_removed(repository)


@contextmanager
def temporary(repository: Repository, commit: str) -> Iterator[Worktree]:
    """Gives a worktree that is always removed, for a scheduled job whose next run starts afresh anyway."""
    try:
        with scratch_folder("maker") as scratch:
            yield Worktree(repository, scratch, commit)
    finally:
        _forget_removed(repository)


def nested_problem(folders: list[str]) -> str:
    """Says why work in these folders cannot be committed."""
    return f"a commit cannot hold the work in {some([quoted(folder) for folder in folders])}, which has its own `.git`"


def _changed_submodules(inside: Repository, since: str) -> list[str]:
    """A commit holds only the id of a submodule's commit, and the files would go with the folder."""
    entries = inside.text("diff-index", "--raw", "-z", "--ignore-submodules=none", since).split("\0")
    return [path for modes, path in zip(entries[:-1:2], entries[1::2], strict=True) if modes.split()[1] == "160000"]


def _forget_removed(repository: Repository) -> None:
    """Forgets our worktrees whose folders are gone. `git worktree prune` would touch the user's own too."""
    for link in repository.git_dir.glob(f"worktrees/{_PREFIX}*/gitdir"):
        with suppress(OSError):  # another run may be doing the same
            if not (link.parent / os.fsdecode(link.read_bytes().strip())).parent.exists():
                remove(link.parent)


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
