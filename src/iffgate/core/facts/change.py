"""The change: which files and lines differ between two snapshots of a repository."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, Protocol

from iffgate.util.records import record
from iffgate.util.text import decode


class Role(StrEnum):
    SOURCE = "source"
    TEST = "test"
    """Tests with their helpers, fixtures, snapshots and golden files."""
    CONFIG = "config"
    CI = "ci"
    DOCS = "docs"
    """Prose: a closed list, since a change to prose alone needs no test report."""
    GENERATED = "generated"


class Hunk(NamedTuple):
    """Lines replaced. Starts count from 1; with a count of 0, the start is the line before the gap."""

    old_start: int
    old_count: int
    new_start: int
    new_count: int

    @property
    def old_lines(self) -> range:
        """The lines removed. With none, it starts and stops at the line after the gap."""
        start = self.old_start if self.old_count else self.old_start + 1
        return range(start, start + self.old_count)

    @property
    def new_lines(self) -> range:
        """The lines added. With none, it starts and stops at the line after the gap."""
        start = self.new_start if self.new_count else self.new_start + 1
        return range(start, start + self.new_count)


class Snapshot(Protocol):
    """The files of one git tree. It never changes, so reading it keeps a criterion pure."""

    @property
    def id(self) -> str: ...

    @property
    def paths(self) -> frozenset[str]: ...

    def read(self, path: str) -> bytes | None:
        """The file's bytes, or None if there is no such file or it is past the size limit."""

    def text(self, path: str) -> str | None: ...

    def containing(self, words: Sequence[str], within: Sequence[str] = ()) -> tuple[str, ...]:
        """The text files that hold any of these whole words. Each call scans the tree: ask for many at once.

        `within` narrows the scan to the paths that match one of these git pathspecs, such as `*.md`.
        """


def split_lines(text: str) -> list[str]:
    """Lines as git counts them: only a line feed ends one."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


@record
class ChangedFile:
    old_path: str | None
    """None for an added file."""
    new_path: str | None
    """None for a deleted file."""
    role: Role
    old_role: Role
    """The role at `old_path`: a rename can change it."""
    hunks: tuple[Hunk, ...] = ()
    old: bytes | None = None
    new: bytes | None = None
    """`old` and `new` are None where that side is absent, a submodule or too large."""
    new_id: str = ""
    new_mode: str = ""
    """Git's object id and mode at the head."""
    binary: bool = False
    submodule: bool = False
    too_large: bool = False

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""

    @property
    def paths(self) -> tuple[str, ...]:
        """Both names of a renamed file; else the one."""
        return tuple(dict.fromkeys(filter(None, (self.old_path, self.new_path))))

    @property
    def added(self) -> bool:
        return self.old_path is None

    @property
    def deleted(self) -> bool:
        return self.new_path is None

    @cached_property
    def old_text(self) -> str:
        return "" if self.binary else decode(self.old or b"")

    @cached_property
    def new_text(self) -> str:
        return "" if self.binary else decode(self.new or b"")

    @cached_property
    def line_count(self) -> int:
        """The number of lines at the head."""
        return len(split_lines(self.new_text))

    @cached_property
    def added_lines(self) -> frozenset[int]:
        """Numbers, at the head, of the lines that the change wrote."""
        return frozenset(n for h in self.hunks for n in range(h.new_start, h.new_start + h.new_count))

    @cached_property
    def removed_lines(self) -> frozenset[int]:
        """Numbers, at the base, of the lines that the change removed or rewrote."""
        return frozenset(n for h in self.hunks for n in range(h.old_start, h.old_start + h.old_count))

    def place_at_head(self, old_line: int) -> int:
        """Returns where a line of the base went or, if it is gone, the nearest line of the head."""
        if line := self.line_at_head(old_line):
            return line
        started = bisect_right(self.hunks, old_line, key=lambda hunk: hunk.old_lines.start)
        return max(self.hunks[started - 1].new_start, 1)

    def writes_in(self, first: int, last: int) -> bool:
        """Tells whether the change wrote any line of the head from `first` to `last`."""
        after = bisect_right(self._written_runs, last, key=lambda lines: lines.start)
        return after > 0 and self._written_runs[after - 1].stop > first

    @cached_property
    def _written_runs(self) -> list[range]:
        return [hunk.new_lines for hunk in self.hunks if hunk.new_count]

    def line_at_head(self, old_line: int) -> int | None:
        """Where a line of the base went; None if the change removed or rewrote it."""
        started = bisect_right(self.hunks, old_line, key=lambda hunk: hunk.old_lines.start)
        if not started:
            return old_line
        last = self.hunks[started - 1]
        return None if old_line in last.old_lines else old_line + last.new_lines.stop - last.old_lines.stop


def _with_neighbours(lines: Sequence[str], start: int, count: int) -> Sequence[str]:
    """Returns one side of a hunk with the line before it and the line after it."""
    end = start - 1 + count if count else start
    return lines[max(end - count - 1, 0) : end + 1]


@record
class Change:
    base: str
    """The merge base."""
    head: str | None
    """None for the working tree."""
    files: tuple[ChangedFile, ...]
    base_tree: Snapshot
    head_tree: Snapshot
    target_tree: Snapshot
    """The tip of the target branch: the only trusted source of policy, commands and owners."""
    unread: str = ""
    """The limit that the change is past. It then has no files, and nothing is judged."""
    roles: Mapping[Role, Sequence[str]] = field(default_factory=dict, compare=False)
    """The roles that the policy declares, for asking about files that the change left alone."""
    nested_repositories: tuple[str, ...] = ()
    """Folders of the working tree that were left out, because each has a `.git` of its own."""

    @cached_property
    def by_path(self) -> Mapping[str, ChangedFile]:
        """Files by their path at the head, and deleted ones by their path at the base."""
        return {file.path: file for file in self.files}

    @cached_property
    def by_old_path(self) -> Mapping[str, ChangedFile]:
        return {file.old_path: file for file in self.files if file.old_path}

    @cached_property
    def old_test_text(self) -> str:
        """What the changed test files held at the base, in one piece."""
        return "".join(file.old_text for file in self.files if file.old_role is Role.TEST)

    @property
    def prose_only(self) -> bool:
        return bool(self.files) and all(file.role is file.old_role is Role.DOCS for file in self.files)

    @property
    def fingerprint(self) -> str:
        """Names the edit itself. A rebase, or a merge of the target branch, leaves it as it was."""
        from hashlib import sha256

        digest = sha256()
        for file in self.files:
            old, new = split_lines(file.old_text), split_lines(file.new_text)
            # With a line on each side: moving an edit shows, and a shift of the whole text does not.
            edits = [
                (_with_neighbours(old, h.old_start, h.old_count), _with_neighbours(new, h.new_start, h.new_count))
                for h in file.hunks
            ]
            digest.update(ascii((file.old_path, file.new_path, edits or file.new_id, file.new_mode)).encode())
        return digest.hexdigest()
