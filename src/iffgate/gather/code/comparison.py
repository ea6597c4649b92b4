"""Finds each check and table row of the base again at the head."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import islice

from iffgate.core.facts.checks import Body, Check, CheckChange, Inert, Relation, RowChange
from iffgate.core.facts.code import Test
from iffgate.core.facts.edits import COMMON
from iffgate.core.facts.tree import Kind, Node
from iffgate.gather.code.matching import pair_off

_MAX_COMPARED = 60
"""How many candidates each check is compared with, so that the work stays linear."""
_PLAIN = frozenset({"true", "false", "null"})
_SAME: list[Callable[[Check], Hashable]] = [
    lambda check: check.identity,
    lambda check: (check.written, *check.demand),
    lambda check: (check.node.key, check.relation),
]
_ALIKE: list[Callable[[Check], Hashable]] = [
    lambda check: (check.written, check.relation),
    lambda check: check.subject.key or None,
    lambda check: check.written or None,
    lambda check: (check.target, *check.demand),
    lambda check: check.demand,
]


class Pool:
    """Checks and rows of the head in which those of the base may live on."""

    def __init__(self, min_values: int = 1) -> None:
        """`min_values` is how many literals a check must share with a row to live on in it."""
        self._min_values = min_values
        self._checks: dict[Hashable, Test] = {}
        self._holders: defaultdict[str, list[tuple[Test, frozenset[str]]]] = defaultdict(list)

    def add_new(self, test: Test, before: Body) -> None:
        """Adds what a test checks that it did not check before."""
        known, known_rows = {check.identity for check in before.checks}, {row.key for row in before.rows}
        checks = [check for check in test.body.live_checks if check.identity not in known]
        rows = [row for row in test.body.rows if row.key not in known_rows]
        shared = test.body.code.literals.difference(*(row.literals for row in test.body.rows)) if rows else frozenset()
        self._add(test, checks, [*(check.literals for check in checks), *(row.literals | shared for row in rows)])

    def add_whole(self, test: Test) -> None:
        self._add(test, test.body.live_checks, [row.literals for row in test.body.rows])

    def _add(self, test: Test, checks: Iterable[Check], groups: Iterable[frozenset[str]]) -> None:
        if not test.body.is_skipped:
            for check in checks:
                self._checks.setdefault(check.identity, test)
            for group in map(_unquoted, groups):
                for literal in group:
                    self._holders[literal].append((test, group))

    def with_same(self, check: Check) -> Test | None:
        return self._checks.get(check.identity)

    def with_check(self, check: Check) -> Test | None:
        """A test that makes this check, or that has its values in a table or a helper's arguments."""
        called = check.target.rpartition(".")[2]
        holders = (
            test
            for test in self._with_literals(check.literals)
            if (not called or called in test.body.names or _has_unknown(test.body))
            and any(_asks_as_much(each, check) for each in test.body.live_checks[:_MAX_COMPARED])
        )
        return self.with_same(check) or next(holders, None)

    def with_row(self, row: Node) -> Test | None:
        return next((test for test in self._with_literals(_values(row)) if test.body.live_checks), None)

    def with_calls(self, body: Body) -> Test | None:
        names = {name.rpartition(".")[2] for name in body.calls}
        return next((test for test in self._with_literals(body.literals) if names <= test.body.names), None)

    def _with_literals(self, literals: frozenset[str]) -> Iterable[Test]:
        literals = _unquoted(literals - _PLAIN)
        if len(literals) < self._min_values:
            return ()
        holders = min((self._holders.get(literal, []) for literal in sorted(literals)), key=len, default=[])
        return (test for test, group in islice(holders, _MAX_COMPARED) if literals <= group)


def _unquoted(literals: frozenset[str]) -> frozenset[str]:
    """A table that is written as text does not show whether a cell is a number or a string."""
    return frozenset(each[1:-1] if re.fullmatch(r'"-?[\d.]+"', each) else each for each in literals)


def _has_unknown(body: Body) -> bool:
    return any(check.relation is Relation.UNKNOWN and not check.implicit for check in body.live_checks)


def _asks_as_much(new: Check, old: Check) -> bool:
    if new.relation is Relation.UNKNOWN:
        is_the_subject = any(node.called == new.subject.name for node in old.subject.walk() if node.called)
        return not is_the_subject and bool(new.expected or not new.implicit)
    if old.relation is Relation.UNKNOWN:
        return True
    if old.relation is Relation.RAISES and new.relation is not Relation.RAISES:
        return False
    return new.relation.strength >= old.relation.strength and (old.implicit or not new.implicit)


def _values(row: Node) -> frozenset[str]:
    """A row's literals without its label."""
    labels = [part for part in row.kids if part.label.name in ("id", "name", "desc", "title")]
    return row.literals.difference(*(label.literals for label in labels)) or row.literals


def compare_checks(old: Body, new: Body, pool: Pool) -> list[CheckChange]:
    """Pairs the checks in rounds, from the surest sign of being the same check to the weakest."""
    lost = list(old.live_checks)
    gained = sorted(new.checks, key=lambda check: (check.inert is not None, -check.relation.strength))
    helpers = {"", *(check.helper for check in old.checks)}  # what a new helper logs stands in for nothing
    gained = [check for check in gained if check.helper in helpers or check.inert is not Inert.ONLY_LOGS]
    pair_off(lost, gained, lambda check: (check.identity, check.inert, *(guard.key for guard in check.guards)))
    pairs = [pair for key in _SAME for pair in pair_off(lost, gained, key)]
    if not old.steps:  # with nothing between them, two equal checks are one
        kept, had = ({check.identity for check in body.live_checks} for body in (new, old))
        lost = [check for check in lost if check.identity not in kept]
        asked = {(check.subject.key, check.relation) for check in lost}
        gained = [each for each in gained if each.identity not in had or (each.subject.key, each.relation) in asked]
    were_inert = {(check.node.key, check.inert) for check in old.checks if check.inert}
    gained = [check for check in gained if (check.node.key, check.inert) not in were_inert]
    # A helper's branch for other arguments stands in for nothing.
    gained = [check for check in gained if not (check.helper and check.guards and check.inert is Inert.UNREACHABLE)]
    fresh = gained[:_MAX_COMPARED]
    pairs += pair_off(lost, gained, lambda check: (check.subject.key, check.relation))
    pairs = [(a, b) for a, b in pairs if not (b.inert and pool.with_same(a))]
    lost = [check for check in lost if not _lives_elsewhere(check, new, pool)]
    pairs += [pair for key in _ALIKE for pair in pair_off(lost, gained, key)]
    if not old.rows:  # in a new table, a check is made once more for each further row
        repeats = list(new.live_checks[:_MAX_COMPARED]) * min(len(new.rows) - 1, len(lost))
        pairs += pair_off(lost, repeats, _ALIKE[0])
        pairs += pair_off(lost, repeats, lambda check: check.relation)
    changes = [CheckChange(a, b) for a, b in pairs]
    return changes + [CheckChange(check, _successor(check, gained, fresh)) for check in lost]


def _lives_elsewhere(check: Check, body: Body, pool: Pool) -> bool:
    """In another test, or in a row of this one's table."""
    holder = pool.with_check(check)
    return holder is not None and (holder.body is not body or bool(body.rows))


def _successor(old: Check, unused: list[Check], fresh: Sequence[Check]) -> Check | None:
    """The best of the new checks to hold an old one against. A check of something else is none."""
    if found := next((new for new in fresh if _stands_for_many(new, old)), None):
        return found
    related = [
        new for new in unused[:_MAX_COMPARED] if new.inert not in (None, Inert.ONLY_LOGS) or _is_related(old, new)
    ]
    found = max(related, key=lambda new: (not new.inert, _asks_as_much(new, old)), default=None)
    if found:
        unused.remove(found)
    return found


def _stands_for_many(new: Check, old: Check) -> bool:
    """A helper, a check of the whole value, or one that takes in what the old one expected."""
    if new.inert or not _asks_as_much(new, old):
        return False
    is_converted = re.fullmatch(
        r"(to|as)_?(h|a|hash|dict|list|json|array)", new.subject.called or new.subject.name, re.I
    )
    whole = (
        (new.subject.receiver or new.subject.owner)
        if is_converted and old.subject.kind is not Kind.MEMBER
        else new.subject
    )
    is_whole = new.relation in (Relation.EQUALS, Relation.RAISES) and bool(whole) and _is_about(old, whole)
    is_taken_in = len(old.expected.key) > 8 and new.node.holds(old.expected)
    return new.relation is Relation.UNKNOWN or is_whole or is_taken_in


def _is_about(check: Check, whole: Node) -> bool:
    """A variable is the same value, even if the test now gives another input to the function that fills it."""
    is_opaque = check.relation is Relation.UNKNOWN and check.subject.kind is Kind.NAME and not check.qualifier
    subject = check.expected.first if is_opaque else check.subject
    variables = ((part.text, part.called) for part in subject.walk() if part.called and part.text.isidentifier())
    return subject.holds(whole) or (whole.text, whole.called) in variables


def _is_related(old: Check, new: Check) -> bool:
    if new.implicit != old.implicit:
        return False
    a, b = old.subject, new.subject
    is_nested = bool(a and b) and (b.holds(a) or a.holds(b) or a.dotted == b.dotted != "")
    is_of_error = Relation.RAISES in (old.relation, new.relation) or old.relation is Relation.UNKNOWN
    shared = (old.expected.literals | old.expected.names) & (new.literals | new.names)
    is_same_call = a.dotted.rpartition(".")[2] in new.names
    return is_nested or is_of_error or is_same_call or bool(shared - COMMON)


def compare_rows(old: Body, new: Body, pool: Pool) -> list[RowChange]:
    lost, gained = list(old.rows), list(new.rows)
    pair_off(lost, gained, lambda row: row.key)
    pair_off(lost, gained, lambda row: _values(row) or None)
    remaining = {row.key for row in new.rows}
    lost = [row for row in lost if row.key not in remaining]
    pairs = pair_off(lost, gained, lambda row: row.first.key or None)
    lost = [row for row in lost if not pool.with_row(row)]
    changes = [RowChange(a, b) for a, b in (*pairs, *zip(lost, gained, strict=False))]
    return changes + [RowChange(row, None) for row in lost[len(gained) :]]
