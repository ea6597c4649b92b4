"""Works out what became of each test."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from iffgate.facts.checks import Body, CheckChange, RowChange
from iffgate.facts.code import Test, TestChange
from iffgate.syntax.bodies import Reader, as_found, fingerprint, helpers_of, outline
from iffgate.syntax.comparison import Pool, compare_checks, compare_rows
from iffgate.syntax.languages import Found
from iffgate.syntax.matching import match_tests, pair_off
from iffgate.syntax.pairs import Pair, Side
from iffgate.syntax.symbols import Vanished

_MAX_NEIGHBOURS = 60


class Fates:
    """Add each changed file, then ask for the changes. Only tests whose text differs are read in full."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self._pairs = pairs
        self._at_base = Reader([pair.old for pair in pairs if pair.old])
        self.at_head = Reader([pair.new for pair in pairs if pair.new])
        self._old: list[Test] = []
        self._new: list[Test] = []
        self._helpers: list[tuple[Test, Test]] = []
        self._fresh_helpers: list[Test] = []
        self._untouched: dict[str, list[tuple[Found, Side]]] = {}
        self.tests_at_head: list[Test] = []

    def add(self, pair: Pair) -> None:
        old, new = list(pair.old.tests if pair.old else []), list(pair.new.tests if pair.new else [])
        same = (
            pair_off(old, new, lambda found: (found.groups, found.name, fingerprint(found)))
            if old and new and pair.file.old_path == pair.file.new_path
            else []
        )
        before = [self._at_base.read(found, pair.old) for found in old] if pair.old else []
        if pair.new:
            after = [self.at_head.read(found, pair.new) for found in new]
            self._add_helpers(pair.old, pair.new)
            self._untouched[pair.new.path] = [(found, pair.new) for _, found in same]
            self.tests_at_head += sorted(
                [*after, *(outline(found, pair.new.document) for _, found in same)], key=lambda test: test.line
            )
            self._new += after
        self._old += before

    def _add_helpers(self, before: Side | None, after: Side) -> None:
        old, new = list(helpers_of(before)) if before else [], list(helpers_of(after))
        pair_off(old, new, lambda node: bytes(node.code))
        for a, b in pair_off(old, new, lambda node: node.name) if before else ():
            self._helpers.append(
                (self._at_base.read(as_found(a, before), before), self.at_head.read(as_found(b, after), after))
            )
        if before and before.tests:
            self._fresh_helpers += [self.at_head.read(as_found(node, after), after) for node in new]

    def changes(self, vanished: Vanished) -> tuple[list[TestChange], list[TestChange]]:
        """The changes to tests, and to their helpers."""
        old, new = list(self._old), list(self._new)
        renames = {pair.file.old_path or "": pair.file.path for pair in self._pairs}
        matched = match_tests(old, new, renames)
        pool = Pool()
        for before, after in (*matched, *self._helpers):
            pool.add(after, before.body)
        for test in new:
            pool.add(test)
        matched += self._no_longer_tests(old, renames) if old else []
        tests = [change for a, b in matched if (change := _edit(a, b, pool, vanished))]
        tests += [self._departure(test, renames.get(test.path, test.path), pool, vanished) for test in old]
        tests += [TestChange(None, test) for test in new]
        helpers = [change for a, b in self._helpers if (change := _edit(a, b, pool, vanished))]
        return sorted(tests, key=lambda change: (change.test.path, change.test.line)), helpers

    def _no_longer_tests(self, old: list[Test], renames: dict[str, str]) -> list[tuple[Test, Test]]:
        """A test's body that lives on as a plain function which nothing calls."""
        idle = [helper for helper in self._fresh_helpers if self._mentions[helper.name] == 1]
        cause = "it is no longer named or marked as a test, and nothing calls it"
        return match_tests(old, [replace(helper, body=replace(helper.body, hidden=cause)) for helper in idle], renames)

    @cached_property
    def _mentions(self) -> Counter[str]:
        sources = (pair.new.document.source.decode() for pair in self._pairs if pair.new)
        lines = (
            line for source in sources for line in source.split("\n") if not line.lstrip().startswith(("//", "#", "*"))
        )
        return Counter(word for line in lines for word in re.findall(r"\w+", line))

    def _departure(self, test: Test, path: str, pool: Pool, vanished: Vanished) -> TestChange:
        heirs = list(_heirs(test.body, [pool]))
        if not all(heirs) and not vanished.among(test.body.names):
            heirs = list(_heirs(test.body, [pool, self._neighbours(test, path)]))
        found = tuple(dict.fromkeys(filter(None, heirs)))
        if not found or heirs.count(None) * 2 > len(heirs):
            return TestChange(test, None, subject_removed=vanished.subject_of(test))
        lost = [check for check, heir in zip(test.body.live_checks, heirs, strict=False) if not heir]
        checks = tuple(_explained(CheckChange(check, None), vanished) for check in lost if not test.body.rows)
        return TestChange(test, None, heirs=found, checks=checks)

    def _neighbours(self, test: Test, path: str) -> Pool:
        """The tests that stay in the same file, of which this one may be a duplicate."""
        pool, words = Pool(), test.body.code.words
        beside = self._untouched.get(path, [])[: _MAX_NEIGHBOURS * 50]
        for found, side in sorted(beside, key=lambda each: -len(words & each[0].words))[:5]:
            pool.add(self.at_head.read(found, side))
        for other in [other for other in self._new_by_path.get(path, ())][:_MAX_NEIGHBOURS]:
            pool.add(other)
        return pool

    @cached_property
    def _new_by_path(self) -> dict[str, list[Test]]:
        by_path: dict[str, list[Test]] = {}
        for test in self._new:
            by_path.setdefault(test.path, []).append(test)
        return by_path


def _heirs(body: Body, pools: Sequence[Pool]) -> Iterator[Test | None]:
    """For each thing that a test checks, the test that checks it now."""
    if body.rows:
        for row in body.rows:
            yield next(filter(None, (pool.with_row(row) for pool in pools)), None)
    elif any(not check.implicit for check in body.live_checks):
        for check in body.live_checks:
            yield next(filter(None, (pool.with_check(check) for pool in pools)), None)
    else:
        yield next(filter(None, (pool.with_calls(body) for pool in pools)), None)


def _edit(old: Test, new: Test, pool: Pool, vanished: Vanished) -> TestChange | None:
    checks = tuple(_explained(change, vanished) for change in compare_checks(old.body, new.body, pool))
    rows = tuple(
        change if change.new else RowChange(change.old, None, vanished.among(change.old.names, change.old.literals))
        for change in compare_rows(old.body, new.body, pool)
    )
    change = TestChange(old, new, _essence(old.body) != _essence(new.body), checks=checks, rows=rows)
    return change if change.edited or change.moved or _setting(old.body) != _setting(new.body) else None


def _explained(change: CheckChange, vanished: Vanished) -> CheckChange:
    old, new = change.old, change.new
    names, literals = old.names - (new.names if new else set()), old.literals - (new.literals if new else set())
    return replace(change, subject_removed=vanished.among(names, literals)) if names or literals else change


def _essence(body: Body) -> tuple[object, ...]:
    skips = [(skip.node.key, skip.condition.key) for skip in body.skips]
    return (
        body.code.key,
        [row.key for row in body.rows],
        skips,
        [check.demand for check in body.checks if not check.helper],
    )


def _setting(body: Body) -> tuple[object, ...]:
    marks = [node.key for node in (*body.retries, *body.focus)]
    return body.hidden, marks, [mock.target for mock in body.mocks], [check.target for check in body.checks], body.calls
