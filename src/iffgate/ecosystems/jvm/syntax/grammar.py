"""Java's tree as the neutral one."""

import re

from iffgate.core.facts.tree import NOTHING, Kind, Node
from iffgate.gather.code import lowering as to
from iffgate.gather.code.lowering import Raw

_COLLECTIONS = re.compile(
    r"""(?x) (java\.util\.(stream\.)?)?
    ((List|Set|Stream|Arguments|Immutable(List|Set))\.of | (Arrays\.)?asList | (Arguments\.)?arguments)"""
)


def _marks(raw: Raw) -> list[Node]:
    """Annotations, and the modifiers that decide whether a test runs."""
    marks = []
    for modifiers in raw.children("modifiers"):
        marks += modifiers.kids()
        words = (child.type for child in modifiers.node.children)
        marks += [modifiers.make(Kind.NAME, word) for word in words if word in ("abstract", "private", "static")]
    return marks


def _function(raw: Raw) -> Node:
    listed = raw.part("parameters")
    parameters = [listed.lower()] if listed and listed.type == "identifier" else raw.items("parameters")
    return to.function(raw, raw.word("name"), _marks(raw), lambda: parameters)


def _class(raw: Raw) -> Node:
    bases = raw.kids("superclass", "super_interfaces")
    return raw.make(Kind.CLASS, raw.word("name"), [raw.group(_marks(raw)), raw.group(bases), raw.block("body")])


def _variables(raw: Raw) -> Node:
    """A field that an annotation fills, such as `@Mock Cart cart`, reads as `cart = Mock(Cart)`."""
    marks = [mark for mark in _marks(raw) if mark.kind is Kind.CALL]
    filled = raw.make(Kind.CALL, "", [marks[0].callee, raw.field("type")]) if marks else NOTHING
    nodes = [
        raw.make(Kind.ASSIGN, "=", [each.field("name"), each.field("value") or filled])
        for each in raw.parts("declarator")
    ]
    return raw.make(Kind.BLOCK, to.SPLICE, nodes)


def _call(raw: Raw) -> Node:
    owner = raw.field("object")
    callee = raw.make(Kind.MEMBER, raw.word("name"), [owner]) if owner else raw.field("name")
    if (owner.kind in (Kind.NAME, Kind.NOTHING) or owner.dotted.startswith("java.")) and _COLLECTIONS.fullmatch(
        callee.key
    ):
        return raw.make(Kind.LIST, "", raw.items("arguments"))
    return raw.make(Kind.CALL, "", [callee, *raw.items("arguments")])


def _new(raw: Raw) -> Node:
    return raw.make(Kind.CALL, "", [raw.field("type"), *raw.items("arguments"), *raw.kids("class_body")])


def _try(raw: Raw) -> Node:
    body, after = raw.block("body"), raw.make(Kind.BLOCK, "", raw.kids("finally_clause"))
    if resources := raw.items("resources"):
        body = raw.make(Kind.BLOCK, "", [*resources, *body.kids])
    return raw.make(Kind.TRY, "", [body, *raw.kids("catch_clause"), after])


def _catch(raw: Raw) -> Node:
    listed = [types for each in raw.children("catch_formal_parameter") for types in each.children("catch_type")]
    return raw.make(Kind.CATCH, "", [raw.group([node for types in listed for node in types.kids()]), raw.block("body")])


def _case(raw: Raw) -> Node:
    labels = [node for label in raw.children("switch_label") for node in label.kids()]
    body = to.lower_all(child for child in raw.children() if child.type != "switch_label")
    return raw.make(Kind.CASE, "", [raw.group(labels), raw.make(Kind.BLOCK, "", body)])


def _import(raw: Raw) -> Node:
    path = to.inner(raw).key
    return raw.make(Kind.IMPORT, path) if raw.children("asterisk") else to.imported(raw, path.rpartition(".")[2], path)


RULES: dict[str, to.Rule] = {
    **dict.fromkeys(("program", "block", "class_body", "interface_body", "constructor_body"), to.each(Kind.BLOCK)),
    **dict.fromkeys(("array_initializer", "element_value_array_initializer"), to.each(Kind.LIST)),
    **dict.fromkeys(("expression_statement", "parenthesized_expression", "finally_clause", "superclass"), to.inner),
    **dict.fromkeys(("generic_type", "class_literal"), to.inner),
    **dict.fromkeys(("package_declaration", "type_arguments"), to.drop),
    **dict.fromkeys(("true", "false", "null_literal"), to.constant),
    **dict.fromkeys(("decimal_integer_literal", "hex_integer_literal", "decimal_floating_point_literal"), to.number),
    **dict.fromkeys(("string_literal", "character_literal"), to.string),
    **dict.fromkeys(("break_statement", "continue_statement"), to.jump),
    **dict.fromkeys(("method_declaration", "constructor_declaration", "lambda_expression"), _function),
    **dict.fromkeys(("class_declaration", "interface_declaration", "enum_declaration", "record_declaration"), _class),
    **dict.fromkeys(("local_variable_declaration", "field_declaration", "constant_declaration"), _variables),
    **dict.fromkeys(("method_invocation", "annotation", "marker_annotation"), _call),
    **dict.fromkeys(("try_statement", "try_with_resources_statement"), _try),
    **dict.fromkeys(("switch_block_statement_group", "switch_rule"), _case),
    **dict.fromkeys(("for_statement", "while_statement", "do_statement"), to.loop("init", "condition")),
    **dict.fromkeys(("scoped_identifier", "scoped_type_identifier"), to.word),
    **dict.fromkeys(("resource", "enum_constant"), to.shaped(Kind.ASSIGN, "name", "value", name="=")),
    "array_access": to.shaped(Kind.INDEX, "array", "index"),
    "array_creation_expression": lambda raw: raw.field("value") or raw.make(Kind.OTHER, "array", raw.kids),
    "assert_statement": to.keyword_call("assert"),
    "assignment_expression": to.assign,
    "binary_expression": to.binary,
    "cast_expression": to.only("value"),
    "catch_clause": _catch,
    "element_value_pair": to.shaped(Kind.PAIR, "key", "value"),
    "enhanced_for_statement": to.loop("name", "value"),
    "enum_body": to.each(Kind.BLOCK),
    "enum_body_declarations": to.each(Kind.BLOCK, to.SPLICE),
    "field_access": to.member("object", "field"),
    "formal_parameter": to.only("name"),
    "if_statement": to.branch,
    "import_declaration": _import,
    "instanceof_expression": to.shaped(Kind.BINARY, "left", "right", name="instanceof"),
    "object_creation_expression": _new,
    "return_statement": to.each(Kind.RETURN),
    "switch_expression": lambda raw: raw.make(Kind.SWITCH, "", [raw.field("condition"), *raw.items("body")]),
    "ternary_expression": to.shaped(Kind.IF, "condition", "consequence", "alternative"),
    "throw_statement": to.each(Kind.THROW),
    "unary_expression": to.unary,
    "update_expression": to.step,
}
