"""Follows a test from top to bottom, to learn which checks it makes and whether each can fail."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from iffgate.facts.checks import Inert, Mock, Relation, Skip
from iffgate.facts.tree import NOTHING, TRUE, Kind, Node, is_logging, negated, truth
from iffgate.syntax import effects as say
from iffgate.syntax.effects import Claim, Effect, Fail
from iffgate.syntax.languages import Language
from iffgate.syntax.record import Place, Record
from iffgate.syntax.scope import Scope, bindings

_MAX_HELPER_DEPTH = 3
_MAX_HELPER_CALLS = 300
_CHECKING = re.compile(
    r"_*(?i:assert|expect|check|verify|require|should|ensure|compare|must_?(be|have|eq)|run_?test|test)(?![a-z])"
)
_LEAVES = (Kind.RETURN, Kind.JUMP)
_FAKE = re.compile(r"(?i)mock|\.fn$|stub")

Helpers = Callable[[str], tuple[Node, Scope, str] | None]
"""Finds a function of the tests by name: the function, the scope that it sees, and its file."""


@dataclass
class Flow:
    language: Language
    helpers: Helpers
    record: Record
    volatile: frozenset[str] = frozenset()
    """Variables whose value at a check cannot be read off the code."""
    helper_calls: int = 0

    def run(self, function: Node, place: Place) -> None:
        self.volatile |= _volatile(function)
        for parameter in function[1].kids:
            for name, _ in bindings(parameter, NOTHING):
                if place.scope.local(name) is None:
                    place.scope.bind(name, NOTHING)
        self.visit(function.body, place)

    def visit(self, node: Node, place: Place) -> None:
        visitor = _VISITORS.get(node.kind)
        if visitor:
            visitor(self, node, place)
        else:
            self._visit_all(node.kids, place)

    def _visit_all(self, nodes: Iterable[Node], place: Place) -> None:
        for node in nodes:
            self.visit(node, place)

    def _block(self, block: Node, place: Place) -> None:
        for statement in block.kids:
            before, skips = len(self.record.checks), len(self.record.skips)
            self._statement(statement, place, block)
            if block is place.callback and len(self.record.skips) > skips:
                place = place.under(negated(self.record.skips.pop().condition or TRUE))  # it ends one subtest alone
            elif statement.kind in _LEAVES or (_leaves(statement) and truth(statement[0])):
                place = place.but(Inert.UNREACHABLE)
            elif _leaves(statement) and len(self.record.checks) == before:
                place = place.under(negated(place.scope.resolve(statement[0])))
            elif statement.name == "defer" and "recover" in statement.words and len(self.record.checks) == before:
                place = place.under(_unless_it_throws(statement))

    def _statement(self, node: Node, place: Place, block: Node) -> None:
        if node.kind is Kind.FUNCTION:
            place.scope.bind(node.name, node)
            mentions = len(re.findall(rf"(?<![\w$]){re.escape(node.name)}(?![\w$])", block.text))
            self._callback(node, place if mentions > 1 or node.marks else place.but(Inert.UNREACHABLE))
        elif node.kind is Kind.BINARY and node.name == "==":
            self._apply(say.claims_of(place.scope.resolve(node)), node, place.but(Inert.NOT_ASSERTED))
        elif node.kind in (Kind.CALL, Kind.MEMBER):
            self._call(node, place, alone=True)
        else:
            self.visit(node, place)

    def _callback(self, function: Node, place: Place) -> None:
        scope = Scope(place.scope)
        for parameter in function[1].kids:
            for name, _ in bindings(parameter, NOTHING):
                scope.bind(name, NOTHING)
        self.visit(function.body, replace(place, scope=scope, callback=function.body))

    def _assign(self, node: Node, place: Place) -> None:
        self.visit(node[1], place.but(Inert.SWALLOWED) if _ignores_panic(node) else place)
        value = place.scope.resolve(node[1])
        is_fake = value.kind is Kind.FUNCTION or bool(_FAKE.search(value.dotted))
        if is_fake and node.name == "=" and node[0].kind is Kind.INDEX and node[0].dotted == "sys.modules":
            self.record.mocks.append(Mock(node, node[0][1].name))
        for name, part in bindings(node[0], value):
            if name == "_":
                self.record.discarded.add(part.key)
                continue
            is_shared = "." in name or (self.language.name == "go" and place.scope.local(name) is None)
            if is_fake and node.name == "=" and is_shared and not name.startswith("self."):
                self.record.mocks.append(Mock(node, place.scope.qualified(place.scope.resolve(node[0]))))
            if node.name == "import" or any(each.kind is Kind.IMPORT for each in (part, part[0])):
                place.scope.bind(name, part)
            elif "." not in name or name.startswith(("self.", "this.")):
                unsure = part.is_data and (name in self.volatile or (part.kind is Kind.LIST and not part.kids))
                place.scope.bind(name, NOTHING if unsure or node.name not in ("=", ":=") else part)

    def _if(self, node: Node, place: Place) -> None:
        self.visit(node[0], place)
        condition = place.scope.resolve(node[0])
        if node[1].kids and all(map(is_logging, node[1].kids)) and not node[2].kids:
            self._apply(say.claims_of(condition, holds=False), node[0], place.but(Inert.ONLY_LOGS))
        self.visit(node[1], place.under(condition))
        self.visit(node[2], place.under(negated(condition)))

    def _switch(self, node: Node, place: Place) -> None:
        self.visit(node[0], place)
        subject = place.scope.resolve(node[0])
        labels = node.like(Kind.LIST, "", *(label for case in node.kids[1:] for label in case[0].kids))
        for case in node.kids[1:]:
            matches = node[0].like(Kind.BINARY, "matches", subject, case[0] if case[0].kids else labels)
            condition = matches if case[0].kids else negated(matches)
            if subject.key == TRUE.key and case[0].kids:
                condition = place.scope.resolve(case[0][0])
            self.visit(case.body, place.under(condition))

    def _loop(self, node: Node, place: Place) -> None:
        self.visit(node[1], place)
        for name, _ in bindings(node[0], NOTHING):
            place.scope.bind(name, NOTHING)
        self.visit(node.body, place if self.record.add_table(node[1], place.scope) else place.but(Inert.UNREACHABLE))

    def _try(self, node: Node, place: Place) -> None:
        body, handlers, inside = node[0], node.kids[1:-1], place
        last = body[-1]
        expects_error = bool(handlers) and self._fails(last, place)
        for handler in handlers:
            if self._is_quiet(handler.body, place):
                types = {each.dotted.rpartition(".")[2] for each in handler[0].kids}
                if not types or types & self.language.failures:
                    inside = inside.but(Inert.SWALLOWED)
                elif not expects_error:
                    inside = inside.under(_unless_it_throws(handler))
        self.visit(body.like(Kind.BLOCK, "", *body.kids[:-1]) if expects_error else body, inside)
        if expects_error:
            self._apply(say.raises(place.scope.resolve(body[-2]), handlers[0][0][0]), node, inside)
        for handler in handlers:
            thrown = handler.like(Kind.OTHER, "thrown", place.scope.resolve(say.outcome(body)))
            self.visit(handler.body, place if expects_error else place.under(thrown))
        self.visit(node[-1], place)

    def _with(self, node: Node, place: Place) -> None:
        inside = place
        for item in node[0].kids:
            call = place.scope.resolve(item[1] if item.kind is Kind.ASSIGN else item)
            effects = list(self.language.read_call(call, place.scope)) if call.kind is Kind.CALL else []
            subject = place.scope.resolve(say.outcome(node.body))
            filled = [
                replace(each, subject=each.subject or subject) if isinstance(each, Claim) else each for each in effects
            ]
            self._apply(filled, item, place) if filled else self.visit(item, place)
            caught = {each.name for each in call.arguments}
            if call.called == "suppress":
                inside = (
                    inside.but(Inert.SWALLOWED)
                    if caught & self.language.failures
                    else inside.under(_unless_it_throws(item))
                )
            elif filled and "AssertionError" in caught and subject.called == "assert":
                inside = inside.but(Inert.SWALLOWED)
        self.visit(node.body, inside)

    def _throw(self, node: Node, place: Place) -> None:
        skips = [each for each in self._effects(node[0], place) if isinstance(each, Skip)]
        if skips or not place.callback:
            self._apply(skips or [Fail()], node, place)

    def _call(self, node: Node, place: Place, alone: bool = False) -> None:
        """`alone` is for a call that is a whole statement, so that nothing awaits it or reads its result."""
        if effects := self._effects(node, place):
            self._apply([_unawaited(each) if alone else each for each in effects], node, place)
            for callback in _callbacks(node):
                self._callback(callback, place)
            return
        self.record.acted |= alone and not is_logging(node)
        if node.called in ("forEach", "for_each") and not self.record.add_table(node[0][0], place.scope):
            place = place.but(Inert.UNREACHABLE)
        if (node.called == "catch" and self._is_quiet(node[1].body, place) and node[1].kind is Kind.FUNCTION) or (
            alone and node.called == "catch_unwind"
        ):
            place = place.but(Inert.SWALLOWED)
        elif alone and node.called == "then" and not self.record.takes_done:
            place = place.but(Inert.NOT_AWAITED)
        before = len(self.record.checks)
        self._visit_all(node.kids, place)
        if node.kind is Kind.CALL:
            self._helper(node, place, is_plain=len(self.record.checks) == before)

    def _helper(self, call: Node, place: Place, is_plain: bool) -> None:
        """Follows a call into the tests' own code. Out of sight, a helper that is named like a check counts as one."""
        is_own = (
            call[0].kind is Kind.NAME
            or call[0][0].key in ("self", "this", "s", "suite")
            or _CHECKING.match(call.called)
        )
        found = self.helpers(call.called) if is_own and place.scope.local(call.called) is None else None
        resolved = place.scope.resolve(call)
        if found and len(place.helpers) < _MAX_HELPER_DEPTH and self.helper_calls < _MAX_HELPER_CALLS:
            if call.called not in place.helpers:
                self._enter(resolved, *found, place)
        elif _CHECKING.match(call.called) or (call[1].key == "t" and call[0].kind is Kind.NAME):
            given = [each for each in resolved.kids[1:] if each.key != "t" and each.kind is not Kind.FUNCTION]
            if is_plain or call[0].kind is Kind.MEMBER:
                subject = resolved[0] if resolved[0][0].kind is Kind.CALL else resolved[0].like(Kind.NAME, call.called)
                claim = Claim(
                    Relation.UNKNOWN,
                    subject,
                    call.like(Kind.LIST, "", *given),
                    implicit=not _CHECKING.match(call.called),
                )
                self._apply([claim], call, place)

    def _enter(self, call: Node, function: Node, outer: Scope, path: str, place: Place) -> None:
        self.helper_calls += 1
        self.record.code.append(function)
        scope, names = Scope(outer), [each.key for each in function[1].kids if each.key != "self"]
        for position, name in enumerate(names):
            scope.bind(name, call.argument(position, name))
        self.run(function, replace(place, scope=scope, path=path, helpers=(*place.helpers, function.name)))

    def _effects(self, node: Node, place: Place) -> list[Effect]:
        if node.kind is Kind.MEMBER and self.language.name != "javascript":
            return []
        return list(self.language.read_call(place.scope.resolve(node), place.scope)) if node.dotted else []

    def _apply(self, effects: Sequence[Effect], node: Node, place: Place) -> None:
        for effect in effects:
            self.record.add(effect, node, place)

    def _fails(self, node: Node, place: Place) -> bool:
        if node.kind is not Kind.CALL:
            return node.kind is Kind.THROW
        return any(isinstance(each, Fail) or say.never_holds(each) for each in self._effects(node, place))

    def _is_quiet(self, handler: Node, place: Place) -> bool:
        """Whether a handler lets the test go on as if nothing had happened."""
        return all(
            node.kind is Kind.JUMP
            or is_logging(say.outcome(node))
            or (node.kind is Kind.RETURN and (not node[0] or node[0].is_data))
            or any(isinstance(each, Skip) for each in self._effects(node, place))
            for node in handler.kids
        )


_VISITORS: dict[Kind, Callable[[Flow, Node, Place], None]] = {
    Kind.ASSIGN: Flow._assign,
    Kind.BLOCK: Flow._block,
    Kind.CALL: Flow._call,
    Kind.CLASS: lambda flow, node, place: flow._visit_all(node.body.kids, place),
    Kind.FUNCTION: Flow._callback,
    Kind.IF: Flow._if,
    Kind.LOOP: Flow._loop,
    Kind.SWITCH: Flow._switch,
    Kind.THROW: Flow._throw,
    Kind.TRY: Flow._try,
    Kind.WITH: Flow._with,
}


def _leaves(node: Node) -> bool:
    return node.kind is Kind.IF and node[1][-1].kind in _LEAVES


def _unless_it_throws(handler: Node) -> Node:
    return handler.like(Kind.OTHER, "unthrown")


def _ignores_panic(assignment: Node) -> bool:
    return assignment[0].key.startswith("_") and assignment[1].called == "catch_unwind"


def _unawaited(effect: Effect) -> Effect:
    return replace(effect, inert=Inert.NOT_AWAITED) if isinstance(effect, Claim) and effect.needs_await else effect


def _callbacks(call: Node) -> list[Node]:
    found: list[Node] = []
    for node in call.walk(lambda kid: kid.kind is not Kind.FUNCTION):
        found += [kid for kid in node.kids if kid.kind is Kind.FUNCTION]
    return found


def _volatile(function: Node) -> frozenset[str]:
    """Variables that a callback, a branch or a loop sets again, or whose address is taken."""
    straight = set(function.body.kids)
    assignments = [node for node in function.walk() if node.kind is Kind.ASSIGN]
    times = Counter(name for node in assignments for name, _ in bindings(node[0], NOTHING))
    again = {
        node[0].key for node in assignments if node not in straight and node.name != ":=" and times[node[0].key] > 1
    }
    return frozenset(again | {node[0].key for node in function.walk() if node.kind is Kind.UNARY and node.name == "&"})
