"""Rust's tree as the neutral one. The arguments of macros and attributes are parsed again, as code."""

from collections.abc import Iterator
from dataclasses import replace

from iffgate.core.facts.tree import NOTHING, NULL, Kind, Node, negated
from iffgate.gather.code import lowering as to
from iffgate.gather.code.lowering import Raw

_CONVERSIONS = ("to_string", "to_owned", "as_str", "as_ref", "clone", "into")
_MACRO_DEPTH = 15
"""What a macro adds to the depth: each level parses its text again."""


def _items(raw: Raw) -> list[Node]:
    """Gives each item the attributes that stand before it."""
    items: list[Raw] = []
    leading: list[Raw] = []
    for child in raw.children():
        if child.type == "attribute_item":
            leading.append(child)
        else:
            child.leading, leading = leading, []
            items.append(child)
    return to.lower_all(items)


def _statement(raw: Raw) -> Node:
    """`#[cfg(x)] a;` reads as `if cfg!(x) { a; }`."""
    node = to.inner(raw)
    for mark in (mark for mark in to.lower_all(raw.leading) if mark.called == "cfg"):
        condition = mark.like(Kind.CALL, "", Node(Kind.NAME, "cfg!"), mark.last_argument)
        condition.code = b"cfg!" + bytes(mark.code).removeprefix(b"cfg")
        node = raw.make(Kind.IF, "", [condition, raw.as_block(node), raw.make(Kind.BLOCK)])
    return node


def _block(raw: Raw) -> Node:
    return raw.make(Kind.BLOCK, "", lambda: _items(raw))


def _function(raw: Raw) -> Node:
    node = to.function(raw, raw.word("name"), to.lower_all(raw.leading), lambda: raw.items("parameters"))
    body, written = node.body, raw.part("body")
    if not written or written.type != "block":
        return node

    def statements() -> list[Node]:
        kids, last = list(body.kids), written.children()[-1:]
        if kids and not last[0].type.endswith(("_item", "_declaration")) and not last[0].text.endswith(";"):
            kids[-1] = kids[-1] if kids[-1].kind is Kind.RETURN else kids[-1].like(Kind.RETURN, "", kids[-1])
        return kids

    return node.like(Kind.FUNCTION, node.name, node.first, node.parameters, written.make(Kind.BLOCK, "", statements))


def _container(kind: Kind) -> to.Rule:
    def rule(raw: Raw) -> Node:
        name = raw.word("name") or raw.field("type").dotted.rpartition(".")[2]
        kids = [raw.group(to.lower_all(raw.leading)), raw.group(to.lower_all(raw.parts("trait"))), raw.field("body")]
        return raw.make(kind, name, kids)

    return rule


def _without_strategies(tokens: Raw) -> bytes:
    """Returns a macro's text with proptest's `fn f(a in 0..9)` as `fn f()`, on the same lines."""
    source, start, pieces = tokens.reading.source, tokens.node.start_byte, []
    children = tokens.node.children
    for keyword, parameters in zip(children, children[2:], strict=False):
        if keyword.type == "fn" and any(child.text == b"in" for child in parameters.children):
            lines = source.count(b"\n", parameters.start_byte, parameters.end_byte)
            pieces += [source[start : parameters.start_byte], b"(" + b"\n" * lines + b")"]
            start = parameters.end_byte
    return b"".join(pieces) + source[start : tokens.node.end_byte]


def _reparsed(tokens: Raw, before: bytes, after: bytes) -> Raw | None:
    source = before + _without_strategies(tokens)[1:-1] + after
    root = tokens.reading.parse(source)
    offset = tokens.reading.line_offset + tokens.node.start_point[0]
    reading = replace(tokens.reading, source=source, line_offset=offset)
    return None if root.has_error else Raw(root, reading, tokens.depth + _MACRO_DEPTH)


def _arguments(tokens: Raw) -> list[Node]:
    if tokens.text.startswith("{") and (items := _reparsed(tokens, b"", b"\n")):
        return [items.lower()]
    if call := _reparsed(tokens, b"f(", b"\n);"):
        return list(call.lower().first.all_arguments)
    return _pieces(tokens)


def _pieces(tokens: Raw) -> list[Node]:
    """For a macro with a syntax of its own: the tokens between each two commas."""
    pieces: list[list[Node]] = [[]]
    for child in tokens.node.children:
        if child.type == ",":
            pieces.append([])
        elif child.is_named and not child.is_extra:
            pieces[-1].append(Raw(child, tokens.reading, tokens.depth + 1).lower())
    return [piece[0] if len(piece) == 1 else tokens.make(Kind.OTHER, "tokens", piece) for piece in pieces if piece]


def _macro(raw: Raw) -> Node:
    name, trees = raw.word("macro").rpartition("::")[2], raw.children("token_tree")
    if name == "vec":
        return raw.make(Kind.LIST, "", lambda: _arguments(trees[0]) if trees else [])
    callee = raw.group([]).like(Kind.NAME, f"{name}!")
    return raw.make(Kind.CALL, "", lambda: [callee, *(_arguments(trees[0]) if trees else [])])


def _attribute(raw: Raw) -> Node:
    tokens = raw.part("arguments")
    arguments = _arguments(tokens) if tokens else to.lower_all(raw.parts("value"))
    named = [each.like(Kind.PAIR, "", *each.kids) if each.kind is Kind.ASSIGN else each for each in arguments]
    return raw.make(Kind.CALL, "", [to.inner(raw), *named])


def _call(raw: Raw) -> Node:
    """Unwrapping reads as `?`, and a conversion as the value itself: neither changes what a test asks."""
    node = to.call(raw)
    if node.receiver and node.called in ("unwrap", "expect"):
        return node.like(Kind.UNARY, "?", node.receiver)
    if node.receiver and node.called in _CONVERSIONS and not node.arguments:
        return node.like(node.receiver.kind, node.receiver.name, *node.receiver.kids)
    if node.callee.key == "String.from" and node.argument(0).kind is Kind.STRING:
        return node.like(Kind.STRING, node.argument(0).name)
    return node


def _let(raw: Raw) -> Node:
    node = raw.make(Kind.ASSIGN, "=", [raw.field("pattern") or raw.make(Kind.NAME, "_"), raw.field("value")])
    if otherwise := raw.field("alternative"):
        matches = raw.make(Kind.BINARY, "matches", [node.value, node.target])
        return raw.make(Kind.IF, "", [negated(matches), otherwise, raw.make(Kind.BLOCK)])
    return node


def _arm(raw: Raw) -> Node:
    return raw.make(Kind.CASE, "", [raw.group(raw.items("pattern")), raw.block("value")])


def _used(raw: Raw, prefix: str = "") -> Iterator[Node]:
    if raw.type in ("scoped_use_list", "use_list") and raw.depth <= to.MAX_DEPTH:
        prefix += f"{raw.word('path')}::" if raw.word("path") else ""
        for child in (raw.part("list") or raw).children():
            yield from _used(child, prefix)
    else:
        aliased = raw.word("alias")
        path = (prefix + (raw.word("path") if aliased else raw.text)).removesuffix("::self").removeprefix("::")
        yield to.imported(raw, aliased or path.rpartition("::")[2], path.removesuffix("::*"))


def _use(raw: Raw) -> Node:
    return raw.make(Kind.BLOCK, to.SPLICE, [node for part in raw.parts("argument") for node in _used(part)])


def _path(raw: Raw) -> Node:
    owner = raw.field("path")
    return raw.make(Kind.MEMBER, raw.word("name"), [owner]) if owner else raw.field("name")


def _identifier(raw: Raw) -> Node:
    name = raw.text
    return raw.make(Kind.CONSTANT, NULL.name) if name == "None" else raw.make(Kind.NAME, name)


RULES: dict[str, to.Rule] = {
    **dict.fromkeys(("source_file", "block", "declaration_list"), _block),
    **dict.fromkeys(("field_declaration_list", "enum_variant_list"), _block),
    **dict.fromkeys(("array_expression", "tuple_expression", "tuple_pattern", "slice_pattern"), to.each(Kind.LIST)),
    **dict.fromkeys(("parenthesized_expression", "else_clause", "attribute_item", "generic_function"), to.inner),
    **dict.fromkeys(("generic_type", "async_block", "unsafe_block", "type_cast_expression"), to.inner),
    **dict.fromkeys(("empty_statement", "type_arguments", "mutable_specifier"), to.drop),
    **dict.fromkeys(("integer_literal", "float_literal", "negative_literal"), to.number),
    **dict.fromkeys(("string_literal", "raw_string_literal", "char_literal"), to.string),
    **dict.fromkeys(("assignment_expression", "compound_assignment_expr"), to.assign),
    **dict.fromkeys(("break_expression", "continue_expression"), to.jump),
    **dict.fromkeys(("function_item", "function_signature_item", "closure_expression"), _function),
    **dict.fromkeys(("impl_item", "struct_item", "enum_item", "trait_item", "type_item"), _container(Kind.CLASS)),
    **dict.fromkeys(("const_item", "static_item"), to.shaped(Kind.ASSIGN, "name", "value", name="=")),
    **dict.fromkeys(("field_declaration", "enum_variant"), to.shaped(Kind.ASSIGN, "name", "value", name="=")),
    **dict.fromkeys(("scoped_identifier", "scoped_type_identifier"), _path),
    **dict.fromkeys(("while_expression", "loop_expression"), to.loop("none", "condition")),
    "attribute": _attribute,
    "await_expression": to.each(Kind.UNARY, "await"),
    "binary_expression": to.binary,
    "boolean_literal": to.constant,
    "call_expression": _call,
    "expression_statement": _statement,
    "field_expression": to.member("value", "field"),
    "field_initializer": to.shaped(Kind.PAIR, "field", "value"),
    "for_expression": to.loop("pattern", "value"),
    "identifier": _identifier,
    "if_expression": to.branch,
    "index_expression": to.each(Kind.INDEX),
    "inner_attribute_item": to.each(Kind.OTHER, "inner_attribute"),
    "let_condition": to.shaped(Kind.BINARY, "value", "pattern", name="matches"),
    "let_declaration": _let,
    "macro_definition": lambda raw: raw.make(Kind.ASSIGN, "=", [raw.field("name"), to.word(raw)]),
    "macro_invocation": _macro,
    "match_arm": _arm,
    "match_expression": lambda raw: raw.make(Kind.SWITCH, "", [raw.field("value"), *raw.items("body")]),
    "mod_item": _container(Kind.MODULE),
    "parameter": lambda raw: raw.field("pattern") or NOTHING,
    "reference_expression": lambda raw: (
        raw.make(Kind.UNARY, "&", [raw.field("value")]) if raw.children("mutable_specifier") else raw.field("value")
    ),
    "return_expression": to.each(Kind.RETURN),
    "self_parameter": lambda raw: raw.make(Kind.NAME, "self"),
    "struct_expression": lambda raw: raw.make(Kind.LIST, raw.word("name"), lambda: raw.items("body")),
    "try_expression": to.each(Kind.UNARY, "?"),
    "unary_expression": to.unary,
    "use_declaration": _use,
}
