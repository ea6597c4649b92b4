"""Ruby's settings are Ruby code: Rakefiles, `.simplecov` and the helpers that tests load."""

from collections.abc import Iterator, Sequence
from typing import Any

from iffgate.core.facts.tree import SCALARS, Kind, Node, truth
from iffgate.gather.checks.formats import UNKNOWN


def parse(text: str) -> Node:
    """Returns the file's syntax tree. Raises ValueError if the grammar cannot read it."""
    from iffgate.ecosystems.ruby.syntax import LANGUAGE
    from iffgate.gather.code.document import Document, Unreadable

    try:
        document = Document("settings.rb", text, LANGUAGE)
    except Unreadable as error:
        raise ValueError(f"it is {error}") from None
    if document.broken_lines:
        raise ValueError(f"line {document.broken_lines[0].start} is not valid Ruby")
    return document.root


def settings_in(code: Node) -> Iterator[tuple[str, list[Any]]]:
    """Yields `config.name = 1` and `name 1` as the name and its values, leaving out code that can never run."""
    if code.kind is Kind.ASSIGN and code.target.kind is Kind.MEMBER:
        yield code.target.name, [value_of(code.value)]
    elif code.is_operator("<<"):
        yield code.left.called, [value_of(code.right)]
    elif code.kind is Kind.CALL:
        yield code.called, [value_of(each) for each in code.all_arguments if each.kind is not Kind.FUNCTION]
    for part in live_parts(code):
        yield from settings_in(part)


def live_parts(code: Node) -> Sequence[Node]:
    """Returns a node's children, without a branch that can never run."""
    holds = truth(code.condition) if code.kind is Kind.IF else None
    if holds is None:
        return code.kids
    return [code.then if holds else code.otherwise]


def value_of(node: Node) -> Any:
    """Returns a literal as plain data. A pair is a mapping with one key."""
    if node.kind is Kind.CONSTANT:
        return {"true": True, "false": False}.get(node.name)
    if node.kind in SCALARS:
        return node.name
    if node.kind is Kind.PAIR:
        return {node.label.name: value_of(node.value)}
    if node.kind is Kind.LIST:
        return [value_of(each) for each in node.kids]
    if node.kind is Kind.INDEX and node.owner.name in ("FileList", "Dir"):
        return value_of(node.index)
    if node.called == "exclude" and node.receiver:  # `settings_in` yields what it leaves out
        return value_of(node.receiver)
    if node.dotted.endswith(("FileList", "Dir.glob")) and node.kind is Kind.CALL:
        return [value_of(each) for each in node.arguments if each.kind is not Kind.FUNCTION]
    return UNKNOWN


PARSERS = {r"\.(rb|rake)$|^[Rr]akefile$|^\.simplecov$": parse}
