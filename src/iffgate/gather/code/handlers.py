"""What error handlers and callbacks do to the checks inside them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from iffgate.core.facts.checks import Check, Circumstance, Inert, Skip
from iffgate.core.facts.tree import Kind, Node, is_logging
from iffgate.gather.code import call_meanings as say
from iffgate.gather.code.call_meanings import Fail
from iffgate.gather.code.record import Place


def in_try(node: Node, place: Place) -> Place:
    for handler in node.handlers:
        if is_quiet(handler.body, place):
            types = {each.dotted.rpartition(".")[2] for each in handler.types.kids}
            if not types or types & place.language.failures:
                place = place.but(Inert.SWALLOWED)
            elif not expects_error(node, place):
                place = unless_it_throws(handler, place)
    return place


def in_with(item: Node, body: Node, place: Place) -> Place:
    catches_failure = bool({each.name for each in item.arguments} & place.language.failures)
    if item.called == "suppress":
        return place.but(Inert.SWALLOWED) if catches_failure else unless_it_throws(item, place)
    is_inverted = re.search("(?i)raises", item.called) and catches_failure and say.outcome(body).called == "assert"
    return place.but(Inert.SWALLOWED) if is_inverted else place


def in_call(call: Node, place: Place, is_unused: bool) -> Place:
    """`is_unused` is for a call whose result nothing awaits or reads."""
    if call.called == "catch" and call.argument(0).kind is Kind.FUNCTION and is_quiet(call.argument(0).body, place):
        return place.but(Inert.SWALLOWED)
    if call.called == "assertThrows" and call.argument(0).name.startswith("Assertion"):
        return place.but(Inert.SWALLOWED)
    if is_unused and call.called == "catch_unwind":
        return place.but(Inert.SWALLOWED)
    if is_unused and call.called == "then" and place.ends_by_returning:
        return place.but(Inert.NOT_AWAITED)
    if is_unused and call.dotted.startswith(("setTimeout", "setImmediate")) and place.ends_by_returning:
        return place.under(call.like(Kind.OTHER, Circumstance.TIMER))
    return place


def after(statement: Node, place: Place) -> Place:
    """The place after a statement that makes no check, and may end the test quietly when something throws."""
    if statement.name == "defer" and "recover" in statement.words:
        return unless_it_throws(statement, place)
    for handler in statement.handlers:
        if handler.body.last.kind is Kind.RETURN and is_quiet(handler.body, place):
            return unless_it_throws(handler, place)
    return place


def collected(checks: Sequence[Check], function: Node) -> list[Check]:
    """Soft assertions fail a test only through `assertAll()`, which is no check of its own."""
    nodes = list(function.walk()) if "SoftAssert" in function.text else []
    calls = (node for node in nodes if node.kind is Kind.ASSIGN and node.value.kind is Kind.CALL)
    makers = {
        node.target.key: node.value.callee.text.rpartition(".")[2] for node in calls
    }  # a type may be written in full
    made = {name: maker for name, maker in makers.items() if "SoftAssert" in maker}
    reported = {node.receiver.key for node in nodes if node.called == "assertAll"}
    handed_on = {kid.key for node in nodes for kid in (node.kids if node.kind is Kind.RETURN else node.arguments)}
    dropped = {name for name in made if made[name] in ("SoftAssertions", "SoftAssert")} - reported - handed_on
    return [
        replace(check, inert=Inert.NOT_COLLECTED) if check.node.dotted.partition(".")[0] in dropped else check
        for check in checks
        if not (check.node.called == "assertAll" and check.node.receiver.key in made)
    ]


def unless_it_throws(handler: Node, place: Place) -> Place:
    return place.under(handler.like(Kind.OTHER, Circumstance.UNTHROWN))


def expects_error(node: Node, place: Place) -> bool:
    """Whether a `try` has a handler, and a body that ends by failing the test."""
    last = node.body.last
    fails = last.kind is Kind.THROW or any(isinstance(e, Fail) or say.never_holds(e) for e in place.effects(last))
    return fails and bool(node.handlers)


def is_quiet(handler: Node, place: Place) -> bool:
    """Whether a handler lets the test go on as if nothing had happened."""
    return all(
        node.kind is Kind.JUMP
        or is_logging(say.outcome(node))
        or (node.kind is Kind.RETURN and (not node.value or node.value.is_data))
        or any(isinstance(each, Skip) for each in place.effects(node))
        for node in handler.kids
    )
