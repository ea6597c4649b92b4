"""What a call or a mark means to a test. Each language translates its assertions with these functions."""

import math
import re
import sys
from collections.abc import Callable
from dataclasses import replace

from iffgate.core.facts.checks import Inert, Mock, Qualifier, Relation, Skip
from iffgate.core.facts.tree import FALSE, NOTHING, NULL, SCALARS, TRUE, Kind, Node, truth
from iffgate.util.patterns import Pattern
from iffgate.util.records import record


@record(slots=True)
class Claim:
    """An assertion, before its place in the test is known."""

    relation: Relation
    subject: Node
    expected: Node = NOTHING
    qualifier: str = ""
    tolerance: float = 0
    inert: Inert | None = None
    implicit: bool = False
    needs_await: bool = False


@record
class Fail:
    """Fails the test if it is reached."""


@record
class Table:
    rows: Node


@record
class Retry:
    node: Node


@record
class Focus:
    node: Node


Effect = Claim | Fail | Table | Retry | Focus | Skip | Mock
Reader = Callable[[Node, Node], list[Claim]]
"""Reads an assertion from its first two operands."""

_EXPECTED = Pattern(r"(?i)want|expect|golden|\bexp\b")
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_EQUALITY = Pattern(r"(?i)(deep|is|content|array|slice)?_?(eq|equals?|equal_?fold|same)|Is|isDeepStrictEqual")
_CLOSENESS = Pattern(r"(?i)is_?close|all_?close|(almost|approx|float|nearly)_?eq\w*")
_CONTAINING = Pattern(
    r"(?i)contains(_?key)?|includes|has|(starts|ends)_?with|Has(Prefix|Suffix)|(is_)?match(es|String)?"
)
_EMPTY = Node(Kind.LIST)
_STATES = {"is_none": NULL, "is_empty": _EMPTY, "isEmpty": _EMPTY}
_PRESENCES = ("is_some", "isPresent", "is_ok")


def vocabulary(readers: dict[str, Reader]) -> dict[str, Reader]:
    """A table of assertions by name, from one whose keys list the names that mean the same."""
    return {name: reader for names, reader in readers.items() for name in names.split()}


def equal(subject: Node, expected: Node, tolerance: float = 0) -> list[Claim]:
    """Returns the claim that two values are equal. It works out which side is the expected one."""
    if _expectedness(subject) > _expectedness(expected):
        subject, expected = expected, subject
    if expected.key in (TRUE.key, FALSE.key):
        claims = claims_of(subject, expected.key == TRUE.key)
        return [
            replace(each, qualifier=Qualifier.EXACTLY) if each.relation is Relation.TRUTH else each for each in claims
        ]
    if subject.called == "Diff" and expected.key == '""':
        return equal(subject.argument(1), subject.argument(0))
    if subject.callee.key == "type" or subject.is_operator("typeof"):
        return [Claim(Relation.TYPE, subject.last, expected)]
    return _matcher(subject, expected) or [Claim(Relation.EQUALS, subject, expected, tolerance=tolerance)]


def _matcher(subject: Node, expected: Node) -> list[Claim]:
    """Expected values that stand for something other than themselves."""
    if expected.called == "approx":
        tolerance = largest(1e-6, expected.argument(1, "rel"), expected.argument(2, "abs"))
        return [Claim(Relation.EQUALS, subject, expected.argument(0), tolerance=tolerance)]
    if expected.called == "Err":
        return raises(subject, expected.argument(0))
    if expected.dotted.endswith(("ANY", "expect.anything")):
        return [Claim(Relation.PRESENT, subject)]
    if expected.dotted == "expect.any":
        return [Claim(Relation.TYPE, subject, expected.argument(0))]
    if expected.called.endswith(("Containing", "Matching")):
        return [Claim(Relation.CONTAINS, subject, expected.argument(0))]
    return []


def differs(subject: Node, other: Node) -> list[Claim]:
    if _expectedness(subject) > _expectedness(other):
        subject, other = other, subject
    return [Claim(Relation.PRESENT, subject) if other.key == NULL.key else Claim(Relation.DIFFERS, subject, other)]


def bound(subject: Node, side: str, limit: Node) -> list[Claim]:
    if _expectedness(subject) > _expectedness(limit):
        subject, side, limit = limit, _MIRRORED[side], subject
    is_certain = subject.is_size and (side, limit.key) in ((">=", "0"), (">", "-1"))
    difference = subject.last_argument or subject.receiver
    if "<" in side and subject.called.lower() == "abs" and difference.right and difference.name == "-":
        return equal(difference.left, difference.right, size(limit))
    return [Claim(Relation.BOUND, subject, limit, side, inert=Inert.ALWAYS_TRUE if is_certain else None)]


def raises(subject: Node, error: Node = NOTHING, message: Node = NOTHING) -> list[Claim]:
    return [Claim(Relation.RAISES, outcome(subject), error, message.key)]


def opposite(claims: list[Claim]) -> list[Claim]:
    """Returns the negation of each claim."""
    return [negation for claim in claims for negation in _negation(claim)]


def _negation(claim: Claim) -> list[Claim]:
    match claim.relation:
        case Relation.EQUALS:
            return differs(claim.subject, claim.expected)
        case Relation.DIFFERS:
            return equal(claim.subject, claim.expected)
        case Relation.PRESENT:
            return equal(claim.subject, NULL)
        case Relation.TRUTH:
            return [replace(claim, expected=FALSE if claim.expected is TRUE else TRUE)]
        case Relation.BOUND:
            return bound(claim.subject, _NEGATED[claim.qualifier], claim.expected)
        case Relation.RAISES:
            return [Claim(Relation.UNKNOWN, claim.subject, qualifier=Qualifier.NO_ERROR, implicit=True)]
    return [replace(claim, qualifier="" if claim.qualifier == Qualifier.NOT else Qualifier.NOT)]


def claims_of(condition: Node, holds: bool = True) -> list[Claim]:
    """Returns the claims that are made by asserting a condition, or with `holds=False` its opposite."""
    is_compound = condition.is_operator("and", "or")
    is_tuple = holds and condition.kind is Kind.LIST and condition.text.startswith("(") and bool(condition.kids)
    if truth(condition) is holds or is_tuple:
        meant = [part for part in condition.kids if truth(part) is None] if is_compound or is_tuple else []
        claims = claims_of(meant[0], holds) if meant else [Claim(Relation.TRUTH, condition, TRUE)]
        return [replace(claim, inert=Inert.ALWAYS_TRUE) for claim in claims]
    if condition.is_operator("not"):
        return claims_of(condition.operand, not holds)
    if is_compound:
        parts = [claim for operand in condition.kids for claim in claims_of(operand, holds)]
        return parts if (condition.name == "and") == holds else [_any_of(parts, condition)]
    claims = _comparison(condition) if condition.kind is Kind.BINARY else _predicate(condition)
    claims = claims or [Claim(Relation.TRUTH, condition, TRUE)]
    return claims if holds else opposite(claims)


def _any_of(parts: list[Claim], condition: Node) -> Claim:
    asked = {(part.relation, part.subject.key, part.expected.key, part.qualifier) for part in parts}
    denied = {(part.relation, part.subject.key, part.expected.key, part.qualifier) for part in opposite(parts[:1])}
    if len(parts) == len(condition.kids) and (denied <= asked or any(part.inert for part in parts)):
        return replace(parts[0], inert=Inert.ALWAYS_TRUE)
    return Claim(Relation.ONE_OF, parts[0].subject, condition)


def _comparison(node: Node) -> list[Claim]:
    left, right = node.left, node.right
    match node.name:
        case "==":
            return equal(left, right)
        case "!=":
            return opposite(equal(left, right))
        case "in" if right.kind is Kind.LIST:
            return [Claim(Relation.ONE_OF, left, right)]
        case "in" | "not in":
            return [Claim(Relation.CONTAINS, right, left, "" if node.name == "in" else Qualifier.NOT)]
        case "instanceof":
            return [Claim(Relation.TYPE, left, right)]
        case "matches":
            return _pattern(left, right)
    return bound(left, node.name, right) if node.name in _MIRRORED else []


def _predicate(call: Node) -> list[Claim]:
    name, given = call.called, call.arguments
    operands = given if len(given) >= 2 or not call.receiver else [call.receiver, *given]
    if not name or len(operands) < 2:
        return _state(name, operands[0]) if operands else []
    first, second = operands[:2]
    if _EQUALITY.fullmatch(name):
        return [] if first.text == second.text else equal(first, second)
    if _CLOSENESS.fullmatch(name):
        tolerances = call.argument(2, "rel_tol", "rtol"), call.argument(3, "abs_tol", "atol")
        return equal(first, second, largest(1e-9, *tolerances))
    if name == "isinstance":
        return [Claim(Relation.TYPE, first, second, inert=Inert.ALWAYS_TRUE if second.key == "object" else None)]
    if name in ("test", "search") or call.dotted in ("re.match", "re.fullmatch"):
        return contains(second, first)
    if name == "matches!":
        return _pattern(first, second)
    if name == "contains" and first.name == "range_expression" and len(first.kids) == 2:
        return [*bound(second, ">=", first.first), *bound(second, "<=" if "..=" in first.text else "<", first.last)]
    return contains(first, second) if _CONTAINING.fullmatch(name) else []


def _pattern(subject: Node, pattern: Node) -> list[Claim]:
    """A pattern without a wildcard, a binding or a choice is a value."""
    if "Err" in (pattern.called, pattern.first.name):
        _, error, *_ = *pattern.kids, NOTHING
        return raises(subject, NOTHING if error.key in ("_", "..") else error)
    is_open = re.search(r"\.\.|\||(?<![\w:])[a-z_]\w*(?![\w:(])", re.sub(r'"[^"]*"|true|false', "", pattern.text))
    return (
        [Claim(Relation.CONTAINS, subject, pattern)]
        if is_open or pattern.kind is Kind.LIST
        else equal(subject, pattern)
    )


def _state(name: str, subject: Node) -> list[Claim]:
    if name in _STATES:
        return equal(subject, _STATES[name])
    if name == "is_err":
        return raises(subject)
    return [Claim(Relation.PRESENT, subject)] if name in _PRESENCES else []


def contains(subject: Node, part: Node) -> list[Claim]:
    if subject.kind is Kind.LIST and subject.is_data and not part.is_data and subject.text[:1] in "[({":
        return [Claim(Relation.ONE_OF, part, subject)]
    return [Claim(Relation.CONTAINS, subject, part)]


def never_holds(effect: Effect) -> bool:
    """Tells whether an effect is a claim like `assert False`, which is one more way to fail a test."""
    if not isinstance(effect, Claim) or effect.relation is not Relation.TRUTH or effect.inert:
        return False
    return truth(effect.subject) is not None


def outcome(node: Node) -> Node:
    """Returns the last expression of a block or a callback."""
    while node.kind in (Kind.FUNCTION, Kind.BLOCK, Kind.RETURN, Kind.ASSIGN) or node.is_operator("await"):
        node = node.last
    return node


def size(node: Node) -> float:
    """A tolerance as a number; NaN where the code does not show it."""
    if node.kind is Kind.CALL and len(node.arguments) == 1:
        node = node.argument(0)
        if node.kind is Kind.STRING:  # Decimal("0.1")
            node = node.like(Kind.NUMBER, node.name)
    if node.name in ("EPSILON", "epsilon") and node.kind is Kind.MEMBER:
        return sys.float_info.epsilon
    return math.nan if node.number is None else abs(node.number)


def largest(default: float, *tolerances: Node) -> float:
    return max((size(each) for each in tolerances if each), default=default)


def places(digits: Node, default: int) -> float:
    """The tolerance of a comparison that rounds to a number of decimal places."""
    number = digits.number if digits else default
    return math.nan if number is None else 0.5 * 10 ** -max(-30, min(number, 30))


def length(subject: Node) -> Node:
    return subject.like(Kind.MEMBER, "length", subject)


def _expectedness(node: Node) -> int:
    """Ranks how much a node looks like an expected value, rather than a result."""
    if node.kind in SCALARS or node.called == "approx" or node.dotted.endswith("ANY"):
        return 3
    if _EXPECTED.search(node.text[:60].partition("(")[0]):
        return 2
    return 1 if node.kind is Kind.LIST else 0
