"""Tests that the change adds or edits, and that the reports show as skipped."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from iffgate.core.case_ids import CaseIds, title_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Role, split_lines
from iffgate.core.facts.code import Test, TestChange
from iffgate.core.facts.reports import Case, Status
from iffgate.core.test_locations import TestFiles
from iffgate.core.verdict import Finding, Verdict
from iffgate.judge.criteria._covered_lines import written_code
from iffgate.judge.criteria.tests import rules
from iffgate.util.records import record
from iffgate.util.text import printable, quoted


@record
class _Skipped:
    """A test that the change wrote, and that ran in no job."""

    title: str
    path: str
    line: int
    reason: str
    """What the report says."""
    is_added: bool
    used_to_run: bool = False


def skipped_findings(evidence: Evidence) -> list[Finding]:
    """Returns a finding for each added or edited test that was skipped in every report that lists it."""
    cases = {
        case.id: case for report in evidence.reports.tests for case in report.cases if case.status is Status.SKIPPED
    }
    if not cases:
        return []
    run = _TestRun(evidence, cases)
    changes = [change for change in evidence.code.tests if change.new and (change.added or change.edited)]
    not_run = [change for change in changes if not run.ran(change.test)]
    skipped = [*filter(None, map(run.skipped, not_run)), *run.skipped_in_unread_files()]
    if not skipped:
        return []
    others_ran = len(not_run) < len(changes) or run.ran_in_unread_files()
    changes_source = any(written_code(file, evidence) for file in evidence.change.files)
    return [_finding(test, not others_ran and (changes_source or test.is_added)) for test in skipped]


def _finding(test: _Skipped, is_only_evidence: bool) -> Finding:
    observed = f"{quoted(test.title)} was skipped" + (f" ({quoted(test.reason, 80)})" if test.reason else "")
    if test.used_to_run:
        observed += ", and used to run"
    elif is_only_evidence:
        observed += ", and no other added or edited test ran"
    verdict = Verdict.MAYBE if test.used_to_run or is_only_evidence else Verdict.YES
    return rules.SKIPPED.finding(
        observed, "the test runs", test.path, test.line, subject=printable(test.title), verdict=verdict
    )


class _TestRun:
    """Looks the change's tests up in the reports."""

    def __init__(self, evidence: Evidence, skipped: dict[str, Case]) -> None:
        self._evidence, self._cases = evidence, skipped
        self._skipped, self._ran = CaseIds(skipped), CaseIds(evidence.reports.ran())
        self._files = TestFiles(evidence.change.head_tree, evidence.reports.tests)

    def ran(self, test: Test) -> bool:
        return any(self._in_file(self._ran.of(test), test.path))

    def skipped(self, change: TestChange) -> _Skipped | None:
        test = change.test
        test_id = next(self._in_file(self._skipped.of(test), test.path), None)
        case = self._cases[test_id] if test_id else self._skip_of_whole_file(test.path)
        if case is None:
            return None
        return _Skipped(test.title, test.path, test.line, case.message, change.added, self._used_to_run(change))

    def skipped_in_unread_files(self) -> Iterator[_Skipped]:
        """With no grammar, a test counts as written by the change if an added line has its name."""
        for test_id, case in self._cases.items():
            if (place := self._added_line_naming(test_id)) and test_id not in self._ran.holding(test_id):
                yield _Skipped(title_of(test_id), *place, case.message, is_added=True)

    def ran_in_unread_files(self) -> bool:
        return bool(self._unread_lines) and any(map(self._added_line_naming, self._evidence.reports.ran()))

    def _in_file(self, ids: Iterator[str], path: str) -> Iterator[str]:
        """Tests in two files can share a name."""
        return (test_id for test_id in ids if self._files.file_of(test_id) in (path, None))

    def _skip_of_whole_file(self, path: str) -> Case | None:
        """A runner that skips a file while loading it lists the file, and none of its tests."""
        module = "." + path.rpartition(".")[0].replace("/", ".")
        names = ((case, title_of(case.id)) for case in self._cases.values())
        return next((case for case, name in names if name == path or module.endswith(f".{name}")), None)

    def _used_to_run(self, change: TestChange) -> bool:
        if change.old is None:
            return False
        if self._evidence.base_reports.tests:
            return any(self._ran_at_base.of(change.old))
        return not change.old.body.skips and bool(change.test.body.skips)

    @cached_property
    def _ran_at_base(self) -> CaseIds:
        return CaseIds(self._evidence.base_reports.ran())

    def _added_line_naming(self, test_id: str) -> tuple[str, int] | None:
        title = title_of(test_id)
        places = ((path, number) for path, number, line in self._unread_lines if title in line and _names(line, title))
        return next(places, None)

    @cached_property
    def _unread_lines(self) -> Sequence[tuple[str, int, str]]:
        files = (self._evidence.change.by_path[each.path] for each in self._evidence.code.not_inspected)
        return [
            (file.path, number, line)
            for file in files
            if file.role is Role.TEST
            for number, line in enumerate(split_lines(file.new_text), 1)
            if number in file.added_lines
        ]


def _names(line: str, title: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(title)}(?!\w)", line) is not None
