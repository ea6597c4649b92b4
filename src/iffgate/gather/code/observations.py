"""Collects what following a test turns up."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from iffgate.core.facts.checks import Check, Circumstance, Inert, Mock, Qualifier, Relation, Skip
from iffgate.core.facts.tree import FALSE, NOTHING, NULL, SCALARS, Kind, Node, truth
from iffgate.gather.code import call_meanings as say
from iffgate.gather.code.call_meanings import Claim, Effect, Fail, Focus, Retry, Table
from iffgate.gather.code.language import Language
from iffgate.gather.code.scope import Scope, bindings
from iffgate.util.patterns import Pattern
from iffgate.util.records import record, replace

_MAX_GUARDS = 20
_ITERATING = ("enumerate", "items", "entries", "iter", "into_iter", "stream", "sorted", "list", "tuple")
_BUILT_IN = {"len", "str", "list", "sorted", "round", "repr", "set", "tuple", "sum", "min", "max", "abs"}
_BUILT_IN |= {"String", "string", "stringify", "Math"}
_LOOSE = (Relation.PRESENT, Relation.DIFFERS, Relation.BOUND, Relation.TYPE)
_ERROR = Pattern(r"err\d*|error|\w*Err(or)?|e|\w+\.exception")
_FAKE = Pattern(r"(?i)(^|[./_])(magic|async)?(mocks?|fakes?|stubs?)([./_]|$)|^(jest|vi)\.fn")


class Helper(NamedTuple):
    function: Node
    scope: Scope
    path: str


@record(slots=True)
class Place:
    """What holds at one point of a test."""

    language: Language
    path: str
    scope: Scope
    guards: tuple[Node, ...] = ()
    inert: Inert | None = None
    helpers: tuple[str, ...] = ()
    callback: Node = NOTHING
    """The body of the nearest function inside the test."""
    ends_by_returning: bool = False
    """The runner waits for nothing that the code here starts and leaves."""

    def but(self, inert: Inert) -> "Place":
        return replace(self, inert=self.inert or inert)

    def under(self, condition: Node) -> "Place":
        known = truth(condition)
        if known:
            return self
        place = self if known is None else self.but(Inert.UNREACHABLE)
        return replace(place, guards=(*self.guards[-_MAX_GUARDS:], condition))

    def effects(self, node: Node) -> list[Effect]:
        """Returns what a call means to the test."""
        may_have = node.kind is Kind.CALL or (node.kind is Kind.MEMBER and self.language.members_assert)
        return list(self.language.read_call(self.scope.resolve(node), self.scope)) if may_have else []


@dataclass(eq=False, repr=False)
class Observations:
    """The checks, steps, rows, skips and mocks that were found in one test so far."""

    helpers: Callable[[str], Helper | None]
    """Finds a function of the tests' own code by its name."""
    code: list[Node] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    steps: list[Node] = field(default_factory=list)
    rows: list[Node] = field(default_factory=list)
    skips: list[Skip] = field(default_factory=list)
    mocks: list[Mock] = field(default_factory=list)
    retries: list[Node] = field(default_factory=list)
    focus: list[Node] = field(default_factory=list)
    discarded: set[str] = field(default_factory=set)

    def lasting(self) -> "Observations":
        """Returns a copy of what set-up code hands on to a test, which is all but its checks and steps."""
        return Observations(
            self.helpers,
            skips=[*self.skips],
            mocks=[*self.mocks],
            retries=[*self.retries],
            focus=[*self.focus],
            discarded={*self.discarded},
        )

    def add(self, effect: Effect, node: Node, place: Place) -> None:
        if isinstance(effect, Fail) or say.never_holds(effect):
            self._add_failure(node, place)
            return
        match effect:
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
            source = source.argument(0) or source.receiver
        table = scope.value(source)
        if table.kind is Kind.CALL and not table.arguments and (maker := self.helpers(table.called)):
            table = say.outcome(maker.function)
        if table.kind is Kind.LIST:
            self.rows += [row for row in table.kids if not any(map(_skips_row, row.kids))]
        return source.kind is not Kind.LIST or bool(source.kids)

    def _add_skip(self, skip: Skip, place: Place) -> None:
        parts = [part for part in (*place.guards, skip.condition) if part]
        condition = parts[0].like(Kind.BINARY, "and", *parts) if len(parts) > 1 else next(iter(parts), NOTHING)
        if truth(condition) is not False and place.inert is not Inert.UNREACHABLE:
            self.skips.append(replace(skip, condition=NOTHING if truth(condition) else condition))

    def _add_failure(self, node: Node, place: Place) -> None:
        """`if got != want { fail }` is the check that `got == want`."""
        if not place.guards:
            self._add_claim(
                Claim(Relation.UNKNOWN, NOTHING, qualifier=Qualifier.NOT_REACHED, implicit=True), node, place
            )
            return
        *outer, condition = place.guards
        place = replace(place, guards=tuple(outer), inert=None if truth(condition) is False else place.inert)
        thrown = condition.kind is Kind.OTHER and condition.name == Circumstance.THROWN
        for claim in say.opposite(say.raises(condition.first)) if thrown else say.claims_of(condition, holds=False):
            self._add_claim(claim, condition if condition.code and not thrown else node, place)

    def _add_claim(self, claim: Claim, node: Node, place: Place) -> None:
        written, producer = "".join(claim.subject.text.split()), _producer(claim.subject)
        target = place.scope.qualified(producer)
        is_no_error = claim.expected.key in (NULL.key, FALSE.key) and bool(_ERROR.fullmatch(written))
        check = Check(
            path=place.path,
            node=node,
            relation=claim.relation,
            subject=claim.subject,
            expected=claim.expected,
            qualifier=claim.qualifier,
            tolerance=claim.tolerance,
            written=written,
            target=target,
            call=producer.called if producer.receiver else re.split(r"\.|::", producer.callee.text)[-1],
            on_stand_in=bool(
                _is_a_copy(self._own_function(producer, place), producer.called)
                or _FAKE.search(target)
                or _is_overridden(producer, place)
            ),
            inert=claim.inert or place.inert or self._why_inert(claim, place),
            guards=place.guards,
            implicit=claim.implicit or is_no_error,
            helper=place.helpers[0] if place.helpers else "",
        )
        self.checks.append(check)

    def _why_inert(self, claim: Claim, place: Place) -> Inert | None:
        subject, expected = claim.subject, claim.expected
        if claim.relation is Relation.EQUALS and subject.key == expected.key:
            return Inert.ALWAYS_TRUE if subject.kind in SCALARS or self._is_one_value(subject, expected) else None
        if subject.kind in SCALARS:
            is_settled = claim.relation is Relation.TYPE or expected.kind in (*SCALARS, Kind.NOTHING)
            return Inert.ALWAYS_TRUE if is_settled and claim.relation in _LOOSE else None
        if claim.relation is Relation.EQUALS and expected.is_data and self._is_closed(subject, place):
            return Inert.NO_CODE
        return None

    def _is_one_value(self, subject: Node, expected: Node) -> bool:
        """Two objects built alike test equality, and one expression before and after a step tests the step."""
        if subject.called[:1].isupper() or subject.called == "new":
            return subject.text == expected.text and "(" not in subject.text
        is_copied = subject.kind is Kind.CALL and bool(re.match("(?i)expected|want", expected.text)) and not self.steps
        return is_copied or subject.text == expected.text

    def _is_closed(self, node: Node, place: Place) -> bool:
        """Whether a value comes from literals alone: by arithmetic, or by a self-contained function of the test's."""
        if node.kind is Kind.BINARY:
            return all(kid.kind in SCALARS or self._is_closed(kid, place) for kid in node.kids)
        function = self._own_function(node, place)
        if (
            not function.body
            or function.marks
            or not node.arguments
            or not all(each.is_data for each in node.all_arguments)
        ):
            return False
        targets = (each.target for each in function.walk())
        known = {
            name for target in (function.parameters, *targets) for name, _ in bindings(target, NOTHING)
        } | _BUILT_IN
        return all(each.name in known for each in function.body.walk() if each.kind in (Kind.NAME, Kind.IMPORT))

    def _own_function(self, call: Node, place: Place) -> Node:
        if call.callee.kind is not Kind.NAME:
            return NOTHING
        local = place.scope.local(call.called)
        helper = self.helpers(call.called) if local is None else None
        return helper.function if helper else local if local and local.kind is Kind.FUNCTION else NOTHING


def _is_a_copy(function: Node, name: str) -> bool:
    """Tells whether a function of the test's does the work itself, and does not pass it on to its namesake."""
    if not function.body or say.outcome(function.body).is_data:
        return bool(function.body)
    owners = (node.receiver.chain[0] for node in function.body.walk() if node.called == name and node.receiver)
    return not any(owner.kind is Kind.NAME and owner.name not in function.parameters.names for owner in owners)


def _is_overridden(call: Node, place: Place) -> bool:
    """A method of a subclass that the test defines, with or without a name."""
    made = place.scope.value(call.receiver)
    subclass = place.scope.value(made.callee)
    members = subclass.body if subclass.bases.kids else made.last_argument
    return members.kind is Kind.BLOCK and any(each.name == call.called for each in members.kids)


def _skips_row(part: Node) -> bool:
    """Such as `pytest.param(..., marks=pytest.mark.skip)` and `{skip: true}`."""
    if part.kind is not Kind.PAIR:
        return False
    if part.label.name != "marks":
        return part.label.name.lower() == "skip" and truth(part.value) is True
    marks = part.value.kids if part.value.kind is Kind.LIST else [part.value]
    return any(mark.dotted.endswith(".skip" if mark.arguments else (".skip", ".xfail")) for mark in marks)


def _producer(subject: Node) -> Node:
    """The call whose result is being checked, under any field, index or conversion."""
    while subject.kind in (Kind.MEMBER, Kind.INDEX, Kind.UNARY) or (subject.called in _BUILT_IN and subject.arguments):
        subject = subject.argument(0) or subject.inner
    return subject if subject.kind is Kind.CALL else NOTHING
