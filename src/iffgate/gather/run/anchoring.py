"""Runs the base's tests, fixtures, snapshots and runner settings on the new code."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from iffgate.core.case_ids import title_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import ChangedFile, Hunk, Role
from iffgate.core.facts.reports import Case, Reports
from iffgate.core.facts.runs import AnchorRuns
from iffgate.core.policy import Level
from iffgate.core.roles import is_shared_setup
from iffgate.core.test_locations import TestFiles
from iffgate.gather.run.added_tests import may_alter_shared_state, only_gains_tests
from iffgate.gather.run.baseline import run_base
from iffgate.gather.run.executor import Attempt, Executor
from iffgate.gather.run.failures import is_whole, unreached, wrong_results
from iffgate.gather.run.mirrored_edits import mirroring_hunks
from iffgate.gather.run.project_command import EVERYTHING, ProjectCommand, Selection
from iffgate.gather.run.reruns import base_if_lost
from iffgate.gather.run.rewriting import undone, with_old_tests
from iffgate.gather.run.selecting import concerns, depending_on, is_data, old_test_files
from iffgate.gather.run.signature_edits import SignatureEdits
from iffgate.gather.run.support import support_for
from iffgate.gather.run.worktree import State
from iffgate.judge.criteria.anchors import BROKEN
from iffgate.util.text import quoted

_TIME_LIMIT_FACTOR = 5  # The change may have removed a slow test, so the head's time says less here.
_RUNS_TO_CONFIRM = 2  # One on the base, and one more on the new code.


def run_anchors(
    executor: Executor, command: ProjectCommand, evidence: Evidence, head: Attempt
) -> tuple[AnchorRuns, Reports]:
    """Returns what the base's tests show, and the base's own report if a test may be lost."""
    change, support = evidence.change, support_for(command.ecosystem)
    files = [file for file in change.files if any(concerns(command, path) for path in file.paths)]
    tests = old_test_files(change, command)
    settings = [path for file in files if _sets_up_other_tests(file, command, evidence) for path in file.paths]
    edits = {
        file.path: text
        for file in files
        if (text := with_old_tests(file, evidence.code) or support.with_old_settings(file, command)) is not None
    }
    restored = tuple(dict.fromkeys((*tests, *settings, *edits)))
    if not restored or (not settings and not edits and only_gains_tests(command, evidence, head)):
        return AnchorRuns(), Reports()
    added = [file.path for file in files if file.role is Role.TEST and file.path not in change.base_tree.paths]
    from_base = frozenset([*tests, *added, *settings])
    state = replace(
        executor.head, label="with the base's tests", other=change.base_tree, from_other=from_base, edits=edits
    )
    selection = EVERYTHING if settings or edits else depending_on(tests, command, change)
    attempt, broken, unfit = _steady_run(executor, command, evidence, state, selection, head)
    base = base_if_lost(executor, command, evidence, head, attempt)
    evidence = replace(evidence, base_reports=evidence.base_reports + base)
    mirrored = _pass_once_mirrored(executor, command, evidence, state, selection, head) if broken or unfit else set()
    runs = AnchorRuns(
        restored,
        len(attempt.passed),
        broken=tuple(case for case in broken if case.id not in mirrored),
        unfit=tuple(case for case in unfit if case.id not in mirrored),
        adapted=tuple(case for case in (*broken, *unfit) if case.id in mirrored),
    )
    if runs.unfit:
        selection = selection if selection == EVERYTHING else depending_on([*tests, *added], command, change)
        state = _with_new_names(executor, evidence, files)
        attempt, broken, unfit = _steady_run(executor, command, evidence, state, selection, head)
        runs = _after_new_names(runs, attempt, broken, unfit)
    problem = attempt.problem or ("" if runs.unfit or runs.refitted else _unreported(attempt, command, tests, evidence))
    problems = (f"{quoted(command.name)} gave no answer with the base's tests: {problem}",) if problem else ()
    return replace(runs, problems=problems), base


def _after_new_names(first: AnchorRuns, attempt: Attempt, broken: list[Case], unfit: list[Case]) -> AnchorRuns:
    """Adds the run with the new names. The first had the base's tests just as they are, so its errors are shown."""
    adapted, errors = {case.id for case in first.adapted}, {case.id: case for case in first.unfit}
    broken, unfit = ([case for case in cases if case.id not in adapted] for cases in (broken, unfit))
    return replace(
        first,
        held=len(attempt.passed),
        broken=tuple({case.id: case for case in (*broken, *first.broken)}.values()),
        unfit=tuple(errors.get(case.id, case) for case in unfit),
        refitted=() if broken or unfit or attempt.problem else first.unfit,
    )


def _pass_once_mirrored(
    executor: Executor, command: ProjectCommand, evidence: Evidence, state: State, selection: Selection, head: Attempt
) -> set[str]:
    """Returns the old tests that, with only the edits that mirror the source, pass on the new code and not the old."""
    edits = {
        file.path: undone(file, set(file.hunks) - set(kept))
        for file in evidence.change.files
        if file.old_path == file.new_path and file.path in state.from_other and not is_data(file.path)
        if (kept := mirroring_hunks(file, evidence))
    }
    if not edits:
        return set()
    on_new = replace(state, label="with the base's values and the new mocks or lists", edits={**state.edits, **edits})
    on_old = replace(executor.base, label="on the base, with the new mocks or lists", edits=edits)
    passed = executor.run(command, on_new, selection, head.time_limit(command)).passed
    return {case.id for case in executor.run(command, on_old, selection, head.time_limit(command)).failures} & passed


def _steady_run(
    executor: Executor, command: ProjectCommand, evidence: Evidence, state: State, selection: Selection, head: Attempt
) -> tuple[Attempt, list[Case], list[Case]]:
    """Returns a run, and its new failures: the tests that find another result, and those that cannot reach the code."""
    known = {case.id for case in head.failures}
    seconds = min(command.seconds, _TIME_LIMIT_FACTOR * head.time_limit(command))
    attempt = executor.run(command, state, selection, seconds)
    broken = [case for case in wrong_results(attempt) if case.id not in known]
    if not all(case.id in head.passed and _is_expected_to_fail(case, evidence) for case in broken):
        # A test may fail alone because it needs what an earlier one leaves behind. The whole suite shows that.
        is_cheaper = selection != EVERYTHING and _RUNS_TO_CONFIRM * attempt.seconds < head.seconds
        if not (is_cheaper and _run_alone_on_base(executor, command, evidence, selection, broken, head)):
            selection = EVERYTHING
        again = executor.run(command, replace(state, label=f"{state.label}, again"), selection, seconds)
        # A selection can also reach a test that the command itself leaves out.
        failed = {case.id for case in again.failures}
        broken = [case for case in broken if case.id in failed or not (is_whole(again) or case.id in again.passed)]
    return attempt, broken, [case for case in unreached(attempt) if case.id not in known]


def _run_alone_on_base(
    executor: Executor,
    command: ProjectCommand,
    evidence: Evidence,
    selection: Selection,
    broken: Sequence[Case],
    head: Attempt,
) -> bool:
    """Tells whether these tests belong to the suite and need no others. A NO always gets the whole suite."""
    ids = {case.id for case in broken}
    in_suite = bool(command.tool and command.tool.plug_in) or ids <= head.passed
    if not in_suite or any(_would_be_no(case, evidence) for case in broken):
        return False
    return ids <= run_base(executor, command, selection).passed


def _would_be_no(case: Case, evidence: Evidence) -> bool:
    intent, policy = evidence.intent, evidence.policy
    levels = (policy.level(BROKEN.id, case.path), policy.agents.rules.get(BROKEN.id))
    return intent.promises_same_behaviour or intent.names_test(case.id) or Level.BLOCK in levels


def _is_expected_to_fail(case: Case, evidence: Evidence) -> bool:
    """Tells whether the change rewrote what the test checks. A second run would say the same, but a NO needs one."""
    if _would_be_no(case, evidence):
        return False
    rewritten = (each.old for each in evidence.code.tests if each.old and (each.checks or each.rows))
    # A class that inherits a test reports it under its own name.
    is_rewritten = any(test.is_case(case.id) or (test.groups and test.name == title_of(case.id)) for test in rewritten)
    return bool(evidence.changed_sources) and is_rewritten


def _unreported(attempt: Attempt, command: ProjectCommand, files: Sequence[str], evidence: Evidence) -> str:
    """Says why a run without failures is no answer. These files may rightly hold no test that the command runs."""
    if any(report.unfinished for report in attempt.reports.tests):
        return "its report is cut off"
    if any(attempt.reports.outcomes()) or attempt.failures:
        return ""
    before = [report for report in evidence.base_reports.tests if report.source == command.name]
    locator = TestFiles(evidence.change.base_tree, before)
    had_tests = any(locator.file_of(test_id) in (*files, None) for report in before for test_id in report.passed)
    return "it reported none of them" if had_tests or (before and not files) else ""


def _sets_up_other_tests(file: ChangedFile, command: ProjectCommand, evidence: Evidence) -> bool:
    """The runner's settings do, as does a new file that it loads by itself, and a test that alters shared state."""
    if (file.added and is_shared_setup(file.path)) or support_for(command.ecosystem).is_runner_setting(file):
        return True
    shares_process = not (command.tool and command.tool.isolates_files)
    is_test_code = file.role is Role.TEST and not is_data(file.path) and bool(evidence.changed_sources)
    return shares_process and is_test_code and may_alter_shared_state(file, evidence.code)


def _with_new_names(executor: Executor, evidence: Evidence, files: Sequence[ChangedFile]) -> State:
    """Returns the head with its tests, less every edit that does more than follow a new name or signature."""
    change, code, edits_of_tests = evidence.change, evidence.code, SignatureEdits(evidence.change, evidence.code)
    lost = (
        fate
        for fate in code.tests
        if (fate.removed and not fate.subject_removed) or (fate.new and fate.checks + fate.rows)
    )
    still_needed = {fate.old.path for fate in lost if fate.old}
    from_base: set[str] = set()
    edits: dict[str, bytes] = {}
    for file in (file for file in files if file.old_path):
        if file.old_role is Role.TEST and (is_data(file.path) or file.path.endswith(".snap")):
            from_base.add(file.old_path or "")
        elif file.deleted:
            if file.old_role is Role.TEST and file.path in still_needed:
                from_base.add(file.path)
        elif unwanted := [
            hunk for hunk in _test_hunks(file, code.old_test_lines) if not edits_of_tests.follows(file, hunk)
        ]:
            edits[file.path] = undone(file, unwanted)
    label = "with the base's values and the new names"
    return State(label, change.head_tree, executor.head.commit, change.base_tree, frozenset(from_base), edits)


def _test_hunks(file: ChangedFile, old_test_lines: Mapping[str, Sequence[range]]) -> Sequence[Hunk]:
    if file.old_role is Role.TEST:
        return file.hunks
    spans = old_test_lines.get(file.old_path or "", ())
    return [hunk for hunk in file.hunks if any(line in span for span in spans for line in hunk.old_lines)]
