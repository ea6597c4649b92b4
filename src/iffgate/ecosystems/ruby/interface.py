"""Ruby's classes, modules and constants, and the methods that are not private."""

from collections.abc import Iterator

from tree_sitter import Node

from iffgate.core.facts.change import Snapshot
from iffgate.core.facts.interface import Declaration, Parameter
from iffgate.gather.code.interfaces import line_of, parts_of, text_of


def namespace(path: str) -> str:
    """Any file can open any class."""
    return ""


def declarations(path: str, root: Node, tree: Snapshot) -> Iterator[Declaration]:
    """An application's own folders offer nothing to others."""
    if not path.startswith(("app/", "config/", "db/")):
        yield from _members(root, "")


def _members(body: Node | None, owner: str) -> Iterator[Declaration]:
    members = parts_of(body)
    hidden = {name for member in members for name in _symbols(member, "private", "private_class_method")}
    is_public = True
    for member in members:
        name = text_of(member, "name").replace("::", ".")
        if member.type == "identifier" and text_of(member) in ("public", "protected", "private"):
            is_public = text_of(member) == "public"
        elif member.type in ("class", "module"):
            # A module is opened by many files, so its loss from one says nothing.
            yield Declaration(owner + name, line_of(member), promised=member.type == "class", may_inherit=True)
            yield from _members(member.child_by_field_name("body"), f"{owner}{name}.")
        elif member.type == "singleton_class":
            yield from _members(member.child_by_field_name("body"), owner)
        elif name not in hidden and (member.type == "singleton_method" or (member.type == "method" and is_public)):
            parameters = [each for each in parts_of(member, "parameters") if each.type != "block_parameter"]
            yield Declaration(owner + name, line_of(member), tuple(map(_parameter, parameters)))
        elif is_public:
            attributes = _symbols(member, "attr_reader", "attr_writer", "attr_accessor")
            yield from (Declaration(owner + attribute, line_of(member)) for attribute in attributes)


def _symbols(call: Node, *methods: str) -> list[str]:
    """Returns the names that a call of one of these methods lists."""
    return [text_of(each).lstrip(":") for each in parts_of(call, "arguments") if text_of(call, "method") in methods]


def _parameter(node: Node) -> Parameter:
    default = text_of(node, "value").replace("'", '"')
    by_name = node.type in ("keyword_parameter", "hash_splat_parameter")
    takes_rest = node.type in ("splat_parameter", "hash_splat_parameter", "forward_parameter")
    return Parameter(
        text_of(node, "name") or text_of(node), "", default, bool(default), not by_name, by_name, takes_rest
    )
