"""Undoes each changed part of the source in turn, to see whether a test notices, or at least runs it."""

import time
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from iffgate.core.evidence import Evidence
from iffgate.core.facts.reports import Status
from iffgate.core.facts.runs import PartProof, Piece, ProofRuns
from iffgate.core.policy import Level
from iffgate.gather.run.changed_parts import ChangedPart, changed_parts, changed_source
from iffgate.gather.run.executor import Attempt, Executor
from iffgate.gather.run.project_command import EVERYTHING, ProjectCommand, Selection
from iffgate.gather.run.selecting import concerns, only_these
from iffgate.util.records import record

BUDGET_SECONDS = 120
RULE = "change-unnoticed"


class _Result(Enum):
    TEST_FAILS = auto()
    NO_TEST_RESULT = auto()
    """The code does not build or load, or the run hangs. The part is needed, but no test is shown to check it."""
    ALL_PASS = auto()
    UNTRIED = auto()


class _Trial(NamedTuple):
    result: _Result
    test: str = ""


class _Tests(NamedTuple):
    command: ProjectCommand
    head: Attempt
    selection: Selection


def run_undoings(
    executor: Executor, evidence: Evidence, heads: Sequence[tuple[ProjectCommand, Attempt]], proof: ProofRuns
) -> ProofRuns:
    """Adds to the proof what the tests show about each part."""
    files = [file for file in changed_source(evidence) if evidence.policy.level(RULE, file.path) is not Level.OFF]
    parts = list(changed_parts(evidence, files))
    is_whole_change = len(parts) == 1 and sum(len(file.hunks) for file in changed_source(evidence)) == 1
    if proof.biting and is_whole_change:
        test = (proof.wrong_without or proof.biting)[0]  # That run has been made.
        return replace(proof, noticed=1, parts=(PartProof(parts[0].piece, "proved", test),))
    covered = [part for part in parts if any(concerns(command, part.piece.path) for command, _ in heads)]
    whole = [_Tests(command, head, EVERYTHING) for command, head in heads]
    likely = [
        _Tests(command, head, only_these(own, command, executor.head, head.reports))
        for command, head in heads
        if command.narrows and (own := head.passed.intersection(proof.biting))
    ]
    trials = _Trials(
        executor, time.monotonic() + BUDGET_SECONDS, [likely, whole] if likely else [whole], frozenset(proof.biting)
    )
    # To undo a refactor changes nothing, so there it is only asked whether a test runs each function.
    to_undo = [] if evidence.intent.kind == "refactor" else covered
    undone = trials.run({part.piece: part.undone for part in to_undo}, "without")
    unproved = [
        part for part in covered if undone.get(part.piece, _Trial(_Result.UNTRIED)).result is not _Result.TEST_FAILS
    ]
    trapped = trials.run({part.piece: part.trapped for part in unproved if part.trapped}, "with an error at")
    results = [trial.result for trial in undone.values()]
    return replace(
        proof,
        noticed=results.count(_Result.TEST_FAILS),
        unnoticed=tuple(piece for piece, trial in undone.items() if trial.result is _Result.ALL_PASS),
        untried=results.count(_Result.UNTRIED),
        parts=tuple(_proof_of(part, undone.get(part.piece), trapped.get(part.piece), proof) for part in parts),
    )


def _proof_of(part: ChangedPart, undone: _Trial | None, trapped: _Trial | None, proof: ProofRuns) -> PartProof:
    if undone and undone.result is _Result.TEST_FAILS:
        # A new function is undone by making it raise, which any test that merely passes through it notices.
        only_called = part.piece.added and undone.test not in proof.biting
        return PartProof(part.piece, "run" if only_called else "proved", undone.test)
    if trapped and trapped.result is _Result.TEST_FAILS:
        return PartProof(part.piece, "run", trapped.test)
    last = trapped or undone
    return PartProof(part.piece, "untested" if last and last.result is _Result.ALL_PASS else "unknown")


@record
class _Trials:
    """Runs tests on variants of the head, until the deadline."""

    executor: Executor
    deadline: float
    rounds: Sequence[Sequence[_Tests]]
    """Every variant meets the tests that are likely to notice it, which is quick, before any meets all tests."""
    biting: frozenset[str]

    def run(self, variants: dict[Piece, bytes], label: str) -> dict[Piece, _Trial]:
        trials = dict.fromkeys(variants, _Trial(_Result.ALL_PASS))
        for tests in self.rounds:
            for piece in [piece for piece, trial in trials.items() if trial.result is _Result.ALL_PASS]:
                trials[piece] = self._try(piece, variants[piece], label, tests)
        return trials

    def _try(self, piece: Piece, content: bytes, label: str, tests: Sequence[_Tests]) -> _Trial:
        state = replace(self.executor.head, label=f"{label} {piece.path}:{piece.line}", edits={piece.path: content})
        own = [each for each in tests if concerns(each.command, piece.path)]
        # The tests of a package that depends on the changed one may notice too.
        dependents = [
            each for each in tests if each not in own and concerns(replace(each.command, folder=""), piece.path)
        ]
        for command, head, selection in (*own, *dependents):
            left, limit = self.deadline - time.monotonic(), head.time_limit(command)
            if left <= (head.seconds if selection == EVERYTHING else 0):
                return _Trial(_Result.UNTRIED)
            attempt = self.executor.run(command, state, selection, min(left, limit))
            if attempt.timed_out and limit < left:
                return _Trial(_Result.NO_TEST_RESULT)
            if attempt.problem:
                return _Trial(_Result.UNTRIED)
            if failed := head.passed & {case.id for case in attempt.cases(Status.FAILED)}:
                return _Trial(_Result.TEST_FAILS, min(failed & self.biting or failed))
            known = {case.id for case in head.failures}
            if any(case.id not in known for case in attempt.failures) or (attempt.exit_code and not attempt.passed):
                return _Trial(_Result.NO_TEST_RESULT)
        return _Trial(_Result.ALL_PASS)
