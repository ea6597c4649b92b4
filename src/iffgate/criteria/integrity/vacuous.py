"""Tests that cannot notice a fault: new ones that cannot fail, and any that check a mock instead of the code."""

import re
from collections.abc import Iterator, Sequence

from iffgate.criteria.integrity.context import Context, first_line
from iffgate.facts.checks import Check, Inert, Mock
from iffgate.facts.code import Test
from iffgate.text import quoted
from iffgate.verdict import Finding, Rule, Verdict

TEST_VACUOUS = Rule(
    id="test-cannot-fail",
    default=Verdict.MAYBE,
    one="new test cannot fail",
    many="new tests cannot fail",
    means="A new test is empty, or its checks always hold, are never reached, are not awaited or have their failure caught.",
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


def findings(context: Context) -> Iterator[Finding]:
    for change in context.code.tests:
        if change.new and change.new.body.runs:
            if change.added and (cause := _why_vacuous(change.new)):
                test = change.new
                observed = f"{quoted(test.title)} {cause}"
                yield TEST_VACUOUS.finding(
                    observed, "a test that fails when the code is wrong", test.path, test.line, subject=test.title
                )
            yield from _mocked(change.old, change.new)
    for edit in context.code.edits:
        for mock in edit.shared_mocks:
            for test in context.code.witnesses:
                if found := _checked_mock([mock], test.body.live_checks):
                    yield _mock_finding(edit.file.path, test, *found)
                    break


def _why_vacuous(test: Test) -> str:
    body = test.body
    if not body.code.kids:
        return "is empty" if body.code.code and not body.checks else ""
    inert = [check for check in body.checks if check.inert and not _is_meant(check, test)]
    others = [check for check in body.checks if check not in inert and not check.implicit]
    is_slip = [check for check in inert if check.inert in (Inert.NOT_AWAITED, Inert.SWALLOWED)]
    check = next(iter(is_slip or inert), None)
    if (
        not check
        or (others and not is_slip)
        or any(other.relation.name == "RAISES" for other in others if check.inert is Inert.SWALLOWED)
    ):
        return ""
    return f"cannot fail at {first_line(check.node)}, which {check.inert}"


def _is_meant(check: Check, test: Test) -> bool:
    """A value compared with itself is the point of a test of equality or of caching."""
    is_reflexive = (
        check.inert is Inert.ALWAYS_TRUE and check.subject.key == check.expected.key and not check.subject.is_data
    )
    return is_reflexive and bool(_ABOUT_SAMENESS.search(test.name))


def _mocked(old: Test | None, new: Test) -> Iterator[Finding]:
    known = {mock.target for mock in old.body.mocks} if old else set()
    found = _checked_mock([mock for mock in new.body.mocks if mock.target not in known], new.body.live_checks)
    if found and (old or (not _ABOUT_MOCKS.search(new.title) and _checks_nothing_else(new))):
        yield _mock_finding(new.path, new, *found)
    if old and (check := _checked_copy(old, new)):
        observed = f"{quoted(new.title)} now checks a {quoted(check.target)} that the tests define, not the real one"
        yield SUBJECT_MOCKED.finding(
            observed, "the test calls the real code", new.path, check.node.line, subject=new.title
        )


def _checked_copy(old: Test, new: Test) -> Check | None:
    """A check on a function that the test used to import, and that is now defined beside it."""
    real = {check.target.rpartition(".")[2] for check in old.body.live_checks if check.target not in old.body.own}
    real -= {call.rpartition(".")[2] for call in new.body.calls if "." in call} | old.body.own
    return next((check for check in new.body.live_checks if check.target in real & new.body.own), None)


def _checks_nothing_else(test: Test) -> bool:
    checks = [check for check in test.body.live_checks if check.target and not check.implicit]
    return all(_checked_mock(test.body.mocks, [check]) for check in checks)


def _checked_mock(mocks: Sequence[Mock], checks: Sequence[Check]) -> tuple[Mock, Check] | None:
    results = (
        check
        for check in checks
        if check.target
        and not check.implicit
        and not check.subject.names & {"calls", "call_count", "called", "call_args"}
    )
    return next(((mock, check) for check in results for mock in mocks if mock.replaces(check.target)), None)


def _mock_finding(path: str, test: Test, mock: Mock, check: Check) -> Finding:
    observed = f"{first_line(mock.node)} replaces what {quoted(test.title)} checks with {first_line(check.node)}"
    return SUBJECT_MOCKED.finding(observed, "the test calls the real code", path, mock.node.line, subject=test.title)
