"""Puts a report in the repository's terms: its paths, and the head's line numbers."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from iffgate.core.facts.change import ChangedFile
from iffgate.core.facts.reports import (
    Case,
    CoverageReport,
    LintFinding,
    LintReport,
    Report,
    Reports,
    Status,
    TestReport,
    merged,
)
from iffgate.core.report_paths import Origin, Paths, normalised
from iffgate.core.test_locations import TestFiles, frames

_Placed = TypeVar("_Placed", Case, LintFinding)


def placed(report: Report, paths: Paths, origin: Origin) -> Reports:
    if isinstance(report, TestReport):
        return Reports(tests=(_tests(report, paths, origin),))
    if isinstance(report, LintReport):
        return Reports(lint=(_lint(report, paths, origin),))
    return Reports(coverage=(_coverage(report, paths, origin),))


def _tests(report: TestReport, paths: Paths, origin: Origin) -> TestReport:
    failures = [case for case in (*report.cases, *report.run_failures) if case.status is not Status.SKIPPED]
    stacks = {id(case): frames(case) for case in failures}
    named = {*report.files.values(), *(case.path for case in (*report.cases, *report.run_failures) if case.path)}
    bare = {path: re.sub(r":\d+$", "", path) for path in named}  # ExUnit writes `file="a.exs:8"`
    found = paths.place([*bare.values(), *(path for stack in stacks.values() for path, _ in stack)], origin)
    found |= {path: found[name] for path, name in bare.items() if name in found}

    # An id must not hold a checkout's path, or the same test would have another one in each job.
    renamed = {group: found[file] for group, file in report.files.items() if group == file != found.get(file, file)}
    files = {renamed.get(group, group): found[file] for group, file in report.files.items() if file in found}
    report = replace(report, files=files)
    test_files = TestFiles(paths, [report], origin)

    def stable(test_id: str) -> str:
        group, separator, name = test_id.partition("::")
        return renamed[group] + separator + name if group in renamed else test_id

    def located(case: Case) -> Case:
        if case.status is Status.SKIPPED:
            if not (case.path or case.line or renamed):
                return case
            path = found.get(case.path or "")
            return Case(stable(case.id), case.status, case.message, case.detail, path, case.line if path else None)
        stack = stacks[id(case)]
        return test_files.located(replace(case, id=stable(case.id)) if renamed else case, stack, found)

    return replace(
        report,
        passed=list(map(stable, report.passed)) if renamed else report.passed,
        cases=tuple(map(located, report.cases)),
        run_failures=tuple(map(located, report.run_failures)),
    )


def _lint(report: LintReport, paths: Paths, origin: Origin) -> LintReport:
    written = {finding.path for finding in report.findings if finding.path}
    found = paths.place(written, origin)
    found |= {path: normalised(path) for path in written - found.keys()}
    findings = (
        LintFinding(f.severity, f.code, f.message, found.get(f.path or ""), f.line, f.end_line) for f in report.findings
    )
    return replace(report, findings=tuple(findings))


def _coverage(report: CoverageReport, paths: Paths, origin: Origin) -> CoverageReport:
    roots = [normalised(root) for root in report.roots]
    readings = {name: [*(posixpath.join(root, normalised(name)) for root in roots), name] for name in report.files}
    found = paths.place((path for options in readings.values() for path in options[:-1]), origin)
    found |= paths.place(report.files, origin)
    files: dict[str, Mapping[int, bool]] = {}
    for name, lines in report.files.items():
        if path := next((found[option] for option in readings[name] if option in found), None):
            files[path] = merged(files[path], lines) if path in files else lines
    return replace(report, files=files, roots=())


def at_head(reports: Reports, to_head: Mapping[str, ChangedFile]) -> Reports:
    """Moves lines from a test merge to the head. `to_head` is their diff, by path in the merge."""

    def moved(item: _Placed) -> _Placed:
        if not (file := to_head.get(item.path or "")):
            return item
        line = file.line_at_head(item.line) if item.line and file.new_path else None
        if isinstance(item, LintFinding):
            end_line = file.line_at_head(item.end_line) if line and item.end_line else None
            only_in_merge = bool(item.line) and line is None
            return replace(item, path=file.path, line=line, end_line=end_line, only_in_merge=only_in_merge)
        return replace(item, path=file.new_path, line=line)

    def moved_lines(path: str, lines: Mapping[int, bool]) -> tuple[str, Mapping[int, bool]]:
        if not (file := to_head.get(path)):
            return path, lines
        return file.path, {new: hit for line, hit in lines.items() if (new := file.line_at_head(line))}

    return Reports(
        tuple(
            replace(r, cases=tuple(map(moved, r.cases)), run_failures=tuple(map(moved, r.run_failures)))
            for r in reports.tests
        ),
        tuple(replace(r, findings=tuple(map(moved, r.findings))) for r in reports.lint),
        tuple(replace(r, files=dict(moved_lines(*file) for file in r.files.items())) for r in reports.coverage),
        reports.gaps,
    )
