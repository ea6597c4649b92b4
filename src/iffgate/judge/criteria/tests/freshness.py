"""A report that lacks a test which the change adds is not a report of this change.

Many tests are rightly absent: another job runs them, a mark deselects them, or their name is made at run time.
So a test is missed only where its name is plain and the reports cover the suite that it belongs to.
"""

import posixpath
import re
from functools import cached_property
from pathlib import PurePosixPath

from iffgate.core import ecosystems
from iffgate.core.case_ids import CaseIds, family_of, title_of
from iffgate.core.conventions import TestNaming, compiled, matches
from iffgate.core.ecosystems import conventions_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Role, split_lines
from iffgate.core.facts.code import Test
from iffgate.core.test_locations import TestFiles
from iffgate.core.verdict import Finding
from iffgate.judge.criteria.tests import rules
from iffgate.util.text import printable, quoted, some

_PART_OF_A_HEADING = ("@", "#[", "[", ")", "]")
_IN_A_BRANCH_OR_LOOP = r"^\s*(if|else|for)\b.*[:{]$"


def unreported_tests(reported: "ReportedTests") -> list[Finding]:
    """Returns a finding for each file whose added tests the reports should list, and do not."""
    return [
        rules.NEW_TEST_NOT_RUN.finding(
            f"the change adds {some([quoted(test.title) for test in tests])}, which no report lists",
            "a report of this change, with its new tests",
            path,
            tests[0].line,
            subject=printable(", ".join(test.title for test in tests)),
        )
        for path, tests in reported.overlooked.items()
    ]


class ReportedTests:
    """Answers what the test reports of a change hold."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._added = set(evidence.code.added_tests)

    @cached_property
    def _ids(self) -> CaseIds:
        return CaseIds(test_id for test_id, _ in self._evidence.reports.outcomes())

    @cached_property
    def overlooked(self) -> dict[str, list[Test]]:
        """The added tests, by file, that belong to a suite which ran, and that no report lists."""
        evidence = self._evidence
        if not evidence.reports.tests or any(gap.kind == "tests" for gap in evidence.reports.gaps):
            return {}
        by_file: dict[str, list[Test]] = {}
        for test in evidence.code.added_tests:
            if not self.lists(test) and _is_plain(test, evidence):
                by_file.setdefault(test.path, []).append(test)
        return {path: tests for path, tests in by_file.items() if self.covers(path)}

    def has_file(self, path: str) -> bool:
        """Tells whether the reports hold a test of this file. Many name no file, or the one that a build made of it."""
        if path in self.files or any(self.lists(t) for t in self._evidence.code.tests_at_head if t.path == path):
            return True
        text, pattern = self._evidence.change.head_tree.text(path) or "", conventions_of(path).literal_title
        if pattern:
            ids = (
                test_id for found in compiled(pattern).finditer(text) for test_id in self._ids.holding(found["title"])
            )
            return any(
                ecosystems.family_of(self._locator.file_of(each) or path) == ecosystems.family_of(path) for each in ids
            )
        return not self._names.isdisjoint(re.findall(r"(\w+) ?\(", text))

    @cached_property
    def _names(self) -> set[str]:
        """The names of the reported tests whose file is not known."""
        ids = (test_id for test_id, _ in self._evidence.reports.outcomes())
        return {title_of(test_id) for test_id in ids if not self._locator.file_of(test_id)}

    def lists(self, test: Test) -> bool:
        # The usual form first: many files may have a test of this name.
        usual = f"{test.groups[-1] if test.groups else PurePosixPath(test.path).stem}::{test.name}"
        if any(map(test.is_case, self._ids.holding(usual))) or any(self._ids.of(test)):
            return True
        # A method runs under the name of each class that inherits it.
        may_be_inherited = test.groups and not re.search(r"(?<!Base)Tests?$|^Test(?!Base)", test.groups[-1])
        is_method = conventions_of(test.path).test_naming is not TestNaming.TITLES
        return bool(may_be_inherited and is_method and any(self._ids.holding(f"::{test.name}")))

    def covers(self, path: str) -> bool:
        """Whether this file belongs to a suite that ran."""
        tests = [test for test in self._evidence.code.tests_at_head if test.path == path]
        if any(map(self.lists, tests)):
            return True
        if not self._added.issuperset(tests) or matches(conventions_of(path).separately_run_files, path):
            return False
        folder = posixpath.dirname(path)
        alike = [ran for ran in self.files if _suite_ending(ran) == _suite_ending(path)]
        if any(posixpath.dirname(ran) == folder for ran in alike) or self._lists_a_neighbour(path):
            return True
        # A new folder beside or below the suite's own, with no new job to run it.
        is_new = not any(old.startswith(folder + "/") for old in self._evidence.change.base_tree.paths)
        ci_changed = any(file.role in (Role.CI, Role.CONFIG) for file in self._evidence.change.files)
        return is_new and not ci_changed and any(ran.partition("/")[0] == path.partition("/")[0] for ran in alike)

    def _lists_a_neighbour(self, path: str) -> bool:
        """For reports that name no files: tells whether an id ends with a title from a file in the same folder."""
        pattern = conventions_of(path).literal_title
        if not pattern:
            return False
        tree, folder, ending = self._evidence.change.base_tree, posixpath.dirname(path), _suite_ending(path)
        in_folder = (old for old in tree.paths if old.startswith(folder) and posixpath.dirname(old) == folder)
        neighbours = sorted(old for old in in_folder if _suite_ending(old) == ending)
        found = (compiled(pattern).search(tree.text(old) or "") for old in neighbours[:3])
        titles = [each["title"] for each in found if each and len(each["title"]) >= 5]
        return any(test_id.endswith(title) for title in titles for test_id in self._ids.holding(title))

    @cached_property
    def files(self) -> set[str]:
        families = {family_of(test_id) for test_id, _ in self._evidence.reports.outcomes()}
        return set(filter(None, map(self._locator.file_of, families)))

    @cached_property
    def _locator(self) -> TestFiles:
        return TestFiles(self._evidence.change.head_tree, self._evidence.reports.tests)


def _suite_ending(path: str) -> str:
    """What tells suites in one folder apart: `a.test.ts` from `a.e2e.ts`, and `ATest.java` from `AIT.java`."""
    found = re.search(r"(IT|[._-](e2e|integration|int)(_test)?)?\..*", posixpath.basename(path))
    return found[0] if found else ""


def _is_plain(test: Test, evidence: Evidence) -> bool:
    """Whether every run of its file would list the test, under the name that it has in the code."""
    lines = split_lines(evidence.change.by_path[test.path].new_text)
    conventions = conventions_of(test.path)
    if conventions.test_naming is TestNaming.SUBTESTS and test.groups:
        return False
    if conventions.reported_names and not matches(conventions.reported_names, test.name):
        return False
    if conventions.literal_title:
        heading = "\n".join(lines[test.line - 1 : test.line + 1])
        if all(found["title"] != test.name for found in compiled(conventions.literal_title).finditer(heading)):
            return False
    file_marks = [line for line in lines if line.startswith(conventions.file_marks)]
    return not any(
        matches(conventions.may_be_left_out, line) or matches(_IN_A_BRANCH_OR_LOOP, line)
        for line in (*file_marks, *_headings(lines, test))
    )


def _headings(lines: list[str], test: Test) -> list[str]:
    """Returns the test's own heading and those of the blocks around it, each with the marks above it."""
    start = next((n for n in range(test.line - 1, test.end_line) if test.name in lines[n]), test.line - 1)
    found = []
    depth, in_heading = _indent(lines[start]) + 1, True
    for line in reversed(lines[: start + 1]):
        if line.strip() == "{":  # on a line of its own, it stands below the heading
            continue
        if line.strip() and _indent(line) < depth:
            depth, in_heading = _indent(line), True
        elif not line.strip() or (_indent(line) == depth and not line.lstrip().startswith(_PART_OF_A_HEADING)):
            in_heading = False
        if in_heading and _indent(line) == depth:
            found.append(line)
    return found


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
