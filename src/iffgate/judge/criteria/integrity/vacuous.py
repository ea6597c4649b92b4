"""Tests that cannot notice a fault: new ones that cannot fail, and any that check a mock instead of the code."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from iffgate.core.facts.checks import Check, Circumstance, Inert, Mock, Relation
from iffgate.core.facts.code import Test, TestChange
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria.integrity.context import Context, first_line
from iffgate.util.text import quoted

TEST_VACUOUS = Rule(
    id="test-cannot-fail",
    default=Verdict.MAYBE,
    one="new test cannot fail",
    many="new tests cannot fail",
    means="A new test is empty, runs none of the project's code, or has checks that always hold, are never reached, "
    "are not awaited or have their failure caught.",
    matters="It counts as a passing test and as coverage, and shows nothing.",
    fix="Assert a result of the code under test. Break that code for a moment to see the test fail.",
)
SUBJECT_MOCKED = Rule(
    id="subject-mocked",
    default=Verdict.MAYBE,
    one="test checks a stand-in for its subject",
    many="tests check a stand-in for their subject",
    means="A test asserts on the result of the very function that it now mocks, or of a copy of it in the test file.",
    matters="The test checks its own mock, and passes whatever the real code does.",
    fix="Call the real function. Mock only what it depends on, such as the network or the clock.",
)
RULES = (TEST_VACUOUS, SUBJECT_MOCKED)

_ABOUT_SAMENESS = re.compile(
    r"(?i)reflex|self|identi|same|eq|hash|determin|idempot|stable|cach|memo|singleton|compar|cmp|consisten|repeat|ord"
)
_ABOUT_MOCKS = re.compile(r"(?i)mock|stub|patch|spy|fake|overrid|overwrit")
_READING = frozenset({"open", "read_text", "readFileSync", "ReadFile", "readString", "read_to_string", "include_str!"})
_CALL_RECORDS = frozenset({"calls", "call_count", "called", "call_args"})
_MANY = 5
"""Beside this many new tests that can fail, an empty one is a leftover and passes for nothing."""
_REAL_CODE = "the test calls the real code"


def findings(context: Context) -> Iterator[Finding]:
    for change in context.code.tests:
        test = change.new
        if not test or test.body.is_skipped:
            continue
        if change.added and (cause := _why_vacuous(context, test)):
            observed, expected = f"{quoted(test.title)} {cause}", "a test that fails when the code is wrong"
            yield TEST_VACUOUS.finding(observed, expected, test.path, test.line, subject=test.title)
        yield from islice(_mocked(change, test), 1)
    for edit in (edit for edit in context.code.edits if edit.shared_mocks):
        for test in context.code.witnesses:
            if found := _checked_mock(edit.shared_mocks, test.body.live_checks):
                yield _mock_finding(edit.file.path, test, *found)
                break


def _why_vacuous(context: Context, test: Test) -> str:
    body = test.body
    if not body.code.kids:
        return "is empty" if body.code.code and not body.checks and context.sound_new_tests < _MANY else ""
    inert = [check for check in body.checks if check.inert and not _is_meant(check, test)]
    sound = [check for check in body.checks if not check.implicit and (not check.inert or _is_meant(check, test))]
    if sound and all(_reads_source(context, check) for check in sound):
        return "only searches the text of the source, and runs none of it"
    if (
        sound
        and not body.counts_checks
        and all(any(guard.name == Circumstance.THROWN for guard in each.guards) for each in sound)
    ):
        return "checks something only if an error is thrown, and passes if none is"
    expects_error = any(check.relation is Relation.RAISES for check in sound)
    slips = [
        each
        for each in inert
        if each.inert is Inert.NOT_AWAITED or (each.inert is Inert.SWALLOWED and not expects_error)
    ]
    check = next(iter(slips or (inert if not sound else ())), None)
    return f"cannot fail at {first_line(check.node)}, which {check.inert}" if check else ""


def _is_meant(check: Check, test: Test) -> bool:
    """A value compared with itself is the point of a test of equality or of caching."""
    is_reflexive = check.subject.key == check.expected.key and not check.subject.is_data
    return is_reflexive and check.inert is Inert.ALWAYS_TRUE and bool(_ABOUT_SAMENESS.search(test.name))


def _reads_source(context: Context, check: Check) -> bool:
    if check.relation is not Relation.CONTAINS or not check.subject.names & {*_READING, "getsource"}:
        return False
    names = {literal.strip('"').rpartition("/")[2] for literal in check.subject.literals}
    modules = {f"{name}{suffix}" for name in names for suffix in ("", ".js", ".ts")}
    return "getsource" in check.subject.names or bool(modules & context.source_names)


def _mocked(change: TestChange, test: Test) -> Iterator[Finding]:
    known = {mock.target for mock in change.old.body.mocks} if change.old else set()
    found = _checked_mock([mock for mock in test.body.mocks if mock.target not in known], test.body.live_checks)
    if found and (change.old or (not _ABOUT_MOCKS.search(test.title) and _checks_nothing_else(test))):
        yield _mock_finding(test.path, test, *found)
    real = {check.call for check in change.old.body.live_checks if not check.on_stand_in} if change.old else set()
    for check in test.body.checks:
        if check.on_stand_in and check.call in real and not check.implicit:
            observed = f"in {quoted(test.title)}, {first_line(check.node)} now checks a stand-in for the real function"
            yield SUBJECT_MOCKED.finding(observed, _REAL_CODE, check.path, check.node.line, subject=test.title)


def _checks_nothing_else(test: Test) -> bool:
    checks = [check for check in test.body.live_checks if check.target and not check.implicit]
    return all(_checked_mock(test.body.mocks, [check]) for check in checks)


def _checked_mock(mocks: Sequence[Mock], checks: Sequence[Check]) -> tuple[Mock, Check] | None:
    results = (
        each
        for each in checks
        if mocks and each.target and not each.implicit and not each.subject.names & _CALL_RECORDS
    )
    return next(((mock, check) for check in results for mock in mocks if mock.replaces(check.target)), None)


def _mock_finding(path: str, test: Test, mock: Mock, check: Check) -> Finding:
    observed = f"{first_line(mock.node)} replaces what {quoted(test.title)} checks with {first_line(check.node)}"
    return SUBJECT_MOCKED.finding(observed, _REAL_CODE, path, mock.node.line, subject=test.title)
