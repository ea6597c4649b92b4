"""Python's public names: those without a leading underscore, as far as `__all__` and the package offer them."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from tree_sitter import Node

from iffgate.core.facts.change import Snapshot
from iffgate.core.facts.interface import Declaration, Parameter
from iffgate.gather.code.interfaces import line_of, parts_of, text_of

_HOLDERS = ("if_statement", "try_statement", "block", "else_clause", "elif_clause", "except_clause")


def namespace(path: str) -> str:
    """A private module has no place of its own: callers reach its names through the package."""
    module = path.removeprefix("src/").removesuffix("i").removesuffix(".py").removesuffix("/__init__")
    return f"{module.partition('/')[0]}/_" if _is_private(path) else module


def declarations(path: str, root: Node, tree: Snapshot) -> Iterator[Declaration]:
    offered = _offered_names(path, root, tree)
    for node in _statements(root):
        if node.type in ("import_statement", "import_from_statement"):
            for name in _imported(node):
                is_own = text_of(node, "module_name").startswith((".", PurePosixPath(path).parent.name))
                promised = name in offered if offered is not None else is_own and path.endswith("__init__.py")
                promised = promised and not name.startswith("_") and not _is_private(path)
                yield Declaration(name, node.start_point[0] + 1, promised=promised, imported=True)
        else:
            yield from _declared(node, "", offered)


def _is_private(path: str) -> bool:
    return any(part.startswith("_") and part != "__init__.py" for part in path.split("/"))


def _offered_names(path: str, root: Node, tree: Snapshot) -> set[str] | None:
    """Returns the only names that the module offers, or None if it offers all that have no underscore."""
    if _is_private(path):
        packages = [str(folder / "__init__.py") for folder in PurePosixPath(path).parents]
        exports = "\n".join(tree.text(package) or "" for package in packages if not _is_private(package))
        if f"{PurePosixPath(path).stem} import *" not in exports:
            return set(re.findall(r"\w+", exports))
    lists = [text_of(node) for node in _statements(root) if (node.text or b"").startswith(b"__all__")]
    return set(re.findall(r"""["'](\w+)["']""", " ".join(lists))) or None


def _statements(block: Node | None) -> Iterator[Node]:
    for node in parts_of(block):
        if node.type not in _HOLDERS:
            yield node
        elif "__main__" not in text_of(node, "condition"):
            yield from _statements(node)


def _imported(statement: Node) -> list[str]:
    return [text_of(name, "alias") or text_of(name) for name in statement.children_by_field_name("name")]


def _declared(statement: Node, owner: str, offered: set[str] | None) -> Iterator[Declaration]:
    node = statement.child_by_field_name("definition") or statement
    if node.type == "expression_statement":
        node = node.named_children[0]
    name = text_of(node, "left") if node.type == "assignment" else text_of(node, "name")
    if not name.isidentifier() or (name.startswith("_") and name not in ("__init__", "__call__")):
        return
    promised = offered is None or name in offered
    if node.type == "class_definition":
        inherits = bool(parts_of(node, "superclasses"))
        yield Declaration(owner + name, line_of(node), promised=promised, may_inherit=inherits)
        for member in _statements(node.child_by_field_name("body")):
            yield from _declared(member, f"{owner}{name}.", None if promised else set())
    elif node.type == "function_definition":
        marks = " ".join(text_of(mark) for mark in parts_of(statement) if mark.type == "decorator")
        parameters = _parameters(node)[1:] if owner and "staticmethod" not in marks else _parameters(node)
        only_passes_on = name != "__init__" and f"super().{name}(".encode() in (node.text or b"")
        promised = promised and not only_passes_on and not re.search(r"\b(overload|override)\b", marks)
        yield Declaration(owner + name, line_of(node), tuple(parameters), promised=promised)
    elif node.type == "assignment":
        # Loggers, type variables and settings are seldom meant for callers.
        is_listed = not owner and offered is not None and name in offered
        yield Declaration(owner + name, line_of(node), promised=is_listed)


def _parameters(function: Node) -> list[Parameter]:
    nodes = parts_of(function, "parameters")
    kinds = [node.type for node in nodes]
    first_by_name = kinds.index("positional_separator") if "positional_separator" in kinds else 0
    found, by_position = [], True
    for position, node in enumerate(nodes):
        name = text_of(node, "name") or text_of(node).partition(":")[0].strip()
        if name.startswith("**"):
            found.append(Parameter(name, by_position=False, by_name=True, takes_rest=True))
        elif name.startswith("*"):
            found += [Parameter(name, takes_rest=True)] if name != "*" else []
            by_position = False
        elif name != "/":
            default = text_of(node, "value").replace("'", '"')
            by_name = position >= first_by_name and not name.startswith("_")
            found.append(Parameter(name, "", default, bool(default), by_position, by_name))
    return found
