"""JUnit XML, in its many dialects. A passing case costs one string; junitparser reads those with more to say."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from iffgate.core.facts.reports import Case, Status, TestReport
from iffgate.gather.reports.collect import Tests
from iffgate.gather.reports.errors import MAX_DEPTH, check_records
from iffgate.gather.reports.fields import full_name, number
from iffgate.gather.reports.xml_formats._document import Attributes, Document, check_depth
from iffgate.gather.reports.xml_formats._plain_cases import without_plain_cases

KIND = "tests"
ROOTS = ("testsuites", "testsuite", "testrun")

_FAILURES = frozenset({"failure", "error"})
_OUTCOMES = _FAILURES | {"skipped", "flakyFailure", "flakyError", "rerunFailure", "rerunError"}
_MARKS = frozenset({"status", "result", "ignored", "incomplete", "failure", "failures", "errors"})
_FAILED_WORDS = frozenset({"fail", "failed", "failure", "error", "errored", "broken", "timeout", "timedout", "crashed"})
_SKIPPED_WORDS = frozenset(
    {"skip", "skipped", "disabled", "notrun", "suppressed", "ignored", "pending", "todo", "untested", "undefined"}
)
# CTest fails the run for these, and writes them as skips.
_NOT_STARTED = ("Unable to find executable", "Required Files Missing", "Fixture dependency failed", "Failed to start")


@dataclass(slots=True)
class _Suite:
    name: str
    file: str
    claimed: int
    """How many failures its header counts."""
    failures_before: int
    attempts_before: int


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
        self.layout: tuple[str, ...] = ()
        self._document = document
        self._suites = [_Suite("", "", 0, 0, 0)]
        self._case: Attributes | None = None
        self._outcomes: list[Element] = []
        self._failures_seen = self._attempts_failed = 0
        self._depth = 0

    def is_between_cases(self) -> bool:
        return self._case is None and 0 < self._depth < MAX_DEPTH

    def add_passed(self, groups: Sequence[str], names: Sequence[str], files: Sequence[str]) -> None:
        identities = list(map(self._identity, groups, names, files))
        ids, known = [f"{group}::{name}" if group else name for group, name in identities], self._document.hints.ids
        self.tests.passed += map(known.get, ids, ids) if known else ids
        if (suite_file := self._suites[-1].file) or any(files):
            for (group, _), file in zip(identities, files, strict=True):
                if group and (file or suite_file):
                    self.tests.files.setdefault(group, file or suite_file)

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "testcase" and self._case is None:
            self._case = attributes
        elif tag in _OUTCOMES:
            self._document.capture(tag, attributes, self._outcomes.append if self._case is not None else self._outside)
        elif ":" in tag and (local := tag.partition(":")[2]) in _OUTCOMES:
            self.start(local, attributes)
        else:
            self._depth += 1
            check_depth(self._depth)
            if tag in ("testsuite", "testsuites"):
                self._open_suite(tag, attributes)
            elif tag == "testcase":  # inside another: its parent is a record of its own
                self._depth -= 1
                self.end(tag)
                self._case = attributes

    def end(self, tag: str) -> None:
        if tag != "testcase":
            self._depth -= 1
            if tag in ("testsuite", "testsuites"):
                self._close_suite()
        elif (case := self._case) is not None:
            self._case = None
            if self._outcomes or "name" not in case or not _MARKS.isdisjoint(case):
                self._add(case)
            else:
                self.layout = tuple(case)
                self.add_passed([case.get("classname", "")], [case["name"]], [case.get("file", "")])

    def _open_suite(self, tag: str, attributes: Attributes) -> None:
        name = attributes.get("name", "") if tag == "testsuite" else ""
        file = attributes.get("file") or attributes.get("filepath") or self._suites[-1].file
        if tag == "testsuite" and len(self.headers) < 2:
            self.headers.append(attributes)
        self._suites.append(_Suite(name, file, _claimed(attributes), self._failures_seen, self._attempts_failed))

    def _close_suite(self) -> None:
        suite = self._suites.pop()
        # Some headers count the failed attempts of a test that passed in the end.
        if (
            suite.claimed > self._attempts_failed - suite.attempts_before
            and self._failures_seen == suite.failures_before
        ):
            self._failures_seen += 1
            self.tests.fail_run(suite.name, "the header counts a failure, and no test shows one", file=suite.file)

    def _outside(self, outcome: Element) -> None:
        if outcome.tag in _FAILURES:
            self._failures_seen += 1
            suite = self._suites[-1]
            self.tests.fail_run(suite.name, outcome.get("message", ""), outcome.text or "", suite.file)

    def _add(self, case: Attributes) -> None:
        status, message, detail = _marked(case), "", ""
        file, line = case.get("file") or self._suites[-1].file, case.get("line") or case.get("lineno")
        if self._outcomes:
            status, shown = _judged(self._outcomes, status)
            message, detail = _texts(shown)
            if shown[0].get("file"):
                file, line = shown[0].attrib["file"], shown[0].get("line")
            self._attempts_failed += sum(outcome.tag != "skipped" for outcome in self._outcomes)
            self._outcomes.clear()
        elif case.get("incomplete") == "true" or ("name" not in case and self._suites[-1].name == "pytest"):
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


def _claimed(attributes: Attributes) -> int:
    return (number(attributes.get("failures")) or 0) + (number(attributes.get("errors")) or 0)


def _marked(case: Attributes) -> Status:
    if _MARKS.isdisjoint(case):
        return Status.PASSED
    words = {case.get("status", "").lower(), case.get("result", "").lower()}
    if not words.isdisjoint(_FAILED_WORDS) or "failure" in case or _claimed(case):
        return Status.FAILED
    return Status.SKIPPED if not words.isdisjoint(_SKIPPED_WORDS) or case.get("ignored") == "true" else Status.PASSED


def _judged(outcomes: list[Element], marked: Status) -> tuple[Status, list[Element]]:
    """The status that a case's children give it, and the children that say why."""
    skips = [outcome for outcome in outcomes if outcome.tag == "skipped"]
    if len(skips) == len(outcomes):
        return Status.FAILED if marked is Status.FAILED else Status.SKIPPED, skips
    # node:test writes the failure of a test that is marked as not done yet, and passes the run.
    if any(skip.get("type") == "todo" for skip in skips):
        return Status.SKIPPED, skips
    from junitparser.xunit2 import TestCase

    element = Element("testcase")
    element.extend(outcomes)
    case = TestCase.fromelem(element)  # type: ignore[no-untyped-call]
    if case.is_failure or case.is_error:
        return Status.FAILED, [outcome for outcome in outcomes if outcome.tag in _FAILURES]
    if case.is_skipped:
        return Status.SKIPPED, skips
    return Status.FLAKY if case.is_flaky and marked is not Status.FAILED else Status.FAILED, outcomes[:1]


def _texts(outcomes: list[Element]) -> tuple[str, str]:
    """The first message, and all the bodies."""
    message, bodies = "", []
    for outcome in outcomes:
        message = message or outcome.get("message", "")
        if (body := outcome.findtext("stackTrace") or outcome.text) and not body.isspace():
            bodies.append(body)
    return message, "\n".join(bodies)
