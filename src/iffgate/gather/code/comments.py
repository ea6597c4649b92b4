"""Comments, and changes that touch nothing else. Both need the grammar's own tree: the neutral one has no comments."""

import re
from collections.abc import Iterator
from itertools import accumulate

import tree_sitter

from iffgate.core.facts.code import Comment
from iffgate.gather.code.language import CommentSyntax
from iffgate.gather.code.pairs import Side

_OPENINGS = re.compile(rb"#|//|/\*|^\s*\S")
_QUOTES = frozenset({"string_start", "string_end", '"', "'", "line_continuation"})


def added_comments(side: Side) -> Iterator[Comment]:
    """Yields the comments and docstrings that have a changed line."""
    syntax, lines = side.document.language.comments, side.document.source.split(b"\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    end = 0
    for number in (number for number in side.lines if number <= len(lines)):
        for opening in _OPENINGS.finditer(lines[number - 1]):
            at = starts[number - 1] + opening.end() - 1
            if at >= end and (found := _around(side.document.tree, at, syntax)):
                end = found.end_byte
                if _is_comment(found, syntax):
                    text = side.document.source[found.start_byte : end].decode(errors="replace")
                    yield Comment(side.path, found.start_point[0] + 1, text.rstrip())


def _around(root: tree_sitter.Node, at: int, syntax: CommentSyntax) -> tree_sitter.Node | None:
    """The comment or the docstring at a byte, or else the token there."""
    token = node = root.descendant_for_byte_range(at, at + 1)
    if token and (parent := token.parent) and parent.type in syntax.types:
        return parent
    while node and not _is_comment(node, syntax):
        is_piece = node.type.startswith(("string", "/")) or "comment" in node.type
        node = node.parent if is_piece else None
    return node or (token if token and not token.child_count else None)


def _is_comment(node: tree_sitter.Node, syntax: CommentSyntax) -> bool:
    return node.type in syntax.types or syntax.is_docstring(node)


def is_cosmetic(old: Side, new: Side) -> bool:
    """Tells whether two versions of a file differ only in comments and formatting."""
    if old.document.broken_lines or new.document.broken_lines:
        return False
    syntax = new.document.language.comments
    before, after = memoryview(old.document.source), memoryview(new.document.source)
    stack = [(old.document.tree, new.document.tree)]
    while stack:
        a, b = (_unwrapped(node) for node in stack.pop())
        if a.type == b.type and before[a.start_byte : a.end_byte] == after[b.start_byte : b.end_byte]:
            continue
        left, right = _meaningful(a, before, syntax), _meaningful(b, after, syntax)
        is_token = not a.child_count or "content" in a.type or "template" in a.type or _is_comment(a, syntax)
        if a.type != b.type or is_token or len(left) != len(right) or _prefix(a, before) != _prefix(b, after):
            return False
        stack += zip(left, right, strict=True)
    return True


def _unwrapped(node: tree_sitter.Node) -> tree_sitter.Node:
    while (
        node.type == "parenthesized_expression"
        and len(inside := [n for n in node.named_children if not n.is_extra]) == 1
    ):
        node = inside[0]
    return node


def _meaningful(node: tree_sitter.Node, source: memoryview, syntax: CommentSyntax) -> list[tree_sitter.Node]:
    layout = _QUOTES | syntax.optional_tokens(node)
    return [
        child
        for child in node.children
        if child.type not in layout
        and (not _is_comment(child, syntax) or re.search(syntax.directives, source[child.start_byte : child.end_byte]))
    ]


def _prefix(node: tree_sitter.Node, source: memoryview) -> bytes:
    """The letters before a string's quote, which change its meaning."""
    start = bytes(source[node.start_byte : node.start_byte + 3]) if node.type == "string" else b""
    return re.split(rb"['\"]", start)[0].lower()
