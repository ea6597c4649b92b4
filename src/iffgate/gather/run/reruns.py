"""The runs that explain the head's: its failing tests once more, and the base's where a test may be lost."""

import re
from dataclasses import replace

from iffgate.core.case_ids import family_of
from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.change import Change, ChangedFile, Role
from iffgate.core.facts.code import Test
from iffgate.core.facts.reports import Reports, Status, TestReport
from iffgate.core.roles import is_shared_setup
from iffgate.core.test_locations import TestFiles
from iffgate.gather.run.baseline import as_baseline, run_base
from iffgate.gather.run.executor import Attempt, Executor
from iffgate.gather.run.project_command import EVERYTHING, ProjectCommand, Selection
from iffgate.gather.run.selecting import (
    concerns,
    depending_on,
    ids_of,
    is_file,
    new_test_files,
    old_test_files,
    only_these,
)
from iffgate.gather.run.skips import skipped_anyway
from iffgate.gather.run.support import support_for

_NO_RUNNER_READS = (
    r"^\.github/|(^|/)(\.(editorconfig|pre-commit-config|readthedocs|prettier|markdownlint|mailmap)[^/]*"
    r"|\.?codecov\.ya?ml|CODEOWNERS|[^/]+\.md)$"
)
_VERSION = r"""(?m)(^\s*"?version"?\s*[:=]\s*"|"[\^~]|[>=~]=\s*)\d+(?:\.\d+)+"""


def with_reruns(
    executor: Executor, command: ProjectCommand, head: Attempt, evidence: Evidence
) -> tuple[Attempt, list[Attempt]]:
    """Returns the head's run with flaky tests marked, and the runs of the base that explain it."""
    wanted = _may_have_lost_tests(evidence.change, command)
    if wanted and Stage.PROOF in evidence.pending and base_can_wait(command, evidence, head):
        wanted = None
    failed = {case.id for case in head.failures}
    if failed:
        # An error in loading or setting up has no name that a runner could select.
        failing = EVERYTHING if _outside_tests(head) else only_these(failed, command, executor.head, head.reports)
        if is_isolated := command.tool is not None and command.tool.isolates_files:
            failing = replace(failing, names=())
        again = _rerun(executor, command, failing)
        if failing != EVERYTHING and (alone := again.passed & failed):
            # Such a runner hands files to its workers as they become free, so chance decides which ones meet.
            head = replace(head, passing_alone=tuple(sorted(alone)) if is_isolated else ())
            # It may pass alone because another test is what breaks it, here and at the base.
            again, wanted = _rerun(executor, command, EVERYTHING), EVERYTHING
        head = _with_flaky(head, again)
    if _outside_tests(head) or (wanted and not command.narrows):
        wanted = EVERYTHING
    base = [run_base(executor, command, wanted)] if wanted else []
    known = {test_id for attempt in base for test_id, _ in attempt.reports.outcomes()}
    unknown = {case.id for case in (*head.failures, *head.cases(Status.SKIPPED))} - known
    if unknown - failed and wanted != EVERYTHING:
        unknown.difference_update(set(skipped_anyway(head, evidence)) - failed)
    if unknown and wanted != EVERYTHING:
        base.append(run_base(executor, command, only_these(unknown, command, executor.head, head.reports)))
        known |= {test_id for test_id, _ in base[-1].reports.outcomes()}
        added = evidence.code.added_tests
        if any(not any(test.is_case(test_id) for test in added) for test_id in failed - known):
            # The runner may know a failure by a name that it cannot select. Only a whole run shows that it is new.
            base = [run_base(executor, command)]
    return head, base


def _outside_tests(attempt: Attempt) -> bool:
    in_suites = any(report.run_failures for report in attempt.reports.tests)
    return in_suites or any(is_file(case.id, attempt.reports) for case in attempt.failures)


def base_can_wait(command: ProjectCommand, evidence: Evidence, head: Attempt) -> bool:
    """Tells whether the proof runs can show that no test is lost, so that the base need not list its own."""
    if head.failures or _may_change_collection(evidence.change, command) or evidence.intent.kind == "refactor":
        return False
    return all(_written_tests(command, evidence, head).values())


def makes_cases(command: ProjectCommand, evidence: Evidence, head: Attempt) -> bool:
    """Tells whether the edited test files make cases at run time. Those may come from the source, and go with it."""
    paths, written = old_test_files(evidence.change, command), _written_tests(command, evidence, head)
    plain = {ids[0] for ids in written.values() if len(ids) == 1 and ids[0] == family_of(ids[0])}
    plain.update(*ids_of(evidence.code.added_tests, head.passed).values())  # The base has no case of a new test.
    others = (test_id for test_id, _ in head.reports.outcomes() if test_id not in plain)
    locator = TestFiles(evidence.change.head_tree, head.reports.tests)
    is_made = (locator.file_of(test_id) in (*paths, None) for test_id in others)
    return bool(paths) and (not all(map(command.holds_tests, paths)) or any(is_made))


def base_if_lost(
    executor: Executor, command: ProjectCommand, evidence: Evidence, head: Attempt, other: Attempt
) -> Reports:
    """Runs the base after all, if a proof run is not whole, or has a test that the head's run left out."""
    listed, at_head = ({test_id for test_id, _ in each.reports.outcomes()} for each in (other, head))
    written = {*evidence.code.added_tests, *evidence.code.edited_tests}
    left_alone = (ids for test, ids in _written_tests(command, evidence, head).items() if test not in written)
    is_cut_short = any(report.unfinished for report in other.reports.tests) or any(map(listed.isdisjoint, left_alone))
    lists_all = bool(listed) and not is_cut_short and not _outside_tests(other)
    all_still_run = lists_all and listed <= at_head and set(other.reports.ran()) <= set(head.reports.ran())
    wanted = _may_have_lost_tests(evidence.change, command)
    if all_still_run or not wanted or not base_can_wait(command, evidence, head):
        return Reports()
    base = as_baseline(command, run_base(executor, command, wanted))
    return Reports() if any(report in evidence.base_reports.tests for report in base.tests) else base


def _written_tests(command: ProjectCommand, evidence: Evidence, head: Attempt) -> dict[Test, list[str]]:
    paths, ids = old_test_files(evidence.change, command), {test_id for test_id, _ in head.reports.outcomes()}
    return ids_of((test for test in evidence.code.tests_at_head if test.path in paths), ids)


def _may_change_collection(change: Change, command: ProjectCommand) -> bool:
    files = (file for file in change.files if any(concerns(command, path) for path in file.paths))
    holds_tests = support_for(command.ecosystem).may_hold_tests
    return any(_may_steer_runner(file) or holds_tests(file) for file in files)


def _may_steer_runner(file: ChangedFile) -> bool:
    """Any settings may, other than those of editors and services. The base runs with the head's packages anyway."""
    if Role.CONFIG not in (file.role, file.old_role) or all(re.search(_NO_RUNNER_READS, path) for path in file.paths):
        return False
    old, new = (re.sub(_VERSION, r"\1", text) for text in (file.old_text, file.new_text))
    return file.old_path != file.new_path or old != new or not old


def _may_have_lost_tests(change: Change, command: ProjectCommand) -> Selection | None:
    """Returns the base's tests that the change could have taken out of the run without a record."""
    if _may_change_collection(change, command):
        return EVERYTHING
    paths = [*old_test_files(change, command), *filter(is_shared_setup, new_test_files(change, command))]
    return depending_on(paths, command, change) if paths else None


def _rerun(executor: Executor, command: ProjectCommand, selection: Selection) -> Attempt:
    """Runs in a fresh tree: a test that passes only on what its first run wrote is not flaky."""
    return executor.run(command, replace(executor.head, label="again"), selection)


def _with_flaky(first: Attempt, again: Attempt) -> Attempt:
    def marked(report: TestReport) -> TestReport:
        cases = (
            replace(case, status=Status.FLAKY) if case.status is Status.FAILED and case.id in again.passed else case
            for case in report.cases
        )
        return replace(report, cases=tuple(cases))

    settled = replace(first, reports=replace(first.reports, tests=tuple(map(marked, first.reports.tests))))
    if settled.failures:
        return settled
    # Every failure was flaky. The second run's status counts, unless other flaky tests spoiled it.
    return replace(settled, exit_code=0 if again.failures else again.exit_code)
