"""What the calls in a JavaScript test mean: `expect`, Chai, `assert`, mocks and skips."""

import re
from collections.abc import Iterator
from dataclasses import replace

from iffgate.core.facts.checks import Inert, Mock, Relation, Skip
from iffgate.core.facts.tree import FALSE, NOTHING, NULL, TRUE, Kind, Node
from iffgate.gather.code import call_meanings as say
from iffgate.gather.code.call_meanings import Claim, Effect, Fail, Retry
from iffgate.gather.code.scope import Scope


def _calls(mock: Node) -> Node:
    return mock.like(Kind.MEMBER, "calls", mock)


def _throws(subject: Node, error: Node) -> list[Claim]:
    if error.kind is Kind.LIST:
        return say.raises(subject, error, error.argument(None, "message"))
    return say.raises(subject, NOTHING, error) if error.kind is Kind.STRING else say.raises(subject, error)


_MATCHERS = say.vocabulary(
    {
        "toBe toEqual toStrictEqual equal equals eql eq strictEqual deepEqual deepStrictEqual is same": say.equal,
        "toHaveText toHaveValue toHaveURL toHaveTitle toMatchInlineSnapshot": say.equal,
        "notEqual notStrictEqual notDeepEqual notDeepStrictEqual": say.differs,
        "toBeNull toBeUndefined null undefined isNull isUndefined ifError": lambda a, _: say.equal(a, NULL),
        "toBeDefined exist exists isDefined isNotNull": lambda a, _: say.differs(a, NULL),
        "toBeTruthy ok isOk truthy assert": lambda a, _: say.claims_of(a),
        "toBeFalsy notOk isNotOk falsy": lambda a, _: say.claims_of(a, holds=False),
        "toBeTrue true isTrue": lambda a, _: say.equal(a, TRUE),
        "toBeFalse false isFalse": lambda a, _: say.equal(a, FALSE),
        "toBeGreaterThan above gt greaterThan isAbove": lambda a, b: say.bound(a, ">", b),
        "toBeGreaterThanOrEqual least gte isAtLeast": lambda a, b: say.bound(a, ">=", b),
        "toBeLessThan below lt lessThan isBelow": lambda a, b: say.bound(a, "<", b),
        "toBeLessThanOrEqual most lte isAtMost": lambda a, b: say.bound(a, "<=", b),
        "toContain toContainEqual toMatch toMatchObject toContainText toHaveTextContent": say.contains,
        "include includes contain contains match partialDeepStrictEqual regex like": say.contains,
        "notRegex doesNotMatch": lambda a, b: say.opposite(say.contains(a, b)),
        "pass": lambda _a, _b: say.claims_of(TRUE),
        "toBeInstanceOf toBeTypeOf instanceOf instanceof a an": lambda a, b: [Claim(Relation.TYPE, a, b)],
        "toBeOneOf oneOf": lambda a, b: [Claim(Relation.ONE_OF, a, b)],
        "toHaveLength toHaveCount lengthOf length": lambda a, b: say.equal(say.length(a), b),
        "toThrow toThrowError toThrowErrorMatchingInlineSnapshot": _throws,
        "throw throws throwsAsync rejects rejectedWith": _throws,
        "doesNotThrow doesNotReject notThrows notThrowsAsync": lambda a, _: say.opposite(say.raises(a)),
        "toHaveBeenCalled toBeCalled": lambda a, _: [Claim(Relation.TRUTH, _calls(a), TRUE)],
        "toHaveBeenCalledTimes toBeCalledTimes": lambda a, b: say.equal(say.length(_calls(a)), b),
    }
)
_ASSERT = re.compile(r"(?:(?:node:)?assert(?:[./]strict)?|@?\w[\w/-]*\.assert(?<!console\.assert)|t(?=\.))(?:\.(\w+))?")
_POLLING = re.compile(
    r"toBe(Attached|Checked|Disabled|Editable|Enabled|Focused|Hidden|Visible)|toContainText"
    r"|toHave(Attribute|Class|Count|CSS|Id|Screenshot|Text|Title|URL|Values?)"
)
_PHRASE = re.compile(r"(not )?(to|was) \w|when (called|decoded|passed|rejected|fulfilled|sorted)")
_FAKES = re.compile(r"mock(Return|Resolved|Rejected|Implementation)\w*|returns|resolves|callsFake|returnValue")


def read_call(call: Node, scope: Scope) -> Iterator[Effect]:
    chain, full = call.chain, scope.qualified(call)
    start = next((at for at, link in enumerate(chain) if _opens(link, chain[at - 1] if at else NOTHING, scope)), None)
    if call.called in ("then", "catch", "finally"):
        return
    if chain[0].key in ("expectTypeOf", "expectType", "assertType"):
        yield Claim(Relation.UNKNOWN, call.like(Kind.NAME, "".join(call.text.split())))
    elif start is not None:
        in_browser = "playwright" in scope.qualified(chain[0]) or "page" in chain[start].argument(0).names
        if _is_phrased(chain[start], scope) and not chain[start + 1 :]:
            yield from _phrased(call)
        else:
            yield from _expectation(chain[start], chain[start + 1 :], in_browser)
    elif call.kind is not Kind.CALL:
        return
    elif re.fullmatch(r"fail|((node:)?assert(/strict)?|expect|vitest\.expect|t|done)\.(fail|unreachable)", full):
        yield Fail()
    elif call.dotted == "test.fail" and scope.local("test") is not None:
        yield Fail()  # in tape, `test` is the test's own parameter
    elif re.fullmatch(r"(this|t|ctx|context|test|testInfo)\.(skip|todo|fixme)|test\.fail|skip|pending", call.dotted):
        condition = call.argument(0) if call.argument(0).kind is not Kind.STRING else NOTHING
        yield Skip(call, condition, expects_failure=call.called == "fail")
    elif call.called in ("retryTimes", "retries") or (
        call.argument(0).argument(None, "retries") and call.called == "configure"
    ):
        yield Retry(call)
    elif (found := _ASSERT.fullmatch(full)) and not _is_own_object(full.partition(".")[0], scope):
        name = found[1] or "assert"
        claims = _matched(name, call.argument(0), call.arguments[1:]) if name in _MATCHERS or "assert" in full else []
        yield from (replace(claim, needs_await=name in ("rejects", "doesNotReject")) for claim in claims)
    else:
        yield from _mocks(call, chain, scope)


def _is_own_object(name: str, scope: Scope) -> bool:
    """An `assert` in an object that the test file writes out is no library's."""
    return (scope.local(name) or scope.definition(name)).kind is Kind.LIST


def _opens(link: Node, before: Node, scope: Scope) -> bool:
    if link.kind is Kind.MEMBER:
        return link.name == "should"
    if link.kind is not Kind.CALL or before.inner.kind is Kind.CALL:
        return False
    return (
        bool(re.fullmatch(r"([\w@/:-]+\.)?expect(\.soft|\.poll)?", scope.qualified(before))) or before.key == "expect"
    )


def _expectation(opening: Node, links: list[Node], in_browser: bool) -> list[Claim]:
    subject = opening.argument(0) if opening.kind is Kind.CALL else opening.owner
    words = [link.name for link in links if link.kind is Kind.MEMBER]
    if opening.kind is Kind.MEMBER and links and links[0].kind is Kind.CALL:
        return [claim for link in links if link.called in ("should", "and") for claim in _chainer(link, subject)]
    is_called = bool(links) and links[-1].kind is Kind.CALL
    if not words or (not is_called and re.match("to[A-Z]", words[-1])):
        return [Claim(Relation.UNKNOWN, subject, inert=Inert.NOT_ASSERTED)]
    claims = _matched(words[-1], subject, links[-1].arguments)
    if "rejects" in words and claims[0].relation is not Relation.RAISES:
        claims = say.raises(subject, links[-1].argument(0))
    claims = say.opposite(claims) if "not" in words else claims
    is_async = bool(
        {"rejects", "resolves", "eventually"} & set(words) or (in_browser and _POLLING.fullmatch(words[-1]))
    )
    return [replace(claim, needs_await=is_async) for claim in claims]


def _chainer(call: Node, subject: Node) -> list[Claim]:
    """Reads Cypress's `should("not.have.length", 2)`. Its other form takes a function, whose checks count."""
    if call.argument(0).kind is not Kind.STRING:
        return []
    words = call.argument(0).name.split(".")
    name = words[-1]
    if name in ("text", "value"):
        name = "equal" if "have" in words else "contain"
    claims = _matched(name, subject, call.arguments[1:])
    return say.opposite(claims) if "not" in words else claims


def _is_phrased(call: Node, scope: Scope) -> bool:
    """Tells whether this is `expect(value, "not to be", 0)`, the form of the Unexpected library.

    Vitest and Chai take a message there, and assert nothing. Only a global `expect` leaves it open which one this is.
    """
    may_be_unexpected = re.fullmatch(r"expect|unexpected\b.*", scope.qualified(call))
    return bool(may_be_unexpected and call.argument(1).kind is Kind.STRING and _PHRASE.match(call.argument(1).name))


def _phrased(call: Node) -> list[Claim]:
    phrase = call.argument(1).name
    first, *others = phrase.removeprefix("not ").split()
    claims = _matched(first + "".join(word.title() for word in others), call.argument(0), call.arguments[2:])
    return say.opposite(claims) if phrase.startswith("not ") else claims


def _matched(name: str, subject: Node, given: list[Node]) -> list[Claim]:
    first, second = [*given, NOTHING, NOTHING][:2]
    if name in _MATCHERS:
        return _MATCHERS[name](subject, first)
    if name == "toBeCloseTo":
        return say.equal(subject, first, say.places(second, 2))
    if name in ("closeTo", "approximately"):
        return say.equal(subject, first, say.size(second))
    if name in ("toHaveProperty", "property") and first.kind is Kind.STRING:
        part = subject.like(Kind.MEMBER, first.name, subject)
        return say.equal(part, second) if second else say.differs(part, NULL)
    listed = first.like(Kind.LIST, "", *given)
    if name.endswith("CalledWith"):
        return [Claim(Relation.EQUALS, _calls(subject), listed)]
    return [Claim(Relation.EQUALS if "Snapshot" in name else Relation.UNKNOWN, subject, listed, name)]


def _mocks(call: Node, chain: list[Node], scope: Scope) -> Iterator[Mock]:
    if re.fullmatch(r"(jest|vi|mock)\.(mock|doMock|unstable_mockModule|module)", call.dotted) and call.argument(0).name:
        if not call.argument(1).words & {"requireActual", "importActual", "importOriginal", "spy"}:
            yield Mock(call, call.argument(0).name)
            return
        replaced = (pair.label.name for pair in say.outcome(call.argument(1)).kids if pair.kind is Kind.PAIR)
        yield from (Mock(call, f"{call.argument(0).name}.{name}") for name in replaced)
    for link in chain if re.search("stub|replace|method|spyOn", call.dotted) else ():
        is_fake = link.called in ("stub", "replace") or (link.called == "method" and len(link.arguments) > 2)
        names_a_member = link.argument(1).kind is Kind.STRING and link.argument(1).name and link.argument(0).dotted
        if names_a_member and (is_fake or (link.called == "spyOn" and _FAKES.fullmatch(call.called))):
            yield Mock(call, f"{scope.qualified(link.argument(0))}.{link.argument(1).name}")
