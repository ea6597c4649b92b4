"""The trees of JavaScript and TypeScript as the neutral one."""

from iffgate.core.facts.tree import NOTHING, Kind, Node
from iffgate.gather.code import lowering as to
from iffgate.gather.code.lowering import Raw


def _function(raw: Raw) -> Node:
    name, marks = raw.word("name").strip("\"'"), raw.kids("decorator")
    return to.function(raw, name, marks, lambda: raw.items("parameters") or to.lower_all(raw.parts("parameter")))


def _class(raw: Raw) -> Node:
    kids = [raw.group(raw.kids("decorator")), raw.group(raw.kids("class_heritage")), raw.block("body")]
    return raw.make(Kind.CLASS, raw.word("name"), kids)


def _binding(raw: Raw) -> Node:
    """`const f = () => {}` defines a function, just as `function f() {}` does."""
    target, value = raw.field("name") or raw.field("property"), raw.field("value")
    if value.kind is Kind.FUNCTION and target.kind is Kind.NAME:
        return raw.make(Kind.FUNCTION, target.name, value.kids)
    return raw.make(Kind.ASSIGN, "=", [target, value])


def _call(raw: Raw) -> Node:
    callee, listed = raw.field("function") or raw.field("constructor"), raw.part("arguments")
    arguments = [listed.lower()] if listed and listed.type == "template_string" else raw.items("arguments")
    is_import = callee.name in ("require", "import") and callee.kind is Kind.NAME
    if is_import and arguments and arguments[0].kind is Kind.STRING:
        return raw.make(Kind.IMPORT, arguments[0].name)
    return raw.make(Kind.CALL, "", [callee, *arguments])


def _import(raw: Raw) -> Node:
    module, nodes = raw.field("source").name, []
    for part in (part for clause in raw.children("import_clause") for part in clause.children()):
        if part.type == "named_imports":
            names = [(each, each.word("name")) for each in part.children()]
            nodes += [to.imported(each, each.word("alias") or name, module, name) for each, name in names]
        else:
            nodes.append(to.imported(part, part.text.split()[-1], module))
    if module and not nodes:
        nodes = [raw.make(Kind.IMPORT, module)]
    return raw.make(Kind.BLOCK, to.SPLICE, nodes)


def _export(raw: Raw) -> Node:
    if source := raw.field("source"):
        return raw.make(Kind.IMPORT, source.name)
    return raw.field("declaration") or raw.field("value")


def _try(raw: Raw) -> Node:
    return raw.make(Kind.TRY, "", [raw.block("body"), *raw.kids("catch_clause"), raw.block("finalizer")])


def _case(raw: Raw) -> Node:
    body = raw.make(Kind.BLOCK, "", to.lower_all(raw.parts("body")))
    return raw.make(Kind.CASE, "", [raw.group(to.lower_all(raw.parts("value"))), body])


def _shorthand(raw: Raw) -> Node:
    return raw.make(Kind.PAIR, "", [to.word(raw), to.word(raw)])


def _pair(raw: Raw) -> Node:
    key = raw.field("key")
    key = key.like(Kind.NAME, key.name) if key.kind is Kind.STRING and key.name.isidentifier() else key
    return raw.make(Kind.PAIR, "", [key, raw.field("value")])


def _subscript(raw: Raw) -> Node:
    owner, index = raw.field("object"), raw.field("index")
    if index.kind is Kind.STRING and index.name.isidentifier():
        return raw.make(Kind.MEMBER, index.name, [owner])
    return raw.make(Kind.INDEX, "", [owner, index])


def _jsx_text(raw: Raw) -> Node:
    words = " ".join(raw.text.split())
    return raw.make(Kind.STRING, words) if words else NOTHING


RULES: dict[str, to.Rule] = {
    **dict.fromkeys(("program", "statement_block", "class_body"), to.each(Kind.BLOCK)),
    **dict.fromkeys(("interface_body", "enum_body"), to.each(Kind.BLOCK)),
    **dict.fromkeys(("lexical_declaration", "variable_declaration"), to.each(Kind.BLOCK, to.SPLICE)),
    **dict.fromkeys(("array", "object", "array_pattern", "object_pattern"), to.each(Kind.LIST)),
    **dict.fromkeys(("expression_statement", "parenthesized_expression", "else_clause", "decorator"), to.inner),
    **dict.fromkeys(("as_expression", "satisfies_expression", "non_null_expression", "finally_clause"), to.inner),
    **dict.fromkeys(("assignment_pattern", "object_assignment_pattern"), to.only("left")),
    **dict.fromkeys(("required_parameter", "optional_parameter"), to.only("pattern")),
    **dict.fromkeys(("empty_statement", "type_annotation", "type_arguments", "hash_bang_line"), to.drop),
    **dict.fromkeys(("true", "false", "null", "undefined"), to.constant),
    **dict.fromkeys(("unary_expression", "await_expression"), to.unary),
    **dict.fromkeys(("assignment_expression", "augmented_assignment_expression"), to.assign),
    **dict.fromkeys(("break_statement", "continue_statement"), to.jump),
    **dict.fromkeys(("function_declaration", "function_expression", "arrow_function"), _function),
    **dict.fromkeys(("generator_function_declaration", "generator_function", "method_definition"), _function),
    **dict.fromkeys(("method_signature", "abstract_method_signature"), _function),
    **dict.fromkeys(("class", "class_declaration", "abstract_class_declaration"), _class),
    **dict.fromkeys(("interface_declaration", "enum_declaration", "type_alias_declaration"), _class),
    **dict.fromkeys(("variable_declarator", "field_definition", "public_field_definition"), _binding),
    **dict.fromkeys(("property_signature", "enum_assignment"), _binding),
    **dict.fromkeys(("call_expression", "new_expression"), _call),
    **dict.fromkeys(("switch_case", "switch_default"), _case),
    **dict.fromkeys(("shorthand_property_identifier", "shorthand_property_identifier_pattern"), _shorthand),
    **dict.fromkeys(("pair", "pair_pattern"), _pair),
    **dict.fromkeys(("for_statement", "while_statement", "do_statement"), to.loop("initializer", "condition")),
    "binary_expression": to.binary,
    "catch_clause": lambda raw: raw.make(Kind.CATCH, "", [raw.group([]), raw.block("body")]),
    "export_statement": _export,
    "for_in_statement": to.loop("left", "right"),
    "if_statement": to.branch,
    "import_statement": _import,
    "jsx_text": _jsx_text,
    "member_expression": to.member("object", "property"),
    "number": to.number,
    "regex": lambda raw: raw.make(Kind.STRING, raw.word("pattern")),
    "return_statement": to.each(Kind.RETURN),
    "string": to.string,
    "subscript_expression": _subscript,
    "switch_statement": lambda raw: raw.make(Kind.SWITCH, "", [raw.field("value"), *raw.items("body")]),
    "template_string": to.template("template_substitution"),
    "ternary_expression": to.shaped(Kind.IF, "condition", "consequence", "alternative"),
    "throw_statement": to.each(Kind.THROW),
    "try_statement": _try,
    "update_expression": to.step,
}
