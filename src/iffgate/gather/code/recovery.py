"""Reads around syntax errors, by hiding the broken statements from the parser."""

import re
from collections.abc import Callable, Iterator, Sequence

import tree_sitter

_MAX_PARSES = 16


def skip_broken_statements(
    source: bytes, tree: tree_sitter.Node, parse: Callable[[bytes], tree_sitter.Node]
) -> tuple[tree_sitter.Node, list[range]]:
    """Returns a tree with as few errors as could be had, and the numbers of the lines that were blanked for it."""
    lines, parses = source.split(b"\n"), 0
    skipped: list[range] = []
    while tree.has_error:
        for rows in _blocks_around(lines, _first_error_row(tree)):
            parses += 1
            if parses > _MAX_PARSES:
                return tree, skipped
            blanked = [b" " * len(line) if row in rows else line for row, line in enumerate(lines)]
            attempt = parse(b"\n".join(blanked))
            if not attempt.has_error or _first_error_row(attempt) >= rows.stop:
                lines, tree = blanked, attempt
                skipped.append(range(rows.start + 1, rows.stop + 1))
                break
        else:
            break
    return tree, skipped


def error_lines(tree: tree_sitter.Node) -> list[range]:
    """Returns the numbers of the lines that the grammar could not read."""
    found, stack = [], [tree]
    while stack:
        node = stack.pop()
        broken = [child for child in node.children if child.has_error] if node.has_error else []
        is_left_open = any(child.is_missing for child in broken) and re.search("comment|string", node.type)
        if node.is_error or is_left_open or (node.has_error and not broken):
            found.append(range(node.start_point[0] + 1, node.end_point[0] + 2))
        else:
            stack += reversed(broken)
    return found


def _first_error_row(node: tree_sitter.Node) -> int:
    """An error can take in much sound code before the fault. The fault lies at or after its last loose token."""
    while broken := next((child for child in node.children if child.has_error), None):
        node = broken
    loose = [child for child in node.children if not child.is_named] if node.is_error else []
    return (loose[-1] if loose else node).start_point[0]


def _blocks_around(lines: Sequence[bytes], row: int) -> Iterator[range]:
    """Yields the statement at a row, and then each one around it, as far as indentation shows them."""
    limit = None
    for start in range(min(row, len(lines) - 1), -1, -1):
        depth = _indentation(lines[start])
        if depth is not None and (limit is None or depth < limit) and not _closes(lines[start]):
            limit, end = depth, start + 1
            while end < len(lines) and _continues(lines[end], depth):
                end += 1
            while not lines[end - 1].strip():
                end -= 1
            if end > row:
                yield range(start, end)


def _continues(line: bytes, depth: int) -> bool:
    own = _indentation(line)
    return own is None or own > depth or (own == depth and _closes(line))


def _closes(line: bytes) -> bool:
    return bool(re.match(rb"\s*([)\]}{]|end\b)", line))


def _indentation(line: bytes) -> int | None:
    """None for a blank line."""
    return len(line) - len(line.lstrip()) if line.strip() else None
