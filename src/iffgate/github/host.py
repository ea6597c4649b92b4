"""What one run shares between all the pull requests that it looks at."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from iffgate.documents.yaml_text import YamlText
from iffgate.errors import UsageError
from iffgate.gate import all_rules
from iffgate.github.api import Api, unless_absent
from iffgate.github.clone import Clone
from iffgate.github.job import Job
from iffgate.github.models import Payload, Pull, User
from iffgate.policy import Policy
from iffgate.policy.file import read_policy


class _Permission(Payload):
    permission: str = "none"


@dataclass
class Host:
    job: Job
    api: Api
    clone: Clone
    scratch: Path
    policies: dict[str, Policy] = field(default_factory=dict)
    """Those read so far, by target branch."""
    _maintainers: dict[str, bool] = field(default_factory=dict)

    def pull(self, number: int) -> Pull:
        return self.api.get(Pull, f"pulls/{number}")

    def policy(self, branch: str, known_commit: str) -> Policy:
        if branch not in self.policies:
            tip = self.clone.tip(branch, known_commit)
            with self.clone.opened() as git:
                self.policies[branch] = read_policy(git.tree(tip), all_rules(), self.job.inputs.config)
        return self.policies[branch]

    @cached_property
    def watched(self) -> list[str] | None:
        """The workflows whose runs wake the one that we run in. None where its file is not to be had."""
        path = self.job.variable("GITHUB_WORKFLOW_REF").partition("@")[0].removeprefix(f"{self.job.repository}/")
        if not path:
            return None
        tip = self.clone.tip(self.job.default_branch, self.job.variable("GITHUB_SHA"))
        with self.clone.opened() as git:
            text = git.tree(tip).text(path)
        if text is None:
            return None
        try:
            names = YamlText(text, path).data["on"]["workflow_run"]["workflows"]
        except (UsageError, LookupError, TypeError):
            return []
        return [str(name) for name in names] if isinstance(names, list) else [str(names)]

    @property
    def is_separate(self) -> bool:
        """Whether the gate has a workflow of its own, which reads reports from artifacts."""
        return self.job.event_name == "workflow_run" or bool(self.watched)

    def is_maintainer(self, user: User) -> bool:
        """A person with write permission or more."""
        if user.is_bot or not user.login:
            return False
        if user.login not in self._maintainers:
            granted = _Permission()
            with unless_absent():
                granted = self.api.get(_Permission, f"collaborators/{quote(user.login, safe='')}/permission")
            self._maintainers[user.login] = granted.permission in ("admin", "maintain", "write")
        return self._maintainers[user.login]
