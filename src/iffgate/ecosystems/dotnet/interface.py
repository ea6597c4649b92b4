"""C#'s public and protected members of public types."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from iffgate.core.facts.change import Snapshot
from iffgate.core.facts.interface import Declaration, Parameter
from iffgate.gather.code.interfaces import line_of, parts_of, text_of


def namespace(path: str) -> str:
    """A type can move between files, and a partial one lies in several."""
    return ""


def declarations(path: str, root: Node, tree: Snapshot) -> Iterator[Declaration]:
    for node in parts_of(root):
        yield from _declared(node, "", always_public=False)


def _declared(node: Node, owner: str, always_public: bool) -> Iterator[Declaration]:
    """The members of an interface or an enum are public without saying so."""
    if node.type.endswith("namespace_declaration") or node.type.startswith("preproc_"):
        for member in parts_of(node, "body") or parts_of(node):
            yield from _declared(member, owner, always_public)
        return
    modifiers = {text_of(child) for child in node.children if child.type == "modifier"}
    if "private" in modifiers or not (always_public or modifiers & {"public", "protected"}):
        return
    name, promised = owner + text_of(node, "name"), "override" not in modifiers
    if node.type in ("method_declaration", "constructor_declaration"):
        parameters = tuple(_parameters(node))
        yield Declaration(name, line_of(node), parameters, _bare(text_of(node, "returns")), promised)
    elif node.type == "field_declaration":
        variables = [each for each in parts_of(parts_of(node)[-1]) if each.type == "variable_declarator"]
        yield from (Declaration(owner + text_of(variable, "name"), line_of(variable)) for variable in variables)
    elif name != owner:
        inherits = any(child.type == "base_list" for child in node.children)
        promised = promised and "partial" not in modifiers
        yield Declaration(name, line_of(node), None, _bare(text_of(node, "type")), promised, inherits)
        for member in parts_of(node, "body"):
            yield from _declared(member, f"{name}.", node.type in ("interface_declaration", "enum_declaration"))


def _parameters(method: Node) -> Iterator[Parameter]:
    for node in parts_of(method, "parameters"):
        if node.type == "parameter":
            has_default = any(child.type == "=" for child in node.children)
            default = text_of(node.children[-1]) if has_default else ""
            yield Parameter(text_of(node, "name"), _bare(text_of(node, "type")), default, has_default, by_name=True)


def _bare(type_text: str) -> str:
    """Returns a type without its namespace or its mark for null."""
    return re.sub(r"\?|\b\w+\.", "", type_text)
