"""The challenge stage: propose, run, judge. Each step can also be the only one that a job does."""

from dataclasses import replace

from iffgate.core.evidence import Evidence
from iffgate.core.facts.challenges import Proposal
from iffgate.gather.challenge.judging import judge_failures
from iffgate.gather.challenge.proposing import propose
from iffgate.gather.challenge.trials import run_challenges
from iffgate.gather.model.stage import Models
from iffgate.util.git import Repository


def challenge(
    evidence: Evidence, repository: Repository, models: Models | None, given: Proposal | None, asks_for_tests: bool
) -> Evidence:
    """Runs the given tests and the model's, if this job has any to run. Then the model reads the failures."""
    runs = evidence.runs
    if runs and (given or asks_for_tests):
        proposal = given or Proposal()
        if models and asks_for_tests:
            proposal = _with_the_models_tests(proposal, evidence, models)
        runs = replace(runs, challenges=run_challenges(proposal, evidence, repository))
    if not runs or not runs.challenges:
        return evidence
    evidence = replace(evidence, runs=runs, model_calls=(*evidence.model_calls, *runs.challenges.model_calls))
    if not models:
        return evidence
    rulings = judge_failures(runs.challenges.trials, evidence, models.first, models.meter)
    return replace(evidence, rulings=rulings, model_calls=(*evidence.model_calls, *models.meter.take_calls()))


def _with_the_models_tests(given: Proposal, evidence: Evidence, models: Models) -> Proposal:
    if not evidence.reports.tests:
        return replace(given, problem="the project's own tests did not run, so the model was not asked for more")
    written = propose(evidence, models.first, models.meter)
    return replace(written, tests=(*given.tests, *written.tests))
