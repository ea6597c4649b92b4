"""The challenge stage: propose, run, judge. Each step can also be the only one that a job does."""

from dataclasses import dataclass, replace

from iffgate.core.evidence import Evidence
from iffgate.core.facts.challenges import Proposal
from iffgate.gather.challenge.judging import judge_failures
from iffgate.gather.challenge.proposing import propose
from iffgate.gather.challenge.trials import run_challenges
from iffgate.gather.model.stage import Models
from iffgate.util.git import Repository


@dataclass(frozen=True)
class ChallengeStage:
    repository: Repository
    models: Models | None
    given: Proposal | None
    """The tests that the caller supplied."""
    asks_for_tests: bool

    def __call__(self, evidence: Evidence) -> Evidence:
        """Runs the tests, if this job has any to run, and then has the model read the failures."""
        runs = evidence.runs
        if runs and (self.given or self.asks_for_tests):
            runs = replace(runs, challenges=run_challenges(self._tests(evidence), evidence, self.repository))
        if not runs or not runs.challenges:
            return evidence
        evidence = replace(evidence, runs=runs, model_calls=(*evidence.model_calls, *runs.challenges.model_calls))
        if not self.models:
            return evidence
        meter = self.models.meter
        rulings = judge_failures(runs.challenges.trials, evidence, self.models.first, meter)
        return replace(evidence, rulings=rulings, model_calls=(*evidence.model_calls, *meter.take_calls()))

    def _tests(self, evidence: Evidence) -> Proposal:
        given = self.given or Proposal()
        if not self.asks_for_tests or not self.models:
            return given
        if not evidence.reports.tests:
            return replace(given, problem="the project's own tests did not run, so the model was not asked for more")
        written = propose(evidence, self.models.first, self.models.meter)
        return replace(written, tests=tuple(dict.fromkeys((*given.tests, *written.tests))))
