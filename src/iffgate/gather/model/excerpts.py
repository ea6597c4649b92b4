"""The change as the model sees it: each file's diff with code around it, and nothing that must stay here."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from iffgate.core.facts.change import ChangedFile, Role, split_lines
from iffgate.gather.model.call import size
from iffgate.gather.model.redact import is_secret_file, redact, without_private_keys
from iffgate.util import globs
from iffgate.util.records import record

EXCLUDED = "the policy excludes it"

_MAX_GENERATED_LINES = 100
_MAX_GENERATED_BYTES = 8000
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)
# A local server may take these for the end of the user's turn, fence or no fence.
_CHAT_TOKEN = re.compile(
    r"<(?=[|｜][\w▁]+[|｜]?>|\w+\|>|(?:start|end)_of_turn>|/?s>|[be]os>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])"
)


class Line(NamedTuple):
    mark: str
    """`+`, `-` or a space, as in a diff; empty for a heading."""
    text: str
    number: int | None = None
    """Its number at the head."""

    def __str__(self) -> str:
        return self.mark + self.text


@record
class Excerpt:
    path: str
    lines: tuple[Line, ...]
    """The first is the file's heading."""

    @cached_property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    @cached_property
    def size(self) -> int:
        return size(self.text)


Part = tuple[Excerpt, ...]


def harmless(text: str) -> str:
    """Returns untrusted text without secrets, invisible characters, or tokens that end a turn of a chat."""
    visible = _INVISIBLE.sub(lambda match: f"<U+{ord(match[0]):04X}>", redact(text))
    return _CHAT_TOKEN.sub(lambda match: match[0] + " ", visible)


def why_withheld(file: ChangedFile, exclude: Sequence[str]) -> str:
    """Returns why a file's lines are kept from the model, or "" if they may be sent."""
    if any(globs.matches(exclude, path) for path in file.paths):
        return EXCLUDED
    if any(map(is_secret_file, file.paths)):
        return "its name is that of a file of secrets"
    if file.binary:
        return "it is binary"
    if file.role is file.old_role is Role.GENERATED and _is_long(file):
        return "it is generated, and its diff is long"
    return ""


def excerpt(file: ChangedFile, context: int, withheld: str = "") -> Excerpt:
    """Returns a file's diff with `context` lines around each edit, or only its heading if it is withheld."""
    heading = Line("", f"=== {_heading(file)}{f'; not shown: {withheld}' if withheld else ''}")
    lines = () if withheld else _diff(file, context)
    return Excerpt(file.path, (heading, *(line._replace(text=harmless(line.text)) for line in lines)))


def name_of(path: str) -> str:
    """Returns a path as it may stand in a prompt, on one line."""
    return harmless(path).replace("\n", "<U+000A>")


def pack(excerpts: Sequence[Excerpt], room: int) -> tuple[list[Part], list[str]]:
    """Returns parts of at most `room` bytes, and the files that cannot be cut so small. A file that fits is whole."""
    parts: list[list[Excerpt]] = []
    left, too_wide = 0, []
    for whole in excerpts:
        pieces = [whole] if whole.size <= room else list(_cut(whole, room))
        if any(piece.size > room for piece in pieces):
            too_wide.append(whole.path)
            continue
        for piece in pieces:
            if piece.size > left:
                parts.append([])
                left = room
            parts[-1].append(piece)
            left -= piece.size
    return [tuple(part) for part in parts], too_wide


def _cut(whole: Excerpt, room: int) -> Iterator[Excerpt]:
    heading = Line("", f"{whole.lines[0]}; one piece of it")
    lines, used = [heading], size(f"{heading}\n")
    for line in whole.lines[1:]:
        length = size(f"{line}\n")
        if used + length > room and len(lines) > 1:
            yield Excerpt(whole.path, tuple(lines))
            lines, used = [heading], size(f"{heading}\n")
        lines.append(line)
        used += length
    yield Excerpt(whole.path, tuple(lines))


def _is_long(file: ChangedFile) -> bool:
    if file.too_large or sum(hunk.old_count + hunk.new_count for hunk in file.hunks) > _MAX_GENERATED_LINES:
        return True
    return sum(len(line.text) for line in _diff(file, 0)) > _MAX_GENERATED_BYTES


def _heading(file: ChangedFile) -> str:
    facts = ["added" if file.added else "deleted" if file.deleted else "changed"]
    if len(file.paths) == 2:
        facts = [f"moved from {name_of(file.paths[0])}"]
    if file.submodule and not file.deleted:
        facts.append(f"a submodule, now at {file.new_id[:12]}")
    elif kind := {"120000": "a symbolic link", "100755": "executable"}.get(file.new_mode):
        facts.append(kind)
    return f"{name_of(file.path)} ({', '.join(facts)})"


def _diff(file: ChangedFile, context: int) -> Iterator[Line]:
    if not file.hunks:
        return
    old, new = (without_private_keys(split_lines(text)) for text in (file.old_text, file.new_text))
    done = 0  # lines of the head that have been shown or passed over
    for index, hunk in enumerate(file.hunks):
        start = hunk.new_start - 1 if hunk.new_count else hunk.new_start  # a deletion names the line before it
        yield from _unchanged(new, done, start, lead=context if index else 0, tail=context)
        yield from (Line("-", text) for text in old[hunk.old_start - 1 : hunk.old_start - 1 + hunk.old_count])
        done = start + hunk.new_count
        yield from (Line("+", new[at], at + 1) for at in range(start, min(done, len(new))))
    yield from _unchanged(new, done, len(new), lead=context, tail=0)


def _unchanged(lines: Sequence[str], start: int, end: int, lead: int, tail: int) -> Iterator[Line]:
    """Yields the first `lead` and the last `tail` lines of a stretch, with a word on what lies between."""
    end = min(end, len(lines))
    skipped = range(start + lead, end - tail)
    if len(skipped) < 2:
        skipped = range(end, end)
    yield from (Line(" ", lines[at], at + 1) for at in range(start, skipped.start))
    if skipped:
        yield Line("", f"@@ {len(skipped)} unchanged lines not shown")
    yield from (Line(" ", lines[at], at + 1) for at in range(skipped.stop, end))
