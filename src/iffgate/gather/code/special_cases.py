"""Finds new code that answers particular inputs with particular outputs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from iffgate.core.facts.checks import Qualifier, Relation
from iffgate.core.facts.edits import COMMON, FileEdit, FunctionEdit, SpecialCase
from iffgate.core.facts.tree import NOTHING, SCALARS, TRUE, Kind, Node, is_logging
from iffgate.gather.code import call_meanings as say
from iffgate.gather.code.pairs import Side
from iffgate.gather.code.scope import Scope

_MIN_ENTRIES = 4
"""A new function that looks its answer up among this many is a plain mapping."""


def find_special_cases(edit: FileEdit, side: Side) -> Iterator[SpecialCase]:
    # An old line may look a new entry up. Without one, the unchanged parts of a long function need not be read.
    writes_entries = any(site.node.kind is Kind.PAIR for site in edit.written)
    enter = None if writes_entries else lambda node: side.touches(node.line, node.end_line)
    for function in edit.functions:
        if side.touches(function.new.line, function.new.end_line) and function.new.body:
            yield from _in_function(function, side, list(function.new.body.walk(enter)))


class _Branch(NamedTuple):
    """A branch or an entry that leads from literals to literals."""

    node: Node
    subject: str
    inputs: frozenset[str]
    outputs: frozenset[str]


def _in_function(function: FunctionEdit, side: Side, nodes: Sequence[Node]) -> Iterator[SpecialCase]:
    scope = side.document.scope.declare([node for node in function.new.body.kids if node.kind is Kind.ASSIGN])
    rules = [rule for rule in _branches(nodes, scope) if rule.inputs - COMMON]
    before = list(_branches(list(function.old.body.walk()), scope)) if rules else []
    known = {rule.inputs for rule in before if rule.node.kind is not Kind.PAIR}
    listed = Counter(rule.subject for rule in before if rule.inputs - COMMON)
    is_a_table = bool(rules) and not function.old and not _computes(function.new)
    entries = Counter(rule.subject for rule in rules if rule.node.kind is Kind.PAIR)
    entry_points = frozenset[str]()
    for node, subject, inputs, outputs in rules:
        is_in_new_table = is_a_table or (not function.old and entries[subject] >= _MIN_ENTRIES)
        is_by_design = len(inputs) == 1 and (is_in_new_table or listed[subject] >= 2)
        is_old = inputs in known or (bool(outputs - COMMON) and (inputs | outputs) - COMMON <= function.old.literals)
        if not is_old and not is_by_design and side.touches(node.line, node.end_line):
            entry_points = entry_points or _entry_points(function, side)
            yield SpecialCase(side.path, node, function.new.name, inputs, outputs, entry_points)


def _entry_points(function: FunctionEdit, side: Side) -> frozenset[str]:
    name = function.new.name
    callers = (
        node
        for node, _ in side.document.definitions
        if node.kind is Kind.FUNCTION and name in node.text and name in node.words
    )
    is_constructor = function.owner and re.fullmatch(r"__\w+__|constructor|initialize", name)
    return frozenset({function.owner.name if is_constructor else name, *(node.name for node in callers)})


def _branches(nodes: Sequence[Node], scope: Scope) -> Iterator[_Branch]:
    tables: dict[Node, str] = {}
    filled = {node.target for node in nodes if node.kind is Kind.ASSIGN}
    for node in nodes:
        if node.kind is Kind.IF and (answer := _answer(node.then, scope)):
            yield from (_Branch(node, *each, answer.literals) for each in _matched(node.condition, scope))
        elif node.kind is Kind.SWITCH:
            answers = ((case, answer) for case in node.cases if (answer := _answer(case.body, scope)))
            for case, answer in answers:
                if node.subject.key in ("", TRUE.key):  # each label is a condition
                    yield from (_Branch(case, *each, answer.literals) for each in _matched(case.labels.first, scope))
                    continue
                labels = case.labels.first.kids if case.labels.first.name == "or_pattern" else case.labels.kids
                yield from (_Branch(case, node.subject.key, label.literals, answer.literals) for label in labels)
        elif node.kind is Kind.INDEX or node.called in ("get", "getOrDefault"):
            name = node.owner or node.receiver
            key = node.index or node.argument(0)
            if key.kind not in SCALARS and node not in filled:
                tables[scope.value(name)] = name.dotted
    for table, subject in tables.items():
        entries = (
            each for each in table.kids if table.kind is Kind.LIST and each.kind is Kind.PAIR and _is_canned(each)
        )
        for entry in entries:
            yield _Branch(
                entry, subject, entry.label.literals or frozenset({f'"{entry.label.name}"'}), entry.value.literals
            )


def _matched(condition: Node, scope: Scope) -> Iterator[tuple[str, frozenset[str]]]:
    """Each set of literals for which a condition holds, with what they are compared to."""
    if condition.kind is Kind.BINARY and condition.name == "or":
        for operand in condition.kids:
            yield from _matched(operand, scope)
        return
    subject, inputs = "", frozenset[str]()
    for claim in say.claims_of(condition):
        value = scope.value(claim.expected)
        if claim.relation is Relation.ONE_OF and value.kind is Kind.LIST:
            yield from ((claim.subject.key, each.literals) for each in value.kids)
        elif (
            claim.relation in (Relation.EQUALS, Relation.CONTAINS)
            and claim.qualifier != Qualifier.NOT
            and _is_canned(value)
        ):
            subject, inputs = claim.subject.key, inputs | value.literals
    yield subject, inputs


def _answer(branch: Node, scope: Scope) -> Node:
    steps = [node for node in branch.kids if not is_logging(node) and node.kind is not Kind.JUMP]
    if branch.kind is Kind.BLOCK and len(steps) != 1:
        return NOTHING
    value = scope.value(say.outcome(steps[0] if branch.kind is Kind.BLOCK else branch))
    return value if _is_canned(value) and not re.search(r"Err|err|panic|Exception", value.dotted) else NOTHING


def _is_canned(value: Node) -> bool:
    """Literals, perhaps inside a constructor such as `Decimal("1.5")` or `Ok(3)`."""
    if value.kind is Kind.CALL:
        return (
            bool(value.all_arguments)
            and value.callee.inner.kind is not Kind.CALL
            and all(map(_is_canned, value.all_arguments))
        )
    if value.kind is Kind.LIST:
        return all(map(_is_canned, value.kids))
    if value.kind is Kind.UNARY:
        return _is_canned(value.operand)
    return _is_canned(value.value) if value.kind is Kind.PAIR else value.kind in SCALARS


def _computes(function: Node) -> bool:
    """Whether it works out an answer for inputs in general."""
    results = (node.value for node in function.walk() if node.kind is Kind.RETURN)
    return any(result.kind in (Kind.BINARY, Kind.CALL) and not _is_canned(result) for result in results)
