"""Converts C#'s tree to the neutral one."""

import re
import textwrap

from iffgate.core.facts.tree import NOTHING, NULL, Kind, Node, negated
from iffgate.ecosystems.dotnet.syntax.directives import branches
from iffgate.gather.code import lowering as to
from iffgate.gather.code.lowering import Raw

_TELLING_MODIFIERS = ("abstract", "public", "static", "virtual", "async")
_COLLECTIONS = re.compile(r"(Hash)?Set|List|Dictionary|Collection|TheoryData(Row)?|TestCaseData")
_TYPE_ARGUMENT = "<type>"


def type_argument(call: Node) -> Node:
    """Returns the `T` of `Throws<T>()`, or NOTHING."""
    return call.argument(None, _TYPE_ARGUMENT)


def _marks(raw: Raw) -> list[Node]:
    """Attributes, and the modifiers that decide whether a test runs."""
    attributes = [node for listed in raw.children("attribute_list") for node in listed.kids("attribute")]
    modifiers = [each for each in raw.children("modifier") if each.text in _TELLING_MODIFIERS]
    return [*attributes, *(each.make(Kind.NAME, each.text) for each in modifiers)]


def _attribute(raw: Raw) -> Node:
    name = raw.field("name")
    arguments = [node for listed in raw.children("attribute_argument_list") for node in listed.kids()]
    callee = name.like(Kind.NAME, name.name.removesuffix("Attribute"))
    return raw.make(Kind.CALL, "", [callee, *arguments, *_type_arguments(raw.part("name"))])


def _argument(raw: Raw) -> Node:
    children = raw.children()
    value = children[-1].lower() if children else NOTHING
    if raw.text.startswith(("out ", "ref ")):  # the call may set the variable, as through a pointer
        value = raw.make(Kind.UNARY, "&", [value])
    return raw.make(Kind.PAIR, "", [raw.field("name"), value]) if raw.part("name") else value


def _block(raw: Raw) -> Node:
    """A statement that `#if` leaves out stands under that condition."""

    def statements() -> list[Node]:
        nodes = raw.kids()
        source = raw.reading.source[raw.node.start_byte : raw.node.end_byte]
        for lines, condition in branches(source, raw.make(Kind.BLOCK).line):
            nodes = [_under(condition, node) if node.line in lines else node for node in nodes]
        return nodes

    return raw.make(Kind.BLOCK, "", statements)


def _under(condition: Node, statement: Node) -> Node:
    then, otherwise = statement.like(Kind.BLOCK, "", statement), statement.like(Kind.BLOCK)
    return statement.like(Kind.IF, "", condition, then, otherwise)


def _method(raw: Raw) -> Node:
    def parameters() -> list[Node]:
        return raw.kids("implicit_parameter") or raw.items("parameters")

    node = to.function(raw, raw.word("name") or raw.word("operator"), _marks(raw), parameters)
    if raw.type != "lambda_expression" and raw.word("returns") == "void" and raw.children("arrow_expression_clause"):
        step = raw.field("body")
        return raw.make(Kind.FUNCTION, node.name, [node.first, node.parameters, raw.as_block(step)])
    return node


def _arrow(raw: Raw) -> Node:
    """`=> throw ...` returns nothing."""
    value = to.inner(raw)
    return raw.as_block(value) if value.kind is Kind.THROW else value


def _anonymous_method(raw: Raw) -> Node:
    return raw.make(Kind.FUNCTION, "", [raw.group([]), raw.group(raw.items("parameters")), *raw.kids("block")])


def _property(raw: Raw) -> Node:
    """A property with code is a function without parameters. Any other is a field."""
    name = raw.field("name") or raw.make(Kind.NAME, "this")
    bodies = [body for each in raw.items("accessors") if (body := each.body)]
    if raw.children("arrow_expression_clause"):
        value = raw.field("value")
        bodies = [value if value.kind is Kind.BLOCK else raw.as_block(value.like(Kind.RETURN, "", value))]
    if not bodies:
        return raw.make(Kind.ASSIGN, "=", [name, raw.field("value")])
    body = raw.make(Kind.BLOCK, "", [step for each in bodies for step in each.kids])
    return raw.make(Kind.FUNCTION, name.name, [raw.group(_marks(raw)), name.like(Kind.LIST), body])


def _class(raw: Raw) -> Node:
    bases = [node for listed in raw.children("base_list") for node in listed.kids()]
    return raw.make(Kind.CLASS, raw.word("name"), [raw.group(_marks(raw)), raw.group(bases), raw.block("body")])


def _namespace(raw: Raw) -> Node:
    """A namespace only names what it holds, so its members are read as the file's own."""
    name = raw.part("name")
    members = [child for child in raw.children() if not name or child.node != name.node]
    return raw.make(Kind.BLOCK, to.SPLICE, raw.items("body") if raw.part("body") else to.lower_all(members))


def _variables(raw: Raw) -> Node:
    """`Cart cart = new()` reads as `cart = new Cart()`."""
    nodes = []
    for declarator in raw.children("variable_declarator"):
        target, *rest = declarator.children()
        value = rest[-1].lower() if rest else NOTHING
        if rest and rest[-1].type == "implicit_object_creation_expression":
            value = _new(rest[-1], raw.part("type"))
        nodes.append(raw.make(Kind.ASSIGN, "=", [target.lower(), value]))
    return raw.make(Kind.BLOCK, to.SPLICE, nodes)


def _call(raw: Raw) -> Node:
    function = raw.part("function")
    callee, arguments = raw.field("function"), raw.items("arguments")
    if callee.name == "ConfigureAwait" and callee.owner:
        return callee.owner
    if callee.kind is Kind.NAME and callee.name == "nameof" and arguments:
        return raw.make(Kind.STRING, arguments[0].name)
    named = function.part("name") or function if function else None
    return raw.make(Kind.CALL, "", [callee, *arguments, *_type_arguments(named)])


def _type_arguments(name: Raw | None) -> list[Node]:
    """A call's first type argument becomes a named argument, since an assertion's meaning may rest on it."""
    types = [node for listed in name.children("type_argument_list") for node in listed.kids()] if name else []
    return [each.like(Kind.PAIR, "", Node(Kind.NAME, _TYPE_ARGUMENT), each) for each in types[:1]]


def _new(raw: Raw, declared: Raw | None = None) -> Node:
    written = raw.part("type") or declared
    kind = written.lower() if written else raw.make(Kind.NAME, "new")
    arguments = [node for listed in raw.children("argument_list") for node in listed.kids()]
    items = [node for listed in raw.kids("initializer_expression") for node in listed.kids]
    is_collection = _COLLECTIONS.fullmatch(kind.name) or any(item.kind is not Kind.PAIR for item in items)
    if is_collection and (items or not arguments or "Data" in kind.name):
        return raw.make(Kind.LIST, "", items or arguments)
    return raw.make(Kind.CALL, "", [kind, *arguments, *items, *_type_arguments(written)])


def _initializer(raw: Raw) -> Node:
    """`{ Total = 1 }` and `{ ["a"] = 1 }` hold pairs."""
    items = [
        node.like(Kind.PAIR, "", node.target.index or node.target, node.value) if node.kind is Kind.ASSIGN else node
        for node in raw.kids()
    ]
    return raw.make(Kind.LIST, "", items)


def _array(raw: Raw) -> Node:
    return next(iter(raw.kids("initializer_expression")), None) or raw.make(Kind.OTHER, "array", raw.kids)


def _member(raw: Raw) -> Node:
    owner = raw.field("expression") or raw.field("qualifier")
    if not owner:  # `this` and `base` are no named nodes, and the part before `?.` lies outside this one
        owner = raw.make(Kind.NAME, raw.text.partition(".")[0].strip() or "?")
    name = raw.field("name")
    return name if owner.name == "this" and owner.kind is Kind.NAME else raw.make(Kind.MEMBER, name.name, [owner])


def _null_conditional(raw: Raw) -> Node:
    """`a?.b()` reads as `a.b()`."""
    owner, *rest = raw.kids()
    return _attached(owner, rest[-1]) if rest else owner


def _attached(owner: Node, chain: Node) -> Node:
    if not chain.kids:
        return owner
    start = _attached(owner, chain.first)
    return Node(chain.kind, chain.name, [start, *chain.kids[1:]], owner.line, chain.end_line, _joined(owner, chain))


def _joined(owner: Node, chain: Node) -> bytes:
    return b"".join((owner.code, b"?", chain.code))


def _index(raw: Raw) -> Node:
    indices = raw.items("subscript") if raw.part("subscript") else raw.kids()
    owner = raw.field("expression") or raw.make(Kind.NAME, "?")
    return raw.make(Kind.INDEX, "", [owner, indices[0] if len(indices) == 1 else raw.group(indices)])


def _is(raw: Raw) -> Node:
    return _pattern_test(raw, raw.field("expression"), raw.part("pattern"))


def _pattern_test(raw: Raw, subject: Node, pattern: Raw | None) -> Node:
    if pattern is None:
        return subject
    if pattern.type == "negated_pattern":
        return negated(_pattern_test(raw, subject, next(iter(pattern.children()), None)))
    if pattern.type == "relational_pattern":
        return raw.make(Kind.BINARY, pattern.node.children[0].type, [subject, to.inner(pattern)])
    if pattern.type in ("or_pattern", "and_pattern"):
        parts = [_pattern_test(raw, subject, part) for part in pattern.children()]
        return raw.make(Kind.BINARY, pattern.type.partition("_")[0], parts)
    value = pattern.field("type") or pattern.lower()
    is_type = pattern.part("type") or (value.kind is Kind.NAME and pattern.type != "constant_pattern")
    return raw.make(Kind.BINARY, "instanceof" if is_type else "==" if value.is_data else "matches", [subject, value])


def _unary(raw: Raw) -> Node:
    """A `!` after a value only tells the compiler that it is not null."""
    signs = [child.type for child in raw.node.children if not child.is_named]
    if "++" in signs or "--" in signs:
        return to.step(raw)
    return to.inner(raw) if raw.type == "postfix_unary_expression" else to.unary(raw)


def _try(raw: Raw) -> Node:
    finalizer = raw.make(Kind.BLOCK, "", raw.kids("finally_clause"))
    return raw.make(Kind.TRY, "", [raw.block("body"), *raw.kids("catch_clause"), finalizer])


def _catch(raw: Raw) -> Node:
    """A handler with a `when` filter catches only some errors, so the filter stands in for its type."""
    types = raw.kids("catch_filter_clause") or [each.field("type") for each in raw.children("catch_declaration")]
    return raw.make(Kind.CATCH, "", [raw.group(types), raw.block("body")])


def _switch_section(raw: Raw) -> Node:
    children = raw.children()
    steps = [child for child in children if child.type.endswith(("statement", "block"))]
    labels = to.lower_all(child for child in children if child not in steps)
    return raw.make(Kind.CASE, "", [raw.group(labels), raw.make(Kind.BLOCK, "", to.lower_all(steps))])


def _switch_arm(raw: Raw) -> Node:
    label, *_, value = raw.kids()
    return raw.make(Kind.CASE, "", [raw.group([label]), raw.as_block(value)])


def _using(raw: Raw) -> Node:
    """`using (var a = b) { ... }` reads as its statements."""
    *resources, body = raw.kids() or [NOTHING]
    return raw.make(Kind.BLOCK, to.SPLICE, [*resources, *raw.as_block(body).kids])


def _import(raw: Raw) -> Node:
    module = re.sub(r"\s|global::", "", raw.children()[-1].text) if raw.children() else ""
    return to.imported(raw, raw.word("name"), module) if raw.part("name") else raw.make(Kind.IMPORT, module)


def _string(raw: Raw) -> Node:
    if raw.type == "raw_string_literal":
        return raw.make(Kind.STRING, textwrap.dedent(raw.text.removesuffix("u8").strip('"')).strip())
    text = raw.text.removesuffix("u8").lstrip("@")[1:-1]
    return raw.make(Kind.STRING, text.replace('\\"', '"').replace('""', '"'))


def _template(raw: Raw) -> Node:
    kids = []
    for piece in raw.children():
        if piece.type == "interpolation":
            kids += to.lower_all(each for each in piece.children() if each.type != "interpolation_brace")
        elif not piece.type.startswith("interpolation_"):
            kids.append(piece.make(Kind.STRING, piece.text))
    return raw.make(Kind.OTHER, "template", kids)


def _number(raw: Raw) -> Node:
    node = to.number(raw)
    digits = re.sub(r"(?i)(ul?|lu|m)$", "", node.name)
    if node.number is not None or not re.fullmatch(r"\d*\.?\d+", digits):
        return node
    return node.like(Kind.NUMBER, repr(float(digits)).removesuffix(".0"))


_DIRECTIVES = ("if", "endif", "region", "endregion", "pragma", "nullable", "define", "undef", "line", "warning")
RULES: dict[str, to.Rule] = {
    **dict.fromkeys(("compilation_unit", "declaration_list", "enum_member_declaration_list"), to.each(Kind.BLOCK)),
    **dict.fromkeys((f"preproc_{name}" for name in _DIRECTIVES), to.drop),
    **dict.fromkeys(("empty_statement", "modifier", "attribute_list", "type_argument_list"), to.drop),
    **dict.fromkeys(("expression_statement", "parenthesized_expression", "finally_clause"), to.inner),
    **dict.fromkeys(("generic_name", "nullable_type", "constant_pattern", "global_statement"), to.inner),
    **dict.fromkeys(("collection_element", "expression_element", "typeof_expression"), to.inner),
    **dict.fromkeys(("parameter", "declaration_expression", "alias_qualified_name"), to.only("name")),
    **dict.fromkeys(("collection_expression", "tuple_expression", "tuple_pattern"), to.each(Kind.LIST)),
    **dict.fromkeys(("anonymous_object_creation_expression", "parenthesized_variable_designation"), to.each(Kind.LIST)),
    **dict.fromkeys(("array_creation_expression", "implicit_array_creation_expression"), _array),
    **dict.fromkeys(("integer_literal", "real_literal"), _number),
    **dict.fromkeys(("string_literal", "verbatim_string_literal", "raw_string_literal", "character_literal"), _string),
    **dict.fromkeys(("boolean_literal", "null_literal"), to.constant),
    **dict.fromkeys(("break_statement", "continue_statement"), to.jump),
    **dict.fromkeys(("throw_statement", "throw_expression"), to.each(Kind.THROW)),
    **dict.fromkeys(("argument", "attribute_argument"), _argument),
    **dict.fromkeys(("method_declaration", "constructor_declaration", "local_function_statement"), _method),
    **dict.fromkeys(("operator_declaration", "conversion_operator_declaration", "destructor_declaration"), _method),
    **dict.fromkeys(("lambda_expression", "accessor_declaration"), _method),
    **dict.fromkeys(("property_declaration", "indexer_declaration"), _property),
    **dict.fromkeys(("class_declaration", "struct_declaration", "record_declaration"), _class),
    **dict.fromkeys(("interface_declaration", "enum_declaration"), _class),
    **dict.fromkeys(("namespace_declaration", "file_scoped_namespace_declaration"), _namespace),
    **dict.fromkeys(("field_declaration", "local_declaration_statement"), to.each(Kind.BLOCK, to.SPLICE)),
    **dict.fromkeys(("object_creation_expression", "implicit_object_creation_expression"), _new),
    **dict.fromkeys(("member_access_expression", "member_binding_expression", "qualified_name"), _member),
    **dict.fromkeys(("element_access_expression", "element_binding_expression"), _index),
    **dict.fromkeys(("prefix_unary_expression", "postfix_unary_expression", "await_expression"), _unary),
    **dict.fromkeys(("for_statement", "while_statement", "do_statement"), to.loop("initializer", "condition")),
    **dict.fromkeys(("using_statement", "lock_statement"), _using),
    "anonymous_method_expression": _anonymous_method,
    "arrow_expression_clause": _arrow,
    "as_expression": to.only("left"),
    "assignment_expression": to.assign,
    "attribute": _attribute,
    "binary_expression": to.binary,
    "block": _block,
    "cast_expression": to.only("value"),
    "catch_clause": _catch,
    "conditional_access_expression": _null_conditional,
    "conditional_expression": to.shaped(Kind.IF, "condition", "consequence", "alternative"),
    "default_expression": lambda raw: raw.make(Kind.CONSTANT, NULL.name),
    "enum_member_declaration": to.shaped(Kind.ASSIGN, "name", "value", name="="),
    "foreach_statement": to.loop("left", "right"),
    "if_statement": to.branch,
    "initializer_expression": _initializer,
    "interpolated_string_expression": _template,
    "invocation_expression": _call,
    "is_expression": to.shaped(Kind.BINARY, "left", "right", name="instanceof"),
    "is_pattern_expression": _is,
    "return_statement": to.each(Kind.RETURN),
    "switch_expression": to.each(Kind.SWITCH),
    "switch_expression_arm": _switch_arm,
    "switch_section": _switch_section,
    "switch_statement": lambda raw: raw.make(Kind.SWITCH, "", [raw.field("value"), *raw.items("body")]),
    "try_statement": _try,
    "using_directive": _import,
    "variable_declaration": _variables,
    "yield_statement": to.each(Kind.OTHER, "yield"),
}
