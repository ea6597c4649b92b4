"""Go's tree as the neutral one."""

import re

from iffgate.core.facts.tree import NOTHING, TRUE, Kind, Node
from iffgate.gather.code import lowering as to
from iffgate.gather.code.lowering import Raw


def _function(raw: Raw) -> Node:
    """The type of a method's receiver is its mark."""
    receiver, listed = re.search(r"(\w+)(\[.*\])?\s*\)$", raw.word("receiver")[-200:]), raw.part("parameters")
    marks = [Node(Kind.PAIR, "", [Node(Kind.NAME, "receiver"), Node(Kind.NAME, receiver[1])])] if receiver else []
    parameters = listed.children() if listed else []
    names = (name for each in parameters for name in each.parts("name"))
    return to.function(raw, raw.word("name"), marks, lambda: to.lower_all(names))


def _type(raw: Raw) -> Node:
    return raw.make(Kind.CLASS, raw.word("name"), [raw.group([]), raw.group([]), raw.block("type")])


def _variables(raw: Raw) -> Node:
    names = to.lower_all(raw.parts("name"))
    if not names:
        return raw.field("type")
    return raw.make(Kind.ASSIGN, ":=", [names[0] if len(names) == 1 else raw.group(names), raw.field("value")])


def _after_initializer(raw: Raw, statement: Node) -> Node:
    first = raw.field("initializer")
    return raw.make(Kind.BLOCK, to.SPLICE, [first, statement]) if first else statement


def _for(raw: Raw) -> Node:
    head = next((child for child in raw.children() if child.type != "block"), None)
    if head and head.type == "range_clause":
        return raw.make(Kind.LOOP, "", [head.field("left"), head.field("right"), raw.block("body")])
    return raw.make(Kind.LOOP, "", [NOTHING, head.lower() if head else NOTHING, raw.block("body")])


def _switch(raw: Raw) -> Node:
    cases = raw.kids("expression_case", "type_case", "communication_case", "default_case")
    return _after_initializer(raw, raw.make(Kind.SWITCH, "", [raw.field("value") or TRUE, *cases]))


def _case(raw: Raw) -> Node:
    labels = raw.items("value") or to.lower_all([*raw.parts("type"), *raw.parts("communication")])
    return raw.make(Kind.CASE, "", [raw.group(labels), raw.make(Kind.BLOCK, "", raw.kids("statement_list"))])


def _import(raw: Raw) -> Node:
    path = raw.field("path").name
    return to.imported(raw, raw.word("name") or re.sub(r"[./]v\d+$", "", path).rpartition("/")[2], path)


def _composite(raw: Raw) -> Node:
    kind = raw.word("type")
    return raw.make(Kind.LIST, kind if re.fullmatch(r"[\w.]+", kind) else "", lambda: raw.items("body"))


RULES: dict[str, to.Rule] = {
    **dict.fromkeys(("source_file", "block", "interface_type", "field_declaration_list"), to.each(Kind.BLOCK)),
    **dict.fromkeys(("statement_list", "import_declaration", "import_spec_list"), to.each(Kind.BLOCK, to.SPLICE)),
    **dict.fromkeys(("var_declaration", "var_spec_list", "const_declaration"), to.each(Kind.BLOCK, to.SPLICE)),
    **dict.fromkeys(("expression_statement", "parenthesized_expression", "literal_element", "struct_type"), to.inner),
    **dict.fromkeys(("package_clause", "empty_statement", "type_arguments"), to.drop),
    **dict.fromkeys(("true", "false", "nil"), to.constant),
    **dict.fromkeys(("int_literal", "float_literal"), to.number),
    **dict.fromkeys(("interpreted_string_literal", "raw_string_literal", "rune_literal"), to.string),
    "assignment_statement": to.assign,
    "short_var_declaration": to.shaped(Kind.ASSIGN, "left", "right", name=":="),
    **dict.fromkeys(("inc_statement", "dec_statement"), to.step),
    **dict.fromkeys(("break_statement", "continue_statement"), to.jump),
    **dict.fromkeys(("go_statement", "defer_statement", "unary_expression"), to.unary),
    **dict.fromkeys(("function_declaration", "method_declaration", "func_literal", "method_elem"), _function),
    **dict.fromkeys(("var_spec", "const_spec", "field_declaration"), _variables),
    **dict.fromkeys(("type_spec", "type_alias"), _type),
    **dict.fromkeys(("expression_switch_statement", "type_switch_statement", "select_statement"), _switch),
    **dict.fromkeys(("expression_case", "type_case", "communication_case", "default_case"), _case),
    "binary_expression": to.binary,
    "call_expression": to.call,
    "composite_literal": _composite,
    "expression_list": to.one_or_list,
    "for_statement": _for,
    "if_statement": lambda raw: _after_initializer(raw, to.branch(raw)),
    "import_spec": _import,
    "index_expression": to.shaped(Kind.INDEX, "operand", "index"),
    "keyed_element": to.shaped(Kind.PAIR, "key", "value"),
    "literal_value": to.each(Kind.LIST),
    "qualified_type": to.member("package", "name"),
    "return_statement": to.each(Kind.RETURN),
    "selector_expression": to.member("operand", "field"),
    "type_conversion_expression": to.only("operand"),
    "type_declaration": to.each(Kind.BLOCK, to.SPLICE),
}
