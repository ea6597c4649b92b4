"""What the changed code says, in terms that hold for every language."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import field
from functools import cached_property
from pathlib import PurePosixPath

from iffgate.core.conventions import TestNaming
from iffgate.core.ecosystems import conventions_of
from iffgate.core.facts.checks import Body, CheckChange, RowChange
from iffgate.core.facts.edits import FileEdit, SpecialCase
from iffgate.core.facts.interface import InterfaceChange
from iffgate.util.records import record
from iffgate.util.text import split_words

_FILLER_WORDS = frozenset({"test", "should", "it", "a", "an", "the", "is", "to", "of", "for", "in", "when", "with"})
_PLACEHOLDER = r"%[sdifjoOp#$]|\$\{[^}]*\}|\$[\w.#]+|\{\w*\}"


@record(eq=False)
class Test:
    """One test as it is written. A table of cases is one test."""

    __test__ = False

    path: str
    line: int
    end_line: int
    name: str
    groups: tuple[str, ...] = ()
    """The classes, `describe` titles, modules or parent tests around it, outermost first."""
    language: str = ""
    display_name: str = ""
    """What a report may call it instead."""
    body: Body = field(default=Body(), repr=False)
    """Empty for a test that the change left alone."""

    @property
    def title(self) -> str:
        return " > ".join((*self.groups, self.name))

    @cached_property
    def name_words(self) -> frozenset[str]:
        """The words of its name that say what it is about, in lower case."""
        return frozenset(split_words(self.name)) - _FILLER_WORDS

    def is_case(self, test_id: str) -> bool:
        """Whether a report's `group::name` is this test, or one of its parameters or subtests."""
        group, _, name = test_id.partition("::")
        naming = conventions_of(self.path).test_naming
        if self.display_name and self.display_name == name:
            return True
        if naming is TestNaming.TITLES or (naming is TestNaming.SUBTESTS and self.groups):
            return self._has_title(name or group)
        if naming is TestNaming.SUBTESTS:
            return self.name in (name or group).split("/")[:2]  # a suite's tests are its subtests
        bare = re.split(r"[\[(]", test_id, maxsplit=1)[0]
        parts = re.split(r"::|[./$+#\\ ]+", bare.strip())
        if naming is TestNaming.MODULE_PATH:
            own_parts = [*self.groups, self.name]
            return any(parts[at : at + len(own_parts)] == own_parts for at in range(len(parts)))
        return parts[-1] == self.name and self._may_lie_in(parts[:-1])

    def _may_lie_in(self, places: Sequence[str]) -> bool:
        """Runners give the class, the module, both or neither."""
        places = [place for place in places if place not in ("", self.path.rpartition(".")[2])]
        return not places or places[-1] == (self.groups[-1] if self.groups else PurePosixPath(self.path).stem)

    def _has_title(self, reported: str) -> bool:
        """Reporters put the titles of the groups before the test's own, or leave them out."""
        found = re.search(rf"(?:^|[\s>›.#:]|test_\d+_){_as_pattern(self.name)}\s*$", reported)
        if found is None or not found.start() or not self.groups:
            return found is not None
        return bool(re.search(_as_pattern(self.groups[-1]), reported[: found.start()]))


def _as_pattern(title: str) -> str:
    """A title with each placeholder of a table as a wildcard. From the third on they are one, to keep it quick."""
    pieces = re.split(_PLACEHOLDER, title.strip())
    return ".*".join(map(re.escape, pieces if len(pieces) <= 3 else [*pieces[:2], pieces[-1]]))


@record(eq=False)
class TestChange:
    """What became of one test. Tests that the change left alone have none."""

    __test__ = False

    old: Test | None
    new: Test | None
    edited: bool = False
    """Its code, marks, table or helpers differ in more than comments and formatting."""
    successors: tuple[Test, ...] = ()
    """For a test that is gone: the tests that now make its checks, after a split, a merge or a fold into a table."""
    subject_removed: str = ""
    """For a test that is gone: the name of what it tested, if that is gone too."""
    checks: tuple[CheckChange, ...] = ()
    rows: tuple[RowChange, ...] = ()
    """`checks` and `rows` hold those of the base that are not found again as they were."""

    @property
    def test(self) -> Test:
        test = self.new or self.old
        assert test
        return test

    @property
    def added(self) -> bool:
        return self.old is None

    @property
    def removed(self) -> bool:
        """Gone, with no test that takes over from it."""
        return self.new is None and not self.successors

    @property
    def moved(self) -> bool:
        """It lives on under another id: renamed, moved, split or folded."""
        if self.old and self.new:
            return (self.old.path, self.old.title) != (self.new.path, self.new.title)
        return bool(self.successors)


@record(slots=True)
class Symbol:
    """A function, method, class, type or constant."""

    path: str
    line: int
    end_line: int
    name: str
    owner: str = ""
    """The class or type that it belongs to."""


@record(slots=True)
class Import:
    path: str
    line: int
    module: str
    """As written: `a.b`, `.sibling`, `@scope/name/part`, `example.com/x/y`, `java.util.List`, `serde::de`."""


@record(slots=True)
class Comment:
    path: str
    line: int
    text: str


@record(slots=True)
class Uninspected:
    path: str
    cause: str
    """Completes "not inspected: ...", such as "no grammar for .ex"."""
    hides_tests: bool = False
    """The change may have weakened tests in it unseen."""
    line: int | None = None
    detail: str = ""
    """The lines that look like lost checks or new skips."""
    has_other_values: bool = False
    """Each check that it lost is still there, and asks for another text."""
    lost_checks: int | None = None
    """How many fewer checks or tests it has than before. None if it is emptied or gains a skip, or is no text."""


@record
class CodeFacts:
    """Covers the changed files alone. A removed test or symbol has its place at the base; all else, at the head."""

    tests: tuple[TestChange, ...] = ()
    tests_at_head: tuple[Test, ...] = ()
    """Every test in the changed files, touched or not."""
    symbols: tuple[Symbol, ...] = ()
    """Every symbol in the changed source files, touched or not."""
    added_symbols: tuple[Symbol, ...] = ()
    changed_symbols: tuple[Symbol, ...] = ()
    removed_symbols: tuple[Symbol, ...] = ()
    added_imports: tuple[Import, ...] = ()
    added_comments: tuple[Comment, ...] = ()
    """Comments and docstrings with a line that the change wrote."""
    cosmetic: frozenset[str] = frozenset()
    """Files that changed only in comments, docstrings or formatting."""
    test_lines: Mapping[str, tuple[range, ...]] = field(default_factory=dict)
    """Test code inside changed source files."""
    old_test_lines: Mapping[str, tuple[range, ...]] = field(default_factory=dict)
    """The same at the base, by the path there."""
    inspected: frozenset[str] = frozenset()
    not_inspected: tuple[Uninspected, ...] = ()
    """Changed files of code that no rule could read."""
    interface_changes: tuple[InterfaceChange, ...] = ()
    """Public names that the change removed, or that callers must now use differently."""
    helpers: tuple[TestChange, ...] = ()
    """Edits to the functions of the tests that are no tests themselves."""
    edits: tuple[FileEdit, ...] = ()
    special_cases: tuple[SpecialCase, ...] = ()
    related_tests: tuple[Test, ...] = ()
    """Tests, changed or not, that may bear on a special case or on a mock in shared set-up."""

    @property
    def added_tests(self) -> tuple[Test, ...]:
        return tuple(change.test for change in self.tests if change.added)

    @property
    def edited_tests(self) -> tuple[Test, ...]:
        return tuple(change.test for change in self.tests if change.edited)

    def is_test_code(self, path: str, line: int) -> bool:
        return any(line in lines for lines in self.test_lines.get(path, ()))
