"""Undoes each changed piece of source in turn, to see whether a test notices."""

import time
from collections.abc import Sequence
from dataclasses import replace

from iffgate.core.evidence import Evidence
from iffgate.core.facts.runs import ProofRuns
from iffgate.core.policy import Level
from iffgate.gather.run.changed_parts import Undoing, changed_source, undoings
from iffgate.gather.run.executor import Attempt, Bench
from iffgate.gather.run.jobs import EVERYTHING, Job, Selection
from iffgate.gather.run.selecting import concerns, just

BUDGET_SECONDS = 120
RULE = "change-unnoticed"


def run_undoings(bench: Bench, evidence: Evidence, heads: Sequence[tuple[Job, Attempt]], proof: ProofRuns) -> ProofRuns:
    """First with the tests that are known to bite, which is quick; then what is left with every test."""
    pieces = [
        undoing
        for undoing in undoings(evidence)
        if evidence.policy.level(RULE, undoing.piece.path) is not Level.OFF
        and any(concerns(job, undoing.piece.path) for job, _ in heads)
    ]
    if proof.biting and len(pieces) == 1 == sum(len(file.hunks) for file in changed_source(evidence)):
        return replace(proof, noticed=1)  # that run has been made
    biting = [
        (job, head, just(own, job, bench.head, head.reports))
        for job, head in heads
        if job.narrows and (own := head.passed.intersection(proof.biting))
    ]
    deadline, noticed, untried = time.monotonic() + BUDGET_SECONDS, 0, 0
    for round_ in (biting, [(job, head, EVERYTHING) for job, head in heads]):
        outcomes = [(undoing, _outcome(bench, undoing, round_, deadline)) for undoing in pieces]
        noticed += sum(outcome == "noticed" for _, outcome in outcomes)
        untried += sum(outcome == "untried" for _, outcome in outcomes)
        pieces = [undoing for undoing, outcome in outcomes if outcome == "unnoticed"]
    return replace(proof, noticed=noticed, unnoticed=tuple(undoing.piece for undoing in pieces), untried=untried)


def _outcome(bench: Bench, undoing: Undoing, runs: list[tuple[Job, Attempt, Selection]], deadline: float) -> str:
    piece = undoing.piece
    state = replace(bench.head, label=f"without {piece.path}:{piece.line}", edits={piece.path: undoing.content})
    for job, head, selection in (run for run in runs if concerns(run[0], piece.path)):
        if (left := deadline - time.monotonic()) <= (head.seconds if selection == EVERYTHING else 0):
            return "untried"
        attempt = bench.run(job, state, selection, min(left, job.seconds))
        if attempt.problem:
            return "untried"
        known = {case.id for case in head.failures}
        if any(case.id not in known for case in attempt.failures) or (attempt.exit_code and not attempt.passed):
            return "noticed"
    return "unnoticed"
