"""What is frozen before round one: the starting commit, the task, the policy and the way to check."""

from dataclasses import dataclass, replace
from pathlib import Path

from iffgate.change.git import Repository
from iffgate.change.intent import read_task
from iffgate.driver import check, policy_for
from iffgate.facts.ci import CiFacts
from iffgate.facts.intent import Task
from iffgate.policy import Policy
from iffgate.runner.detect import detect
from iffgate.text import one_line, quoted, suggest
from iffgate.verdict import Result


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


def not_ready(repository: Repository, plan: Plan) -> str | None:
    """Why nothing could tell that this task is done. Tests that merely stay green pass for any idle edit."""
    done, commands = plan.task.done, plan.policy.commands
    for name in (entry.target for entry in done if entry.kind == "command" and entry.target not in commands):
        return f"the task names the command {quoted(name)}, which the policy does not have{suggest(name, commands)}"
    runs_tests = any(job.kind == "tests" for job in detect(repository.tree(plan.start), commands))
    if any(entry.kind == "test" for entry in done) and not runs_tests:
        return "the task names a test, and no command that runs tests was found; name one under the policy's `commands`"
    if any(entry.kind != "untouched" for entry in done) or (plan.task.checklist and plan.verifier):
        return None
    if plan.task.checklist:
        return "the task's criteria are in words, and no model is set to check them"
    return "the task states no check that could show it done"
