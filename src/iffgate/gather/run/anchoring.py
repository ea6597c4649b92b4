"""Runs the base's tests, fixtures, snapshots and runner settings on the new code."""

import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import ChangedFile, Hunk, Role
from iffgate.core.facts.reports import Case
from iffgate.core.facts.runs import AnchorRuns
from iffgate.core.test_locations import TestFiles
from iffgate.ecosystems.javascript.commands import manifest
from iffgate.gather.run.executor import Attempt, Bench
from iffgate.gather.run.failures import unreached, wrong_results
from iffgate.gather.run.jobs import EVERYTHING, Job, Selection
from iffgate.gather.run.rewriting import old_lines, undone, with_old_tests
from iffgate.gather.run.selecting import concerns, depending_on, is_data, old_test_files
from iffgate.gather.run.signature_edits import Refitter
from iffgate.gather.run.worktree import State
from iffgate.util.text import quoted

_SETTINGS = {
    "python": r"\.?pytest\.(ini|toml)",
    "javascript": r"(jest|vitest)\.(config|workspace)\.\w+|\.mocharc\.\w+",
}
_SHARED_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini")
_PYTEST_SECTION = r"(?ms)^\[(?:tool[.:])?pytest\b.*?(?=^\[|\Z)"
_PACKAGE_KEYS = ("jest", "mocha")


def run_anchors(bench: Bench, job: Job, evidence: Evidence, head: Attempt) -> AnchorRuns:
    change = evidence.change
    files = [file for file in change.files if any(concerns(job, path) for path in file.paths)]
    tests = old_test_files(change, job)
    settings = [path for file in files if _is_runner_setting(file, job) for path in file.paths]
    edits = {
        file.path: text
        for file in files
        if (text := with_old_tests(file, evidence.code) or _with_old_settings(file, job)) is not None
    }
    if not (restored := (*tests, *settings, *edits)):
        return AnchorRuns()
    added = [file.path for file in files if file.role is Role.TEST and file.path not in change.base_tree.paths]
    state = State(
        *("with the base's tests", change.head_tree, bench.head.commit),
        *(change.base_tree, frozenset([*tests, *added, *settings]), edits),
    )
    selection = EVERYTHING if settings or edits else depending_on(tests, job, change)
    attempt, broken, unfit = _steady_run(bench, job, state, selection, head)
    refitted: list[Case] = []
    if unfit:
        state = _refitted_state(bench, evidence, files)
        if selection != EVERYTHING:
            selection = depending_on([*tests, *added], job, change)
        attempt, also_broken, still_unfit = _steady_run(bench, job, state, selection, head)
        broken = list({case.id: case for case in (*also_broken, *broken)}.values())
        refitted, unfit = ([] if still_unfit or also_broken or attempt.problem else unfit), still_unfit
    problem = attempt.problem or ("" if unfit or refitted else _unreported(attempt, tests, evidence))
    problems = (f"{quoted(job.name)} gave no answer with the base's tests: {problem}",) if problem else ()
    return AnchorRuns(restored, len(attempt.passed), tuple(broken), tuple(unfit), tuple(refitted), problems)


def _steady_run(
    bench: Bench, job: Job, state: State, selection: Selection, head: Attempt
) -> tuple[Attempt, list[Case], list[Case]]:
    """A run, its tests that disagree twice, and those that cannot reach the code. What fails at the head is known."""
    known = {case.id for case in head.failures}
    attempt = bench.run(job, state, selection, head.patience(job))
    broken = [case for case in wrong_results(attempt) if case.id not in known]
    if broken:
        again = bench.run(job, replace(state, label=f"{state.label}, again"), selection, head.patience(job))
        broken = [case for case in broken if case.id not in again.passed]
    return attempt, broken, [case for case in unreached(attempt) if case.id not in known]


def _unreported(attempt: Attempt, files: Sequence[str], evidence: Evidence) -> str:
    """No failure in no test is no answer, unless these files hold none that the command runs."""
    if any(report.unfinished for report in attempt.reports.tests):
        return "its report is cut off"
    if any(attempt.reports.outcomes()) or attempt.failures:
        return ""
    before = evidence.base_reports.tests
    locator = TestFiles(evidence.change.base_tree, before)
    had_tests = any(locator.file_of(test_id) in (*files, None) for report in before for test_id in report.passed)
    return "it reported none of them" if had_tests or (before and not files) else ""


def _is_runner_setting(file: ChangedFile, job: Job) -> bool:
    """Also a new file that the runner loads by itself, and so sets up the old tests anew."""
    name, language = posixpath.basename(file.path), job.tool.language if job.tool else ""
    if file.added and (name == "conftest.py" or "__mocks__/" in file.path):
        return True
    if language == "python" and name in _SHARED_SETTINGS:
        old, new = (re.findall(_PYTEST_SECTION, text) for text in (file.old_text, file.new_text))
        return "".join(old).split() != "".join(new).split()
    return language in _SETTINGS and re.fullmatch(_SETTINGS[language], name) is not None


def _with_old_settings(file: ChangedFile, job: Job) -> bytes | None:
    """The rest of `package.json` belongs to the code."""
    if file.path != job.path("package.json") or file.deleted or not job.tool or job.tool.language != "javascript":
        return None
    old, new = manifest(file.old_text), manifest(file.new_text)
    if all(old.get(key) == new.get(key) for key in _PACKAGE_KEYS):
        return None
    kept = {key: value for key, value in new.items() if key not in _PACKAGE_KEYS}
    return json.dumps(kept | {key: old[key] for key in _PACKAGE_KEYS if key in old}).encode()


def _refitted_state(bench: Bench, evidence: Evidence, files: Sequence[ChangedFile]) -> State:
    """The head's tests, less every edit that does more than follow the code. Data stays as the base had it."""
    change, code, refitter = evidence.change, evidence.code, Refitter(evidence.change, evidence.code)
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
            from_base |= {file.path} & still_needed if file.old_role is Role.TEST else set()
        elif unwanted := [hunk for hunk in _test_hunks(file, code.old_test_lines) if not refitter.follows(file, hunk)]:
            edits[file.path] = undone(file, unwanted)
    label = "with the base's values and the new names"
    return State(label, change.head_tree, bench.head.commit, change.base_tree, frozenset(from_base), edits)


def _test_hunks(file: ChangedFile, old_test_lines: Mapping[str, Sequence[range]]) -> Sequence[Hunk]:
    if file.old_role is Role.TEST:
        return file.hunks
    spans = old_test_lines.get(file.old_path or "", ())
    return [hunk for hunk in file.hunks if any(line in span for span in spans for line in old_lines(hunk))]
