"""What is fixed before round one: the starting commit, the task, the policy and the way to check."""

from dataclasses import dataclass, replace
from pathlib import Path

from iffgate.core.evidence import Evidence
from iffgate.core.facts.challenges import ChallengeTest
from iffgate.core.facts.ci import CiFacts
from iffgate.core.facts.intent import DoneCheck, Task
from iffgate.core.facts.reports import Reports
from iffgate.core.policy import Policy
from iffgate.core.verdict import Result, Verdict
from iffgate.driver import check, policy_for
from iffgate.gather.challenge.file import read_tests
from iffgate.gather.change.intent import read_task
from iffgate.judge.criteria import proof
from iffgate.judge.criteria.challenge import counterexamples
from iffgate.judge.gate import with_findings
from iffgate.util.errors import UsageError
from iffgate.util.git import Repository
from iffgate.util.text import one_line


@dataclass(frozen=True)
class Plan:
    root: Path
    start: str
    task: Task
    policy: Policy
    prove: bool = False
    model: str | None = None
    model_url: str | None = None
    agent: str | None = None
    """Who makes the change. The policy's levels for agents then apply, as they will to its pull request."""
    challenge: bool = False
    challenge_tests: tuple[ChallengeTest, ...] = ()
    """The user's own, and the counterexamples of earlier rounds."""

    @property
    def proves(self) -> bool:
        return self.prove or self.challenge or bool(self.challenge_tests)

    @property
    def has_own_check(self) -> bool:
        """Whether the task itself states something that an idle edit would not meet."""
        has_entry = any(entry.kind != "untouched" for entry in self.task.done)
        return has_entry or bool(self.task.checklist and self.verifier)

    @property
    def verifier(self) -> str | None:
        return self.model or self.policy.model.name

    def check(self, commit: str, most_tokens: int) -> Result:
        """Judges a commit. The checker sees that and the plan, and nothing that the maker said."""
        model = replace(self.policy.model, budget_tokens=max(1, min(most_tokens, self.policy.model.budget_tokens)))
        result = check(
            self.start,
            commit,
            config=replace(self.policy, model=model),
            task=self.task if self.task.text else None,  # a job need not have one
            run=True,
            prove=self.prove,
            challenge=self.challenge,
            challenge_tests=self.challenge_tests,
            model=self.model,
            model_url=self.model_url,
            folder=self.root,
            ci=CiFacts(agent=self.agent),
        )
        return self._demanding_proof(result) if self.proves and not self.has_own_check else result

    def keeping(self, result: Result) -> "Plan":
        """Returns the plan with this round's counterexamples added to the tests that every later round must pass."""
        tests = {(test.path, test.source): test for test in (*self.challenge_tests, *counterexamples(result))}
        return replace(self, challenge_tests=tuple(tests.values()))

    def _demanding_proof(self, result: Result) -> Result:
        """Where the task states no check, only a test that needs the change shows that any work was done."""
        if result.verdict is not Verdict.YES or result.criterion("proof").assurance:
            return result
        observed, expected = "no test fails without this change", "a test of the task that fails without the change"
        return with_findings(result, "proof", [proof.UNPROVED.finding(observed, expected, verdict=Verdict.MAYBE)])

    def check_diff(self, commit: str) -> Result:
        """The verdict that is left when there is no time to run anything."""
        policy, ci = without_model(self.policy), CiFacts(agent=self.agent)
        return check(self.start, commit, config=policy, task=self.task, folder=self.root, ci=ci)

    def reports_at_start(self) -> Reports:
        """Runs the tests on the starting commit."""
        gathered: list[Evidence] = []
        # Naming every test keeps a suite that does not load yet from being taken for a wrong command.
        task = replace(self.task, done=(DoneCheck("test", "*"),))
        policy, start, root = without_model(self.policy), self.start, self.root
        check(
            start, start, config=policy, task=task, run=True, keep_going=True, folder=root, on_evidence=gathered.append
        )
        return gathered[0].reports


def freeze(
    repository: Repository,
    task: str,
    base: str | None = None,
    config: str | None = None,
    prove: bool = False,
    model: str | None = None,
    model_url: str | None = None,
    challenge: bool = False,
    challenge_tests: str | None = None,
) -> Plan:
    start = repository.commit(base or "HEAD")
    policy = policy_for(repository, start, config)
    plan = Plan(repository.root, start, read_task(task), policy, prove, model, model_url, challenge=challenge)
    if challenge and not plan.verifier:
        raise UsageError("a model must write the challenge tests: give --model, or set model.name in the policy")
    return replace(plan, challenge_tests=read_tests(Path(challenge_tests)).tests) if challenge_tests else plan


def title_of(task: str) -> str:
    """The first line of prose, for a branch's name and a commit's subject."""
    lines = (line.lstrip("#-* ").removeprefix("[ ] ") for line in "".join(task.split("```")[::2]).split("\n"))
    return one_line(next(filter(str.strip, lines), "Do the task"), 60)


def without_model(policy: Policy) -> Policy:
    return replace(policy, model=replace(policy.model, name=None))
