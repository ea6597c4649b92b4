"""Java's public and protected members of public types."""

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from iffgate.core.facts.change import Snapshot
from iffgate.core.facts.interface import Declaration, Parameter
from iffgate.gather.code.interfaces import line_of, parts_of, text_of


def namespace(path: str) -> str:
    """The package."""
    return posixpath.dirname(path).rpartition("java/")[2]


def declarations(path: str, root: Node, tree: Snapshot) -> Iterator[Declaration]:
    if not re.search(r"/(internal|impl)/", path):
        for node in parts_of(root):
            yield from _declared(node, "", in_interface=False)


def _declared(node: Node, owner: str, in_interface: bool) -> Iterator[Declaration]:
    if node.type == "enum_body_declarations":
        for member in parts_of(node):
            yield from _declared(member, owner, in_interface)
        return
    modifiers = {text_of(word) for child in node.children if child.type == "modifiers" for word in child.children}
    implied = (in_interface and "private" not in modifiers) or node.type == "enum_constant"
    if not implied and not modifiers & {"public", "protected"}:
        return
    name = owner + text_of(node, "name")
    if node.type in ("method_declaration", "constructor_declaration"):
        parameters = tuple(map(_parameter, parts_of(node, "parameters")))
        returns = _erased(text_of(node, "type"))
        yield Declaration(name, line_of(node), parameters, returns, promised="@Override" not in modifiers)
    elif variables := node.children_by_field_name("declarator"):
        yield from (Declaration(owner + text_of(variable, "name"), line_of(variable)) for variable in variables)
    elif name != owner:
        yield Declaration(name, line_of(node), may_inherit=node.child_by_field_name("superclass") is not None)
        for member in parts_of(node, "body"):
            yield from _declared(member, f"{name}.", node.type == "interface_declaration")


def _parameter(node: Node) -> Parameter:
    if node.type == "spread_parameter":
        *_, item_type, variable = parts_of(node)
        return Parameter(text_of(variable), _erased(text_of(item_type)), takes_rest=True)
    return Parameter(text_of(node, "name"), _erased(text_of(node, "type")))


def _erased(type_text: str) -> str:
    """Returns a type without its package, annotations and type arguments."""
    return re.sub(r"<.*>|@\w+ |\b\w+\.", "", type_text)
