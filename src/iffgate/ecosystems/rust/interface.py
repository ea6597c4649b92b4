"""Rust's `pub` items, in a library."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from tree_sitter import Node

from iffgate.core.facts.change import Snapshot
from iffgate.core.facts.interface import Declaration, Parameter
from iffgate.gather.code.interfaces import line_of, parts_of, text_of


def namespace(path: str) -> str:
    """The whole crate: `pub use` lets an item move between modules and keep its path."""
    return path.rpartition("src/")[0]


def declarations(path: str, root: Node, tree: Snapshot) -> Iterator[Declaration]:
    crate = namespace(path)
    is_program = f"{crate}src/main.rs" in tree.paths and f"{crate}src/lib.rs" not in tree.paths
    if is_program or "src/bin/" in path or PurePosixPath(path).name in ("main.rs", "build.rs"):
        return
    for item in parts_of(root):
        yield from _declared(item, "", always_public=False)


def _declared(item: Node, owner: str, always_public: bool) -> Iterator[Declaration]:
    """The members of a trait and the variants of an enum are public without saying so."""
    if item.type == "impl_item":
        if not item.child_by_field_name("trait"):
            implemented = re.sub(r"<.*", "", text_of(item, "type"))
            for member in parts_of(item, "body"):
                yield from _declared(member, f"{owner}{implemented}.", always_public=False)
        return
    name = text_of(item, "name")
    says_public = any(child.type == "visibility_modifier" and child.text == b"pub" for child in item.children)
    if not name or not (says_public or always_public):
        return
    if item.type in ("function_item", "function_signature_item"):
        parameters = tuple(
            Parameter(text_of(each, "pattern").removeprefix("mut "), _type(each, "type", owner))
            for each in parts_of(item, "parameters")
            if each.type == "parameter"
        )
        yield Declaration(owner + name, line_of(item), parameters, _type(item, "return_type", owner) or "()")
        return
    field_type = _type(item, "type", owner) if item.type == "field_declaration" else ""
    yield Declaration(owner + name, line_of(item), type=field_type)
    for member in parts_of(item, "body"):
        yield from _declared(member, f"{owner}{name}.", item.type in ("trait_item", "enum_item"))


def _type(node: Node, field: str, owner: str) -> str:
    """Returns a type without what does not change it for callers: lifetimes, paths, and `Self` for its name."""
    bare = re.sub(r"<'\w+>|'\w+,? ?|\b\w+::", "", text_of(node, field))
    own_name = owner.rstrip(".").rpartition(".")[2]
    return re.sub(rf"\b{re.escape(own_name)}\b(<[\w, ]*>)?", "Self", bare) if own_name else bare
