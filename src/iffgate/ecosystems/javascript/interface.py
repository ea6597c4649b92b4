"""The exports of JavaScript and TypeScript, where the package's index files pass them on."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from tree_sitter import Node

from iffgate.core.facts.change import Snapshot
from iffgate.core.facts.interface import Declaration, Parameter
from iffgate.gather.code.interfaces import line_of, parts_of, text_of

_FUNCTIONS = (
    *("function_declaration", "generator_function_declaration", "function_signature", "function_expression"),
    *("arrow_function", "method_definition", "method_signature", "abstract_method_signature"),
)
_INDEX_FILES = ("index.ts", "index.tsx", "index.mts", "index.js", "index.mjs", "index.cjs")


def namespace(path: str) -> str:
    return re.sub(r"(/index)?\.[cm]?[jt]sx?$", "", path)


def declarations(path: str, root: Node, tree: Snapshot) -> Iterator[Declaration]:
    offered = _offered_names(path, tree)
    local = {name: value for statement in parts_of(root) for name, value in _defined(statement)}
    for statement in parts_of(root):
        for name, value in _exported(statement):
            promised = offered is None or name in offered
            if value.type.endswith("identifier"):
                value = local.get(text_of(value), value)
            shown = text_of(value, "name") or PurePosixPath(namespace(path)).name if name == "default" else name
            yield from (replace(each, promised=promised) for each in _declared(shown, value))


def _offered_names(path: str, tree: Snapshot) -> set[str] | None:
    """Returns the names that the nearest index file takes from this file; None if all count, as with no index."""
    file = PurePosixPath(path)
    for folder in file.parents:
        indexes = [str(folder / name) for name in _INDEX_FILES if str(folder / name) in tree.paths]
        if indexes and path not in indexes:
            module = re.escape(PurePosixPath(namespace(path)).name) + r"""(?:/index)?(?:\.\w+)?["']"""
            text = tree.text(indexes[0]) or ""
            if re.search(rf"""(export \*( as \w+)? from |exports(\.\w+)? = require\()["'][^"']*/{module}""", text):
                return None
            lists = re.findall(r"(?:export(?: type)?|exports =) \{([^}]*)\}", text) if re.search(module, text) else []
            return set(re.findall(r"[\w$]+", " ".join(lists)))
        if str(folder / "package.json") in tree.paths:
            break
    return None


def _defined(statement: Node) -> Iterator[tuple[str, Node]]:
    node = statement.child_by_field_name("declaration") or statement
    if node.type in ("lexical_declaration", "variable_declaration"):
        for variable in parts_of(node):
            yield text_of(variable, "name"), variable.child_by_field_name("value") or variable
    elif name := text_of(node, "name"):
        yield name, node


def _exported(statement: Node) -> Iterator[tuple[str, Node]]:
    """Yields each name that a statement exports, with what it stands for."""
    if statement.type == "export_statement":
        value = statement.child_by_field_name("value") or statement.child_by_field_name("declaration")
        if value and any(child.type == "default" for child in statement.children):
            yield "default", value
            return
        yield from _defined(statement)
        for clause in parts_of(statement):
            for entry in parts_of(clause) if clause.type == "export_clause" else []:
                yield text_of(entry, "alias") or text_of(entry, "name"), entry.child_by_field_name("name") or entry
    elif statement.type == "expression_statement":
        assignment = statement.named_children[0]
        target = re.fullmatch(r"(?:module\.)?exports(?:\.([\w$]+))?", text_of(assignment, "left"))
        value = assignment.child_by_field_name("right")
        if target and value and (target[1] or value.type != "object"):
            yield target[1] or "default", value
        elif target:
            for entry in parts_of(value):
                name = text_of(entry, "key") or text_of(entry, "name") or text_of(entry)
                yield name, entry.child_by_field_name("value") or entry


def _declared(name: str, node: Node) -> Iterator[Declaration]:
    if node.type in _FUNCTIONS:
        lone = node.child_by_field_name("parameter")
        parameters = [lone] if lone else parts_of(node, "parameters")
        yield Declaration(name, line_of(node), tuple(map(_parameter, parameters)))
        return
    inherits = any(child.type in ("class_heritage", "extends_type_clause") for child in node.children)
    yield Declaration(name, line_of(node), may_inherit=inherits, imported=node.type.endswith("identifier"))
    for member in parts_of(node, "body"):
        own_name = text_of(member, "name")
        modifiers = {text_of(child) for child in member.children if child.type.endswith("_modifier")}
        if own_name.isidentifier() and not own_name.startswith("_") and not modifiers & {"private", "override"}:
            yield from _declared(f"{name}.{own_name}", member)


def _parameter(node: Node) -> Parameter:
    name = text_of(node, "pattern") or text_of(node, "left") or text_of(node)
    default = (text_of(node, "value") or text_of(node, "right")).replace("'", '"')
    optional = bool(default) or node.type == "optional_parameter"
    name = "{…}" if name.startswith("{") else name
    return Parameter(name, default=default, optional=optional, takes_rest=name.startswith("..."))
