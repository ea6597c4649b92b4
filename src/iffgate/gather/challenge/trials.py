"""Runs the challenge tests: at the head, and at the base if they do not pass there.

Starting a runner is what takes the time, so the files run together wherever that gives a clear answer. A test counts
against the change only after it has run alone on both sides.
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from iffgate.core.evidence import Evidence
from iffgate.core.facts.challenges import ChallengeRuns, ChallengeTest, Proposal, Trial, TrialOutcome
from iffgate.gather.challenge.guards import is_displaced, why_refused
from iffgate.gather.challenge.observation import Observation, observe, split_by_file
from iffgate.gather.challenge.sandbox import Confinement, why_no_sandbox
from iffgate.gather.challenge.style import style_of
from iffgate.gather.run.new_tests import NewTestRunner, open_test_runner
from iffgate.util.git import Repository
from iffgate.util.log import log
from iffgate.util.scratch import scratch_folder

MAX_TOTAL_SECONDS = 20 * 60
"""No further test is started after this long."""
_REPEATS = 2
"""How many more times a test must do the same on both sides before it counts against the change."""

Side = Literal["base", "head"]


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
            trials = _Trials(evidence, runner, confine).of(proposal.tests)
    return ChallengeRuns(tuple(trials), proposal.problem, proposal.unseen, no_sandbox, proposal.model_calls)


@dataclass
class _Trials:
    evidence: Evidence
    runner: NewTestRunner
    confine: Confinement
    started: float = field(default_factory=time.monotonic)
    first_runs: dict[ChallengeTest, Mapping[Side, Observation]] = field(default_factory=dict)
    """What each failing test did when it first ran alone."""

    def of(self, tests: Sequence[ChallengeTest]) -> list[Trial]:
        """Returns each test's trial: first its outcome, and then, for a failure, whether that repeats."""
        trials = {test: refusal for test in tests if (refusal := self._refused(test))}
        accepted = [test for test in dict.fromkeys(tests) if test not in trials]
        at_head = self._run_together(accepted, "head")
        for test in accepted:
            survived = test in at_head and at_head[test].all_passed
            trials[test] = Trial(test, TrialOutcome.SURVIVED) if survived else self._try_alone(test)
        for test in self._not_confirmed_together():
            if self._out_of_time():
                trials[test] = Trial(test, TrialOutcome.NO_TIME)
            elif not self._repeats_alone(test):
                trials[test] = _dropped(test, "its result varies between runs")
        return [trials[test] for test in dict.fromkeys(tests)]

    def _refused(self, test: ChallengeTest) -> Trial | None:
        if refusal := why_refused(test, self.evidence.change):
            return _dropped(test, refusal)
        if is_displaced(test, self.evidence.change):
            return Trial(test, TrialOutcome.DISPLACED)
        if not self.runner.can_run(test.path):
            return _dropped(test, "no working test command of the project runs a file of this name")
        return None

    def _try_alone(self, test: ChallengeTest) -> Trial:
        if self._out_of_time():
            return Trial(test, TrialOutcome.NO_TIME)
        head = self._run([test], "head")
        if head.all_passed:
            return Trial(test, TrialOutcome.SURVIVED)
        if head.name_clash:
            return _dropped(test, "it declares a name that the project already has")
        base = self._run([test], "base")
        trial = _compared(test, base, head)
        if trial.outcome in (TrialOutcome.BROKE, TrialOutcome.FAILS_ON_BOTH):
            self.first_runs[test] = {"head": head, "base": base}
        return trial

    def _not_confirmed_together(self) -> list[ChallengeTest]:
        """Repeats the failing tests together. Returns those that did not clearly do the same each time."""
        confirmed = [test for test, runs in self.first_runs.items() if not runs["head"].problem]
        for side in _repeated_sides(_REPEATS):
            again = self._run_together(confirmed, side)
            confirmed = [test for test in again if again[test].passed == self.first_runs[test][side].passed]
        return [test for test in self.first_runs if test not in confirmed]

    def _repeats_alone(self, test: ChallengeTest) -> bool:
        first = self.first_runs[test]
        sides = _repeated_sides(1 if first["head"].timed_out else _REPEATS)
        return all(self._run([test], side).passed == first[side].passed for side in sides)

    def _run_together(self, tests: Sequence[ChallengeTest], side: Side) -> dict[ChallengeTest, Observation]:
        """Returns the results of those files that one shared run gives a clear answer for."""
        one_a_path = list({test.path: test for test in tests}.values())
        if len(one_a_path) < 2 or self._out_of_time():
            return {}
        return split_by_file(self._run(one_a_path, side), one_a_path)

    def _run(self, tests: Sequence[ChallengeTest], side: Side) -> Observation:
        style, commands = style_of(tests[0].path), self.evidence.runs.commands if self.evidence.runs else ()
        # Some runners load, or even run, the whole suite to reach one test.
        suite_seconds = max((command.seconds for command in commands if command.kind == "tests"), default=0)
        attempt = self.runner.run(
            {test.path: test.source.encode(errors="replace") for test in tests},
            side,
            seconds=round(style.seconds + suite_seconds),
            names=[name for test in tests for name in style.names_in(test.source)],
            confine=self.confine,
        )
        return observe(attempt, self._known_tests, style)

    def _out_of_time(self) -> bool:
        return time.monotonic() - self.started > MAX_TOTAL_SECONDS

    @cached_property
    def _known_tests(self) -> frozenset[str]:
        """The ids of the project's own tests, and of its suites that did not load."""
        reports = self.evidence.reports + self.evidence.base_reports
        not_loaded = (case.id for report in reports.tests for case in report.run_failures if case.id)
        return frozenset([*(test_id for test_id, _ in reports.outcomes()), *not_loaded])


def _compared(test: ChallengeTest, base: Observation, head: Observation) -> Trial:
    if lost := head.lost_since(base):
        cut_short = head.timed_out or not (lost[0] in head.failed or head.problem)
        return Trial(test, TrialOutcome.BROKE, _name(lost[0]), at_head=head.message_for(lost[0]), cut_short=cut_short)
    if head.failed or (test.must_pass and not head.passed):
        failing = next(iter(head.failed), "")
        is_new = bool(base.problem) and not base.timed_out
        at_base, at_head = base.message_for(failing), head.message_for(failing)
        return Trial(test, TrialOutcome.FAILS_ON_BOTH, _name(failing), at_base, at_head, needs_the_change=is_new)
    if head.passed:  # the rest of the file is skipped on both sides
        return Trial(test, TrialOutcome.SURVIVED)
    return _dropped(test, head.message_for(""))


def _repeated_sides(times: int) -> list[Side]:
    sides: list[Side] = ["head", "base"]
    return sides * times


def _dropped(test: ChallengeTest, why: str) -> Trial:
    return Trial(test, TrialOutcome.DROPPED, why_dropped=why)


def _name(test_id: str) -> str:
    return test_id.partition("::")[2] or test_id
