"""A scratch working tree with a git folder of its own, which can be put into any state of the change."""

import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import field
from functools import cached_property
from pathlib import Path

from iffgate.core.facts.change import Snapshot
from iffgate.gather.run.checkout_files import CheckoutFiles
from iffgate.gather.run.submodules import submodule_paths
from iffgate.gather.run.support import all_support
from iffgate.util.git import GitError, Repository
from iffgate.util.records import record
from iffgate.util.scratch import remove
from iffgate.util.text import decode


@record(eq=False)
class State:
    """A `Snapshot` made of one tree, with some paths as another has them, and some texts replaced."""

    label: str
    """Completes "running pytest ...", for the progress line."""
    tree: Snapshot
    commit: str
    """What the scratch tree's HEAD names."""
    other: Snapshot | None = None
    from_other: frozenset[str] = frozenset()
    edits: Mapping[str, bytes] = field(default_factory=dict)
    withheld: frozenset[str] = frozenset()
    """Ignored files of the checkout that this state does not get."""

    @property
    def id(self) -> str:
        return self.tree.id

    @cached_property
    def paths(self) -> frozenset[str]:
        taken = self.from_other & self.other.paths if self.other else frozenset()
        return self.tree.paths - self.from_other | taken | frozenset(self.edits)

    def read(self, path: str) -> bytes | None:
        if path in self.edits:
            return self.edits[path]
        return (self.other if self.other and path in self.from_other else self.tree).read(path)

    def text(self, path: str) -> str | None:
        data = self.read(path)
        return None if data is None else decode(data)

    def containing(self, words: Sequence[str], within: Sequence[str] = ()) -> tuple[str, ...]:
        return self.tree.containing(words, within)


class Worktree:
    """Reads the user's objects through an alternate, and so writes nothing to their repository."""

    def __init__(self, repository: Repository, root: Path, copied: CheckoutFiles) -> None:
        self.root = root
        self._repository, self._copied = repository, copied
        self._git_dir = root / ".git"
        self._edited: tuple[str, ...] = ()
        self._create()

    def put(self, state: State) -> None:
        """Leaves the state's files and those copied from the checkout, and nothing that an earlier run wrote.

        Each file that differs is written anew, so a build that goes by the time of files sees the difference.
        """
        for name in (*self._edited, *self._untracked()):
            if name in self._edited or name in state.withheld or name not in self._copied.files:
                self._remove(name)
        (self._git_dir / "HEAD").write_text(f"{state.commit}\n")
        self._git("read-tree", "--reset", "-u", "--no-recurse-submodules", self._composed(state))
        self._edited = tuple(state.edits)
        for name, content in state.edits.items():
            self._write(name, content)
        self._copied.supply(self.root, state.paths | state.withheld, self._submodule_commits(state))

    def _submodule_commits(self, state: State) -> dict[str, str]:
        if not (names := submodule_paths(state)):
            return {}
        listed = os.fsdecode(self._git("ls-files", "-z", "--stage", "--", *names))
        entries = (entry.partition("\t") for entry in listed.split("\0") if entry.startswith("160000 "))
        return {name: facts.split()[1] for facts, _, name in entries}

    def _create(self) -> None:
        facts = self._repository.text(
            "rev-parse", "--path-format=absolute", "--show-object-format", "--git-path", "objects"
        )
        hashing, objects = facts.split("\n", 1)
        self.root.mkdir()
        self._git("init", "--quiet", "--template=", f"--object-format={hashing}", with_user_settings=False)
        (self._git_dir / "objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
        refs = self._repository.run("for-each-ref", "--format=%(objectname) %(refname)")
        (self._git_dir / "packed-refs").write_bytes(refs)  # versions are often made from tags
        if (shallow := self._repository.git_dir / "shallow").exists():
            shutil.copy(shallow, self._git_dir)
        if (large_files := self._repository.git_dir / "lfs/objects").is_dir():
            (self._git_dir / "lfs").mkdir()
            (self._git_dir / "lfs/objects").symlink_to(large_files)

    def _composed(self, state: State) -> str:
        if not state.other or not state.from_other:
            return state.tree.id
        names = {os.fsencode(path) for path in state.from_other}
        listing = self._git("ls-tree", "-r", "-z", "--full-tree", state.other.id).split(b"\0")
        removals = [b"0 " + b"0" * len(state.commit) + b"\t" + name for name in names]
        entries = [*removals, *(entry for entry in listing if entry.partition(b"\t")[2] in names)]
        self._git("read-tree", state.tree.id, index="composing")
        self._git(
            "update-index", "--replace", "-z", "--index-info", stdin=b"\0".join([*entries, b""]), index="composing"
        )
        return self._git("write-tree", "--missing-ok", index="composing").decode().strip()

    def _untracked(self) -> list[str]:
        kept = [f"--exclude={name}/" for support in all_support() for name in support.package_folders]
        listed = self._git("ls-files", "-z", "--others", *kept)
        return [name.rstrip("/") for name in os.fsdecode(listed).split("\0") if name]

    def _remove(self, name: str) -> None:
        """An empty folder goes too: some languages would import it as a package."""
        path = self.root / name
        if path.parent.resolve().is_relative_to(self.root):
            remove(path)
            with suppress(OSError):
                os.removedirs(path.parent)

    def _write(self, name: str, content: bytes) -> None:
        path = self.root / name
        if path.resolve() == path:  # a link could lead out of the scratch tree
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def _git(self, *arguments: str, stdin: bytes = b"", index: str = "index", with_user_settings: bool = True) -> bytes:
        """The user's settings bring their filters and, in a partial clone, the remote that has the blobs."""
        settings = {"include.path": str(self._repository.git_dir / "config")} if with_user_settings else {}
        settings |= {"core.bare": "false", "core.sparseCheckout": "false", "init.defaultRefFormat": "files"}
        settings |= {"core.ignoreStat": "false", "core.checkStat": "default", "core.trustctime": "true"}
        environment = {
            "GIT_DIR": str(self._git_dir),
            "GIT_COMMON_DIR": str(self._git_dir),
            "GIT_WORK_TREE": str(self.root),
            "GIT_INDEX_FILE": str(self._git_dir / index),
            "GIT_OBJECT_DIRECTORY": str(self._git_dir / "objects"),
            "GIT_CONFIG_COUNT": str(len(settings)),
        }
        for number, (key, value) in enumerate(settings.items()):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        try:
            return self._repository.run(*arguments, stdin=stdin, environment=environment)
        except GitError as error:  # no wrong call, so it must give a verdict
            raise OSError(f"the scratch tree could not be written; is the disk full? {error}") from None
