"""What one run shares between all the pull requests that it looks at."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from posixpath import normpath
from urllib.parse import quote

from iffgate.core.policy import Policy
from iffgate.core.policy.file import read_policy
from iffgate.gather.checks.workflow import Workflow
from iffgate.github.client.action_job import ActionJob
from iffgate.github.client.api import Api, unless_absent
from iffgate.github.client.clone import Clone, HistoryMissing
from iffgate.github.client.models import Payload, Pull, User
from iffgate.judge.gate import all_rules
from iffgate.util.errors import UsageError
from iffgate.util.git import Tree


class _Permission(Payload):
    permission: str = "none"


@dataclass
class Context:
    """The job, its clients, and what has been read so far."""

    job: ActionJob
    api: Api
    clone: Clone
    scratch: Path
    policies: dict[str, Policy] = field(default_factory=dict)
    """Those read so far, by target branch."""
    open_pulls: int | None = None
    """How many pull requests are open, once GraphQL has said so."""
    _maintainers: dict[str, bool] = field(default_factory=dict)
    _workflows: dict[str, Workflow | None] = field(default_factory=dict)

    def pull(self, number: int) -> Pull:
        return self.api.get(Pull, f"pulls/{number}")

    def tree(self, branch: str, known_commit: str) -> Tree:
        return self.clone.tree(self.clone.tip(branch, known_commit))

    def policy(self, branch: str, known_commit: str) -> Policy:
        if branch not in self.policies:
            path = self.job.inputs.config
            self.policies[branch] = read_policy(self.tree(branch, known_commit), all_rules(), path and normpath(path))
        return self.policies[branch]

    def workflow(self, path: str) -> Workflow | None:
        """Returns a workflow of the default branch: None where it is not to be had, and empty if it is unreadable."""
        path = path.partition("@")[0]
        if path not in self._workflows:
            self._workflows[path] = self._read_workflow(path) if path else None
        return self._workflows[path]

    def _read_workflow(self, path: str) -> Workflow | None:
        own_commit = "" if self.job.event.pull_request else self.job.variable("GITHUB_SHA")
        try:
            text = self.tree(self.job.default_branch, own_commit).text(path)
            return None if text is None else Workflow.parse(text, path)
        except HistoryMissing:
            return None
        except UsageError:
            return Workflow.parse("", path)

    @property
    def own_workflow(self) -> Workflow | None:
        """The workflow that we run in, as the default branch has it."""
        return self.workflow(self.job.variable("GITHUB_WORKFLOW_REF").removeprefix(f"{self.job.repository}/"))

    @cached_property
    def watched(self) -> list[str] | None:
        """The patterns of the workflows whose runs wake ours. None where our workflow's file cannot be read."""
        return self.own_workflow.option("workflow_run", "workflows") if self.own_workflow else None

    @property
    def is_separate(self) -> bool:
        """Whether the gate has a workflow of its own, which reads reports from artifacts."""
        return self.job.event_name == "workflow_run" or bool(self.watched)

    @property
    def is_test_job(self) -> bool:
        """Whether the gate is a step of the change's own CI. Only such a job fails on NO."""
        job = self.job
        if job.event.merge_group:
            return True
        if job.event_name == "pull_request":
            return not job.only_follows_up
        return job.event.pull_request is not None and bool(job.inputs.report_globs)

    def is_maintainer(self, user: User) -> bool:
        """Whether this is a person with write permission or more."""
        if user.is_bot or not user.login:
            return False
        if user.login not in self._maintainers:
            granted = _Permission()
            with unless_absent():
                granted = self.api.get(_Permission, f"collaborators/{quote(user.login, safe='')}/permission")
            self._maintainers[user.login] = granted.permission in ("admin", "maintain", "write")
        return self._maintainers[user.login]
