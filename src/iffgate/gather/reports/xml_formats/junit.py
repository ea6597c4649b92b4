"""JUnit XML, in its many dialects. junitparser reads each case that has anything inside it, one case at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from iffgate.core.facts.reports import Case, Status, TestReport
from iffgate.gather.reports.collect import Tests
from iffgate.gather.reports.errors import MAX_DEPTH, check_records
from iffgate.gather.reports.fields import full_name, number
from iffgate.gather.reports.xml_formats._document import Attributes, Document, check_depth
from iffgate.gather.reports.xml_formats._plain_cases import without_plain_cases

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

KIND = "tests"
ROOTS = ("testsuites", "testsuite", "testrun")

_FAILURES = frozenset({"failure", "error"})
_OUTCOMES = _FAILURES | {"skipped", "flakyFailure", "flakyError", "rerunFailure", "rerunError"}
_STATUS_ATTRIBUTES = frozenset({"status", "result", "ignored", "incomplete", "failure", "failures", "errors"})
_FAILED_WORDS = frozenset({"fail", "failed", "failure", "error", "errored", "broken", "timeout", "timedout", "crashed"})
_SKIPPED_WORDS = frozenset(
    {"skip", "skipped", "disabled", "notrun", "suppressed", "ignored", "pending", "todo", "untested", "undefined"}
)
# CTest fails the run for these, and writes them as skips.
_NOT_STARTED = ("Unable to find executable", "Required Files Missing", "Fixture dependency failed", "Failed to start")


class _Suite(NamedTuple):
    name: str
    file: str
    claimed: int
    """How many failures its header counts."""
    failures_before: int
    attempts_before: int


class _Outcome(NamedTuple):
    """What the elements inside a case say about it."""

    status: Status
    message: str = ""
    detail: str = ""
    place: Element | None = None
    """The element that may name the file and line of a failure."""
    failed_attempts: int = 0


def read(document: Document) -> TestReport:
    reader = _Reader(document)
    document.shortcut = lambda text: without_plain_cases(text, document, reader)
    document.stream(reader.start, reader.end, lambda: check_records(len(reader.tests.passed), "tests"))
    if len(reader.headers) == 1 and reader.headers[0].get("name") == "pytest":
        _mark_reruns(reader.tests, number(reader.headers[0].get("tests")))
    return reader.tests.report(document.name, "junit")


def _mark_reruns(tests: Tests, counted: int | None) -> None:
    """pytest-rerunfailures leaves a bare record of each failed attempt, which pytest's header does not count."""
    if not counted or counted >= len(tests.passed) + len(tests.cases):
        return
    attempts, failed = Counter(tests.passed), {case.id for case in tests.cases}
    flaky = [test_id for test_id, times in attempts.items() if times > 1 and test_id not in failed]
    attempts.subtract(flaky)
    tests.passed = list(attempts.elements())
    tests.cases += [Case(test_id, Status.FLAKY) for test_id in flaky]


class _Reader:
    def __init__(self, document: Document) -> None:
        self.tests = Tests()
        self.headers: list[Attributes] = []
        """Those of the first two suites."""
        self.plain_attributes: tuple[str, ...] = ()
        self._document = document
        self._suites = [_Suite("", "", 0, 0, 0)]
        self._failures_seen = self._attempts_failed = 0
        self._depth = 0

    def is_between_cases(self) -> bool:
        return 0 < self._depth < MAX_DEPTH

    def add_passed(self, groups: Sequence[str], names: Sequence[str], files: Sequence[str]) -> None:
        as_written = self._suites[-1].name == "pytest"  # spares a call for each case
        identities = list(zip(groups, names, strict=True) if as_written else map(self._identity, groups, names, files))
        ids, known = [f"{group}::{name}" if group else name for group, name in identities], self._document.hints.ids
        self.tests.passed += map(known.get, ids, ids) if known else ids
        if (suite_file := self._suites[-1].file) or any(files):
            for (group, _), file in zip(identities, files, strict=True):
                if group and (file or suite_file):
                    self.tests.files.setdefault(group, file or suite_file)

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "testcase":
            self._document.capture(tag, attributes, self._take_case)
        elif _local_name(tag) in _FAILURES:
            self._document.capture(tag, attributes, self._take_suite_failure)
        else:
            self._depth += 1
            check_depth(self._depth)
            if tag in ("testsuite", "testsuites"):
                self._open_suite(tag, attributes)

    def end(self, tag: str) -> None:
        self._depth -= 1
        if tag in ("testsuite", "testsuites"):
            self._close_suite()

    def _take_case(self, element: Element) -> None:
        case = element.attrib
        if len(element) == 0 and "name" in case and _STATUS_ATTRIBUTES.isdisjoint(case):
            self.plain_attributes = tuple(case)
            self.add_passed([case.get("classname", "")], [case["name"]], [case.get("file", "")])
            return
        cases = list(element.iter("testcase"))
        for parent in list(element.iter()):  # a case inside another is a record of its own
            parent.tag = _local_name(parent.tag)
            parent[:] = [child for child in parent if child.tag != "testcase"]
        for one in cases:
            self._add(one.attrib, _outcome_of(one))

    def _open_suite(self, tag: str, attributes: Attributes) -> None:
        name = attributes.get("name", "") if tag == "testsuite" else ""
        file = attributes.get("file") or attributes.get("filepath") or self._suites[-1].file
        if tag == "testsuite" and len(self.headers) < 2:
            self.headers.append(attributes)
        self._suites.append(
            _Suite(name, file, _failures_counted(attributes), self._failures_seen, self._attempts_failed)
        )

    def _close_suite(self) -> None:
        suite = self._suites.pop()
        # Some headers count the failed attempts of a test that passed in the end.
        if (
            suite.claimed > self._attempts_failed - suite.attempts_before
            and self._failures_seen == suite.failures_before
        ):
            self._failures_seen += 1
            self.tests.fail_run(suite.name, "the header counts a failure, and no test shows one", file=suite.file)

    def _take_suite_failure(self, failure: Element) -> None:
        self._failures_seen += 1
        suite = self._suites[-1]
        self.tests.fail_run(suite.name, failure.get("message", ""), failure.text or "", suite.file)

    def _add(self, case: Attributes, outcome: _Outcome) -> None:
        status, message, detail, place, failed_attempts = outcome
        file, line = case.get("file") or self._suites[-1].file, case.get("line") or case.get("lineno")
        if place is not None and place.get("file"):
            file, line = place.attrib["file"], place.get("line")
        self._attempts_failed += failed_attempts
        interrupted = case.get("incomplete") == "true" or ("name" not in case and self._suites[-1].name == "pytest")
        if interrupted and place is None:
            self.tests.unfinished = "shows a run that was interrupted"
            return
        title = case.get("name", case.get("id", ""))
        group, name = self._identity(case.get("classname", ""), title, case.get("file", ""))
        self.tests.add(group, name, status, message, detail, file, line)
        if status is Status.SKIPPED and message.startswith(_NOT_STARTED) and case.get("status") == "notrun":
            self.tests.fail_run(name, message)
        self._failures_seen += status is Status.FAILED

    def _identity(self, group: str, name: str, file: str) -> tuple[str, str]:
        suite = self._suites[-1]
        if suite.name == "pytest":
            return group, name
        if not group:
            return suite.name, name
        if group == "test":  # what node:test writes for every case
            return file or suite.file, full_name([*(outer.name for outer in self._suites), name])
        if " " in group and name.endswith(group):  # Jest and Mocha repeat the title as the class
            return file or suite.file or suite.name, name.strip()
        return group, name


def _failures_counted(attributes: Attributes) -> int:
    return (number(attributes.get("failures")) or 0) + (number(attributes.get("errors")) or 0)


def _status_by_attributes(case: Attributes) -> Status:
    if _STATUS_ATTRIBUTES.isdisjoint(case):
        return Status.PASSED
    words = {case.get("status", "").lower(), case.get("result", "").lower()}
    if not words.isdisjoint(_FAILED_WORDS) or "failure" in case or _failures_counted(case):
        return Status.FAILED
    return Status.SKIPPED if not words.isdisjoint(_SKIPPED_WORDS) or case.get("ignored") == "true" else Status.PASSED


def _local_name(tag: str) -> str:
    return tag.rpartition(":")[2]


def _outcome_of(element: Element) -> _Outcome:
    """Reads one case with junitparser, and adds what the case's own attributes say."""
    by_attributes = _status_by_attributes(element.attrib)
    if len(element) == 0:
        return _Outcome(by_attributes)
    if len(element) == 1 and (skip := element[0]).tag == "skipped" and not len(skip) and by_attributes != Status.FAILED:
        detail = skip.text or ""  # a plain skip is common, and junitparser is slow to load and to ask
        return _Outcome(Status.SKIPPED, skip.get("message", ""), detail if detail.strip() else "", skip)
    from junitparser import Skipped, xunit2

    case = xunit2.TestCase.fromelem(element)  # type: ignore[no-untyped-call]
    results = case.result
    skips = [result for result in results if isinstance(result, Skipped)]
    failures = [result for result in results if not isinstance(result, Skipped)]
    retries = [] if skips and not failures else case.interim_result
    # node:test writes the failure of a test that is marked as not done yet, and passes the run.
    if failures and any(skip.type == "todo" for skip in skips):
        status, shown = Status.SKIPPED, skips
    elif failures:
        status, shown = Status.FAILED, failures
    elif skips:
        status, shown = Status.SKIPPED, skips
    elif retries:
        status, shown = Status.FLAKY if case.is_flaky else Status.FAILED, retries[:1]
    else:
        status, shown = by_attributes, []
    if by_attributes is Status.FAILED and not failures:
        status = Status.FAILED
    message = next((result.message for result in shown if result.message), "")
    bodies = [getattr(result, "stack_trace", None) or result.text or "" for result in shown]
    detail = "\n".join(body for body in bodies if body.strip())
    if status is Status.FAILED and not detail:  # CTest, among others, explains a failure only in the test's output
        detail = "\n".join(filter(None, (case.system_out, case.system_err)))
    place = next((child for child in element.iter() if child.tag in _OUTCOMES), None)
    return _Outcome(status, message, detail, place, len(failures) + len(retries))
