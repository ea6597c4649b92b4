"""Versions of a changed file that neither the base nor the head has."""

import re
from collections.abc import Iterable, Sequence

from iffgate.core.facts.change import ChangedFile, Hunk
from iffgate.core.facts.code import CodeFacts


def lines_of(content: bytes | None) -> list[bytes]:
    """Lines as git counts them, each with a line end."""
    return [line if line.endswith(b"\n") else line + b"\n" for line in re.findall(rb"[^\n]*\n|[^\n]+", content or b"")]


def undone(file: ChangedFile, hunks: Iterable[Hunk]) -> bytes:
    """The head's file, with these hunks as they were at the base."""
    old, new = lines_of(file.old), lines_of(file.new)
    for hunk in sorted(hunks, reverse=True):
        start = hunk.new_start - 1 if hunk.new_count else hunk.new_start
        new[start : start + hunk.new_count] = [old[number - 1] for number in hunk.old_lines]
    return b"".join(new)


def with_old_tests(file: ChangedFile, code: CodeFacts) -> bytes | None:
    """For a source file that holds tests, as in Rust: the head's code with the base's tests. None if the same."""
    old, new = code.old_test_lines.get(file.old_path or "", ()), code.test_lines.get(file.path, ())
    return _grafted(file.new, new, file.old, old) if old and file.new is not None else None


def with_new_tests(file: ChangedFile, code: CodeFacts) -> bytes | None:
    """The other way round: the base's code with the head's tests."""
    old, new = code.old_test_lines.get(file.old_path or "", ()), code.test_lines.get(file.path, ())
    return _grafted(file.old, old, file.new, new) if new and file.old is not None else None


def _grafted(host: bytes | None, own: Sequence[range], donor: bytes | None, given: Sequence[range]) -> bytes | None:
    host_lines, donor_lines = lines_of(host), lines_of(donor)
    dropped, taken = _top_level(host_lines, own), _top_level(donor_lines, given)
    tests = [donor_lines[number - 1] for number in sorted(taken)]
    if tests == [host_lines[number - 1] for number in sorted(dropped)]:
        return None
    return b"".join([*(line for number, line in enumerate(host_lines, 1) if number not in dropped), *tests])


def _top_level(lines: Sequence[bytes], spans: Sequence[range]) -> set[int]:
    """Test code inside another item has no place of its own in the other file, and stays with its item."""
    return {number for span in spans if not lines[span.start - 1][:1].isspace() for number in span}
