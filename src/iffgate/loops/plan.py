"""What is frozen before round one: the starting commit, the task, the policy and the way to check."""

from dataclasses import dataclass, replace
from pathlib import Path

from iffgate.core.evidence import Evidence
from iffgate.core.facts.ci import CiFacts
from iffgate.core.facts.intent import Task
from iffgate.core.facts.reports import Reports
from iffgate.core.policy import Policy
from iffgate.core.verdict import Result
from iffgate.driver import check, policy_for
from iffgate.gather.change.intent import read_task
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

    @property
    def verifier(self) -> str | None:
        return self.model or self.policy.model.name

    def check(self, commit: str, most_tokens: int) -> Result:
        """The checker sees the commit and the plan. Nothing that the maker said reaches it."""
        model = replace(self.policy.model, budget_tokens=max(1, min(most_tokens, self.policy.model.budget_tokens)))
        return check(
            self.start,
            commit,
            config=replace(self.policy, model=model),
            task=self.task if self.task.text else None,  # a job need not have one
            run=True,
            prove=self.prove,
            model=self.model,
            model_url=self.model_url,
            folder=self.root,
            ci=CiFacts(agent=self.agent),
        )

    def check_diff(self, commit: str) -> Result:
        """The verdict that is left when there is no time to run anything."""
        policy, ci = without_model(self.policy), CiFacts(agent=self.agent)
        return check(self.start, commit, config=policy, task=self.task, folder=self.root, ci=ci)

    def reports_at_start(self) -> Reports:
        gathered: list[Evidence] = []
        policy, start = without_model(self.policy), self.start
        check(start, start, config=policy, run=True, keep_going=True, folder=self.root, on_evidence=gathered.append)
        return gathered[0].reports


def freeze(
    repository: Repository,
    task: str,
    base: str | None = None,
    config: str | None = None,
    prove: bool = False,
    model: str | None = None,
    model_url: str | None = None,
) -> Plan:
    start = repository.commit(base or "HEAD")
    policy = policy_for(repository, start, config)
    return Plan(repository.root, start, read_task(task), policy, prove, model, model_url)


def title_of(task: str) -> str:
    """The first line of prose, for a branch's name and a commit's subject."""
    lines = (line.lstrip("#-* ").removeprefix("[ ] ") for line in "".join(task.split("```")[::2]).split("\n"))
    return one_line(next(filter(str.strip, lines), "Do the task"), 60)


def without_model(policy: Policy) -> Policy:
    return replace(policy, model=replace(policy.model, name=None))
