"""Runs each challenge test by itself: at the head, and at the base if it does not pass there."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from iffgate.core.evidence import Evidence
from iffgate.core.facts.challenges import ChallengeRuns, ChallengeTest, Proposal, Trial, TrialOutcome
from iffgate.gather.challenge.guards import is_displaced, why_refused
from iffgate.gather.challenge.observation import Observation, observe
from iffgate.gather.challenge.sandbox import Confinement, why_no_sandbox
from iffgate.gather.challenge.style import style_of
from iffgate.gather.run.new_tests import NewTestRunner, open_test_runner
from iffgate.util.git import Repository
from iffgate.util.scratch import scratch_folder

MAX_TOTAL_SECONDS = 20 * 60
"""No further test is started after this long."""
_REPEATS = 2
"""How many more times a test must do the same on both sides before it counts against the change."""

Side = Literal["base", "head"]

log = logging.getLogger("iffgate")


def run_challenges(proposal: Proposal, evidence: Evidence, repository: Repository) -> ChallengeRuns:
    """Runs the proposed tests. Use it after the commands stage."""
    trials: Sequence[Trial] = ()
    no_sandbox = ""
    if proposal.tests:
        if no_sandbox := why_no_sandbox():
            log.warning("the challenge tests run without a sandbox: %s", no_sandbox)
        with open_test_runner(evidence, repository) as runner, scratch_folder("challenge") as own:
            tracked = evidence.change.base_tree.paths | evidence.change.head_tree.paths
            confine = Confinement(runner.tree, runner.reports, runner.readable, tracked, own, sandboxed=not no_sandbox)
            trials = list(map(_Examiner(evidence, runner, confine).trial, proposal.tests))
    return ChallengeRuns(tuple(trials), proposal.problem, proposal.unseen, no_sandbox, proposal.model_calls)


@dataclass
class _Examiner:
    evidence: Evidence
    runner: NewTestRunner
    confine: Confinement
    started: float = field(default_factory=time.monotonic)

    def trial(self, test: ChallengeTest) -> Trial:
        change = self.evidence.change
        if refusal := why_refused(test, change):
            return _dropped(test, refusal)
        if is_displaced(test, change):
            return Trial(test, TrialOutcome.DISPLACED)
        if not self.runner.can_run(test.path):
            return _dropped(test, "no working test command of the project runs a file of this name")
        if time.monotonic() - self.started > MAX_TOTAL_SECONDS:
            return Trial(test, TrialOutcome.NO_TIME)
        head = self._run(test, "head")
        if head.all_passed:
            return Trial(test, TrialOutcome.SURVIVED)
        if head.name_clash:
            return _dropped(test, "it declares a name that the project already has")
        return self._compared(test, self._run(test, "base"), head)

    def _compared(self, test: ChallengeTest, base: Observation, head: Observation) -> Trial:
        if lost := head.lost_since(base):
            trial = Trial(test, TrialOutcome.BROKE, _name(lost[0]), at_head=head.message_for(lost[0]))
        elif head.failed or (test.must_pass and head.problem):
            failing = next(iter(head.failed), "")
            at_base, at_head = base.message_for(failing), head.message_for(failing)
            trial = Trial(test, TrialOutcome.FAILS_ON_BOTH, _name(failing), at_base, at_head)
        elif head.passed:  # the rest of the file is skipped on both sides
            return Trial(test, TrialOutcome.SURVIVED)
        else:
            return _dropped(test, head.problem or "the runner skipped it, or did not find it")
        repeats = _REPEATS if lost and not head.timed_out else 1
        sides: list[tuple[Side, Observation]] = [("head", head), ("base", base)]
        for side, first in sides * repeats:
            if self._run(test, side).passed != first.passed:
                return _dropped(test, "its result varies between runs")
        return trial

    def _run(self, test: ChallengeTest, side: Side) -> Observation:
        style, commands = style_of(test.path), self.evidence.runs.commands if self.evidence.runs else ()
        # Some runners load, or even run, the whole suite to reach one test.
        suite_seconds = max((command.seconds for command in commands if command.kind == "tests"), default=0)
        attempt = self.runner.run(
            {test.path: test.source.encode(errors="replace")},
            side,
            seconds=round(style.seconds + suite_seconds),
            names=style.names_in(test.source),
            confine=self.confine,
        )
        return observe(attempt, self._known_tests, style)

    @cached_property
    def _known_tests(self) -> frozenset[str]:
        """The ids of the project's own tests, and of its suites that did not load."""
        reports = self.evidence.reports + self.evidence.base_reports
        not_loaded = (case.id for report in reports.tests for case in report.run_failures if case.id)
        return frozenset([*(test_id for test_id, _ in reports.outcomes()), *not_loaded])


def _dropped(test: ChallengeTest, why: str) -> Trial:
    return Trial(test, TrialOutcome.DROPPED, why_dropped=why)


def _name(test_id: str) -> str:
    return test_id.partition("::")[2] or test_id
