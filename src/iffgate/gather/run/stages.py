"""The two stages that run the project's code."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, replace
from functools import reduce
from operator import add
from typing import TypeVar

from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.intent import Intent
from iffgate.core.facts.reports import Reports
from iffgate.core.facts.runs import AnchorRuns, ProofRuns, RunFacts
from iffgate.gather.run.anchoring import run_anchors
from iffgate.gather.run.changed_parts import changed_source
from iffgate.gather.run.commands import examine
from iffgate.gather.run.detect import detect
from iffgate.gather.run.executor import Attempt, open_bench
from iffgate.gather.run.jobs import Job
from iffgate.gather.run.proving import run_without_change
from iffgate.gather.run.undoing import run_undoings
from iffgate.util.git import Repository

SaysNo = Callable[[Evidence], bool]
Facts = TypeVar("Facts", AnchorRuns, ProofRuns)

log = logging.getLogger("iffgate")


def run_commands(evidence: Evidence, repository: Repository, says_no: SaysNo) -> Evidence:
    jobs, runs = jobs_for(evidence), RunFacts()
    for job in jobs:
        log.info("%s: %s", job.name, job.why if job.named else f"{job.line}, because {job.why}")
    if not jobs:
        return replace(evidence, runs=runs)
    with open_bench(evidence.change, repository, jobs) as bench:
        for job in jobs:
            examined = examine(bench, job)
            outcome = {True: "passed", False: "failed", None: "gave no answer"}[examined.run.passed]
            log.info("%s %s in %.1f s", job.name, outcome, examined.run.seconds)
            runs = RunFacts((*runs.commands, examined.run), tuple(bench.doubts))
            evidence = replace(
                evidence,
                reports=evidence.reports + examined.reports,
                base_reports=evidence.base_reports + examined.base_reports,
                runs=runs,
            )
            if examined.run.passed is False and job is not jobs[-1] and _stays_no(evidence, says_no):
                return replace(evidence, pending=(Stage.COMMANDS, *evidence.pending))
    return evidence


def run_proof(evidence: Evidence, repository: Repository, says_no: SaysNo) -> Evidence:
    runs, jobs = evidence.runs, jobs_for(evidence)
    if not runs or not (heads := list(head_runs(jobs, runs, evidence.reports))):
        return evidence
    with open_bench(evidence.change, repository, jobs) as bench:
        anchors = _merged([run_anchors(bench, job, evidence, head) for job, head in heads])
        runs = replace(runs, anchors=anchors, proof=ProofRuns())
        if anchors.broken and says_no(replace(evidence, runs=runs)):
            return replace(evidence, runs=replace(runs, proof=None), pending=(Stage.PROOF, *evidence.pending))
        if changed_source(evidence) and evidence.intent.kind != "refactor":
            proof = _merged([run_without_change(bench, job, evidence, head) for job, head in heads])
            runs = replace(runs, proof=run_undoings(bench, evidence, heads, proof))
        return replace(evidence, runs=replace(runs, doubts=tuple(dict.fromkeys((*runs.doubts, *bench.doubts)))))


def head_runs(jobs: Sequence[Job], runs: RunFacts, reports: Reports) -> Iterator[tuple[Job, Attempt]]:
    """Each test command that reported at the head, as it ran there, with that report."""
    for job, run in zip(jobs, runs.commands, strict=False):
        if own := tuple(report for report in reports.tests if report.source == job.name):
            yield (job.after_build if run.needed_build else job), Attempt(0, Reports(own), seconds=run.seconds)


def _merged(parts: Sequence[Facts]) -> Facts:
    """The facts of several commands as one: each field is a count or a tuple."""
    totals = {field.name: reduce(add, (getattr(part, field.name) for part in parts)) for field in fields(parts[0])}
    return replace(parts[0], **totals)


def jobs_for(evidence: Evidence) -> Sequence[Job]:
    """Prose alone needs no tests, unless the task asks for some."""
    jobs, task = detect(evidence.change.target_tree, evidence.policy.commands), evidence.intent.task
    if evidence.change.prose_only and not (task and any(check.kind in ("test", "command") for check in task.done)):
        return [job for job in jobs if job.named]
    return jobs


def _stays_no(evidence: Evidence, says_no: SaysNo) -> bool:
    """A NO about the task or the description may only mean that the command which answers it has yet to run."""
    return says_no(evidence) and says_no(replace(evidence, intent=Intent()))
