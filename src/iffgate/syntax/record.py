"""Collects what following a test turns up."""

import re
from dataclasses import dataclass, field, replace

from iffgate.facts.checks import Check, Inert, Mock, Relation, Skip
from iffgate.facts.tree import NOTHING, NULL, SCALARS, Kind, Node, truth
from iffgate.syntax import effects as say
from iffgate.syntax.effects import Claim, Effect, Fail, Focus, Retry, Table
from iffgate.syntax.scope import Scope

_ITERATING = ("enumerate", "items", "entries", "iter", "into_iter", "stream", "sorted", "list", "tuple")
_MEASURING = ("len", "str", "list", "sorted", "round", "repr", "set", "tuple", "String", "string", "stringify")


@dataclass(frozen=True)
class Place:
    """What holds at one point of a test."""

    path: str
    scope: Scope
    guards: tuple[Node, ...] = ()
    inert: Inert | None = None
    helpers: tuple[str, ...] = ()
    callback: Node = NOTHING
    """The body of the nearest function inside the test."""

    def but(self, inert: Inert) -> "Place":
        return replace(self, inert=self.inert or inert)

    def under(self, condition: Node) -> "Place":
        known = truth(condition)
        if known is None:
            return replace(self, guards=(*self.guards, condition))
        return self if known else replace(self.but(Inert.UNREACHABLE), guards=(*self.guards, condition))


@dataclass
class Record:
    takes_done: bool = False
    """The test has a callback by which to say that it has ended."""
    acted: bool = False
    """It has run something for its effect, so the same expression may no longer give the same value."""
    code: list[Node] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    rows: list[Node] = field(default_factory=list)
    skips: list[Skip] = field(default_factory=list)
    mocks: list[Mock] = field(default_factory=list)
    retries: list[Node] = field(default_factory=list)
    focus: list[Node] = field(default_factory=list)
    discarded: set[str] = field(default_factory=set)

    def add(self, effect: Effect, node: Node, place: Place) -> None:
        match effect:
            case Fail():
                self._add_failure(node, place)
            case Claim() if say.never_holds(effect):
                self._add_failure(node, place)
            case Claim():
                self._add_claim(effect, node, place)
            case Skip():
                self._add_skip(effect, place)
            case Mock():
                self.mocks.append(effect)
            case Table():
                self.add_table(effect.rows, place.scope)
            case Retry():
                self.retries.append(effect.node)
            case Focus():
                self.focus.append(effect.node)

    def add_table(self, source: Node, scope: Scope) -> bool:
        """False for a table that is plainly empty."""
        while source.called in _ITERATING:
            source = source[1] or source[0][0]
        table = scope.value(source)
        if table.kind is Kind.CALL and not table.arguments and scope.value(table[0]).kind is Kind.FUNCTION:
            table = say.outcome(scope.value(table[0]))
        if table.kind is not Kind.LIST:
            return True
        self.rows += [row for row in table.kids if not any(map(_skips_row, row.kids))]
        return bool(table.kids) or source.kind is not Kind.LIST

    def _add_skip(self, skip: Skip, place: Place) -> None:
        parts = [part for part in (*place.guards, skip.condition) if part]
        condition = parts[0].like(Kind.BINARY, "and", *parts) if len(parts) > 1 else parts[0] if parts else NOTHING
        if truth(condition) is not False and place.inert is not Inert.UNREACHABLE:
            self.skips.append(replace(skip, condition=NOTHING if truth(condition) else condition))

    def _add_failure(self, node: Node, place: Place) -> None:
        """`if got != want { fail }` is the check that `got == want`."""
        if not place.guards:
            self._add_claim(Claim(Relation.UNKNOWN, NOTHING, qualifier="not reached", implicit=True), node, place)
            return
        *outer, condition = place.guards
        is_ruled_out = truth(condition) is False
        place = replace(place, guards=tuple(outer), inert=Inert.ALWAYS_TRUE if is_ruled_out else place.inert)
        thrown = condition.kind is Kind.OTHER and condition.name == "thrown"
        for claim in say.opposite(say.raises(condition[0])) if thrown else say.claims_of(condition, holds=False):
            self._add_claim(claim, condition if condition.code and not thrown else node, place)

    def _add_claim(self, claim: Claim, node: Node, place: Place) -> None:
        written = "".join(claim.subject.text.split())
        no_error = claim.expected.key == NULL.key and bool(re.fullmatch(r"(?i)err\w*|\w*Err(or)?|e", written))
        check = Check(
            place.path,
            node,
            claim.relation,
            claim.subject,
            claim.expected,
            claim.qualifier,
            claim.tolerance,
            written,
            place.scope.qualified(_producer(claim.subject)),
            claim.inert or place.inert or (Inert.ALWAYS_TRUE if self._always_holds(claim) else None),
            place.guards,
            claim.implicit or no_error,
            place.helpers[0] if place.helpers else "",
        )
        self.checks.append(check)

    def _always_holds(self, claim: Claim) -> bool:
        subject, expected = claim.subject, claim.expected
        if claim.relation is not Relation.EQUALS or subject.key != expected.key:
            is_loose = claim.relation in (Relation.PRESENT, Relation.DIFFERS, Relation.BOUND, Relation.TYPE)
            return (
                is_loose
                and subject.kind in SCALARS
                and (claim.relation is Relation.TYPE or expected.kind in (*SCALARS, Kind.NOTHING))
            )
        if subject.kind in SCALARS:
            return True
        if subject.text == expected.text:
            return "(" not in subject.text or not (subject.called[:1].isupper() or subject.called == "new")
        return (
            not self.acted
            and subject.kind is Kind.CALL
            and bool(re.match("(?i)expected|want", expected.text))
            and not subject.called[:1].isupper()
        )


def _skips_row(part: Node) -> bool:
    """Such as `pytest.param(..., marks=pytest.mark.skip)` and `{skip: true}`."""
    if part.kind is not Kind.PAIR:
        return False
    if part[0].name == "marks":
        marks = part[1].kids if part[1].kind is Kind.LIST else [part[1]]
        return any(
            mark.dotted.endswith(".skip") or (mark.dotted.endswith(".xfail") and not mark.arguments) for mark in marks
        )
    return part[0].name.lower() == "skip" and truth(part[1]) is True


def _producer(subject: Node) -> Node:
    """The call whose result is being checked, under any field, index or conversion."""
    while subject.kind in (Kind.MEMBER, Kind.INDEX, Kind.UNARY) or (subject.called in _MEASURING and subject[1]):
        subject = subject[1] if subject.kind is Kind.CALL else subject[0]
    return subject if subject.kind is Kind.CALL else NOTHING
