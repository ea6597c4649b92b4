"""What test, lint and coverage reports say, in one shape for every format."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field
from enum import StrEnum
from itertools import chain
from typing import Literal

from iffgate.util.records import record

ReportKind = Literal["tests", "lint", "coverage"]


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    FLAKY = "flaky"
    """Failed, then passed on a marked retry."""


@record(slots=True)
class Case:
    """A test with more to say than that it passed."""

    id: str
    """`group::name`, where the group is the class, file or package that the report gives."""
    status: Status
    message: str = ""
    detail: str = ""
    path: str | None = None
    line: int | None = None
    """`path` and `line` are where it failed: in the test's own file, if the report shows that."""


@record
class TestReport:
    source: str
    format: str
    passed: Sequence[str] = ()
    """Ids alone: a passing case needs no object."""
    cases: tuple[Case, ...] = ()
    run_failures: tuple[Case, ...] = ()
    """Failures outside any test, such as a file that did not load. The id names the suite, and may be empty."""
    files: Mapping[str, str] = field(default_factory=dict)
    """The file of each group, where the report names one."""
    unfinished: str = ""
    """Why the run seems to have stopped before its end."""

    def count(self, status: Status) -> int:
        """Flaky tests count as passed too."""
        if status is Status.PASSED:
            return len(self.passed) + self.count(Status.FLAKY)
        return sum(case.status is status for case in self.cases)


@record(slots=True)
class LintFinding:
    severity: Literal["error", "warning"]
    code: str
    message: str
    path: str | None = None
    """As the report wrote it, where that is no file of the repository."""
    line: int | None = None
    end_line: int | None = None
    only_in_merge: bool = False
    """It is on a line of the tested merge that the head does not have, so the target branch wrote it."""


@record
class LintReport:
    source: str
    format: str
    findings: tuple[LintFinding, ...] = ()
    tool: str = ""
    """Its name, in a format that many tools write."""
    unfinished: str = ""
    """Why the tool seems to have stopped before its end."""


@record
class CoverageReport:
    source: str
    format: str
    files: Mapping[str, Mapping[int, bool]]
    """For each file, its executable lines and whether a test ran them. In evidence, changed files alone have lines."""
    roots: tuple[str, ...] = ()
    """Folders that the report says its paths start from."""
    unfinished: str = ""
    """Why the report seems to stop before its end."""


def merged(one: Mapping[int, bool], other: Mapping[int, bool]) -> dict[int, bool]:
    """A line is covered if either record ran it."""
    return {**one, **{line: hit or one.get(line, False) for line, hit in other.items()}}


Report = TestReport | LintReport | CoverageReport


def kind_of(report: Report) -> ReportKind:
    return "tests" if isinstance(report, TestReport) else "lint" if isinstance(report, LintReport) else "coverage"


def is_empty(report: Report) -> bool:
    if isinstance(report, TestReport):
        return not (report.passed or report.cases or report.run_failures)
    return not (report.findings if isinstance(report, LintReport) else report.files)


@record
class Gap:
    """A report that was asked for and gave no evidence."""

    kind: ReportKind
    source: str
    cause: str
    """Follows the source in a sentence: "is empty"."""
    committed: bool = False
    """True where the file came from git, and so not from a run."""


@record
class Reports:
    """Every report of one commit, with paths mapped to the repository's."""

    tests: tuple[TestReport, ...] = ()
    lint: tuple[LintReport, ...] = ()
    coverage: tuple[CoverageReport, ...] = ()
    gaps: tuple[Gap, ...] = ()

    def __add__(self, other: "Reports") -> "Reports":
        return Reports(
            self.tests + other.tests,
            self.lint + other.lint,
            self.coverage + other.coverage,
            self.gaps + other.gaps,
        )

    def ran(self) -> Iterator[str]:
        """The ids of the tests that ran, whatever their result."""
        others = (case.id for report in self.tests for case in report.cases if case.status is not Status.SKIPPED)
        return chain(others, *(report.passed for report in self.tests))

    def outcomes(self) -> Iterator[tuple[str, Status]]:
        """Each record's test id and status. A test appears once for each time that it ran."""
        for report in self.tests:
            yield from ((test_id, Status.PASSED) for test_id in report.passed)
            yield from ((case.id, case.status) for case in report.cases)
