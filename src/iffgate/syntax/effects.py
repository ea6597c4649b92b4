"""What a call or a mark means to a test. The languages say it in these terms."""

import math
import re
from dataclasses import dataclass, replace

from iffgate.facts.checks import Inert, Mock, Relation, Skip
from iffgate.facts.tree import FALSE, NOTHING, NULL, SCALARS, TRUE, Kind, Node, truth


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Fail:
    """Fails the test if it is reached."""


@dataclass(frozen=True)
class Table:
    rows: Node


@dataclass(frozen=True)
class Retry:
    node: Node


@dataclass(frozen=True)
class Focus:
    node: Node


Effect = Claim | Fail | Table | Retry | Focus | Skip | Mock

_EXPECTED = re.compile(r"(?i)want|expect|golden|\bexp\b")
_SIDES = {"<": "<", "<=": "<", ">": ">", ">=": ">"}
_OTHER_SIDE = {"<": ">", ">": "<"}
_EQUALITY = re.compile(r"(?i)(deep|is|content|array|slice)?_?(eq|equals?|equal_?fold|same)|Is|isDeepStrictEqual")
_CLOSENESS = re.compile(r"(?i)is_?close|all_?close|(almost|approx|float|nearly)_?eq\w*")
_CONTAINING = re.compile(
    r"(?i)contains(_?key)?|includes|has|(starts|ends)_?with|Has(Prefix|Suffix)|(is_)?match(es|String)?"
)
_EMPTY = Node(Kind.LIST)
_STATES = {"is_none": NULL, "is_empty": _EMPTY, "isEmpty": _EMPTY}
_PRESENCES = ("is_some", "isPresent", "is_ok")


def equal(subject: Node, expected: Node, tolerance: float = 0) -> list[Claim]:
    """Libraries differ on which side is the expected one, and so do authors."""
    if _expectedness(subject) > _expectedness(expected):
        subject, expected = expected, subject
    if expected.key in (TRUE.key, FALSE.key):
        return [replace(claim, qualifier=claim.qualifier or "exactly") if claim.relation is Relation.TRUTH else claim
                for claim in claims_of(subject, expected.key == TRUE.key)]  # fmt: skip
    if expected.called == "approx":
        given = [size(part) for part in (expected.argument(1, "rel"), expected.argument(2, "abs")) if part]
        return [Claim(Relation.EQUALS, subject, expected.argument(0), tolerance=max(given, default=1e-6))]
    if expected.dotted.endswith(("ANY", "expect.anything")):
        return [Claim(Relation.PRESENT, subject)]
    if expected.dotted == "expect.any":
        return [Claim(Relation.TYPE, subject, expected[1])]
    if expected.called.endswith(("Containing", "Matching")):
        return [Claim(Relation.CONTAINS, subject, expected[1])]
    if subject.called == "Diff" and expected.key == '""':
        return equal(subject[2], subject[1])
    if subject.called in ("type", "getClass") or (subject.kind is Kind.UNARY and subject.name == "typeof"):
        return [Claim(Relation.TYPE, subject[-1] if subject.called != "getClass" else subject[0][0], expected)]
    return [Claim(Relation.EQUALS, subject, expected, tolerance=tolerance)]


def differs(subject: Node, other: Node) -> list[Claim]:
    if _expectedness(subject) > _expectedness(other):
        subject, other = other, subject
    return [Claim(Relation.PRESENT, subject) if other.key == NULL.key else Claim(Relation.DIFFERS, subject, other)]


def bound(subject: Node, side: str, limit: Node) -> list[Claim]:
    if _expectedness(subject) > _expectedness(limit):
        subject, side, limit = limit, _OTHER_SIDE[side], subject
    difference = subject[-1] if subject.arguments else subject[0][0]
    if side == "<" and subject.called.lower() == "abs" and difference.kind is Kind.BINARY and difference.name == "-":
        return equal(difference[0], difference[1], size(limit))
    return [Claim(Relation.BOUND, subject, limit, side)]


def raises(subject: Node, error: Node = NOTHING, message: Node = NOTHING) -> list[Claim]:
    return [Claim(Relation.RAISES, outcome(subject), error, message.key)]


def opposite(claims: list[Claim]) -> list[Claim]:
    """The claims after a `not`."""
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
            return [replace(claim, qualifier=_OTHER_SIDE[claim.qualifier])]
        case Relation.RAISES:
            return [Claim(Relation.UNKNOWN, claim.subject, qualifier="no error", implicit=True)]
    return [replace(claim, qualifier="not")]


def claims_of(condition: Node, holds: bool = True) -> list[Claim]:
    """What it asks of the code that a condition holds, or that it does not."""
    if truth(condition) is holds or (holds and condition.kind is Kind.LIST and condition.text.startswith("(")):
        inside = condition[0] if condition.name in ("and", "or", "") and condition.kids else NOTHING
        meant = claims_of(inside, holds) if inside else [Claim(Relation.TRUTH, condition, TRUE)]
        return [replace(claim, inert=Inert.ALWAYS_TRUE) for claim in meant]
    if condition.kind is Kind.UNARY and condition.name == "not":
        return claims_of(condition[0], not holds)
    if condition.kind is Kind.BINARY and condition.name in ("and", "or"):
        parts = [claim for operand in condition.kids for claim in claims_of(operand, holds)]
        if (condition.name == "and") == holds:
            return parts
        if any(part.inert for part in parts):
            return [replace(parts[0], inert=Inert.ALWAYS_TRUE)]
        return [Claim(Relation.ONE_OF, parts[0].subject, condition)]
    claims = _comparison(condition) if condition.kind is Kind.BINARY else _predicate(condition)
    claims = claims or [Claim(Relation.TRUTH, condition, TRUE)]
    claims = claims if holds else opposite(claims)
    if _is_size(condition[0]) and (condition.name, condition[1].key) == ((">=" if holds else "<"), "0"):
        return [replace(claim, inert=Inert.ALWAYS_TRUE) for claim in claims]
    return claims


def _comparison(node: Node) -> list[Claim]:
    left, right = node[0], node[1]
    match node.name:
        case "==":
            return equal(left, right)
        case "!=":
            return opposite(equal(left, right))
        case "in" if right.kind is Kind.LIST:
            return [Claim(Relation.ONE_OF, left, right)]
        case "in" | "not in":
            return [Claim(Relation.CONTAINS, right, left, "" if node.name == "in" else "not")]
        case "instanceof":
            return [Claim(Relation.TYPE, left, right)]
        case "matches":
            return [Claim(Relation.CONTAINS, left, right)]
    return bound(left, _SIDES[node.name], right) if node.name in _SIDES else []


def _predicate(call: Node) -> list[Claim]:
    name, given = call.called, call.arguments
    operands = given if len(given) >= 2 or call[0].kind is not Kind.MEMBER else [call[0][0], *given]
    if not name or not operands:
        return []
    if len(operands) == 1:
        if name in _STATES:
            return equal(operands[0], _STATES[name])
        if name == "is_err":
            return raises(operands[0])
        return [Claim(Relation.PRESENT, operands[0])] if name in _PRESENCES else []
    if _EQUALITY.fullmatch(name):
        return equal(operands[0], operands[1])
    if _CLOSENESS.fullmatch(name):
        given = [
            size(part) for part in (call.argument(2, "rel_tol", "rtol"), call.argument(3, "abs_tol", "atol")) if part
        ]
        return equal(operands[0], operands[1], max(given, default=1e-9))
    if name == "isinstance":
        return [Claim(Relation.TYPE, *operands[:2], inert=Inert.ALWAYS_TRUE if operands[1].key == "object" else None)]
    if name in ("test", "search") or call.dotted in ("re.match", "re.fullmatch"):
        return [Claim(Relation.CONTAINS, operands[1], operands[0])]
    if name == "matches!" or _CONTAINING.fullmatch(name):
        return [Claim(Relation.CONTAINS, operands[0], operands[1])]
    return []


def never_holds(effect: Effect) -> bool:
    """Such as `assert False`, which is one more way to fail a test."""
    if not isinstance(effect, Claim) or effect.relation is not Relation.TRUTH or effect.inert:
        return False
    return truth(effect.subject) is not None


def outcome(node: Node) -> Node:
    """The last thing that a block or a callback works out."""
    while node.kind in (Kind.FUNCTION, Kind.BLOCK, Kind.RETURN, Kind.ASSIGN) or (
        node.kind is Kind.UNARY and node.name == "await"
    ):
        node = node[-1]
    return node


def size(node: Node) -> float:
    """A tolerance as a number; NaN where the code does not show it."""
    if node.kind is Kind.CALL and len(node.arguments) == 1:
        node = node[1]
    return math.nan if node.number is None else abs(node.number)


def places(digits: Node, default: int) -> float:
    """The tolerance of a comparison that rounds to a number of decimal places."""
    number = digits.number if digits else default
    return math.nan if number is None else 0.5 * 10 ** -max(-30, min(number, 30))


def length(subject: Node) -> Node:
    return subject.like(Kind.MEMBER, "length", subject)


def _is_size(node: Node) -> bool:
    return (node.called or node.name) in ("len", "length", "size", "count")


def _expectedness(node: Node) -> int:
    if node.kind in SCALARS or node.called == "approx" or node.dotted.endswith("ANY"):
        return 3
    if _EXPECTED.search(node.text[:60].partition("(")[0]):
        return 2
    return int(node.kind is Kind.LIST)
