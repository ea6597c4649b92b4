"""What the calls in a Java test mean."""

import re
from collections.abc import Iterator

from iffgate.core.facts.checks import Inert, Mock, Relation, Skip
from iffgate.core.facts.tree import FALSE, NOTHING, NULL, TRUE, Kind, Node, negated
from iffgate.gather.code import call_meanings as say
from iffgate.gather.code.call_meanings import Claim, Effect, Fail
from iffgate.gather.code.scope import Scope

_EMPTY = Node(Kind.LIST)
_DESCRIBING = re.compile(r"as|describedAs|with\w*Message|overridingErrorMessage|using\w+|ignoring\w+|isThrownBy|that")
_FLUENT = say.vocabulary(
    {
        "isEqualTo isSameAs isEqualByComparingTo hasValue hasToString equalTo is": say.equal,
        "isNotEqualTo isNotSameAs not": say.differs,
        "isNull nullValue": lambda a, _: say.equal(a, NULL),
        "isNotNull isPresent notNullValue": lambda a, _: say.differs(a, NULL),
        "isTrue": lambda a, _: say.equal(a, TRUE),
        "isFalse": lambda a, _: say.equal(a, FALSE),
        "isEmpty empty": lambda a, _: say.equal(a, _EMPTY),
        "isZero": lambda a, _: say.equal(a, Node(Kind.NUMBER, "0")),
        "isNotEmpty isNotBlank isNotZero": lambda a, _: say.differs(a, _EMPTY),
        "hasSize": lambda a, b: say.equal(say.length(a), b),
        "contains containsKey containsString hasItem startsWith endsWith matches hasMessageContaining": say.contains,
        "isInstanceOf instanceOf": lambda a, b: [Claim(Relation.TYPE, a, b)],
        "isIn anyOf": lambda a, b: [Claim(Relation.ONE_OF, a, b)],
        "isGreaterThan greaterThan isBetween": lambda a, b: say.bound(a, ">", b),
        "isGreaterThanOrEqualTo isAtLeast": lambda a, b: say.bound(a, ">=", b),
        "isLessThan lessThan": lambda a, b: say.bound(a, "<", b),
        "isLessThanOrEqualTo isAtMost": lambda a, b: say.bound(a, "<=", b),
        "isPositive isNotNegative": lambda a, _: say.bound(a, ">", Node(Kind.NUMBER, "0")),
    }
)


def read_call(call: Node, scope: Scope) -> Iterator[Effect]:
    links = [call]
    while links[0].receiver.kind is Kind.CALL:
        links.insert(0, links[0].receiver)
    if len(links) > 1 and re.fullmatch(r"\w*SoftAssert(ions)?", links[0].called):
        del links[0]
    opening, name = links[0].called, call.called
    is_bdd = opening == "then" and len(links) > 1 and links[0].receiver.name in ("", "BDDAssertions")
    is_bdd = is_bdd and not links[1].called.startswith("should")  # which is Mockito's
    if is_bdd or re.fullmatch(r"assertThat\w*|assertWithMessage", opening):
        yield from _fluent(links)
    elif opening in ("when", "given") and len(links) > 1 and "Real" not in name:
        yield Mock(call, scope.qualified(links[0].argument(0)))
    elif opening.startswith("do") and len(links) == 3 and links[1].called == "when":
        yield Mock(call, f"{scope.qualified(links[1].argument(0))}.{name}")
    elif opening == "verify" and len(links) == 2:
        yield Claim(Relation.EQUALS, call.callee, call.like(Kind.LIST, "", *call.arguments))
    elif name in ("mock", "Mock") and len(links) == 1:
        yield Mock(call, scope.qualified(call))
    elif name == "fail":
        yield Fail()
    elif name in ("assumeTrue", "assumeFalse"):
        condition = call.argument(1) if call.argument(0).kind is Kind.STRING else call.argument(0)
        yield Skip(call, negated(condition) if name == "assumeTrue" else condition)
    elif opening.startswith("assume") or call.dotted.endswith(("Assumptions.abort", "TestAbortedException")):
        yield Skip(call, call if opening.startswith("assume") else NOTHING)
    else:
        yield from _junit(name, call.arguments, _message_comes_first(call, scope))


def _message_comes_first(call: Node, scope: Scope) -> bool:
    """True for JUnit 3 and 4. A class that inherits its assertions imports none, so there the arguments tell."""
    origins = [origin for name in (call.called, "Test", "TestCase") if (origin := scope.definition(name).dotted)]
    if not origins:
        return call.argument(0).kind is Kind.STRING and call.last_argument.kind is not Kind.STRING
    return any(origin.startswith(("org.junit.Assert", "org.junit.Test", "junit.")) for origin in origins)


def _junit(name: str, given: list[Node], message_first: bool) -> list[Claim]:
    needed = 2 if re.search("Equals|Same|Throws|InstanceOf|Match", name) else 1
    if len(given) > needed and message_first and (needed == 1 or not _is_delta(given[2]) or len(given) > 3):
        given = given[1:]
    first, second, third = [*given, NOTHING, NOTHING, NOTHING][:3]
    match name:
        case "assertEquals" | "assertSame" | "assertArrayEquals" | "assertIterableEquals":
            return say.equal(
                second, first, say.size(third) if _is_delta(third) and first.kind is not Kind.STRING else 0
            )
        case "assertNotEquals" | "assertNotSame":
            return say.differs(second, first)
        case "assert" | "assertTrue" | "assertFalse":
            return say.claims_of(first, holds=name != "assertFalse")
        case "assertNull":
            return say.equal(first, NULL)
        case "assertNotNull":
            return say.differs(first, NULL)
        case "assertThrows" | "assertThrowsExactly":
            return say.raises(second, first)
        case "assertDoesNotThrow":
            return say.opposite(say.raises(first))
        case "assertInstanceOf":
            return [Claim(Relation.TYPE, second, first)]
    return []


def _is_delta(node: Node) -> bool:
    return node.kind is Kind.NUMBER or bool(re.fullmatch(r"(?i)[\w.]*(delta|eps|tol|precision)\w*", node.key))


def _fluent(links: list[Node]) -> list[Claim]:
    opening, subject = links[0], links[0].argument(0)
    thrown = next((link.argument(0) for link in links if link.called in ("isThrownBy", "assertThatThrownBy")), NOTHING)
    if thrown:
        error = next((link.argument(0) for link in links if re.search("InstanceOf|OfType", link.called)), NOTHING)
        return say.raises(
            thrown, error, next((link.argument(0) for link in links if "Message" in link.called), NOTHING)
        )
    if len(links) == 1 and len(opening.arguments) > 1:  # Hamcrest
        *_, subject, matcher = opening.arguments
        is_wrapped = matcher.called == "is" and matcher.argument(0).called in _FLUENT
        return _matched(matcher.argument(0) if is_wrapped else matcher, subject)
    subject = next((link.argument(0) for link in links if link.called == "that"), subject)
    claims = [
        claim for link in links[1:] if not _DESCRIBING.fullmatch(link.called) for claim in _matched(link, subject)
    ]
    return claims or [Claim(Relation.UNKNOWN, subject, inert=Inert.NOT_ASSERTED)]


def _matched(link: Node, subject: Node) -> list[Claim]:
    name, listed = link.called, link.like(Kind.LIST, "", *link.arguments)
    if name in ("isCloseTo", "closeTo") or (name == "isEqualTo" and link.argument(1)):
        return say.equal(subject, link.argument(0), say.size(link.argument(1)))
    if name.startswith(("containsExactly", "containsOnly")):
        return say.equal(subject, listed)
    if name in _FLUENT:
        return _FLUENT[name](subject, listed if len(link.arguments) > 1 else link.argument(0))
    return [Claim(Relation.UNKNOWN, subject, listed, name)]
