"""What the calls in a Ruby test mean: RSpec's matchers, Minitest's assertions, stubs and skips."""

import re
from collections.abc import Iterator

from iffgate.core.facts.checks import Inert, Mock, Relation, Skip
from iffgate.core.facts.tree import FALSE, NOTHING, NULL, TRUE, Kind, Node, negated
from iffgate.gather.code import call_meanings as say
from iffgate.gather.code.call_meanings import Claim, Effect, Fail
from iffgate.gather.code.scope import Scope

FAILURES = frozenset({"Exception", "Assertion", "ExpectationNotMetError", "AssertionFailedError"})
SHARED_EXAMPLES = ("it_behaves_like", "it_should_behave_like", "include_examples")

_EMPTY = Node(Kind.LIST)
_DOUBLES = ("double", "instance_double", "class_double", "object_double", "spy", "instance_spy")
_POSITIVE, _NEGATIVE = ("to", "should"), ("not_to", "to_not", "should_not")


def _of_type(subject: Node, kind: Node) -> list[Claim]:
    is_certain = kind.key in ("Object", "BasicObject")
    return [Claim(Relation.TYPE, subject, kind, inert=Inert.ALWAYS_TRUE if is_certain else None)]


def _holds(condition: Node, holds: bool = True) -> list[Claim]:
    """Reads a condition, with the meaning of Ruby's own predicates."""
    if condition.is_operator("not"):
        return _holds(condition.operand, not holds)
    reader = _PREDICATES.get(condition.called) if condition.receiver else None
    if reader and condition.receiver.text != condition.argument(0).text:
        claims = reader(condition.receiver, condition.argument(0))
    elif condition.is_operator("=~"):
        claims = say.contains(condition.left, condition.right)
    else:
        return say.claims_of(condition, holds)
    return claims if holds else say.opposite(claims)


_PREDICATES = say.vocabulary(
    {
        "nil?": lambda a, _: say.equal(a, NULL),
        "empty?": lambda a, _: say.equal(a, _EMPTY),
        "zero?": lambda a, _: say.equal(a, Node(Kind.NUMBER, "0")),
        "eql? equal?": say.equal,
        "include? key? has_key? match? start_with? end_with?": say.contains,
        "is_a? kind_of? instance_of?": _of_type,
    }
)
_MATCHERS = say.vocabulary(
    {
        "eq eql equal be match_array contain_exactly": say.equal,
        "be_nil": lambda a, _: say.equal(a, NULL),
        "be_empty": lambda a, _: say.equal(a, _EMPTY),
        "be_zero": lambda a, _: say.equal(a, Node(Kind.NUMBER, "0")),
        "be_truthy be_true": lambda a, _: _holds(a),
        "be_falsey be_falsy be_false": lambda a, _: _holds(a, holds=False),
        "be_present anything": lambda a, _: say.differs(a, NULL),
        "be_positive": lambda a, _: say.bound(a, ">", Node(Kind.NUMBER, "0")),
        "include match start_with end_with have_key have_attributes have_content have_text": say.contains,
        "be_a be_an be_kind_of be_a_kind_of be_instance_of be_an_instance_of respond_to": _of_type,
        "be_between": lambda a, b: say.bound(a, ">=", b.first),
        "be_in": lambda a, b: [Claim(Relation.ONE_OF, a, b)],
    }
)
# Each takes the value under test first. `_EXPECTED_FIRST` lists those that are written the other way round.
_ASSERTIONS = say.vocabulary(
    {
        "equal same be_same_as": say.equal,
        "nil be_nil": lambda a, _: say.equal(a, NULL),
        "empty be_empty": lambda a, _: say.equal(a, _EMPTY),
        "true": lambda a, _: say.equal(a, TRUE),
        "false": lambda a, _: say.equal(a, FALSE),
        "includes include match": say.contains,
        "instance_of kind_of be_instance_of be_kind_of respond_to": _of_type,
    }
)
_EXPECTED_FIRST = ("equal", "same", "match", "instance_of", "kind_of", "in_delta", "in_epsilon")


def block_of(call: Node) -> Node:
    """Returns the block that a call is given, or NOTHING."""
    return call.last_argument if call.last_argument.kind is Kind.FUNCTION else NOTHING


def read_call(call: Node, scope: Scope) -> Iterator[Effect]:
    name, is_bare = call.called, call.receiver.key in ("", "self")
    if name in (*_POSITIVE, *_NEGATIVE) and (subject := _subject(call, scope)):
        yield from _expectation(call, subject, scope)
    elif found := re.fullmatch(r"(must|wont)_(\w+)", name):
        subject = call.receiver.argument(0) if call.receiver.called in ("_", "value", "expect") else call.receiver
        claims = _assertion(found[2], [subject, *_values(call)], subject)
        yield from claims if found[1] == "must" else say.opposite(claims)
    elif not is_bare:
        yield from _stubs(call, scope)
    elif found := re.fullmatch(r"(assert|refute|assert_not?)(?:_(?!not?(?:_|$))(\w+))?", name):
        yield from _minitest(call, found[2] or "", holds=found[1] == "assert")
    elif name == "expect":
        yield Claim(Relation.UNKNOWN, say.outcome(call.argument(0)), inert=Inert.NOT_ASSERTED)
    elif name in ("skip", "pending", "omit", "pend"):
        yield Skip(call, expects_failure=name == "pending")
    elif name in ("omit_if", "omit_unless"):
        yield Skip(call, call.argument(0) if name == "omit_if" else negated(call.argument(0)))
    elif name == "flunk":
        yield Fail()
    elif name == "pass" and not call.all_arguments:
        yield from say.claims_of(call.like(Kind.CONSTANT, "true"))
    elif name in SHARED_EXAMPLES:
        yield Claim(Relation.UNKNOWN, call.argument(0).like(Kind.NAME, call.argument(0).name), _listed(call))
    elif name in _DOUBLES:
        yield Mock(call, name)


def _values(call: Node) -> list[Node]:
    """Returns a call's arguments without its block. The named ones are one map, as Ruby passes them."""
    named = [each for each in call.all_arguments if each.kind is Kind.PAIR]
    values = [each for each in call.arguments if each is not block_of(call)]
    return [*values, call.like(Kind.LIST, "", *named)] if named else values


def _listed(call: Node) -> Node:
    return call.like(Kind.LIST, "", *_values(call))


def _subject(call: Node, scope: Scope) -> Node:
    """Returns what `to` or `should` is asked about, or NOTHING if the call is not RSpec's."""
    opening = call.receiver
    if opening.key == "is_expected" or (not opening and call.called.startswith("should")):
        return scope.resolve(Node(Kind.NAME, "subject", code=b"subject"))
    if call.called.startswith("should"):
        return opening
    if opening.called in ("expect", "allow", "expect_any_instance_of", "allow_any_instance_of"):
        return say.outcome(opening.argument(0)) or opening
    return NOTHING


def _expectation(call: Node, subject: Node, scope: Scope) -> Iterator[Effect]:
    matcher = call.argument(0)
    links = _links(matcher)
    opening, words = links[0], {link.called for link in links}
    if opening.called.startswith("receive") and not words & {"and_call_original", "and_wrap_original"}:
        methods = [each.label.name for each in opening.all_arguments if each.label] or [opening.argument(0).name]
        yield from (Mock(call, f"{scope.qualified(subject)}.{method}") for method in methods)
    if call.receiver.called.startswith("allow"):
        yield Mock(call, "allow")  # It says that the call is no step of the test, even where it replaces nothing.
    elif not matcher:
        yield Claim(Relation.UNKNOWN, subject, inert=Inert.NOT_ASSERTED)
    else:
        claims = _matched(matcher, subject)
        yield from say.opposite(claims) if call.called in _NEGATIVE else claims


def _links(call: Node) -> list[Node]:
    """Returns `a(1).b(2)` as its calls from the left."""
    links = [call]
    while links[0].receiver:
        links.insert(0, links[0].receiver)
    return links


def _matched(matcher: Node, subject: Node) -> list[Claim]:
    if matcher.called in ("and", "or") or matcher.is_operator("&", "|"):
        parts = matcher.kids if matcher.kind is Kind.BINARY else (matcher.receiver, matcher.argument(0))
        if matcher.called == "or" or matcher.is_operator("|"):
            return [Claim(Relation.ONE_OF, subject, matcher)]
        return [claim for part in parts for claim in _matched(part, subject)]
    if matcher.kind is Kind.BINARY and matcher.left.key == "be":
        return _holds(matcher.like(Kind.BINARY, matcher.name, subject, matcher.right))
    links = _links(matcher)
    name, values = links[0].called or links[0].name, _values(links[0])
    expected = values[0] if len(values) == 1 and name != "contain_exactly" else matcher.like(Kind.LIST, "", *values)
    name = "be_truthy" if name == "be" and not values else name
    if name in ("raise_error", "raise_exception"):
        message = next((link.argument(0) for link in links if link.called == "with_message"), NOTHING)
        return _raises(subject, [*values, message])
    if name in ("receive", "have_received") and values:
        return _received(subject, values[0].name, links[1:])
    if name == "be_within" and len(links) == 2:
        return say.equal(subject, matcher.argument(0), say.size(expected))
    if name == "match" and expected.kind is Kind.LIST:
        return say.equal(subject, expected)
    if name == "include" and len(values) > 1:
        return [claim for value in values for claim in say.contains(subject, value)]
    if name == "change":
        return _changes(links, subject)
    if name in _MATCHERS and len(links) == 1:
        return _MATCHERS[name](subject, expected)
    if name.startswith("be_") and not values:  # `be_valid` asks `valid?`
        question = subject.like(Kind.CALL, "", subject.like(Kind.MEMBER, f"{name[3:]}?", subject))
        return [Claim(Relation.TRUTH, question, TRUE)]
    details = (value for link in links for value in _values(link))
    return [Claim(Relation.UNKNOWN, subject, matcher.like(Kind.LIST, "", *details), name)]


def _raises(subject: Node, values: list[Node]) -> list[Claim]:
    """Takes an error's type and its message, either of which may be missing."""
    messages = [each for each in values if each.kind is Kind.STRING or each.name == "template"]
    errors = [each for each in values if each and each not in messages]
    return say.raises(subject, errors[0] if errors else NOTHING, messages[0] if messages else NOTHING)


def _received(subject: Node, method: str, links: list[Node]) -> list[Claim]:
    calls = subject.like(Kind.MEMBER, "calls", subject.like(Kind.MEMBER, method, subject))
    calls.code = f"{subject.text}.{method}".encode()
    given = next((link for link in links if link.called == "with"), NOTHING)
    return [Claim(Relation.EQUALS, calls, _listed(given)) if given else Claim(Relation.TRUTH, calls, TRUE)]


def _changes(links: list[Node], action: Node) -> list[Claim]:
    """`change { count }` alone takes any change, and `.by(1)` or `.to(2)` only one."""
    watched = say.outcome(block_of(links[0])) or _listed(links[0])
    subject = watched.like(Kind.LIST, "", action, watched)
    amounts = [link.argument(0) for link in links[1:]]
    if not amounts:
        return [Claim(Relation.TRUTH, subject, TRUE)]
    if links[-1].called in ("by_at_least", "by_at_most"):
        return say.bound(subject, ">=" if links[-1].called == "by_at_least" else "<=", amounts[-1])
    return [Claim(Relation.EQUALS, subject, amounts[-1])]


def _minitest(call: Node, name: str, holds: bool) -> list[Claim]:
    values = _values(call)
    if not name:
        return _holds(values[0], holds) if values else []
    if name == "nothing_raised":
        return say.opposite(say.raises(block_of(call)))
    if name in ("raises", "raise", "raise_with_message"):
        # The text after the type of `assert_raises` is the message of the failure, not that of the error.
        return _raises(block_of(call), values if name == "raise_with_message" else values[:1])
    if name in _EXPECTED_FIRST and len(values) > 1:
        values = [values[1], values[0], *values[2:]]
    claims = _assertion(name, values, NOTHING)
    if not claims and not holds:
        claims = [Claim(Relation.UNKNOWN, call.like(Kind.NAME, f"assert_{name}"), _listed(call))]
    return claims if holds else say.opposite(claims)


def _assertion(name: str, values: list[Node], subject: Node) -> list[Claim]:
    """Reads an assertion whose first value is the one under test. With no `subject`, an unknown one gives nothing."""
    first, second, third = [*values, NOTHING, NOTHING, NOTHING][:3]
    if name in _ASSERTIONS:
        return _ASSERTIONS[name](first, second)
    if name in ("in_delta", "in_epsilon", "be_close_to", "be_within_delta", "be_within_epsilon"):
        return say.equal(first, second, say.largest(0.001, third))
    if name in ("operator", "predicate", "be") and second.kind is Kind.STRING:
        if third and name != "predicate" and not second.name.endswith("?"):
            return _holds(first.like(Kind.BINARY, second.name, first, third))
        given = [third] if third and name != "predicate" else []
        return _holds(first.like(Kind.CALL, "", first.like(Kind.MEMBER, second.name, first), *given))
    if name == "raise":
        return _raises(first, [second])
    if not subject:
        return []
    return [Claim(Relation.UNKNOWN, subject, subject.like(Kind.LIST, "", *values[1:]), name)]


def _stubs(call: Node, scope: Scope) -> Iterator[Effect]:
    """Minitest's `Cart.stub(:total, 12)`, and Mocha's `cart.stubs(:total)` and `cart.expects(:total)`."""
    links = _links(call)
    for position, link in enumerate(links):
        method = link.argument(0)
        if link.called in ("stub", "stubs", "expects", "define_singleton_method") and method.kind is Kind.STRING:
            owner = scope.qualified(link.receiver).removesuffix(".any_instance")
            yield Mock(call, f"{owner}.{method.name}")
            if link.called == "expects":
                claims = _received(link.receiver, method.name, links[position + 1 :])
                yield from say.opposite(claims) if call.called == "never" else claims
