"""The files and lines that differ between two trees."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from iffgate.core.facts.change import ChangedFile, Hunk, Role, split_lines
from iffgate.core.roles import role_of
from iffgate.util.git import Repository
from iffgate.util.records import record
from iffgate.util.text import decode, wide_encoding

MAX_CHANGED_FILES = 50_000
MAX_CHANGED_BYTES = 512 << 20

_SUBMODULE = "160000"
_FILES = ("-r", "--find-renames", "-l3000", "--ignore-submodules=none")
_LINES = (
    *("--patch", "--unified=0", "--inter-hunk-context=0", "--full-index", "--ignore-cr-at-eol"),
    *("--diff-algorithm=myers", "--indent-heuristic", "--no-ext-diff", "--no-textconv", "--no-color"),
)
# Every line of content starts with +, - or \, so none can pass for one of these.
_PATCH_HEADERS = re.compile(
    rb"^(?:index (\w+)\.\.(\w+)|@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@|(Binary files ))", re.MULTILINE
)


class ChangeTooLarge(Exception):
    pass


@record
class _Entry:
    old_path: str | None
    new_path: str | None
    old_mode: str
    new_mode: str
    old_id: str
    new_id: str


def changed_files(
    repository: Repository, old_tree: str, new_tree: str, roles: Mapping[Role, Sequence[str]]
) -> tuple[ChangedFile, ...]:
    """Raises ChangeTooLarge past a limit: a part of a change is never judged as if it were the whole."""
    entries = list(_entries(repository.run("diff-tree", "-z", "--raw", *_FILES, old_tree, new_tree)))
    if len(entries) > MAX_CHANGED_FILES:
        raise ChangeTooLarge(f"{len(entries):,} files changed, and the limit is {MAX_CHANGED_FILES:,}")
    contents, total = [], 0
    for entry in entries:
        old = repository.blob(entry.old_id) if entry.old_path else None
        new = repository.blob(entry.new_id) if entry.new_path else None
        contents.append((old, new))
        total += len(old or b"") + len(new or b"")
        if total > MAX_CHANGED_BYTES:
            raise ChangeTooLarge(f"the changed files hold more than the limit of {MAX_CHANGED_BYTES >> 20} MiB")
    arguments = ("diff-tree", *_FILES, *_LINES, "--diff-filter=MR", old_tree, new_tree)
    hunks = _hunks_by_blobs(repository.run(*arguments)) if entries else {}
    files = (
        _changed_file(repository, entry, old, new, hunks, roles)
        for entry, (old, new) in zip(entries, contents, strict=True)
    )
    return tuple(sorted(files, key=lambda file: file.path))


def _entries(raw: bytes) -> Iterator[_Entry]:
    fields = iter(os.fsdecode(raw).split("\0")[:-1])
    for header in fields:
        old_mode, new_mode, old_id, new_id, status = header[1:].split()
        first = next(fields)
        second = next(fields) if status[0] == "R" else first
        old_path, new_path = (None if status == "A" else first), (None if status == "D" else second)
        yield _Entry(old_path, new_path, old_mode, new_mode, old_id, new_id)


def _hunks_by_blobs(patch: bytes) -> dict[tuple[str, str], list[Hunk] | None]:
    """Keyed by blob ids, so no path is ever read from a patch. None where git took the file for binary."""
    by_blobs: dict[tuple[str, str], list[Hunk] | None] = {}
    blobs = ("", "")
    hunks: list[Hunk] = []
    for header in _PATCH_HEADERS.finditer(patch):
        old_id, new_id, old_start, old_count, new_start, new_count, binary = header.groups()
        if old_id:
            blobs = (old_id.decode(), new_id.decode())
            by_blobs[blobs] = hunks = []
        elif binary:
            by_blobs[blobs] = None
        else:
            hunks.append(Hunk(int(old_start), int(old_count or 1), int(new_start), int(new_count or 1)))
    return by_blobs


def _changed_file(
    repository: Repository,
    entry: _Entry,
    old: bytes | None,
    new: bytes | None,
    patch: Mapping[tuple[str, str], list[Hunk] | None],
    roles: Mapping[Role, Sequence[str]],
) -> ChangedFile:
    sides = ((entry.old_path, entry.old_mode, old), (entry.new_path, entry.new_mode, new))
    too_large = any(path and mode != _SUBMODULE and data is None for path, mode, data in sides)
    binary = _is_binary(old) or _is_binary(new)
    hunks: Sequence[Hunk] | None = ()
    if not binary and not too_large and old != new:
        hunks = patch.get((entry.old_id, entry.new_id))
        if hunks is None:
            hunks = _hunks_of_text(repository, old, new)
    return ChangedFile(
        entry.old_path,
        entry.new_path,
        role=role_of(entry.new_path or entry.old_path or "", roles),
        old_role=role_of(entry.old_path or entry.new_path or "", roles),
        hunks=tuple(hunks or ()),
        old=old,
        new=new,
        new_id=entry.new_id,
        new_mode=entry.new_mode,
        binary=binary,
        submodule=_SUBMODULE in (entry.old_mode, entry.new_mode),
        too_large=too_large,
    )


def _is_binary(data: bytes | None) -> bool:
    """Stricter than git's test: one zero byte in a comment must not hide a source file from the rules."""
    if not data or b"\0" not in data[:8000] or wide_encoding(data[:16]):
        return False
    start = data[:8000]
    controls = len(start) - len(start.translate(None, bytes([*range(9), *range(14, 27)])))
    return controls * 50 > len(start) and controls > 2


def _hunks_of_text(repository: Repository, old: bytes | None, new: bytes | None) -> Sequence[Hunk]:
    """For text that git gave no patch: added, deleted, UTF-16, or marked binary by an attribute."""
    before, after = split_lines(decode(old or b"")), split_lines(decode(new or b""))
    if before == after:
        return ()
    if not before or not after:
        return (Hunk(min(len(before), 1), len(before), min(len(after), 1), len(after)),)
    patch = repository.diff_texts("\n".join(before) + "\n", "\n".join(after) + "\n", _LINES)
    return [hunk for hunks in _hunks_by_blobs(patch).values() for hunk in hunks or ()]
