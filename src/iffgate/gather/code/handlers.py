"""What error handlers and callbacks do to the checks inside them."""

from iffgate.core.facts.checks import Circumstance, Inert, Skip
from iffgate.core.facts.tree import NOTHING, Kind, Node, is_logging
from iffgate.gather.code import call_meanings as say
from iffgate.gather.code.call_meanings import Fail
from iffgate.gather.code.observations import Place


def in_try(node: Node, place: Place) -> Place:
    for handler in node.handlers:
        if is_quiet(handler.body, place):
            types = {each.dotted.rpartition(".")[2] for each in handler.types.kids}
            if not types or types & place.language.failures:
                place = place.but(Inert.SWALLOWED)
            elif not expects_error(node, place):
                place = unless_it_throws(handler, place)
    return place


def inside(node: Node, place: Place, is_unused: bool = False) -> Place:
    """Returns the place inside a call or a `with`. `is_unused` is for a call whose result nothing awaits or reads."""
    callback = node.argument(0) if node.called == "catch" else NOTHING
    if callback.kind is Kind.FUNCTION and is_quiet(callback.body, place):
        return place.but(Inert.SWALLOWED)
    shield = place.language.shields(node, is_unused)
    if shield is None or (shield in (Inert.NOT_AWAITED, Circumstance.TIMER) and not place.ends_by_returning):
        return place
    return place.but(shield) if isinstance(shield, Inert) else place.under(node.like(Kind.OTHER, shield))


def after(statement: Node, place: Place) -> Place:
    """Returns the place after a statement that makes no check, and may end the test quietly when something throws."""
    if statement.kind is Kind.UNARY:
        return inside(statement, place)
    for handler in statement.handlers:
        if handler.body.last.kind is Kind.RETURN and is_quiet(handler.body, place):
            return unless_it_throws(handler, place)
    return place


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
