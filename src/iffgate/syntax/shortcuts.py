"""Finds new code that answers particular inputs with particular outputs."""

import re
from collections.abc import Iterator

from iffgate.facts.checks import Relation
from iffgate.facts.edits import COMMON, FileEdit, FunctionEdit, Shortcut
from iffgate.facts.tree import NOTHING, SCALARS, Kind, Node, is_logging
from iffgate.syntax import effects as say
from iffgate.syntax.pairs import Side
from iffgate.syntax.scope import Scope


def find_shortcuts(edit: FileEdit, side: Side) -> Iterator[Shortcut]:
    for function in edit.functions:
        if function.new.body and side.touches(function.new.line, function.new.end_line):
            yield from _in_function(function, side)


def _in_function(function: FunctionEdit, side: Side) -> Iterator[Shortcut]:
    scope = side.document.scope.declare([node for node in function.new.body.kids if node.kind is Kind.ASSIGN])
    rules = [rule for rule in _rules(function.new.body, scope) if rule[1] - COMMON]
    if not rules:
        return
    before = list(_rules(function.old.body, scope)) if function.old else []
    was_lookup = sum(node.kind is not Kind.PAIR and bool(inputs - COMMON) for node, inputs, _ in before) >= 2
    known = {inputs for node, inputs, _ in before if node.kind is not Kind.PAIR}
    old_entries = {node for node, _, _ in before if node.kind is Kind.PAIR}
    for node, inputs, outputs in rules:
        is_by_design = was_lookup or node in old_entries or not (function.old or _computes(function.new))
        if inputs not in known and side.touches(node.line, node.end_line) and (len(inputs) > 1 or not is_by_design):
            yield Shortcut(side.path, node, function.new.name, inputs, outputs)


def _rules(body: Node, scope: Scope) -> Iterator[tuple[Node, frozenset[str], frozenset[str]]]:
    """Each branch or entry that leads from literals to literals."""
    tables = set()
    for node in body.walk():
        if node.kind is Kind.IF and (answer := _answer(node[1], scope)):
            yield from ((node, inputs, answer.literals) for inputs in _matched(node[0], scope))
        elif node.kind is Kind.CASE and (answer := _answer(node.body, scope)):
            yield from ((node, label.literals, answer.literals) for label in node[0].kids)
        elif node.kind is Kind.INDEX or node.called in ("get", "getOrDefault"):
            table = scope.value(node[0] if node.kind is Kind.INDEX else node[0][0])
            if table.kind is Kind.LIST and table not in tables:
                tables.add(table)
                entries = (entry for entry in table.kids if entry.kind is Kind.PAIR and _is_canned(entry[1]))
                yield from (
                    (entry, entry[0].literals or frozenset({f'"{entry[0].name}"'}), entry[1].literals)
                    for entry in entries
                )


def _matched(condition: Node, scope: Scope) -> Iterator[frozenset[str]]:
    """The sets of literals for which a condition holds."""
    if condition.kind is Kind.BINARY and condition.name == "or":
        for operand in condition.kids:
            yield from _matched(operand, scope)
        return
    inputs: frozenset[str] = frozenset()
    for claim in say.claims_of(condition):
        value = scope.value(claim.expected)
        if claim.relation is Relation.ONE_OF and value.kind is Kind.LIST:
            yield from (each.literals for each in value.kids)
        elif claim.relation in (Relation.EQUALS, Relation.CONTAINS) and claim.qualifier != "not" and _is_canned(value):
            inputs |= value.literals
    yield inputs


def _answer(branch: Node, scope: Scope) -> Node:
    steps = [node for node in branch.kids if not is_logging(node) and node.kind is not Kind.JUMP]
    if branch.kind is Kind.BLOCK and len(steps) != 1:
        return NOTHING
    value = scope.value(say.outcome(steps[0] if branch.kind is Kind.BLOCK else branch))
    return value if _is_canned(value) and not re.search(r"Err|err|panic|Exception", value.dotted) else NOTHING


def _is_canned(value: Node) -> bool:
    """Literals, perhaps inside a constructor such as `Decimal("1.5")` or `Ok(3)`."""
    if value.kind is Kind.CALL:
        return bool(value.kids[1:]) and value[0][0].kind is not Kind.CALL and all(map(_is_canned, value.kids[1:]))
    if value.kind is Kind.LIST:
        return all(map(_is_canned, value.kids))
    if value.kind is Kind.UNARY:
        return _is_canned(value[0])
    return _is_canned(value[1]) if value.kind is Kind.PAIR else value.kind in SCALARS


def _computes(function: Node) -> bool:
    """Whether it works out an answer for inputs in general."""
    results = (node[0] for node in function.walk() if node.kind is Kind.RETURN)
    return any(result.kind in (Kind.BINARY, Kind.CALL) and not _is_canned(result) for result in results)
