"""Gathers the facts about all changed files of code."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from iffgate.core.facts.change import Change, ChangedFile, Role
from iffgate.core.facts.checks import Mock
from iffgate.core.facts.code import CodeFacts, Comment, Import, Uninspected
from iffgate.core.facts.edits import COMMON, FileEdit, SpecialCase
from iffgate.core.facts.tree import Kind
from iffgate.core.roles import is_fixture, is_shared_setup
from iffgate.gather.code.changed_tests import TestMatcher
from iffgate.gather.code.comments import added_comments, is_cosmetic
from iffgate.gather.code.document import Unreadable
from iffgate.gather.code.interfaces import InterfaceReader
from iffgate.gather.code.pairs import Pair, Side, may_hold_tests, parse_pair
from iffgate.gather.code.referring_tests import Clue, find_related_tests
from iffgate.gather.code.special_cases import find_special_cases
from iffgate.gather.code.symbols import Definitions, RemovedCode, compare_definitions
from iffgate.util.patterns import Pattern

MAX_FILES_KEPT_PARSED = 100
"""In a larger change, each file's trees are freed once it is read."""
_TEST_MARK = Pattern(r"(?i)test\w*[\](]|@test|\[(fact|theory)")
_TOO_DEEP = "nested too deeply"


def inspect_files(change: Change, files: Sequence[ChangedFile], others: Sequence[Uninspected]) -> CodeFacts:
    """Reads the files one at a time, and then compares their tests across the whole change."""
    unread = {each.path: each for each in others}
    pairs: list[Pair] = []
    for file in files:
        with _noting_limits(file, unread):
            pairs.append(parse_pair(file))
    matcher, interfaces = TestMatcher(change, pairs), InterfaceReader(change)
    read: list[_FileFacts] = []
    for pair in pairs:
        with _noting_limits(pair.file, unread):
            _check_syntax(pair, unread)
            matcher.add(pair)
            interfaces.add(pair)
            read.append(_read(pair))
            if any(side.document.too_deep for side in pair.sides):
                raise Unreadable(_TOO_DEEP)
        if len(pairs) > MAX_FILES_KEPT_PARSED:
            with _noting_limits(pair.file, unread):
                for side in pair.sides:
                    side.release()
    tests, helpers = matcher.changes(RemovedCode(change, [(each.pair, each.definitions) for each in read]))
    special_cases = [case for each in read for case in each.special_cases]
    new_sides = [each.pair.new for each in read if each.pair.new]
    old_sides = [each.pair.old for each in read if each.pair.old]
    return CodeFacts(
        tests=tuple(tests),
        tests_at_head=tuple(matcher.tests_at_head),
        symbols=tuple(symbol for each in read for symbol in each.definitions.at_head),
        added_symbols=tuple(added.symbol for each in read for added in each.definitions.added),
        changed_symbols=tuple(
            new.symbol for each in read if not each.is_cosmetic for _, new in each.definitions.changed
        ),
        removed_symbols=tuple(removed.symbol for each in read for removed in each.definitions.removed),
        added_imports=tuple(added for each in read for added in _added_imports(each.edit)),
        added_comments=tuple(comment for each in read for comment in each.comments),
        cosmetic=frozenset(each.pair.file.path for each in read if each.is_cosmetic),
        test_lines={side.path: side.test_lines for side in new_sides if side.test_lines},
        old_test_lines={side.path: side.test_lines for side in old_sides if side.test_lines},
        inspected=frozenset(each.pair.file.path for each in read) - unread.keys(),
        not_inspected=tuple(unread[path] for path in sorted(unread)),
        interface_changes=interfaces.changes(),
        helpers=tuple(helpers),
        edits=tuple(each.edit for each in read),
        special_cases=tuple(special_cases),
        related_tests=tuple(find_related_tests(change, _clues(read), matcher.at_head)),
    )


class _FileFacts(NamedTuple):
    pair: Pair
    definitions: Definitions
    edit: FileEdit
    special_cases: list[SpecialCase]
    comments: list[Comment]
    is_cosmetic: bool


def _read(pair: Pair) -> _FileFacts:
    old, new, definitions = pair.old, pair.new, compare_definitions(pair)
    edit = _edit(pair, definitions)
    special_cases = list(find_special_cases(edit, new)) if new and new.role is Role.SOURCE else []
    comments = list(added_comments(new)) if new else []
    return _FileFacts(pair, definitions, edit, special_cases, comments, bool(old and new and is_cosmetic(old, new)))


def _clues(read: Sequence[_FileFacts]) -> list[Clue]:
    """Returns what to look for in the tests that may bear on a special case or on a shared mock."""
    cases = [(case, _words_of_answer(case)) for each in read for case in each.special_cases]
    return [
        *([name, *case.values[:1], answer] for case, answer in cases for name in sorted(case.entry_points)),
        *([case.function, answer] for case, answer in cases),
        *(re.split(r"[./]", mock.target)[-1:] for each in read for mock in each.edit.shared_mocks),
    ]


def _words_of_answer(case: SpecialCase) -> str:
    """Returns a few words that a test must hold to expect the answer. A test of several inputs need not expect it."""
    texts = [key for key in case.outputs - COMMON if key.startswith('"') and "\\" not in key]
    words = [part for text in sorted(texts) for part in re.findall(r"\w+(?: \w+){0,2}", text, re.ASCII)]
    return max(words, key=len, default="") if len(case.values) == 1 else ""


@contextmanager
def _noting_limits(file: ChangedFile, unread: dict[str, Uninspected]) -> Iterator[None]:
    try:
        yield
    except (Unreadable, RecursionError) as error:
        cause = str(error) if isinstance(error, Unreadable) else _TOO_DEEP
        hides_tests = _may_bear_on_tests(file) and not file.too_large  # `scope` reports a file that is too large
        unread[file.path] = Uninspected(file.path, cause, hides_tests)


def _may_bear_on_tests(file: ChangedFile) -> bool:
    """Tells from a file's name and text alone whether an edit to it could weaken the tests of the base."""
    if file.old_path is None:
        is_new_helper = not may_hold_tests(file.path, file.new_text) or is_shared_setup(file.path)
        return file.role is Role.TEST and is_new_helper and not is_fixture(file.path)
    if file.old_role is Role.TEST:
        return not is_fixture(file.old_path) or may_hold_tests(file.old_path, "")
    return may_hold_tests(file.old_path, file.old_text) and bool(_TEST_MARK.search(file.old_text))


def _check_syntax(pair: Pair, unread: dict[str, Uninspected]) -> None:
    """Notes a file whose edited part does not parse. Raises Unreadable if that may hide the loss of a test."""
    file = pair.file
    old, new = pair.old, pair.new
    broken = [lines for side in (new, old) if side for lines in side.edits_broken_lines]
    if new and len(new.document.broken_lines) > (len(old.document.broken_lines) if old else 0):
        broken += new.document.broken_lines  # a line that is taken out can break those around it
    if broken and (_may_bear_on_tests(file) or not is_fixture(file.path)):
        cause = f"it does not parse at line {broken[0].start}"
        if new and not new.document.broken_lines:
            cause = f"it did not parse at line {broken[0].start} of the base, so its old code cannot be compared"
        if _may_bear_on_tests(file):
            raise Unreadable(cause)
        unread[file.path] = Uninspected(file.path, cause)


def _edit(pair: Pair, definitions: Definitions) -> FileEdit:
    written, erased = (side.sites if side else () for side in (pair.new, pair.old))
    shared = list(_mocks(pair.new)) if pair.new and not pair.new.tests and is_shared_setup(pair.new.path) else []
    known = {mock.target for mock in _mocks(pair.old)} if shared and pair.old else set()
    mocks = [mock for mock in shared if mock.target not in known]
    return FileEdit(pair.file, pair.language.name, pair.language.idioms, written, erased, definitions.functions, mocks)


def _mocks(side: Side) -> Iterator[Mock]:
    scope = side.document.scope.declare([site.node for site in side.sites if site.node.name == "import"])
    for site in side.sites:
        node = site.node
        if site.function and not side.document.language.runs_unasked(site.function):
            continue
        if node.kind is Kind.CALL:
            yield from (each for each in side.document.language.read_call(node, scope) if isinstance(each, Mock))
        elif node.kind is Kind.ASSIGN and node.target.kind is Kind.MEMBER:
            yield Mock(node, scope.qualified(node.target))


def _added_imports(edit: FileEdit) -> Iterator[Import]:
    known = {site.node.name for site in edit.erased if site.node.kind is Kind.IMPORT}
    for site in edit.written:
        if site.node.kind is Kind.IMPORT and site.node.name not in known:
            known.add(site.node.name)
            yield Import(edit.file.path, site.node.line, site.node.name)
