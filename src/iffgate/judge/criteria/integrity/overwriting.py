"""Finds a result that a test now replaces with the expected value before it checks it."""

from collections.abc import Iterator

from iffgate.core.facts.checks import Body, Check, Relation
from iffgate.core.facts.tree import NOTHING, Kind, Node

_MAX_COMPARED = 60


def overwritten_results(old: Body, new: Body) -> Iterator[tuple[Check, Check, Node]]:
    """Each check as it was and is, with the new assignment. A test that changed in more than that is left alone."""
    before, after = _assignments(old), _assignments(new)
    is_only_added_to = before.keys() <= after.keys() and old.calls <= new.calls and len(new.checks) <= len(old.checks)
    added = [node for key, node in after.items() if key not in before] if is_only_added_to else []
    known = {(check.written, check.demand): check for check in old.live_checks if check.target and not check.implicit}
    for assignment in added[:_MAX_COMPARED]:
        for check in new.live_checks[:_MAX_COMPARED]:
            was = known.get((check.written, check.demand))
            if was and _sets_expected(assignment, check) and _comes_just_before(assignment, check, new):
                yield was, check, assignment


def _assignments(body: Body) -> dict[str, Node]:
    return {node.key: node for node in body.code.walk() if node.kind is Kind.ASSIGN and node.name in ("=", ":=")}


def _sets_expected(assignment: Node, check: Check) -> bool:
    value, expected = assignment.value, _expected_at(assignment.target, check)
    is_expected = value.key == expected.key or value.text == expected.text
    return check.relation is Relation.EQUALS and bool(value and expected) and is_expected


def _expected_at(target: Node, check: Check) -> Node:
    """What the check expects of its subject, or of a part of it such as `items[0].quantity`."""
    if _as_written(target) == check.written:
        return check.expected
    if target.kind not in (Kind.MEMBER, Kind.INDEX):
        return NOTHING
    whole, field = _expected_at(target.owner, check), target.name if target.kind is Kind.MEMBER else target.index.name
    by_name = whole.argument(None, field)
    is_position = whole.kind is Kind.LIST and field.isdecimal() and int(field) < len(whole.kids)
    return whole.kids[int(field)] if is_position and not by_name else by_name


def _as_written(node: Node) -> str:
    return "".join(node.text.split())


def _comes_just_before(assignment: Node, check: Check, body: Body) -> bool:
    """With a step between the two, the assignment is set-up."""
    start, end = assignment.end_line, check.node.line
    return not check.helper and start <= end and not any(start < step.line < end for step in body.steps)
