"""Gathers the facts about all changed files of code."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from iffgate.core.facts.change import Change, ChangedFile, Role
from iffgate.core.facts.checks import Mock
from iffgate.core.facts.code import CodeFacts, Import, Uninspected
from iffgate.core.facts.edits import FileEdit, SpecialCase
from iffgate.core.facts.tree import Kind
from iffgate.core.roles import is_fixture, is_shared_setup
from iffgate.gather.code.changed_tests import TestMatcher
from iffgate.gather.code.comments import added_comments, is_cosmetic
from iffgate.gather.code.document import Unreadable
from iffgate.gather.code.interfaces import interface_changes
from iffgate.gather.code.pairs import Pair, Side, may_hold_tests, parse_pair
from iffgate.gather.code.referring_tests import find_related_tests
from iffgate.gather.code.special_cases import find_special_cases
from iffgate.gather.code.symbols import Definitions, Vanished, compare_definitions

_TOO_DEEP = "nested too deeply"


def inspect_files(change: Change, files: Sequence[ChangedFile], others: Sequence[Uninspected]) -> CodeFacts:
    unread = {each.path: each for each in others}
    read: list[tuple[Pair, Definitions]] = []
    for file in files:
        with _noting_limits(file, unread):
            pair = _parsed(file, unread)
            read.append((pair, compare_definitions(pair)))
    matcher = TestMatcher(change, [pair for pair, _ in read], Vanished(change, read))
    edits: list[FileEdit] = []
    special_cases: list[SpecialCase] = []
    for pair, definitions in read:
        with _noting_limits(pair.file, unread):
            matcher.add(pair)
            edits.append(_edit(pair, definitions))
            if pair.new and pair.new.role is Role.SOURCE:
                special_cases += find_special_cases(edits[-1], pair.new)
            if any(side.document.too_deep for side in (pair.old, pair.new) if side):
                raise Unreadable(_TOO_DEEP)
    tests, helpers = matcher.changes()
    clues = [[name, *each.values[:1]] for each in special_cases for name in sorted(each.entry_points)]
    clues += [[each.function] for each in special_cases]
    clues += [re.split(r"[./]", mock.target)[-1:] for edit in edits for mock in edit.shared_mocks]
    facts = CodeFacts(
        tests=tuple(tests),
        tests_at_head=tuple(matcher.tests_at_head),
        not_inspected=tuple(unread[path] for path in sorted(unread)),
        interface_changes=interface_changes(change, [pair for pair, _ in read]),
        helpers=tuple(helpers),
        edits=tuple(edits),
        special_cases=tuple(special_cases),
        related_tests=tuple(find_related_tests(change, clues, matcher.at_head)),
    )
    return _with_outlines(facts, read)


@contextmanager
def _noting_limits(file: ChangedFile, unread: dict[str, Uninspected]) -> Iterator[None]:
    try:
        yield
    except (Unreadable, RecursionError) as error:
        cause = str(error) if isinstance(error, Unreadable) else _TOO_DEEP
        hides_tests = _had_tests(file) and not file.too_large  # `scope` reports a file that is too large
        unread[file.path] = Uninspected(file.path, cause, hides_tests)


def _had_tests(file: ChangedFile) -> bool:
    """Tells from a file's name and text alone whether the base may have had tests in it."""
    if file.old_path is None:
        return False
    return (file.old_role is Role.TEST and not is_fixture(file.old_path)) or may_hold_tests(
        file.old_path, file.old_text
    )


def _with_outlines(facts: CodeFacts, read: Sequence[tuple[Pair, Definitions]]) -> CodeFacts:
    pairs = [pair for pair, _ in read]
    cosmetic = {pair.file.path for pair in pairs if pair.old and pair.new and is_cosmetic(pair.old, pair.new)}
    return replace(
        facts,
        symbols=tuple(each.symbol for _, found in read for each in found.at_head),
        added_symbols=tuple(each.symbol for _, found in read for each in found.added),
        changed_symbols=tuple(
            new.symbol for pair, found in read for _, new in found.changed if pair.file.path not in cosmetic
        ),
        removed_symbols=tuple(each.symbol for _, found in read for each in found.removed),
        added_imports=tuple(each for pair in pairs for each in _added_imports(pair)),
        added_comments=tuple(each for pair in pairs if pair.new for each in added_comments(pair.new)),
        cosmetic=frozenset(cosmetic),
        test_lines={pair.new.path: pair.new.test_lines for pair in pairs if pair.new and pair.new.test_lines},
        old_test_lines={pair.old.path: pair.old.test_lines for pair in pairs if pair.old and pair.old.test_lines},
        inspected=frozenset(pair.file.path for pair in pairs) - {each.path for each in facts.not_inspected},
    )


def _parsed(file: ChangedFile, unread: dict[str, Uninspected]) -> Pair:
    """A file with a syntax error is read as far as it goes, unless the error may hide the loss of a test."""
    if file.too_large or file.binary:
        raise Unreadable("too large to read" if file.too_large else "not text")
    pair = parse_pair(file)
    old, new = pair.old, pair.new
    broken = [lines for side in (new, old) if side for lines in side.edits_broken_lines]
    if new and len(new.document.broken_lines) > (len(old.document.broken_lines) if old else 0):
        broken += new.document.broken_lines  # a line that is taken out can break those around it
    if broken and not (is_fixture(file.path) and not _had_tests(file)):
        cause = f"it does not parse at line {broken[0].start}"
        if old and (old.tests or (old.document.broken_lines and old.role is Role.TEST)):
            raise Unreadable(cause)
        unread[file.path] = Uninspected(file.path, cause)
    return pair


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


def _added_imports(pair: Pair) -> Iterator[Import]:
    if not pair.new:
        return
    known = {site.node.name for site in pair.old.sites if site.node.kind is Kind.IMPORT} if pair.old else set()
    for site in pair.new.sites:
        if site.node.kind is Kind.IMPORT and site.node.name not in known:
            known.add(site.node.name)
            yield Import(pair.new.path, site.node.line, site.node.name)
