"""Runs the change's new tests on the base's code."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath

from iffgate.core.case_ids import family_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Role, split_lines
from iffgate.core.facts.code import Test
from iffgate.core.facts.reports import Case, Reports, Status
from iffgate.core.facts.runs import ProofRuns
from iffgate.core.roles import is_lock_file
from iffgate.core.test_locations import TestFiles
from iffgate.gather.run.added_tests import writes_only
from iffgate.gather.run.changed_parts import changed_parts, changed_source, trapped
from iffgate.gather.run.executor import Attempt, Executor
from iffgate.gather.run.failures import error_of, first_error, unreached, wrong_results
from iffgate.gather.run.project_command import EVERYTHING, ProjectCommand, Selection
from iffgate.gather.run.reruns import base_can_wait, base_if_lost, makes_cases
from iffgate.gather.run.rewriting import with_new_tests
from iffgate.gather.run.selecting import concerns, depending_on, ids_of, new_test_files, only_these
from iffgate.gather.run.signature_edits import words_in
from iffgate.gather.run.support import any_pattern
from iffgate.gather.run.worktree import State
from iffgate.util.text import quoted


def run_without_change(
    executor: Executor, command: ProjectCommand, evidence: Evidence, head: Attempt
) -> tuple[ProofRuns, Reports]:
    """Returns what the new tests show, and the base's own report if a test may have gone with the source."""
    state = _without_change(evidence)

    @cache
    def run(selection: Selection) -> Attempt:
        return executor.run(command, state, selection, head.time_limit(command))

    lists_cases = base_can_wait(command, evidence, head) and makes_cases(command, evidence, head)
    selections = _selections(executor, command, evidence, head, lists_cases)
    proof = _proof(executor, command, evidence, head, state, run, selections)
    if not lists_cases:
        return proof, Reports()
    listed = run(selections[0]) if new_test_files(evidence.change, command) else Attempt(None)
    return proof, base_if_lost(executor, command, evidence, head, listed)


def _selections(
    executor: Executor, command: ProjectCommand, evidence: Evidence, head: Attempt, lists_cases: bool
) -> list[Selection]:
    """Returns what to run until a test fails. With `lists_cases`, the first reports every case of the edited files."""
    written = _ids_of((*evidence.code.added_tests, *evidence.code.edited_tests), command, executor, head)
    wanted = {*written, *filter(evidence.intent.names_test, head.passed)}
    by_name = only_these(wanted, command, executor.head, head.reports)
    if command.tool and command.tool.isolates_files:  # A whole file spares the run to compare.
        by_name = replace(by_name, names=())
    if not (files := new_test_files(evidence.change, command)):
        return [by_name] if wanted else []
    # A case may also lie in data, or in code that was not read.
    in_files = depending_on(files, command, evidence.change)
    if not wanted or not command.narrows:
        return [in_files]
    if lists_cases:
        if wanted != written.keys():
            return [in_files, by_name]
        if not (command.tool and command.tool.plug_in and by_name.names):
            return [in_files]
        by_name = replace(in_files, names=by_name.names, lists_others=True)
    is_enough = writes_only(set(written.values()), files, evidence)
    return [by_name] if is_enough else [by_name, in_files]


def _proof(
    executor: Executor,
    command: ProjectCommand,
    evidence: Evidence,
    head: Attempt,
    state: State,
    run: Callable[[Selection], Attempt],
    selections: Sequence[Selection],
) -> ProofRuns:
    added = _ids_of(evidence.code.added_tests, command, executor, head)
    written = {*added, *_ids_of(evidence.code.edited_tests, command, executor, head)}
    idle: set[str] = set()
    error, seconds = "", head.time_limit(command)
    for selection in dict.fromkeys(selections):
        attempt = run(selection)
        may_hang = attempt.timed_out and bool(written) and selection == selections[0]
        if may_hang and _pass_with_change(executor, command, selection, head, seconds / 2, added):
            return ProofRuns(biting=_leaves(written), hanging=_leaves(written))
        is_alone = _leaves_out_neighbours(command, selection)
        is_in_doubt = is_alone and _may_need_neighbours(attempt, evidence, head, added)
        if is_in_doubt and not _pass_with_change(executor, command, selection, head, seconds, added):
            attempt = run(EVERYTHING)  # They need what another test leaves behind.
        if attempt.problem:
            return ProofRuns(problems=(f"{quoted(command.name)} gave no answer without the change: {attempt.problem}",))
        idle |= written & attempt.passed
        disagree = head.passed & {case.id for case in wrong_results(attempt)}
        cannot_run = _cannot_run(attempt, added, state, head) - disagree
        if disagree or cannot_run:
            proof = ProofRuns(
                biting=_leaves(disagree | cannot_run), idle=_leaves(idle), wrong_without=_leaves(disagree)
            )
            at_a_call = any_pattern(lambda support: support.missing_call)
            calls = {case.id for case in _missing_the_change(attempt, evidence) if re.search(at_a_call, error_of(case))}
            doubtful = not calls.issuperset(proof.biting) and (not disagree or _may_only_look(evidence))
            return _if_called(executor, command, evidence, head, proof) if doubtful else proof
        error = error or next(map(error_of, unreached(attempt)), "")
    if written and not idle and not error:
        cause = _why_not_run(attempt, written)
        return ProofRuns(problems=(f"without the change, {quoted(command.name)} {cause}",))
    if written and not idle:
        # Only edited tests are left. They use a new name, which shows that the name is new and nothing more.
        return ProofRuns(cannot_load=_leaves(written), load_errors=(error,))
    return ProofRuns(idle=_leaves(idle))


def _why_not_run(attempt: Attempt, written: set[str]) -> str:
    """Says why a run has no result for the new tests."""
    if case := next((case for case in attempt.cases(Status.SKIPPED) if case.id in written), None):
        return f"skipped {quoted(case.id, 80)}" + (f" ({quoted(case.message)})" if case.message.strip() else "")
    if unfinished := next(filter(None, (report.unfinished for report in attempt.reports.tests)), ""):
        return f"stopped before the new tests: {unfinished}"
    if attempt.passed or attempt.failures:
        return f"ran other tests, but none named {quoted(min(written))}"
    said = first_error(attempt.output) or attempt.output.strip().rpartition("\n")[2]
    return f"reported no test and exited with status {attempt.exit_code}" + (f" ({quoted(said)})" if said else "")


def _leaves_out_neighbours(command: ProjectCommand, selection: Selection) -> bool:
    """Tells whether the selected tests run without others that share their process in the whole suite."""
    if selection == EVERYTHING or not command.tool or (command.tool.isolates_files and not selection.names):
        return False
    return command.tool.plug_in or command.shell_line("", selection) != command.shell_line("", measuring=False)


def _may_need_neighbours(attempt: Attempt, evidence: Evidence, head: Attempt, added: Iterable[str]) -> bool:
    """Tells whether a new test was skipped, or one failed for another reason than a missing name of the change."""
    known = {case.id for case in head.failures}
    unexplained = set(unreached(attempt)).difference(_missing_the_change(attempt, evidence))
    # A table runs alone if another of its rows passes. Subtests are no rows: each has code of its own.
    sound = {family_of(test_id) for test_id in attempt.passed if test_id.endswith("]")}
    failed = (case.id for case in (*wrong_results(attempt), *unexplained) if family_of(case.id) not in sound)
    return not known.issuperset(failed) or not _skipped(attempt).isdisjoint(added)


def _missing_the_change(attempt: Attempt, evidence: Evidence) -> list[Case]:
    """Returns the failures whose error names a file, a symbol or a parameter that the change adds."""
    sources = evidence.changed_sources
    names = {PurePosixPath(file.path).stem for file in sources if file.added}
    names.update(symbol.name for symbol in evidence.code.added_symbols)
    new_words = {word for file in sources for word in words_in(file.new_text) - words_in(file.old_text)}
    return [
        case
        for case in unreached(attempt)
        if names & words_in(error_of(case)) or new_words.intersection(re.findall(r"['`]:?(\w+)'", error_of(case)))
    ]


def _pass_with_change(
    executor: Executor,
    command: ProjectCommand,
    selection: Selection,
    head: Attempt,
    seconds: float,
    added: Iterable[str],
) -> bool:
    """Tells whether the same selection passes in time on the head. If not, its result on the base shows nothing."""
    attempt = executor.run(command, replace(executor.head, label="with the change, to compare"), selection, seconds)
    has_no_new_failure = {case.id for case in attempt.failures} <= {case.id for case in head.failures}
    return bool(attempt.passed) and has_no_new_failure and _skipped(attempt).isdisjoint(added)


def _skipped(attempt: Attempt) -> set[str]:
    return {case.id for case in attempt.cases(Status.SKIPPED)}


def _without_change(evidence: Evidence) -> State:
    """Settings and lock files stay as the change has them, since its tests may need a new dependency."""
    change = evidence.change
    shipped = {
        path
        for file in change.files
        for path, role in ((file.old_path, file.old_role), (file.new_path, file.role))
        if path and (role in (Role.SOURCE, Role.DOCS) or (role is Role.GENERATED and not is_lock_file(path)))
    }
    edits = {
        file.old_path: text
        for file in change.files
        if file.old_path and (text := with_new_tests(file, evidence.code)) is not None
    }
    return State("without the change", change.head_tree, change.base, change.base_tree, frozenset(shipped), edits)


def _ids_of(tests: Sequence[Test], command: ProjectCommand, executor: Executor, head: Attempt) -> dict[str, Test]:
    """Returns the ids under which these tests passed at the head. Tests in two files can share a name."""
    locator = TestFiles(executor.head, head.reports.tests)
    found: dict[str, Test] = {}
    for test, ids in ids_of((test for test in tests if concerns(command, test.path)), head.passed).items():
        own = [test_id for test_id in ids if locator.file_of(test_id) in (test.path, None)]
        found |= dict.fromkeys(own or ids, test)
    return found


def _cannot_run(attempt: Attempt, added: dict[str, Test], state: State, head: Attempt) -> set[str]:
    """Returns the new tests that need what only the change has. An old one that follows a rename proves nothing."""
    known = {case.id for case in head.failures}
    did_not_load = any(case.id not in known for case in unreached(attempt))
    skipped = _skipped(attempt)
    return {
        test_id
        for test_id, test in added.items()
        if test_id not in attempt.passed and (did_not_load or test_id in skipped or test.path not in state.paths)
    }


def _may_only_look(evidence: Evidence) -> bool:
    """Tells whether a test could notice the change without calling it: by a new name, or by reading its text."""
    pieces = [part.piece for part in changed_parts(evidence, changed_source(evidence))]
    if not all(piece.name for piece in pieces):  # The test may be about a constant, or data.
        return False
    in_tests = words_in(" ".join(file.new_text for file in evidence.change.files if file.role is Role.TEST))
    only_adds = all(piece.added for piece in pieces)
    names_new = any(piece.added and (only_adds or words_in(piece.name) <= in_tests) for piece in pieces)
    return names_new or _reads_source(evidence)


def _reads_source(evidence: Evidence) -> bool:
    return bool(_new_tests_with(any_pattern(lambda support: support.reads_source), evidence))


def _new_tests_with(pattern: str, evidence: Evidence) -> list[Test]:
    def text(test: Test) -> str:
        return "\n".join(split_lines(evidence.change.by_path[test.path].new_text)[test.line - 1 : test.end_line])

    return [test for test in evidence.code.added_tests if re.search(pattern, text(test))]


def _if_called(
    executor: Executor, command: ProjectCommand, evidence: Evidence, head: Attempt, proof: ProofRuns
) -> ProofRuns:
    """To import a new function is enough to fail without it. A test must also fail when the function does."""
    if not (edits := trapped(evidence)):
        return proof
    state = replace(executor.head, label="with the changed functions made to fail", edits=edits)
    selection = only_these(proof.biting, command, executor.head, head.reports)
    attempt = executor.run(command, state, selection, head.time_limit(command))
    if attempt.timed_out and proof.wrong_without and not _reads_source(evidence):
        return proof  # They ended at the head, so they met our error, and wait for what it kept from happening.
    if attempt.problem:
        return replace(proof, problems=(f"{quoted(command.name)} gave no answer {state.label}: {attempt.problem}",))
    # A test that accepts any error passes on ours, though it calls the function.
    lenient = _new_tests_with(any_pattern(lambda support: support.expects_any_error), evidence)
    calling = tuple(one for one in proof.biting if one not in attempt.passed or any(t.is_case(one) for t in lenient))
    wrong = tuple(one for one in proof.wrong_without if one in calling)
    return replace(proof, biting=calling, wrong_without=wrong, never_call=() if calling else proof.biting)


def _leaves(ids: Iterable[str]) -> tuple[str, ...]:
    """Leaves out a test that is reported beside its own subtests."""
    ids = set(ids)
    return tuple(sorted(ids - {test_id.rpartition("/")[0] for test_id in ids}))
