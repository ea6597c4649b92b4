"""What a reader fills in as it goes through a report."""

from dataclasses import dataclass, field

from iffgate.core.facts.reports import Case, Status, TestReport
from iffgate.gather.reports.errors import check_records
from iffgate.gather.reports.fields import MAX_TEXT, excerpt, number

_MOST_PIECES = 300


class Output:
    """What a test printed, kept within bounds however much there is."""

    __slots__ = ("_pieces",)

    def __init__(self) -> None:
        self._pieces: list[str] = []

    def add(self, piece: str) -> None:
        if len(self._pieces) == _MOST_PIECES:
            self._pieces[_MOST_PIECES // 3 : -_MOST_PIECES // 3] = ["…\n"]
        self._pieces.append(piece[:MAX_TEXT])

    def __str__(self) -> str:
        return "".join(self._pieces)


@dataclass(eq=False, repr=False)
class Tests:
    passed: list[str] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    run_failures: list[Case] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    unfinished: str = ""

    def add(
        self,
        group: str,
        name: str,
        status: Status,
        message: str = "",
        detail: str = "",
        file: str = "",
        line: object = None,
    ) -> None:
        test_id = f"{group}::{name}" if group else name
        if group and file:
            self.files.setdefault(group, file)
        if status is Status.PASSED:
            self.passed.append(test_id)
        else:
            self.cases.append(Case(test_id, status, excerpt(message), excerpt(detail), file or None, number(line)))
        check_records(len(self.passed) + len(self.cases), "tests")

    def fail_run(self, suite: str, message: str, detail: str = "", file: str = "") -> None:
        if suite and file:
            self.files.setdefault(suite, file)
        self.run_failures.append(Case(suite, Status.FAILED, excerpt(message), excerpt(detail), file or None))

    def failed(self) -> bool:
        return bool(self.run_failures) or any(case.status is Status.FAILED for case in self.cases)

    def believe(self, claim: str = "the header counts a failure, and no test shows one") -> None:
        """Takes a header's word that the run failed, where no record says why."""
        if not self.failed():
            self.fail_run("", claim)

    def report(self, source: str, format: str) -> TestReport:
        cases, run_failures = tuple(self.cases), tuple(self.run_failures)
        return TestReport(source, format, self.passed, cases, run_failures, self.files, self.unfinished)


@dataclass(eq=False, repr=False)
class Coverage:
    files: dict[str, dict[int, bool]] = field(default_factory=dict)
    _size: int = 0
    _last: dict[int, bool] = field(default_factory=dict)

    def lines_of(self, path: str) -> dict[int, bool]:
        """The lines of a file, to add to. A file may have many records."""
        self._size += len(self._last)
        self._last = self.files.setdefault(path, {})
        self._size -= len(self._last)
        self.check_size()
        return self._last

    def check_size(self) -> None:
        check_records(self._size + len(self._last), "lines")
