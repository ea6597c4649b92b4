"""What every reader fills in. Side fields are taken as they come: a broken one is left out, and fails nothing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from iffgate.facts.reports import Case, LintFinding, Status, TestReport
from iffgate.reports.errors import check_records
from iffgate.text import strip_colour

MAX_TEXT = 16_000
_MOST_PIECES = 300
_MAX_NUMBER = 1 << 31


def text(value: object) -> str:
    return value if isinstance(value, str) else ""


def number(value: object) -> int | None:
    """A line number or a count above zero; None for anything else."""
    if isinstance(value, str):
        value = int(value) if len(value) < 12 and value.strip().isdecimal() else None
    return int(value) if isinstance(value, int | float) and 1 <= value < _MAX_NUMBER else None


def was_hit(hits: str | None) -> bool:
    """Whether a count of hits is above zero. Tools write huge, fractional and overflowed ones."""
    try:
        return float(hits or 0) > 0
    except ValueError:
        return False


def dig(value: object, *keys: str | int) -> Any:
    """The value under these keys and indexes of a JSON document; None if it is not there."""
    for key in keys:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and isinstance(key, int) and 0 <= key < len(value):
            value = value[key]
        else:
            return None
    return value


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def records(document: object) -> list[Any]:
    """The records of a format that comes as one array, or as one object a line."""
    return document if isinstance(document, list) else [document]


def last_line(end_line: object, end_column: object) -> int | None:
    """The last line of a range whose end is exclusive: one that ends at a line's start does not touch that line."""
    line = number(end_line)
    return line - 1 if line and end_column == 1 else line


def excerpt(output: str) -> str:
    """A failure's text without colour, and with its middle left out if it is long."""
    if len(output) > MAX_TEXT:
        output = f"{output[: MAX_TEXT // 2]}\n…\n{output[-MAX_TEXT // 2 :]}"
    if "#x1B" in output:  # how pytest writes the escape character
        output = re.sub(r"#x1B\[[\d;]*m", "", output)
    return strip_colour(output).strip("\n").rstrip()


def full_name(titles: Iterable[object]) -> str:
    """The name of a test inside nested suites."""
    return " > ".join(filter(None, map(text, titles)))


def split_dotted(full: str, class_name: str | None) -> tuple[str, str]:
    """A .NET test's class and name. Dots in its arguments are no separators."""
    group = class_name or full.partition("(")[0].rpartition(".")[0]
    return group, full.removeprefix(f"{group}.") if group else full


def lint_finding(
    is_error: bool, code: object, message: object, path: object, line: object, end_line: object = None
) -> LintFinding:
    first, last = number(line), number(end_line)
    return LintFinding(
        "error" if is_error else "warning",
        text(code),
        text(message),
        text(path) or None,
        first,
        last if first and last and last > first else None,
    )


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


@dataclass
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

    def believe(self, claim: str) -> None:
        """Takes a header's word that the run failed, where no record says why."""
        if not self.run_failures and not any(case.status is Status.FAILED for case in self.cases):
            self.fail_run("", claim)

    def report(self, source: str, format: str) -> TestReport:
        cases, run_failures = tuple(self.cases), tuple(self.run_failures)
        return TestReport(source, format, self.passed, cases, run_failures, self.files, self.unfinished)


@dataclass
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
