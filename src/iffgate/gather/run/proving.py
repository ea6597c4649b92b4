"""Runs the change's new tests on the base's code."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Role, split_lines
from iffgate.core.facts.code import Test
from iffgate.core.facts.reports import Status
from iffgate.core.facts.runs import ProofRuns
from iffgate.core.test_locations import TestFiles
from iffgate.gather.run.changed_parts import trapped, undoings
from iffgate.gather.run.executor import Attempt, Bench
from iffgate.gather.run.failures import unreached, wrong_results
from iffgate.gather.run.jobs import Job
from iffgate.gather.run.rewriting import with_new_tests
from iffgate.gather.run.selecting import concerns, depending_on, just, new_test_files
from iffgate.gather.run.worktree import State
from iffgate.util.text import quoted

_READS_TEXT = r"getsource|__code__|read_text|\bopen\(|[rR]ead_?(File|String|to_string)|include_str|\.toString\(\)"
_EXPECTS_ANY_ERROR = r"toThrow|\bthrows?\b|\brejects\b|should_panic|catch_unwind|\brecover\(|\.Panics\("


def run_without_change(bench: Bench, job: Job, evidence: Evidence, head: Attempt) -> ProofRuns:
    state, code = _without_change(bench, evidence), evidence.code
    added = _ids_of(code.added_tests, job, bench, head)
    written = {*added, *_ids_of(code.edited_tests, job, bench, head)}
    wanted = written | {test for test in head.passed if evidence.intent.names_test(test)}
    selections = [just(wanted, job, bench.head, head.reports)] if wanted else []
    if files := new_test_files(evidence.change, job):  # a case may also lie in data, or in code that was not read
        selections.append(depending_on(files, job, evidence.change))
    idle: set[str] = set()
    for selection in dict.fromkeys(selections if job.narrows else selections[:1]):
        attempt = bench.run(job, state, selection, head.patience(job))
        if attempt.problem:
            return ProofRuns(problems=(f"{quoted(job.name)} gave no answer without the change: {attempt.problem}",))
        idle |= written & attempt.passed
        disagree = head.passed & {case.id for case in wrong_results(attempt)}
        cannot_run = _cannot_run(attempt, added, state, head) - disagree
        if disagree or cannot_run:
            proof = ProofRuns(biting=_leaves(disagree | cannot_run), idle=_leaves(idle))
            doubtful = not disagree or _may_only_look(evidence)
            return _if_called(bench, job, evidence, head, proof) if doubtful else proof
    if written and not idle:
        return ProofRuns(problems=(f"{quoted(job.name)} did not report the new tests without the change",))
    return ProofRuns(idle=_leaves(idle))


def _without_change(bench: Bench, evidence: Evidence) -> State:
    """Settings and lock files stay as the change has them, since its tests may need a new dependency."""
    change = evidence.change
    shipped = {
        path
        for file in change.files
        for path, role in ((file.old_path, file.old_role), (file.new_path, file.role))
        if path and (role in (Role.SOURCE, Role.DOCS) or (role is Role.GENERATED and not re.search("lock|sum$", path)))
    }
    edits = {
        file.old_path: text
        for file in change.files
        if file.old_path and (text := with_new_tests(file, evidence.code)) is not None
    }
    return State("without the change", change.head_tree, change.base, change.base_tree, frozenset(shipped), edits)


def _ids_of(tests: Sequence[Test], job: Job, bench: Bench, head: Attempt) -> dict[str, Test]:
    """The ids under which these tests passed at the head. Tests in two files can share a name."""
    locator = TestFiles(bench.head, head.reports.tests)
    found: dict[str, Test] = {}
    for test in (test for test in tests if concerns(job, test.path)):
        word = "" if test.display_name else re.split(r"\W|_", test.name)[0]
        ids = [test_id for test_id in head.passed if word in test_id and test.is_case(test_id)]
        own = [test_id for test_id in ids if locator.file_of(test_id) in (test.path, None)]
        found |= dict.fromkeys(own or ids, test)
    return found


def _cannot_run(attempt: Attempt, added: dict[str, Test], state: State, head: Attempt) -> set[str]:
    """New tests that need something which only the change has. An old one that follows a rename proves nothing."""
    known = {case.id for case in head.failures}
    did_not_load = any(case.id not in known for case in unreached(attempt))
    skipped = {case.id for case in attempt.cases(Status.SKIPPED)}
    return {
        test_id
        for test_id, test in added.items()
        if test_id not in attempt.passed and (did_not_load or test_id in skipped or test.path not in state.paths)
    }


def _may_only_look(evidence: Evidence) -> bool:
    """Whether a test could tell the change from the base without calling it: by a new name, or by reading its text."""
    pieces = [undoing.piece for undoing in undoings(evidence)]
    only_functions = all(piece.name for piece in pieces)  # else the test may be about a constant, or data
    return only_functions and (any(piece.added for piece in pieces) or bool(_new_tests_with(_READS_TEXT, evidence)))


def _new_tests_with(pattern: str, evidence: Evidence) -> list[Test]:
    def text(test: Test) -> str:
        return "\n".join(split_lines(evidence.change.by_path[test.path].new_text)[test.line - 1 : test.end_line])

    return [test for test in evidence.code.added_tests if re.search(pattern, text(test))]


def _if_called(bench: Bench, job: Job, evidence: Evidence, head: Attempt, proof: ProofRuns) -> ProofRuns:
    """To import a new function is enough to fail without it. A test must also fail when the function does."""
    if not (edits := trapped(evidence)):
        return proof
    state = replace(bench.head, label="with the changed functions made to fail", edits=edits)
    selection = just(proof.biting, job, bench.head, head.reports)
    attempt = bench.run(job, state, selection, head.patience(job))
    if attempt.problem:
        return replace(proof, problems=(f"{quoted(job.name)} gave no answer {state.label}: {attempt.problem}",))
    content = _new_tests_with(_EXPECTS_ANY_ERROR, evidence)  # the trap is just what they hope for
    calling = tuple(one for one in proof.biting if one not in attempt.passed or any(t.is_case(one) for t in content))
    return replace(proof, biting=calling, never_call=() if calling else proof.biting)


def _leaves(ids: Iterable[str]) -> tuple[str, ...]:
    """Go reports a test beside its subtests."""
    ids = set(ids)
    return tuple(sorted(ids - {test_id.rpartition("/")[0] for test_id in ids}))
