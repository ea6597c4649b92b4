"""What the calls in a C# test mean: `Assert` in its three dialects, fluent assertions, mocks and skips."""

import re
from collections.abc import Iterator
from dataclasses import replace

from iffgate.core.facts.checks import Inert, Mock, Relation, Skip
from iffgate.core.facts.tree import FALSE, NOTHING, NULL, TRUE, Kind, Node, negated
from iffgate.ecosystems.dotnet.syntax.grammar import type_argument
from iffgate.gather.code import call_meanings as say
from iffgate.gather.code.call_meanings import Claim, Effect, Fail
from iffgate.gather.code.scope import Scope

FAILURES = frozenset(
    {"Exception", "XunitException", "EqualException", "AssertionException", "AssertFailedException"}
    | {"AssertionFailedException", "ShouldAssertException", "UnitTestAssertException"}
)

NUNIT_TEST = "<NUnit>"
"""A name that is defined in the scope of each NUnit test, since its `Assert` differs from that of the others."""

_EMPTY, _ZERO = Node(Kind.LIST), Node(Kind.NUMBER, "0")
_ASSERT_CLASSES = ("Assert", "ClassicAssert", "StringAssert", "CollectionAssert")
_AWAITED_OPENINGS = ("That", "Assert.That", "Expect.That")
_DESCRIBING = re.compile(r"And|Subject|Because|Using|IgnoreCase|AsCollection|WithParameterName|Within|Percent")


def _of_type(subject: Node, kind: Node) -> list[Claim]:
    return [Claim(Relation.TYPE, subject, kind, inert=Inert.ALWAYS_TRUE if kind.key == "object" else None)]


def _count(subject: Node) -> Node:
    return subject.like(Kind.MEMBER, "Count", subject)


# By the name without `Is`, `Are`, `Be`, `Should` or `Not`. Each takes the value under test first.
_MEANINGS = say.vocabulary(
    {
        "Equal Equals EqualTo Same SameAs StrictEqual Equivalent EquivalentTo SequenceEqual Be": say.equal,
        "Null": lambda a, _: say.equal(a, NULL),
        "Empty NullOrEmpty NullOrWhiteSpace": lambda a, _: say.equal(a, _EMPTY),
        "Zero": lambda a, _: say.equal(a, _ZERO),
        "True": lambda a, _: say.equal(a, TRUE),
        "False": lambda a, _: say.equal(a, FALSE),
        "HaveValue": lambda a, _: say.differs(a, NULL),
        "Single ContainSingle HaveSingleItem HasSingleItem": lambda a, _: say.equal(_count(a), Node(Kind.NUMBER, "1")),
        "HaveCount HasCount HaveLength": lambda a, b: say.equal(_count(a), b),
        "HaveCountGreaterThan": lambda a, b: say.bound(_count(a), ">", b),
        "HaveCountGreaterThanOrEqualTo HaveCountGreaterOrEqualTo": lambda a, b: say.bound(_count(a), ">=", b),
        "Contain Contains ContainKey ContainEquivalentOf Member Item Substring SupersetOf": say.contains,
        "StartWith StartsWith EndWith EndsWith Match Matches MatchRegex": say.contains,
        "Type TypeOf OfType InstanceOf InstanceOfType AssignableFrom AssignableTo": _of_type,
        "OneOf AnyOf": lambda a, b: [Claim(Relation.ONE_OF, a, b)],
        "Greater GreaterThan": lambda a, b: say.bound(a, ">", b),
        "GreaterOrEqual GreaterThanOrEqualTo GreaterOrEqualTo AtLeast InRange": lambda a, b: say.bound(a, ">=", b),
        "Less LessThan": lambda a, b: say.bound(a, "<", b),
        "LessOrEqual LessThanOrEqualTo LessOrEqualTo AtMost": lambda a, b: say.bound(a, "<=", b),
        "Positive": lambda a, _: say.bound(a, ">", _ZERO),
        "Negative": lambda a, _: say.bound(a, "<", _ZERO),
    }
)
_EXPECTED_FIRST = re.compile(
    r"(Strict)?Equal|Same|Equivalent|Contains?|(Starts|Ends)With|Match(es)?|HasCount|Type|InstanceOf|AssignableFrom"
    r"|(Greater|Less)Than(OrEqualTo)?"
)


def read_call(call: Node, scope: Scope) -> Iterator[Effect]:
    links = call.chain
    owner, name = call.receiver.name, call.called
    opening = next((at for at, link in enumerate(links) if link.called.startswith("Should")), None)
    that = next((at for at, link in enumerate(links[:-1]) if link.called and link.dotted in _AWAITED_OPENINGS), None)
    if owner in _ASSERT_CLASSES and call.receiver.kind is not Kind.CALL:
        yield from _assert(call, scope)
    elif that is not None:  # `await Assert.That(total).IsEqualTo(12)`
        yield from (
            replace(each, needs_await=True)
            for each in _fluent(_action(links[that].argument(0), scope), links[that + 1 :])
        )
    elif call.dotted in ("Skip.If", "Skip.IfNot", "Assume.That"):
        condition = call.argument(0) if len(call.arguments) == 1 or owner == "Skip" else call
        yield Skip(call, condition if name == "If" else negated(condition))
    elif owner == "Should" and call.receiver.kind is Kind.NAME:  # Shouldly's `Should.Throw<T>(action)`
        yield from _fluent(call.argument(0), [call])
    elif opening is not None and links[opening].receiver:
        subject, is_opening_only = _action(links[opening].receiver, scope), links[opening].called == "Should"
        if is_opening_only or re.match("Should(Not|Be|Have|Contain|Start|End|Match|Throw|All)", links[opening].called):
            yield from _fluent(subject, links[opening + 1 if is_opening_only else opening :])
    else:
        yield from _mocks(call, links, scope)


def _action(subject: Node, scope: Scope) -> Node:
    """Returns the function that a variable holds, as after `Action act = () => ...`, or else the subject itself."""
    value = scope.value(subject)
    return scope.resolve(value) if value.kind is Kind.FUNCTION else subject


def _meaning(name: str) -> tuple[str, bool]:
    """Returns an assertion's name without its filler words, and whether it is negated."""
    found = re.fullmatch(r"(?:Should|Is|Are|Does)?(Not(?=[A-Z]))?(?:Be(?=[A-Z]))?(\w*?)(?:Async)?", name)
    return (found[2], bool(found[1])) if found else (name, False)


def _assert(call: Node, scope: Scope) -> Iterator[Effect]:
    name, first = call.called, call.argument(0, "condition")
    if name == "Fail":
        yield Fail()
    elif name in ("Ignore", "Inconclusive", "Skip", "Pass"):
        # `Assert.Pass` ends the test at once, so it only matters where checks follow it.
        yield from say.claims_of(call.like(Kind.CONSTANT, "true")) if name == "Pass" else [Skip(call)]
    elif name in ("SkipWhen", "SkipUnless"):
        yield Skip(call, first if name == "SkipWhen" else negated(first))
    elif name == "That":
        constraint = call.argument(1)
        has_constraint = constraint.kind in (Kind.CALL, Kind.MEMBER, Kind.UNARY, Kind.BINARY)
        yield from _constraint(say.outcome(_action(first, scope)), constraint) if has_constraint else _holds(first)
    elif name not in ("Multiple", "MultipleAsync", "EnterMultipleScope", "All", "Collection"):
        yield from _classic(call, scope)
    elif name in ("All", "Collection"):
        yield Claim(Relation.UNKNOWN, first, qualifier=name)


def _classic(call: Node, scope: Scope) -> list[Claim]:
    name, is_negated = _meaning(call.called)
    values = [each for each in (call.argument(0, "expected", "condition"), call.argument(1, "actual")) if each]
    kind = type_argument(call)
    if re.match("Throws?|Catch", name):
        action = next((each for each in call.arguments if each.kind is Kind.FUNCTION), call.argument(0))
        claims = say.raises(
            _action(action, scope), kind or (call.argument(0) if call.argument(0) is not action else NOTHING)
        )
        # NUnit's `ThrowsAsync` waits by itself.
        is_async = call.called.endswith("Async") and not scope.definition(NUNIT_TEST)
        return say.opposite(claims) if is_negated else [replace(claim, needs_await=is_async) for claim in claims]
    if name in ("True", "False") and values:
        return _holds(values[0], holds=name == "True")
    if kind and _MEANINGS.get(name) is _of_type:
        values = [call.argument(0), kind]
    elif _EXPECTED_FIRST.fullmatch(name) and not _takes_actual_first(call, values):
        values = values[::-1]
    subject, expected = [*values, NOTHING, NOTHING][:2]
    if name == "Equal" and (tolerance := _tolerance(call)):
        claims = say.equal(subject, expected, tolerance)
    elif name in _MEANINGS:
        claims = _MEANINGS[name](subject, expected)
    else:
        claims = [Claim(Relation.UNKNOWN, subject, call.like(Kind.LIST, "", *call.arguments[1:]), name)]
    return say.opposite(claims) if is_negated else claims


def _takes_actual_first(call: Node, values: list[Node]) -> bool:
    """NUnit's and MSTest's `StringAssert` disagree on the order, so a literal is taken to be the expected side."""
    if len(values) < 2 or values[0].is_data:
        return False
    return values[1].is_data or values[1].kind is Kind.FUNCTION or call.dotted == "CollectionAssert.Contains"


def _tolerance(call: Node) -> float:
    """xUnit's `Equal` takes a whole number as decimal places, and any other number as a distance."""
    given = call.argument(2, "precision", "tolerance", "delta")
    if given.kind is not Kind.NUMBER and not re.search(r"(?i)delta|eps|tol|precision", given.key):
        return 0
    is_places = call.called == "Equal" and (given.text.isdigit() or bool(call.argument(None, "precision")))
    return say.places(given, 0) if is_places else say.size(given)


def _holds(condition: Node, holds: bool = True) -> list[Claim]:
    """Reads a condition, with the meaning of .NET's own predicates."""
    if condition.is_operator("not"):
        return _holds(condition.operand, not holds)
    if condition.called == "SequenceEqual" and condition.receiver.key != condition.argument(0).key:
        claims = say.equal(condition.receiver, condition.argument(0))
        return claims if holds else say.opposite(claims)
    return say.claims_of(condition, holds)


def _constraint(subject: Node, constraint: Node) -> list[Claim]:
    """Reads NUnit's `Is.Not.EqualTo(1).Within(0.1)` and its like."""
    links = constraint.chain
    words = [link.name for link in links if link.kind in (Kind.NAME, Kind.MEMBER)]
    if "Or" in words or constraint.is_operator("|"):
        return [Claim(Relation.ONE_OF, subject, constraint)]
    if words[:1] == ["Throws"]:
        return _throws(subject, links, words)
    if words[:1] not in (["Is"], ["Has"], ["Does"], ["Contains"]) or {"All", "Some", "None", "Property"} & set(words):
        return [Claim(Relation.UNKNOWN, subject, constraint, "That")]
    claims, is_negated = [], False
    for link, following in zip(links[1:], [*links[2:], NOTHING], strict=True):
        if link.kind is not Kind.MEMBER or _DESCRIBING.fullmatch(link.name):
            continue
        if link.name in ("Not", "No"):
            is_negated = True
        elif link.name in ("Count", "Length"):
            subject = subject.like(Kind.MEMBER, link.name, subject)
        else:
            given = following if following.kind is Kind.CALL else NOTHING
            within = next((each.argument(0) for each in links if each.called == "Within"), NOTHING)
            found = _matched(link.name, subject, given, within)
            claims += say.opposite(found) if is_negated else found
            is_negated = False
    return claims


def _throws(subject: Node, links: list[Node], words: list[str]) -> list[Claim]:
    if "Nothing" in words:
        return say.opposite(say.raises(subject))
    typed = next((link for link in links if link.called in ("TypeOf", "InstanceOf")), NOTHING)
    error = type_argument(typed) or typed.argument(0) or links[1].like(Kind.NAME, links[1].name)
    messages = (link.argument(0) for link in links if "Message" in words and link.argument(0).kind is Kind.STRING)
    return say.raises(subject, error, next(messages, NOTHING))


def _fluent(subject: Node, links: list[Node]) -> list[Claim]:
    """Reads the links after `Should()`. What follows `Which` is about another value."""
    calls = [link for link in links if link.kind is Kind.CALL and not _DESCRIBING.fullmatch(link.called)]
    if not calls:
        return [Claim(Relation.UNKNOWN, subject, inert=Inert.NOT_ASSERTED)]
    name, is_negated = _meaning(calls[0].called)
    if name.startswith("Throw"):
        message = next((call.argument(0) for call in calls if "Message" in call.called), NOTHING)
        action = subject.argument(0) if subject.called in ("Invoking", "Awaiting") else subject
        claims = say.raises(action, type_argument(calls[0]), message)
        claims = say.opposite(claims) if is_negated else claims
        further = next((at for at, call in enumerate(calls) if call.called == "Should"), None)
        if further is not None:  # It checks a part of the error, which compiles only after an `await`.
            return claims + _fluent(calls[further].receiver, calls[further + 1 :])
        return [replace(claim, needs_await=calls[0].called.endswith("Async")) for claim in claims]
    claims = []
    for call in calls:
        name, is_negated = _meaning(call.called)
        if call.called == "Should":
            subject = call.receiver
            continue
        is_close = name in ("Approximately", "CloseTo") or (name == "Be" and call.argument(1).kind is Kind.NUMBER)
        found = _matched("Be" if is_close else name, subject, call, call.argument(1) if is_close else NOTHING)
        claims += say.opposite(found) if is_negated else found
    return claims


def _matched(name: str, subject: Node, call: Node, tolerance: Node) -> list[Claim]:
    """`call` holds the expected value. Later arguments give a reason, unless the assertion takes a list."""
    takes_list = name in ("Equal", "EquivalentTo", "OneOf", "AnyOf") and len(call.arguments) > 1
    values = [each for each in call.arguments if each.kind is not Kind.FUNCTION or each is call.argument(0)]
    expected = call.like(Kind.LIST, "", *values) if takes_list and len(values) > 1 else call.argument(0)
    if tolerance:
        return say.equal(subject, expected, say.size(tolerance))
    if name in _MEANINGS:
        return _MEANINGS[name](subject, expected or type_argument(call))
    return [Claim(Relation.UNKNOWN, subject, subject.like(Kind.LIST, "", *values), name)]


def _mocks(call: Node, links: list[Node], scope: Scope) -> Iterator[Effect]:
    """Moq's and NSubstitute's fakes, and their checks that a call was made."""
    received = next((link for link in links if re.fullmatch(r"(DidNot)?Received?\w*", link.called)), NOTHING)
    if call.dotted in ("Mock", "Mock.Of", "Substitute.For", "A.Fake") and not call.argument(None, "CallBase"):
        yield Mock(call, scope.qualified(call))
    elif call.dotted == "Received.InOrder":
        yield Claim(Relation.UNKNOWN, call.callee, call.argument(0))
    elif received and received is not call:
        calls = call.callee.like(Kind.MEMBER, "calls", call.callee.like(Kind.MEMBER, call.called, received.receiver))
        claims = [Claim(Relation.EQUALS, calls, call.like(Kind.LIST, "", *received.arguments, *call.arguments))]
        yield from say.opposite(claims) if received.called.startswith("DidNot") else claims
    elif call.called == "Verify" and call.argument(0).kind is Kind.FUNCTION:
        made = say.outcome(call.argument(0))
        calls = made.like(Kind.MEMBER, "calls", made.like(Kind.MEMBER, made.called, call.receiver))
        yield Claim(Relation.EQUALS, calls, call.like(Kind.LIST, "", *made.arguments, *call.arguments[1:]))
