"""The two stages that run the project's code, and the file that carries their evidence to another job."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from iffgate.change.git import Repository
from iffgate.evidence import Evidence, Stage
from iffgate.facts.intent import Intent
from iffgate.facts.runs import RunFacts
from iffgate.runner.bench import open_bench
from iffgate.runner.commands import examine
from iffgate.runner.detect import detect
from iffgate.runner.evidence_file import add_evidence_file, save_evidence
from iffgate.runner.jobs import Job

__all__ = ["add_evidence_file", "run_commands", "run_proof", "save_evidence"]

SaysNo = Callable[[Evidence], bool]

log = logging.getLogger("iffgate")


def run_commands(evidence: Evidence, repository: Repository, says_no: SaysNo) -> Evidence:
    jobs, runs = _jobs(evidence), RunFacts()
    for job in jobs:
        log.info("%s: %s", job.name, job.why if job.named else f"{job.line}, because {job.why}")
    if not jobs:
        return replace(evidence, runs=runs)
    with open_bench(evidence.change, repository, jobs) as bench:
        for job in jobs:
            examined = examine(bench, job)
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
    raise NotImplementedError


def _jobs(evidence: Evidence) -> Sequence[Job]:
    """Prose alone needs no tests, unless the task asks for some."""
    jobs, task = detect(evidence.change.target_tree, evidence.policy.commands), evidence.intent.task
    if evidence.change.prose_only and not (task and any(check.kind in ("test", "command") for check in task.done)):
        return [job for job in jobs if job.named]
    return jobs


def _stays_no(evidence: Evidence, says_no: SaysNo) -> bool:
    """A NO about the task or the description may only mean that the command which answers it has yet to run."""
    return says_no(evidence) and says_no(replace(evidence, intent=Intent()))
