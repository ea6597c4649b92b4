"""Converts a grammar's own tree to the neutral one. Each language supplies a rule for each type of node."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import tree_sitter

from iffgate.core.facts.tree import NOTHING, Kind, Node

MAX_DEPTH = 150
SPLICE = "splice"
"""The name of a block whose statements belong to the block around it."""

_MAX_COPIED_BYTES = 500
"""A copy of short code is smaller and faster than a view of it."""
_OPERATORS = {"&&": "and", "||": "or", "===": "==", "!==": "!=", "is": "==", "is not": "!=", "!": "not"}
_CONSTANTS = {"none": "null", "nil": "null", "undefined": "null"}

Rule = Callable[["Raw"], Node]


@dataclass(eq=False, repr=False)
class Reading:
    """One text that is being converted."""

    source: bytes
    rules: Mapping[str, Rule]
    parse: Callable[[bytes], tree_sitter.Node]
    line_offset: int = 1
    too_deep: list[int] = field(default_factory=list)
    """The lines at which conversion stopped."""


class Raw:
    """A node of the grammar's tree, with the means to convert it."""

    __slots__ = ("depth", "leading", "node", "reading")

    def __init__(self, node: tree_sitter.Node, reading: Reading, depth: int = 0) -> None:
        self.node, self.reading, self.depth = node, reading, depth
        self.leading: Sequence[Raw] = ()
        """Marks that stand before the node, where the grammar does not put them inside it."""

    @property
    def type(self) -> str:
        return self.node.type

    @property
    def text(self) -> str:
        return self.reading.source[self.node.start_byte : self.node.end_byte].decode("utf-8", "replace")

    def children(self, *types: str) -> "list[Raw]":
        """The named children without comments; with `types`, only those."""
        return [
            Raw(child, self.reading, self.depth + 1)
            for child in self.node.named_children
            if (child.type in types if types else not child.is_extra or child.is_error)
        ]

    def part(self, name: str) -> "Raw | None":
        child = self.node.child_by_field_name(name)
        return None if child is None else Raw(child, self.reading, self.depth + 1)

    def parts(self, name: str) -> "list[Raw]":
        children = self.node.children_by_field_name(name)
        return [Raw(child, self.reading, self.depth + 1) for child in children if child.is_named]

    def word(self, name: str) -> str:
        part = self.node.child_by_field_name(name)
        return self.reading.source[part.start_byte : part.end_byte].decode("utf-8", "replace") if part else ""

    def field(self, name: str) -> Node:
        child = self.node.child_by_field_name(name)
        return NOTHING if child is None else _lower(child, self.reading, self.depth + 1)

    def kids(self, *types: str) -> list[Node]:
        return _spliced(
            _lower(child, self.reading, self.depth + 1)
            for child in self.node.named_children
            if (child.type in types if types else not child.is_extra or child.is_error)
        )

    def items(self, name: str) -> list[Node]:
        """The children of a field, such as a call's arguments."""
        part = self.part(name)
        return part.kids() if part else []

    def block(self, name: str) -> Node:
        return self.as_block(self.field(name))

    def as_block(self, node: Node) -> Node:
        if node.kind is Kind.BLOCK:
            return node
        return node.like(Kind.BLOCK, "", node) if node else self.make(Kind.BLOCK)

    def make(self, kind: Kind, name: str = "", kids: Sequence[Node] | Callable[[], Sequence[Node]] = ()) -> Node:
        first, offset = self.leading[0].node if self.leading else self.node, self.reading.line_offset
        source, start, end = self.reading.source, first.start_byte, self.node.end_byte
        code = source[start:end] if end - start <= _MAX_COPIED_BYTES else memoryview(source)[start:end]
        return Node(kind, name, kids, first.start_point[0] + offset, self.node.end_point[0] + offset, code)

    def group(self, kids: Sequence[Node]) -> Node:
        """A list that lies where its items do."""
        if not kids:
            line = self.node.start_point[0] + self.reading.line_offset
            return Node(Kind.LIST, "", (), line, line)
        return Node(Kind.LIST, "", kids, kids[0].line, kids[-1].end_line)

    def lower(self) -> Node:
        if self.depth > MAX_DEPTH:
            self.reading.too_deep.append(self.node.start_point[0] + self.reading.line_offset)
            return self.make(Kind.NAME, self.text)
        if rule := self.reading.rules.get(self.node.type):
            return rule(self)
        if self.node.named_child_count:
            return self.make(Kind.OTHER, self.node.type, self.kids)
        return self.make(Kind.NAME, self.text)


def _lower(node: tree_sitter.Node, reading: Reading, depth: int) -> Node:
    """Does what `Raw.lower` does, with a short cut for plain names, which are half of all nodes."""
    if depth <= MAX_DEPTH:
        if rule := reading.rules.get(node.type):
            return rule(Raw(node, reading, depth))
        if not node.named_child_count:
            code, offset = reading.source[node.start_byte : node.end_byte], reading.line_offset
            line = node.start_point[0] + offset
            return Node(Kind.NAME, code.decode("utf-8", "replace"), (), line, node.end_point[0] + offset, code)
    return Raw(node, reading, depth).lower()


def lower_all(raws: Iterable[Raw]) -> list[Node]:
    return _spliced(raw.lower() for raw in raws)


def _spliced(lowered: Iterable[Node]) -> list[Node]:
    """Leaves out what was dropped, and puts the statements of a spliced block in its place."""
    nodes: list[Node] = []
    for node in lowered:
        if node.kind is Kind.BLOCK and node.name == SPLICE:
            nodes += node.kids
        elif node.kind is not Kind.NOTHING:
            nodes.append(node)
    return nodes


def drop(raw: Raw) -> Node:
    return NOTHING


def inner(raw: Raw) -> Node:
    """For what only wraps its first child, such as brackets."""
    for child in raw.node.named_children:
        if not child.is_extra or child.is_error:
            return _lower(child, raw.reading, raw.depth + 1)
    return NOTHING


def only(name: str) -> Rule:
    """Returns a rule that puts one field in the node's place."""
    return lambda raw: raw.field(name)


def each(kind: Kind, name: str = "") -> Rule:
    """Returns a rule that makes a node of this kind from all the children."""
    return lambda raw: raw.make(kind, name, raw.kids)


def shaped(kind: Kind, *fields: str, name: str = "") -> Rule:
    """Returns a rule that makes a node of this kind from these fields, in this order."""
    return lambda raw: raw.make(kind, name, [raw.field(part) for part in fields])


def word(raw: Raw) -> Node:
    """Returns the node's whole text, without spaces, as a name."""
    return raw.make(Kind.NAME, "".join(raw.text.split()))


def one_or_list(raw: Raw) -> Node:
    kids = raw.kids()
    return kids[0] if len(kids) == 1 else raw.make(Kind.LIST, "", kids)


def constant(raw: Raw) -> Node:
    name = raw.text.lower()
    return raw.make(Kind.CONSTANT, _CONSTANTS.get(name, name))


def number(raw: Raw) -> Node:
    text = raw.text.lower().replace("_", "")[:400]
    if text.isascii() and text.isdigit():
        return raw.make(Kind.NUMBER, str(int(text)))
    based = text.startswith(("0x", "0o", "0b"))
    text = re.sub(r"([iu](\d+|size)|[ln])$" if based else r"([iuf](\d+|size)|[lfdn])$", "", text)
    try:
        value = int(text, 0) if based else int(text) if text.isdigit() else float(text)
    except ValueError:
        return raw.make(Kind.NUMBER, text)
    return raw.make(Kind.NUMBER, repr(value).removesuffix(".0"))


def string(raw: Raw) -> Node:
    text = raw.text.lstrip("rRbBuUfFtTc").strip("#")
    quotes = 3 if len(text) >= 6 and text[:3] in ('"""', "'''") else 1
    return raw.make(Kind.STRING, text[quotes:-quotes].replace("\\'", "'").replace('\\"', '"'))


def template(hole: str) -> Rule:
    """A string, which may have code inside."""

    def rule(raw: Raw) -> Node:
        if not raw.children(hole):
            return string(raw)
        pieces = [part for part in raw.children() if part.type not in ("string_start", "string_end")]
        kids = [inner(part) if part.type == hole else part.make(Kind.STRING, part.text) for part in pieces]
        return raw.make(Kind.OTHER, "template", kids)

    return rule


def operator(text: str) -> str:
    return _OPERATORS.get(text, text)


def binary(raw: Raw) -> Node:
    """A long chain of one operator becomes one node, so that its length does not count as depth."""
    name, operands, left = operator(raw.word("operator")), [raw.field("right")], raw.part("left")
    while left and left.type == raw.type and name in ("+", "and", "or") and operator(left.word("operator")) == name:
        left.depth = raw.depth
        operands.append(left.field("right"))
        left = left.part("left")
    operands = [left.lower() if left else NOTHING, *reversed(operands)]
    if name == "+" and all(operand.kind is Kind.STRING for operand in operands):
        return raw.make(Kind.STRING, "".join(operand.name for operand in operands))
    return raw.make(Kind.BINARY, name, operands)


def unary(raw: Raw) -> Node:
    name, operand = operator(raw.node.children[0].type), inner(raw)
    if name == "-" and operand.kind is Kind.NUMBER:
        return raw.make(Kind.NUMBER, f"-{operand.name}")
    return raw.make(Kind.UNARY, name, [operand])


def step(raw: Raw) -> Node:
    """`a++` and its kin."""
    return raw.make(Kind.ASSIGN, "+=", [inner(raw), raw.make(Kind.NUMBER, "1")])


def assign(raw: Raw) -> Node:
    name = raw.word("operator") or "="
    return raw.make(Kind.ASSIGN, name, [raw.field("left"), raw.field("right")])


def call(raw: Raw) -> Node:
    return raw.make(Kind.CALL, "", [raw.field("function"), *raw.items("arguments")])


def member(owner: str, name: str) -> Rule:
    return lambda raw: raw.make(Kind.MEMBER, raw.word(name), [raw.field(owner)])


def branch(raw: Raw) -> Node:
    return raw.make(Kind.IF, "", [raw.field("condition"), raw.block("consequence"), raw.block("alternative")])


def loop(target: str, over: str) -> Rule:
    return lambda raw: raw.make(Kind.LOOP, "", [raw.field(target), raw.field(over), raw.block("body")])


def jump(raw: Raw) -> Node:
    return raw.make(Kind.JUMP, raw.type.partition("_")[0])


def keyword_call(name: str) -> Rule:
    """A statement that reads as a call, such as `assert`."""
    return lambda raw: raw.make(Kind.CALL, "", [raw.make(Kind.NAME, name), *raw.kids()])


def function(raw: Raw, name: str, marks: Sequence[Node], parameters: Callable[[], Sequence[Node]]) -> Node:
    """A body that is an expression is returned. A function with no body has NOTHING for one."""

    def kids() -> list[Node]:
        body = raw.field("body")
        if body and body.kind is not Kind.BLOCK:
            body = body.like(Kind.BLOCK, "", body.like(Kind.RETURN, "", body))
        listed = raw.part("parameters") or raw.part("name") or raw
        return [raw.group(marks), listed.make(Kind.LIST, "", parameters), body]

    return raw.make(Kind.FUNCTION, name, kids)


def imported(raw: Raw, local: str, module: str, name: str = "") -> Node:
    """An import is an assignment, so that one mechanism follows both import aliases and variables."""
    value = raw.make(Kind.IMPORT, module)
    value = raw.make(Kind.MEMBER, name, [value]) if name else value
    return raw.make(Kind.ASSIGN, "import", [raw.make(Kind.NAME, local), value])
