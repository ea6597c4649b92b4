"""Follows a test from top to bottom, to learn which checks it makes and whether each can fail."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from iffgate.core.facts.checks import Circumstance, Inert, Mock, Relation, Skip
from iffgate.core.facts.tree import NOTHING, SCALARS, TRUE, Kind, Node, is_logging, negated, truth
from iffgate.gather.code import call_meanings as say
from iffgate.gather.code import handlers
from iffgate.gather.code.call_meanings import Claim, Effect, Fail
from iffgate.gather.code.observations import Helper, Observations, Place
from iffgate.gather.code.scope import Scope, bindings
from iffgate.util.patterns import Pattern
from iffgate.util.records import replace

_MAX_HELPER_DEPTH = 3
_CHECKING = Pattern(
    r"_*(?i:assert|refute|expect|check|verify|require|should|ensure(?!\w*(exist|creat|dir|init|load|start|built|install))|must_?(be|have|eq)|run_?test)(?![a-z])"
)
_TESTING = Pattern(r"_*(?i:test|compare)(?![a-z])")
"""Such a function checks something if its result is not used. Otherwise it gives a value, as `testClient` does."""
_SKIPPING = Pattern(
    r"_*(?i:skip_?(if|unless|when|on|without|in|for)|maybe_?skip|\w+or_?skip|(prop_)?assume(?!_?role))(?![a-z])"
)
_FAKE = Pattern(r"(?i)mock|\.fn$|stub")
_WORDS = frozenset({Kind.NAME, *SCALARS})
_LEAVES = (Kind.RETURN, Kind.JUMP)


@dataclass(eq=False, repr=False)
class Flow:
    seen: Observations
    spend: Callable[[Node], None]
    """Told of each function that is followed. It raises when there have been too many."""
    volatile: frozenset[str] = frozenset()
    """Variables whose value at a check cannot be read off the code."""

    values: set[Node] = field(default_factory=set)
    """The calls whose result is stored or passed on."""
    last_line: int = 0
    """Where the last statement of the test ends."""

    def run(self, function: Node, place: Place) -> None:
        self.spend(function)
        self.last_line = self.last_line or function.body.last.end_line
        self.volatile |= _volatile(function)
        self.seen.code.append(function)
        for name, _ in bindings(function.parameters, NOTHING):
            if place.scope.local(name) is None:
                place.scope.bind(name, NOTHING)
        self.visit(function.body, place)

    def visit(self, node: Node, place: Place) -> None:
        if visitor := _VISITORS.get(node.kind):
            visitor(self, node, place)
        else:
            self._visit_all(node.kids, place)

    def _visit_all(self, nodes: Iterable[Node], place: Place) -> None:
        for node in nodes:
            if node.kind not in _WORDS:
                self.visit(node, place)

    def _block(self, block: Node, place: Place) -> None:
        for statement in block.kids:
            checks, skips = len(self.seen.checks), len(self.seen.skips)
            self._statement(statement, place, block)
            last = statement.then.last if statement.kind is Kind.IF else NOTHING
            may_leave = last.kind in _LEAVES and not _reports_error(last)
            if block is place.callback and len(self.seen.skips) > skips:  # it ends one subtest, not the test
                place = place.under(negated(self.seen.skips.pop().condition or TRUE))
            elif statement.kind in _LEAVES or (may_leave and truth(statement.condition)):
                place = place.but(Inert.UNREACHABLE)
            elif len(self.seen.checks) == checks:
                if may_leave:
                    place = place.under(negated(place.scope.resolve(statement.condition)))
                place = handlers.after(statement, place)

    def _statement(self, node: Node, place: Place, block: Node) -> None:
        if node.kind is Kind.FUNCTION:
            place.scope.bind(node.name, node)
            is_used = node.marks or block.text.count(node.name) > 1
            self._callback(node, place if is_used else place.but(Inert.UNREACHABLE))
        elif node.kind is Kind.CLASS:
            place.scope.bind(node.name, node)
            self.visit(node, place)
        elif node.kind is Kind.BINARY and node.name == "==":
            self._apply(say.claims_of(place.scope.resolve(node)), node, place.but(Inert.NOT_ASSERTED))
        elif node.kind in (Kind.CALL, Kind.MEMBER):
            self._call(node, place, is_unused=True)
        elif node.is_operator("await", "?") and node.operand.kind is Kind.CALL:
            self._call(node.operand, place, is_step=True)
        else:
            self.visit(node, place)

    def _callback(self, function: Node, place: Place) -> None:
        scope = Scope(place.scope)
        for name, _ in bindings(function.parameters, NOTHING):
            scope.bind(name, NOTHING)
        self.visit(function.body, replace(place, scope=scope, callback=function.body, ends_by_returning=False))

    def _assign(self, node: Node, place: Place) -> None:
        written = node.value
        if written.kind is Kind.CALL and node.target.key == "_":
            self._call(written, place, is_unused=True)
        else:
            self.values.update((written, written.operand))
            self.visit(written, place)
        value = place.scope.resolve(written)
        if node.name == "=" and (value.kind is Kind.FUNCTION or _FAKE.search(value.dotted)):
            self._replace(node, place)
        for name, part in bindings(node.target, value):
            if name == "_":
                self.seen.discarded.add(part.key)
            elif "." not in name or name.startswith(("self.", "this.")):
                is_unsure = part.is_data and (name in self.volatile or (part.kind is Kind.LIST and not part.kids))
                place.scope.bind(name, NOTHING if is_unsure or node.name not in ("=", ":=", "import") else part)

    def _replace(self, node: Node, place: Place) -> None:
        """A fake that is assigned to a name which the code under test, or an import, already has."""
        target, scope = node.target, place.scope
        is_local = target.kind is Kind.NAME and (
            scope.local(target.key) is not None or not place.language.assigns_outer_names
        )
        if target.kind is Kind.INDEX and target.dotted and target.dotted == place.language.module_table:
            self.seen.mocks.append(Mock(node, target.index.name))
        elif target.kind is not Kind.LIST and not is_local and target.owner.key not in ("self", "this"):
            self.seen.mocks.append(Mock(node, scope.qualified(scope.resolve(target))))

    def _if(self, node: Node, place: Place) -> None:
        self.visit(node.condition, place)
        condition = place.scope.resolve(node.condition)
        if node.then.kids and all(map(is_logging, node.then.kids)) and not node.otherwise.kids:
            self._apply(say.claims_of(condition, holds=False), node.condition, place.but(Inert.ONLY_LOGS))
        if node.condition.is_operator("matches"):  # the pattern's variables hide those of the same name
            for name in node.condition.right.names & node.condition.right.words:
                if place.scope.local(name):
                    place.scope.bind(name, NOTHING)
        self.visit(node.then, place.under(condition))
        self.visit(node.otherwise, place.under(negated(condition)))

    def _switch(self, node: Node, place: Place) -> None:
        self.visit(node.subject, place)
        subject = place.scope.resolve(node.subject)
        labels = [label for case in node.cases if not _is_default(case) for label in case.labels.kids]
        for case in node.cases:
            if _is_default(case):
                any_label = node.like(Kind.LIST, "", *labels)
                condition = negated(node.subject.like(Kind.BINARY, "matches", subject, any_label))
            elif subject.key == TRUE.key:
                condition = place.scope.resolve(case.labels.first)
            else:
                condition = node.subject.like(Kind.BINARY, "matches", subject, case.labels)
            self.visit(case.body, place.under(condition))

    def _loop(self, node: Node, place: Place) -> None:
        self.visit(node.iterable, place)
        checks, rows = len(self.seen.checks), len(self.seen.rows)
        has_rows = self.seen.add_table(node.iterable, place.scope)
        for name, _ in bindings(node.target, NOTHING):
            place.scope.bind(name, NOTHING)
        self.visit(node.body, place if has_rows else place.but(Inert.UNREACHABLE))
        if all(check.implicit for check in self.seen.checks[checks:]) and node.end_line < self.last_line:
            del self.seen.rows[rows:]  # it only prepares data
        elif node.body.last.kind is Kind.JUMP and node.body.last.name == "break":
            del self.seen.rows[rows + 1 :]

    def _try(self, node: Node, place: Place) -> None:
        body, inside, expects_error = node.body, handlers.in_try(node, place), handlers.expects_error(node, place)
        body = body.like(Kind.BLOCK, "", *body.kids[:-1]) if expects_error else body
        self.visit(body, inside)
        attempt = place.scope.resolve(say.outcome(body))
        if expects_error:
            self._apply(say.raises(attempt, node.handlers[0].types.first), node, inside)
        for handler in node.handlers:
            self.visit(
                handler.body,
                place if expects_error else place.under(handler.like(Kind.OTHER, Circumstance.THROWN, attempt)),
            )
        self.visit(node.finalizer, place)

    def _with(self, node: Node, place: Place) -> None:
        errors = []
        for item in node.items.kids:
            call = item.value if item.kind is Kind.ASSIGN else item
            if claims := [each for each in place.effects(call) if isinstance(each, Claim)]:
                errors += [(claim, item) for claim in claims]
            else:
                self.visit(item, place)
        self.visit(node.body, handlers.inside(node, place))
        attempt = place.scope.resolve(say.outcome(node.body))
        for claim, item in errors:
            self.seen.add(replace(claim, subject=claim.subject or attempt), item, place)

    def _throw(self, node: Node, place: Place) -> None:
        """Inside a callback, an error is usually the input of the test and not its failure."""
        skips = [each for each in place.effects(node.value) if isinstance(each, Skip)]
        if skips or not place.callback:
            self._apply(skips or [Fail()], node, place)

    def _call(self, node: Node, place: Place, is_unused: bool = False, is_step: bool = False) -> None:
        if effects := place.effects(node):
            self._apply(map(_unawaited, effects) if is_unused else effects, node, place)
            for callback in _callbacks(node):
                self._callback(callback, handlers.inside(node, place))
            return
        if node.called in ("forEach", "for_each") and not self.seen.add_table(node.receiver, place.scope):
            place = place.but(Inert.UNREACHABLE)
        checks = len(self.seen.checks)
        self.values.update(node.arguments, () if node.called in ("unwrap", "then") else [node.receiver or node.owner])
        parts = [member for kid in node.kids for member in (kid.kids if kid.kind is Kind.BLOCK else [kid])]
        self._visit_all(parts, handlers.inside(node, place, is_unused))
        if node.kind is Kind.CALL:
            self._follow(node, place, has_checks=len(self.seen.checks) > checks)
        if (is_unused or is_step) and len(self.seen.checks) == checks and not is_logging(node):
            self.seen.steps.append(place.scope.resolve(node))

    def _follow(self, call: Node, place: Place, has_checks: bool) -> None:
        """Follows a call into the tests' own code. Out of sight, one named like a check or a skip counts as one."""
        name, is_plain = call.called, call.callee.kind is Kind.NAME
        gives_a_value = call in self.values or (not is_plain and _TESTING.fullmatch(name))  # as `pattern.test(text)`
        is_named_as_check = _CHECKING.match(name) or (_TESTING.match(name) and not gives_a_value)
        is_checking = bool(is_named_as_check) and call.code[:4] != b"new "
        local = place.scope.local(name)
        if is_plain and local and local.name == name:
            return  # a function inside the test, whose checks were read where it is defined
        may_be_own = is_checking or is_plain or _is_named(call.receiver, "self", "this", "s", "suite")
        helper = self.seen.helpers(name) if may_be_own and not local else None
        if helper and len(place.helpers) < _MAX_HELPER_DEPTH:
            if name not in place.helpers:
                self._enter(place.scope.resolve(call), helper, place)
        elif _SKIPPING.match(name):
            self.seen.add(Skip(call, call), call, place)
        elif (is_checking or _is_named(call.argument(0), "t")) and not (has_checks and is_plain):
            self.seen.add(_opaque(place.scope.resolve(call), is_checking), call, place)

    def _enter(self, call: Node, helper: Helper, place: Place) -> None:
        scope, function = Scope(helper.scope), helper.function
        for position, name in enumerate(each.key for each in function.parameters.kids if each.key != "self"):
            scope.bind(name, call.argument(position, name))
        self.run(function, replace(place, scope=scope, path=helper.path, helpers=(*place.helpers, function.name)))

    def _apply(self, effects: Iterable[Effect], node: Node, place: Place) -> None:
        for effect in effects:
            self.seen.add(effect, node, place)


_VISITORS: dict[Kind, Callable[[Flow, Node, Place], None]] = {
    Kind.ASSIGN: Flow._assign,
    Kind.BLOCK: Flow._block,
    Kind.CALL: Flow._call,
    Kind.CLASS: lambda flow, node, place: flow._visit_all(node.body.kids, replace(place, scope=Scope(place.scope))),
    Kind.FUNCTION: Flow._callback,
    Kind.IF: Flow._if,
    Kind.LOOP: Flow._loop,
    Kind.SWITCH: Flow._switch,
    Kind.THROW: Flow._throw,
    Kind.TRY: Flow._try,
    Kind.WITH: Flow._with,
}


def _is_named(node: Node, *names: str) -> bool:
    return node.kind is Kind.NAME and node.name in names


def _reports_error(statement: Node) -> bool:
    """Tells whether a `return` hands an error to the caller, which then fails the test."""
    results = statement.value.kids if statement.value.kind is Kind.LIST else [statement.value]
    return any(re.search(r"(^|\.)(err|Err|errors\.New|Errorf)$", each.dotted) for each in results)


def _is_default(case: Node) -> bool:
    return not case.labels.kids or case.labels.first.key == "_"


def _opaque(call: Node, is_checking: bool) -> Claim:
    given = [each for each in call.all_arguments if each.key != "t" and each.kind is not Kind.FUNCTION]
    subject = call.callee if call.callee.inner.kind is Kind.CALL else call.callee.like(Kind.NAME, call.called)
    return Claim(Relation.UNKNOWN, subject, call.like(Kind.LIST, "", *given), implicit=not is_checking)


def _unawaited(effect: Effect) -> Effect:
    return replace(effect, inert=Inert.NOT_AWAITED) if isinstance(effect, Claim) and effect.needs_await else effect


def _callbacks(call: Node) -> list[Node]:
    outside = call.walk(lambda kid: kid.kind is not Kind.FUNCTION)
    return [kid for node in outside for kid in node.kids if kid.kind is Kind.FUNCTION]


@lru_cache(maxsize=64)  # a helper is followed once for each call
def _volatile(function: Node) -> frozenset[str]:
    """Variables that a callback, a branch or a loop sets again, that get a new entry, or whose address is taken."""
    nodes, straight = function.all_nodes(), set(function.body.kids)
    assignments = [node for node in nodes if node.kind is Kind.ASSIGN]
    times = Counter(name for node in assignments for name, _ in bindings(node.target, NOTHING))
    nested = (
        name
        for node in assignments
        if node not in straight and node.name != ":="
        for name, _ in bindings(node.target, NOTHING)
    )
    lent = (node.operand.key for node in nodes if node.kind is Kind.UNARY and node.name == "&")
    filled = (node.target.owner.key for node in assignments if node.target.kind is Kind.INDEX)
    return frozenset((*(name for name in nested if times[name] > 1), *lent, *filled))
