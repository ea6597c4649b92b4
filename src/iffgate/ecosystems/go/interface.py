"""Go's exported names, in packages that others can import."""

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from iffgate.core.facts.change import Snapshot
from iffgate.core.facts.interface import Declaration, Parameter
from iffgate.gather.code.interfaces import line_of, parts_of, text_of


def namespace(path: str) -> str:
    return posixpath.dirname(path)


def declarations(path: str, root: Node, tree: Snapshot) -> Iterator[Declaration]:
    statements = parts_of(root)
    if "/internal/" in f"/{path}" or not statements or text_of(statements[0]) == "package main":
        return
    for statement in statements:
        for declaration in _declared(statement, ""):
            if all(part[:1].isupper() for part in declaration.name.split(".")):
                yield declaration


def _declared(node: Node, owner: str) -> Iterator[Declaration]:
    if node.type in ("function_declaration", "method_declaration", "method_elem"):
        for receiver in parts_of(node, "receiver"):
            owner = re.sub(r"^\*|\[.*", "", text_of(receiver, "type")) + "."
        result = node.child_by_field_name("result")
        is_list = result is not None and result.type == "parameter_list"
        returns = ", ".join(each.type for each in _parameters(result)) if is_list else text_of(result)
        parameters = tuple(_parameters(node.child_by_field_name("parameters")))
        yield Declaration(owner + text_of(node, "name"), line_of(node), parameters, _canonical(returns) or "nothing")
    elif node.type in ("type_spec", "type_alias"):
        name = text_of(node, "name")
        yield Declaration(name, line_of(node))
        for member in parts_of(node, "type"):
            yield from _declared(member, f"{name}.")
    elif node.type in ("const_spec", "var_spec", "field_declaration"):
        for each in node.children_by_field_name("name"):
            field_type = _canonical(text_of(node, "type")) if owner else ""
            yield Declaration(owner + text_of(each), line_of(each), type="" if "struct {" in field_type else field_type)
    elif node.type.endswith(("_declaration", "_list")):
        for child in parts_of(node):
            yield from _declared(child, owner)


def _parameters(parameter_list: Node | None) -> Iterator[Parameter]:
    for node in parts_of(parameter_list):
        takes_rest = node.type == "variadic_parameter_declaration"
        for name in [text_of(each) for each in node.children_by_field_name("name")] or [""]:
            yield Parameter(name, _canonical(text_of(node, "type")), takes_rest=takes_rest)


def _canonical(type_text: str) -> str:
    return type_text.replace("interface{}", "any")
