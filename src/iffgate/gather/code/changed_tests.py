"""Works out what became of each test."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from iffgate.core.facts.change import Change
from iffgate.core.facts.checks import Body, Check, CheckChange, Hidden, HiddenBy, Relation, RowChange
from iffgate.core.facts.code import Test, TestChange
from iffgate.core.facts.edits import COMMON
from iffgate.core.facts.tree import Kind, Node
from iffgate.gather.code.bodies import BodyReader, as_found, fingerprint, outline
from iffgate.gather.code.comparison import Pool, compare_checks, compare_rows
from iffgate.gather.code.document import Unreadable
from iffgate.gather.code.language import Found
from iffgate.gather.code.matching import match_tests, pair_off
from iffgate.gather.code.pairs import Pair, Side
from iffgate.gather.code.referring_tests import find_related_tests
from iffgate.gather.code.symbols import RemovedCode
from iffgate.util.text import words_in

_MAX_DUPLICATES = 40
"""With more tests gone than this, none is looked for among those that stay."""
_COMMENT_STARTS = ("//", "#", "*")


class TestMatcher:
    """Add each changed file, then ask for the changes. Only tests whose text differs are read in full."""

    def __init__(self, change: Change, pairs: Sequence[Pair]) -> None:
        self._change, self._pairs = change, pairs
        self._removed_code = RemovedCode(change, [])
        self._renames = {pair.file.old_path or "": pair.file.path for pair in pairs}
        self._at_base = BodyReader([pair.old for pair in pairs if pair.old])
        self.at_head = BodyReader([pair.new for pair in pairs if pair.new])
        self._old: list[Test] = []
        self._new: list[Test] = []
        self._helpers: list[tuple[Test, Test]] = []
        self._new_helpers: list[Test] = []
        self._head_sides = {pair.file.path: pair.new for pair in pairs if pair.new}
        self.tests_at_head: list[Test] = []

    def add(self, pair: Pair) -> None:
        old, new = _tests_of(pair.old), _tests_of(pair.new)
        same = []
        if old and new and pair.file.old_path == pair.file.new_path:
            same = pair_off(old, new, _identity)
            same += pair_off(old, new, _identity_without_idle_marks) if old and new else []
        before, after = [self._at_base.read(*each) for each in old], [self.at_head.read(*each) for each in new]
        if pair.old and pair.new:
            self._add_helpers(pair.old, pair.new)
        untouched = [outline(found, side.document) for _, (found, side) in same]
        self.tests_at_head += sorted([*after, *untouched], key=lambda test: test.line)
        self._new += after
        self._old += before

    def _add_helpers(self, before: Side, after: Side) -> None:
        old, new = list(before.helpers), list(after.helpers)
        pair_off(old, new, lambda node: bytes(node.code))
        for a, b in pair_off(old, new, lambda node: node.name):
            self._helpers.append((self._at_base.read(as_found(a, before), before), self._read_helper(b, after)))
        self._new_helpers += [self._read_helper(node, after) for node in new if before.tests]

    def _read_helper(self, helper: Node, side: Side) -> Test:
        return self.at_head.read(as_found(helper, side), side)

    def changes(self, removed_code: RemovedCode) -> tuple[list[TestChange], list[TestChange]]:
        """Returns the changes to tests, and those to their helpers."""
        self._removed_code = removed_code
        old, new = list(self._old), list(self._new)
        matched = match_tests(old, new, self._renames)
        pool = Pool()
        for before, after in (*matched, *self._helpers):
            pool.add_new(after, before.body)
        for test in new:
            pool.add_new(test, Body())
        matched += self._no_longer_tests(old) if old else []
        tests = [change for a, b in matched if (change := self._edit(a, b, pool))]
        tests += [*self._removals(old, pool), *(TestChange(None, test) for test in new)]
        helpers = [change for a, b in self._helpers if (change := self._edit(a, b, pool))]
        return sorted(tests, key=lambda change: (change.test.path, change.test.line)), helpers

    def _no_longer_tests(self, old: list[Test]) -> list[tuple[Test, Test]]:
        """A test's body that lives on as a plain function which nothing calls."""
        cause = Hidden(HiddenBy.CODE, "it is no longer named or marked as a test, and nothing calls it")
        idle = [helper for helper in self._new_helpers if self._mentions[helper.name] == 1]
        hidden = [replace(helper, body=replace(helper.body, hidden=cause)) for helper in idle]
        return match_tests(old, hidden, self._renames)

    @cached_property
    def _mentions(self) -> Counter[str]:
        lines = (line for pair in self._pairs if pair.new for line in pair.file.new_text.split("\n"))
        code = (line for line in lines if not line.lstrip().startswith(_COMMENT_STARTS))
        return Counter(words_in("\n".join(code)))

    def _edit(self, old: Test, new: Test, pool: Pool) -> TestChange | None:
        checks = tuple(self._explained(change) for change in compare_checks(old.body, new.body, pool))
        rows = tuple(
            change
            if change.new
            else RowChange(change.old, None, self._removed_code.among(change.old.names, change.old.literals))
            for change in compare_rows(old.body, new.body, pool)
        )
        change = TestChange(old, new, _essence(old.body) != _essence(new.body), checks=checks, rows=rows)
        return change if change.edited or change.moved or _surroundings(old.body) != _surroundings(new.body) else None

    def _explained(self, change: CheckChange) -> CheckChange:
        old, new = change.old, change.new
        names, literals = (old.names - new.names, old.literals - new.literals) if new else (old.names, old.literals)
        if new:
            literals -= _answers(old, new)
        subject = self._removed_code.among(names, literals) or ("" if new else self._removed_code.text_among(literals))
        return replace(change, subject_removed=subject)

    def _removals(self, gone: Sequence[Test], pool: Pool) -> list[TestChange]:
        changes = _with_their_groups([self._removal(test, [pool]) for test in gone])
        unexplained = {
            change.test for change in changes if not change.subject_removed and (change.removed or change.checks)
        }
        if not 0 < len(unexplained) <= _MAX_DUPLICATES:
            return changes
        staying, copies = self._staying([test for test in gone if test in unexplained])
        return [
            self._removal(each.test, [copies[each.test], pool, staying]) if each.test in unexplained else each
            for each in changes
        ]

    def _staying(self, gone: Sequence[Test]) -> tuple[Pool, dict[Test, Pool]]:
        """The tests of which these may be duplicates: the most alike in their files, and elsewhere by name or value.

        Each one's exact copies are also kept apart, since other tests may make the same check after other steps.
        """
        pool = Pool(min_values=2)  # an old row can have one value of a check by chance
        copies = {test: Pool(min_values=2) for test in gone}
        for test in gone:
            words = test.body.code.words
            beside = _tests_of(self._head_sides.get(self._renames.get(test.path, test.path)))
            for _, at in sorted((len(words ^ found.words), at) for at, (found, _) in enumerate(beside))[:5]:
                with suppress(Unreadable, RecursionError):
                    pool.add_whole(other := self.at_head.read(*beside[at]))
                    if other.body.code.key == test.body.code.key:
                        copies[test].add_whole(other)
        values = (
            sorted(check.literals - COMMON, key=lambda key: (-len(key), key))
            for test in gone
            for check in test.body.live_checks[:1]
        )
        clues = [*([test.name] for test in gone), *([key.strip('"') for key in keys] for keys in values if keys)]
        for test in find_related_tests(self._change, clues, self.at_head):
            pool.add_whole(test)
        return pool, copies

    @cached_property
    def _twins(self) -> dict[tuple[str, str], Test]:
        """Where a test was compiled from one in another language, the source stays when the copy goes."""
        kept = (test for test in self.tests_at_head if not self._change.by_path[test.path].added)
        return {_place_without_suffix(test): test for test in kept}

    def _removal(self, test: Test, pools: Sequence[Pool]) -> TestChange:
        successors = _successors(test.body, pools)
        found = tuple(dict.fromkeys(filter(None, successors)))
        is_taken_over = successors.count(None) * 2 < len(successors) and not (test.body.rows and None in successors)
        if not is_taken_over or not _repeat_steps(found, test.body):
            if (twin := self._twins.get(_place_without_suffix(test))) and twin.path != test.path:
                return TestChange(test, None, successors=(twin,))
            return TestChange(test, None, subject_removed=self._removed_code.subject_of(test))
        lost = [check for check, successor in zip(test.body.live_checks, successors, strict=False) if not successor]
        return TestChange(
            test, None, successors=found, checks=tuple(self._explained(CheckChange(each, None)) for each in lost)
        )


def _with_their_groups(changes: list[TestChange]) -> list[TestChange]:
    """Where most of a group's removed tests went with their subject, so did the others."""
    groups: defaultdict[Hashable, list[str]] = defaultdict(list)
    for change in changes:
        if change.removed:
            groups[change.test.path, change.test.groups].append(change.subject_removed)
    subjects = {group: max(found) for group, found in groups.items() if found.count("") * 3 <= len(found)}
    return [
        replace(change, subject_removed=subjects.get((change.test.path, change.test.groups), ""))
        if change.removed and not change.subject_removed
        else change
        for change in changes
    ]


def _tests_of(side: Side | None) -> list[tuple[Found, Side]]:
    return [(found, side) for found in side.tests] if side else []


def _identity(test: tuple[Found, Side]) -> Hashable:
    found, side = test
    return found.groups, found.name, fingerprint(found, side)


def _identity_without_idle_marks(test: tuple[Found, Side]) -> Hashable:
    """A mark that means nothing to a test, such as a linter's, is handed down to every test of its group."""
    found, side = test
    marks = tuple(mark for mark in found.marks if list(side.document.language.read_mark(mark, found.scope)))
    return _identity(test if marks == found.marks else (replace(found, marks=marks), side))


def _place_without_suffix(test: Test) -> tuple[str, str]:
    return test.path.rpartition(".")[0], test.title


def _answers(old: Check, new: Check) -> frozenset[str]:
    """Returns the expected values. That they left the source excuses nothing, since a wrong edit takes them out too."""
    pairs = [node for node in old.expected.walk() if node.kind is Kind.PAIR]
    if old.relation is Relation.EQUALS and new.relation is not Relation.EQUALS:
        return old.expected.literals - old.subject.literals - {pair.label.key for pair in pairs}
    return frozenset(pair.value.key for pair in pairs)


def _successors(body: Body, pools: Sequence[Pool]) -> list[Test | None]:
    """For each thing that a test checks, the test that checks it now."""
    if body.rows:
        found = [[pool.with_row(row) for pool in pools] for row in body.rows]
    elif any(not check.implicit for check in body.live_checks):
        found = [[pool.with_check(check) for pool in pools] for check in body.live_checks]
    else:
        found = [[pool.with_calls(body) for pool in pools]]
    return [next(filter(None, tests), None) for tests in found]


def _repeat_steps(successors: Sequence[Test], body: Body) -> bool:
    """Tells whether the successors take the test's steps too. The same check after other steps is another test."""
    known = frozenset().union(*(successor.body.names | successor.body.literals for successor in successors))
    return all({step.called, *step.literals} - {""} <= known for step in body.steps)


def _essence(body: Body) -> tuple[object, ...]:
    """Returns a value that differs if the test itself was edited."""
    skips = [(skip.node.key, skip.condition.key) for skip in body.skips]
    demands = [check.demand for check in body.checks if not check.helper]
    return body.code.key, [row.key for row in body.rows], skips, demands


def _surroundings(body: Body) -> tuple[object, ...]:
    """Returns a value that differs if the test's marks, mocks or helpers make it act differently."""
    marks = [node.key for node in (*body.retries, *body.focus)]
    checks = [(check.target, check.on_stand_in, check.inert, check.literals) for check in body.checks]
    return body.hidden, marks, [mock.target for mock in body.mocks], checks
