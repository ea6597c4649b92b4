"""C#'s `#if` directives. The grammar leaves them outside the tree's structure, so they are read from the text."""

import re
from typing import NamedTuple

from iffgate.core.facts.tree import Kind, Node, negated

_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#[ \t]*(if|elif|else|endif)\b([^\n/]*)")
_MAX_CONDITION = 200


class Branch(NamedTuple):
    """Lines that are compiled only under a condition."""

    lines: range
    condition: Node


def branches(source: bytes, first_line: int = 1) -> list[Branch]:
    """Returns each branch of each `#if` that starts and ends within this text."""
    found: list[Branch] = []
    opened: list[tuple[int, Node]] = []
    line, position = first_line, 0
    for directive in _DIRECTIVE.finditer(source):
        line += source.count(b"\n", position, directive.start())
        position, word, previous = directive.start(), directive[1], None
        if word != b"if" and opened:
            start, previous = opened.pop()
            found.append(Branch(range(start, line), previous))
        if word in (b"if", b"elif"):
            opened.append((line, _condition(directive[2][:_MAX_CONDITION].decode(errors="replace"), line)))
        elif word == b"else" and previous:
            opened.append((line, negated(previous)))
    return found


def unmasked(source: bytes) -> bytes:
    """Blanks `#else` and `#elif`, whose code the grammar passes over. Suppressions become comments, as elsewhere."""
    source = re.sub(rb"(?m)^([ \t]*)#(?=[ \t]*(?:pragma|nullable)\b).", rb"\1//", source)
    return re.sub(rb"(?m)^[ \t]*#[ \t]*(?:elif|else)\b.*", lambda found: b" " * len(found[0]), source)


def _condition(text: str, line: int) -> Node:
    """Brackets are rare here, and a condition that has any is kept as one name."""
    text = text.strip()
    place = Node(Kind.NAME, text, (), line, line, text.encode())
    if "(" in text:
        return place
    for sign, operator in (("||", "or"), ("&&", "and")):
        if sign in text:
            return place.like(Kind.BINARY, operator, *(_condition(part, line) for part in text.split(sign)))
    if text.startswith("!"):
        return place.like(Kind.UNARY, "not", _condition(text[1:], line))
    if text in ("true", "false"):
        return place.like(Kind.CONSTANT, text)
    if re.match(r"NET(FRAMEWORK|STANDARD|COREAPP|\d)", text):  # the compiler defines these for the target framework
        return place.like(Kind.MEMBER, text, Node(Kind.NAME, "framework"))
    return place
