"""Git, through plumbing only, so that the user's settings change nothing and the repository is never written."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Self

from iffgate.util.errors import UsageError
from iffgate.util.text import decode, one_line

MAX_FILE_BYTES = 8 << 20

_SETTINGS = (
    *("core.fsmonitor=false", "core.splitIndex=false", "core.safecrlf=false", "core.hooksPath=/dev/null"),
    f"core.bigFileThreshold={MAX_FILE_BYTES}",  # keeps oversized files out of patches
)
_UNWANTED_VARIABLES = ("GIT_DIFF_OPTS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")
# What running the tests leaves behind is no part of the change, even where nothing ignores it.
DEBRIS = ("__pycache__/", "node_modules/", ".venv/", "*.egg-info/", ".coverage", ".hypothesis/", ".DS_Store")
_DEFAULT_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "origin/trunk", "main", "master", "trunk")


class GitError(UsageError):
    pass


class Repository:
    """A repository, with or without a working tree. Use it in a `with` block."""

    def __init__(self, folder: str | Path = ".") -> None:
        self.root = Path(folder).absolute()
        self._cleanup = ExitStack()
        self._environment = {k: v for k, v in os.environ.items() if k not in _UNWANTED_VARIABLES} | {
            "LC_ALL": "C",
            "GIT_OPTIONAL_LOCKS": "0",
            "GIT_NO_REPLACE_OBJECTS": "1",
            "GIT_LITERAL_PATHSPECS": "1",
            "GIT_TERMINAL_PROMPT": "0",
        }
        try:
            facts = self.text(
                *("rev-parse", "--path-format=absolute", "--git-common-dir", "--git-path", "index"),
                *("--git-path", "objects", "--is-inside-work-tree", "--show-cdup"),
            ).split("\n")
        except GitError as error:
            if "not a git repository" in str(error):
                raise UsageError(f"{self.root} is not inside a git repository") from None
            raise
        self.git_dir, self._index, self._objects = map(Path, facts[:3])
        self.has_working_tree = facts[3] == "true"
        self.root = (self.root / "".join(facts[4:])).resolve()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        environment: Mapping[str, str] | None = None,
        exit_codes: Sequence[int] = (0,),
    ) -> bytes:
        try:
            done = subprocess.run(
                self._command(arguments),
                input=stdin,
                capture_output=True,
                env={**self._environment, **(environment or {})},
                check=False,
            )
        except FileNotFoundError:
            raise UsageError("git is not installed, or not on PATH") from None
        if done.returncode not in exit_codes:
            raise GitError(f"git {arguments[0]} failed: {one_line(decode(done.stderr), 400)}")
        return done.stdout

    def text(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments)).removesuffix("\n")

    def find_commit(self, ref: str) -> str | None:
        if re.fullmatch(r"[\w./-]+", ref):  # spares a process; a wrong expression such as `@{u}` would end the batch
            found, *about = self._ask(f"info {ref}^{{commit}}").split()
            return found.decode() if about[:1] == [b"commit"] else None
        arguments = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        return self.run(*arguments, exit_codes=(0, 1, 128)).decode().strip() or None

    def commit(self, ref: str) -> str:
        if commit := self.find_commit(ref):
            return commit
        if ref == "HEAD":
            raise UsageError("this repository has no commit yet, so there is nothing to compare with")
        hint = f"did you mean 'origin/{ref}'?" if self.find_commit(f"origin/{ref}") else "is it fetched?"
        raise UsageError(f"unknown ref {ref!r}; {hint}")

    def default_branch(self) -> str:
        """Returns the tip of the branch that changes are merged into."""
        return self._default_branch()[1]

    def default_branch_name(self) -> str:
        """Returns the name of the branch that changes are merged into, or else that of the current branch."""
        try:
            ref = self._default_branch()[0]
        except UsageError:
            ref = "HEAD"
        if ref == "HEAD":
            return self.text("branch", "--show-current") or "main"
        if ref == "origin/HEAD":
            ref = self.text("rev-parse", "--abbrev-ref", ref)
        return ref.removeprefix("origin/")

    def _default_branch(self) -> tuple[str, str]:
        for ref in _DEFAULT_BRANCHES:
            if commit := self.find_commit(ref):
                return ref, commit
        head = self.commit("HEAD")
        if len(self.text("for-each-ref", "--count=2", "refs/heads", "refs/remotes").splitlines()) == 1:
            return "HEAD", head
        raise UsageError("cannot tell which branch is the default one; name it with --base")

    def merge_base(self, target: str, head: str) -> str:
        if base := self.run("merge-base", target, head, exit_codes=(0, 1)).decode().strip():
            return base
        if self.text("rev-parse", "--is-shallow-repository") == "true":
            raise UsageError("this shallow clone does not reach the merge base; run `git fetch --unshallow`")
        raise UsageError(f"{target[:7]} and {head[:7]} share no history; is --base right?")

    def tree(self, tree_ish: str) -> "Tree":
        return Tree(self, tree_ish)

    def working_tree(self, leave_out: Iterable[Path] = ()) -> "Tree":
        """The working tree as a git tree, without the untracked files in `leave_out`.

        Its objects go to a scratch folder, where this object's later git commands find them and put theirs.
        """
        if not self.has_working_tree:
            raise UsageError("this repository has no working tree; name a commit with --head")
        import shutil

        copy = self._scratch / "index"
        index = {"GIT_INDEX_FILE": str(copy)}
        copy.unlink(missing_ok=True)
        if self._index.exists():
            shutil.copy2(self._index, copy)  # with its time, by which git spots quick edits
        listed = self.run(
            *("ls-files", "-z", "-t", "--modified", "--others", "--exclude-standard"),
            *(f"--exclude={pattern}" for pattern in DEBRIS),
        )
        unwanted = {b"? " + os.fsencode(name) for path in leave_out if (name := self.relative(path))}
        entries = (entry for entry in listed.split(b"\0") if entry and entry not in unwanted)
        tracked_first = sorted(entries, reverse=True)  # a file must go before a folder can take its name
        names = b"".join(entry[2:] + b"\0" for entry in tracked_first if not entry.endswith(b"/"))
        self.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=names, environment=index)
        # Git lists a folder, and not its files, only where the folder has a `.git` of its own.
        folders = [os.fsdecode(entry[2:-1]) for entry in tracked_first if entry.endswith(b"/")]
        nested = sorted(folder for folder in folders if not self._is_own_worktree(self.root / folder))
        return Tree(self, self.run("write-tree", environment=index).decode().strip(), tuple(nested))

    def _is_own_worktree(self, folder: Path) -> bool:
        """Tells whether a folder is another checkout of this repository, which agents often keep inside the first."""
        link = folder / ".git"
        target = os.fsdecode(link.read_bytes()).removeprefix("gitdir:").strip() if link.is_file() else ""
        return (folder / target).resolve().parent == (self.git_dir / "worktrees").resolve()

    def diff_texts(self, old: str, new: str, options: Sequence[str]) -> bytes:
        """Git's patch between two texts that it does not hold."""
        files = self._scratch / "old", self._scratch / "new"
        for file, text in zip(files, (old, new), strict=True):
            file.write_bytes(text.encode(errors="replace"))
        return self.run("diff", "--no-index", "--text", *options, *map(str, files), exit_codes=(0, 1))

    def relative(self, path: Path) -> str | None:
        """The repository's name for a file on disk; None if it lies outside."""
        real = path.parent.resolve() / path.name
        return real.relative_to(self.root).as_posix() if real.is_relative_to(self.root) else None

    def blob(self, name: str) -> bytes | None:
        """A blob by id or as `TREE:PATH`; None if there is none, or it is past the size limit."""
        header = self._ask(f"info {name}").split()
        if len(header) != 3 or header[1] != b"blob" or int(header[2]) > MAX_FILE_BYTES:
            return None
        self._ask(f"contents {header[0].decode()}")
        assert self._batch.stdout
        return self._batch.stdout.read(int(header[2]) + 1)[:-1]

    def _ask(self, request: str) -> bytes:
        assert self._batch.stdin and self._batch.stdout
        self._batch.stdin.write(os.fsencode(request) + b"\n")
        self._batch.stdin.flush()
        if not (answer := self._batch.stdout.readline()):
            raise GitError("git cat-file stopped; is the repository damaged? `git fsck` tells")
        return answer

    @cached_property
    def _batch(self) -> "subprocess.Popen[bytes]":
        command = self._command(("cat-file", "--batch-command"))
        pipe, null = subprocess.PIPE, subprocess.DEVNULL
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=null, env=self._environment)
        return self._cleanup.enter_context(process)

    @cached_property
    def _scratch(self) -> Path:
        from iffgate.util.scratch import scratch_folder  # slow to load, and a check of two commits needs none

        folder = self._cleanup.enter_context(scratch_folder("objects"))
        (folder / "info").mkdir()
        (folder / "info" / "alternates").write_bytes(os.fsencode(self._objects) + b"\n")
        self._environment["GIT_OBJECT_DIRECTORY"] = str(folder)
        self.__dict__.pop("_batch", None)  # one that started earlier cannot see the new objects
        return folder

    def _command(self, arguments: Sequence[str]) -> list[str]:
        return ["git", "-C", str(self.root), *(part for s in _SETTINGS for part in ("-c", s)), *arguments]


class Tree:
    """A `Snapshot` that reads from git while its repository is open."""

    def __init__(self, repository: Repository, tree_ish: str, nested_repositories: tuple[str, ...] = ()) -> None:
        self.id = tree_ish
        self.nested_repositories = nested_repositories
        """Folders of the working tree that are missing from this tree, because each has a `.git` of its own."""
        self._repository = repository
        self._found: dict[object, tuple[str, ...]] = {}

    @cached_property
    def _blobs(self) -> dict[str, str]:
        listing = os.fsdecode(self._repository.run("ls-tree", "-r", "-z", "--full-tree", self.id))
        entries = (entry.split("\t", 1) for entry in listing.split("\0") if entry)
        return {path: about[12:] for about, path in entries if about[7:11] == "blob"}

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(self._blobs)

    def read(self, path: str) -> bytes | None:
        if path in vars(self).get("_blobs", ()):  # spares git the walk down to the file
            return self._repository.blob(self._blobs[path])
        if path.isprintable() and not path.startswith(("./", "../")):  # spares listing the tree
            return self._repository.blob(f"{self.id}:{path}")
        return self._repository.blob(self._blobs[path]) if path in self._blobs else None

    def text(self, path: str) -> str | None:
        data = self.read(path)
        return None if data is None else decode(data)

    def containing(self, words: Sequence[str], within: Sequence[str] = ()) -> tuple[str, ...]:
        search = _patterns_for(words), tuple(within)
        if search[0] and search not in self._found:
            arguments = ("grep", "-lzIwE", "--no-color", "--no-recurse-submodules", "-f", "-", self.id, "--", *within)
            with_wildcards = {"GIT_LITERAL_PATHSPECS": "0"}
            found = self._repository.run(*arguments, stdin=search[0], environment=with_wildcards, exit_codes=(0, 1))
            self._found[search] = tuple(name.partition(":")[2] for name in os.fsdecode(found).split("\0") if name)
        return self._found.get(search, ())


def _patterns_for(words: Sequence[str]) -> bytes:
    """Git scans each file once for each pattern, so plain names share one. Any other word could hide a shorter one."""
    names = sorted({word for word in words if re.fullmatch(r"\w+", word, re.ASCII)})
    others = sorted(word for word in {*words} - {*names, ""} if word.isprintable())
    shared = ["|".join(names[at : at + 500]) for at in range(0, len(names), 500)]
    escaped = [re.sub(r"[.[\\(){}*+?|^$]", r"\\\g<0>", word) for word in others]
    return "\n".join([*shared, *escaped]).encode()
