"""Python's tree as the neutral one."""

import re

from iffgate.core.facts.tree import NOTHING, Kind, Node
from iffgate.gather.code import lowering as to
from iffgate.gather.code.lowering import Raw


def _statement(raw: Raw) -> Node:
    node = to.one_or_list(raw)
    return NOTHING if node.kind is Kind.STRING or node.name == "..." else node


def _decorated(raw: Raw) -> Node:
    definition = raw.part("definition")
    if definition is None:
        return NOTHING
    definition.leading = raw.children("decorator")
    return definition.lower()


def _function(raw: Raw) -> Node:
    return to.function(raw, raw.word("name"), to.lower_all(raw.leading), lambda: raw.items("parameters"))


def _class(raw: Raw) -> Node:
    kids = [raw.group(to.lower_all(raw.leading)), raw.group(raw.items("superclasses")), raw.block("body")]
    return raw.make(Kind.CLASS, raw.word("name"), kids)


def _call(raw: Raw) -> Node:
    arguments = raw.part("arguments")
    if arguments and arguments.type == "generator_expression":
        return raw.make(Kind.CALL, "", [raw.field("function"), arguments.lower()])
    call = to.call(raw)
    return _formatted(call) if call.called == "format" and call.receiver.kind is Kind.STRING else call


def _formatted(call: Node) -> Node:
    """`"a{}".format(b)` reads as `f"a{b}"`."""
    from string import Formatter  # slow to load

    try:
        parts = list(Formatter().parse(call.receiver.name))
    except ValueError:
        return call
    pieces: list[Node] = []
    position = 0
    for text, field, _, _ in parts:
        if pieces and pieces[-1].kind is Kind.STRING:
            text = pieces.pop().name + text
        if text:
            pieces.append(call.like(Kind.STRING, text))
        if field is not None:
            value = call.argument(int(field) if field.isdecimal() else None if field else position, field)
            if not value:
                return call
            pieces.append(value)
            position += 1
    return call.like(Kind.OTHER, "template", *pieces)


def _string(raw: Raw) -> Node:
    """In an f-string, `{{` stands for `{`."""
    node = to.template("interpolation")(raw)
    if node.kind is Kind.STRING or not re.search(rb"\{\{|\}\}", node.code):
        return node
    for piece in node.kids:
        if piece.kind is Kind.STRING:
            piece.name = piece.name.replace("{{", "{").replace("}}", "}")
    return node


def _comparison(raw: Raw) -> Node:
    operands = raw.kids()
    operators = [to.operator(node.type) for node in raw.node.children_by_field_name("operators")]
    pairs = [raw.make(Kind.BINARY, name, operands[at : at + 2]) for at, name in enumerate(operators)]
    return pairs[0] if len(pairs) == 1 else raw.make(Kind.BINARY, "and", pairs)


def _if(raw: Raw) -> Node:
    otherwise = raw.make(Kind.BLOCK)
    for depth, clause in reversed(list(enumerate([raw, *raw.parts("alternative")]))):
        clause.depth = raw.depth + depth
        if clause.type == "else_clause" or clause.depth > to.MAX_DEPTH:
            otherwise = clause.as_block(clause.lower())
            continue
        node = clause.make(Kind.IF, "", [clause.field("condition"), clause.block("consequence"), otherwise])
        node.end_line = raw.make(Kind.IF).end_line
        otherwise = clause.as_block(node)
    return otherwise.first


def _conditional(raw: Raw) -> Node:
    then, condition, otherwise, *_ = *raw.kids(), NOTHING, NOTHING, NOTHING
    return raw.make(Kind.IF, "", [condition, then, otherwise])


def _try(raw: Raw) -> Node:
    after = [node for clause in raw.kids("else_clause", "finally_clause") for node in clause.kids]
    return raw.make(Kind.TRY, "", [raw.block("body"), *raw.kids("except_clause"), raw.make(Kind.BLOCK, "", after)])


def _except(raw: Raw) -> Node:
    *types, body = raw.kids() or [NOTHING]
    types = [node.value if node.kind is Kind.ASSIGN else node for node in types]
    flat = [each for node in types for each in (node.kids if node.kind is Kind.LIST else [node])]
    return raw.make(Kind.CATCH, "", [raw.group(flat), body])


def _with(raw: Raw) -> Node:
    items = [node for clause in raw.children("with_clause") for node in clause.kids()]
    return raw.make(Kind.WITH, "", [raw.group(items), raw.block("body")])


def _import(raw: Raw) -> Node:
    nodes = []
    for name in raw.parts("name"):
        if alias := name.word("alias"):
            nodes.append(to.imported(name, alias, name.word("name")))
        else:
            package = name.text.partition(".")[0]
            nodes.append(
                to.imported(name, package, package) if package == name.text else name.make(Kind.IMPORT, name.text)
            )
    return raw.make(Kind.BLOCK, to.SPLICE, nodes)


def _import_from(raw: Raw) -> Node:
    module = raw.word("module_name")
    nodes = [
        to.imported(name, name.word("alias") or name.text, module, name.word("name") or name.text)
        for name in raw.parts("name")
    ]
    return raw.make(Kind.BLOCK, to.SPLICE, nodes or [raw.make(Kind.IMPORT, module)])


def _joined(raw: Raw) -> Node:
    pieces = raw.kids()
    if all(piece.kind is Kind.STRING for piece in pieces):
        return raw.make(Kind.STRING, "".join(piece.name for piece in pieces))
    return raw.make(Kind.OTHER, "template", [kid for piece in pieces for kid in piece.kids or [piece]])


RULES: dict[str, to.Rule] = {
    **dict.fromkeys(("module", "block"), to.each(Kind.BLOCK)),
    **dict.fromkeys(("list", "tuple", "set", "dictionary", "expression_list"), to.each(Kind.LIST)),
    **dict.fromkeys(("pattern_list", "tuple_pattern", "list_pattern"), to.each(Kind.LIST)),
    **dict.fromkeys(("parenthesized_expression", "decorator", "typed_parameter", "with_item"), to.inner),
    **dict.fromkeys(("finally_clause", "else_clause", "as_pattern_target", "case_pattern"), to.inner),
    **dict.fromkeys(("default_parameter", "typed_default_parameter"), to.only("name")),
    **dict.fromkeys(("pass_statement", "keyword_separator", "positional_separator"), to.drop),
    **dict.fromkeys(("true", "false", "none"), to.constant),
    **dict.fromkeys(("integer", "float"), to.number),
    **dict.fromkeys(("binary_operator", "boolean_operator"), to.binary),
    **dict.fromkeys(("unary_operator", "not_operator", "await"), to.unary),
    **dict.fromkeys(("assignment", "augmented_assignment"), to.assign),
    **dict.fromkeys(("break_statement", "continue_statement"), to.jump),
    **dict.fromkeys(("function_definition", "lambda"), _function),
    "as_pattern": lambda raw: raw.make(Kind.ASSIGN, "=", [raw.field("alias"), to.inner(raw)]),
    "assert_statement": to.keyword_call("assert"),
    "attribute": to.member("object", "attribute"),
    "call": _call,
    "case_clause": lambda raw: raw.make(Kind.CASE, "", [raw.group(raw.kids("case_pattern")), raw.block("consequence")]),
    "class_definition": _class,
    "comparison_operator": _comparison,
    "concatenated_string": _joined,
    "conditional_expression": _conditional,
    "decorated_definition": _decorated,
    "delete_statement": to.each(Kind.UNARY, "delete"),
    "except_clause": _except,
    "expression_statement": _statement,
    "for_statement": to.loop("left", "right"),
    "if_statement": _if,
    "import_from_statement": _import_from,
    "import_statement": _import,
    "keyword_argument": to.shaped(Kind.PAIR, "name", "value"),
    "match_statement": lambda raw: raw.make(Kind.SWITCH, "", [raw.field("subject"), *raw.items("body")]),
    "named_expression": to.shaped(Kind.ASSIGN, "name", "value", name="="),
    "pair": to.shaped(Kind.PAIR, "key", "value"),
    "raise_statement": to.each(Kind.THROW),
    "return_statement": to.each(Kind.RETURN),
    "string": _string,
    "subscript": to.each(Kind.INDEX),
    "try_statement": _try,
    "while_statement": to.loop("none", "condition"),
    "with_statement": _with,
}
