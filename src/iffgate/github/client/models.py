"""The parts of GitHub's payloads that the gate reads. Every other key is ignored."""

from typing import Annotated, Any, Generic, TypeVar

from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

T = TypeVar("T")
Sha = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]
"""Checked, since it reaches git's command line."""
Lower = Annotated[str, BeforeValidator(lambda value: str(value).lower())]


class Payload(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


class User(Payload):
    login: str = ""
    """Empty for a deleted account."""
    type: str = "User"

    @property
    def is_bot(self) -> bool:
        return self.type == "Bot" or self.login.endswith("[bot]")

    def is_same(self, other: "User") -> bool:
        """GraphQL leaves out the `[bot]` that REST puts after an App's name."""
        names = {user.login.lower().removesuffix("[bot]") for user in (self, other)}
        return len(names) == 1 and self.is_bot == other.is_bot


class Named(Payload):
    name: str = ""


class Team(Payload):
    slug: str


class Repo(Payload):
    id: int | None = None
    full_name: str = ""
    default_branch: str = ""


class Branch(Payload):
    ref: str = ""
    sha: Sha
    repo: Repo = Repo()


class Pull(Payload):
    number: int
    head: Branch
    base: Branch
    user: User = User()
    state: str = "open"
    title: str = ""
    body: str = ""
    draft: bool = False
    created_at: AwareDatetime | None = None
    labels: tuple[Named, ...] = ()
    assignees: tuple[User, ...] = ()
    requested_reviewers: tuple[User, ...] = ()
    requested_teams: tuple[Team, ...] = ()

    @property
    def description(self) -> str:
        """What the author says of the change: the title as the first line, as in a squash commit, and the body."""
        return f"{self.title}\n\n{self.body}".replace("\r\n", "\n").strip()

    def has_label(self, name: str) -> bool:
        return any(label.name.casefold() == name.casefold() for label in self.labels)


class Issue(Payload):
    """An issue, or a pull request by either of its two addresses."""

    number: int
    title: str = ""
    body: str = ""
    user: User = User()
    state: str = "open"
    state_reason: str = ""
    pull_request: dict[str, Any] | None = None
    merged: bool = False
    merged_at: str = ""


class IssueEvent(Payload):
    event: str = ""
    actor: User = User()
    label: Named = Named()


class Comment(Payload):
    id: int = 0
    body: str = ""
    user: User = User()
    created_at: AwareDatetime | None = None
    updated_at: AwareDatetime | None = None


class Review(Payload):
    id: int
    state: Lower
    user: User = User()
    commit_id: str = ""
    submitted_at: AwareDatetime | None = None


class CommitStatus(Payload):
    context: str = ""
    state: Lower = ""
    description: str = ""
    target_url: str = ""
    creator: User | None = None
    created_at: AwareDatetime | None = None


class CheckRunOutput(Payload):
    text: str = ""


class CheckRun(Payload):
    id: int = 0
    name: str = ""
    conclusion: str = ""
    external_id: str = ""
    html_url: str = ""
    output: CheckRunOutput = CheckRunOutput()


class WorkflowRun(Payload):
    id: int
    head_sha: Sha
    name: str = ""
    path: str = ""
    run_attempt: int = 1
    workflow_id: int = 0
    event: str = ""
    status: str = "completed"
    conclusion: str = ""
    head_branch: str = ""
    head_repository: Repo = Repo()
    created_at: AwareDatetime | None = None

    @property
    def has_ended(self) -> bool:
        """`action_required` is a fork's run that a maintainer has yet to allow."""
        return self.status == "completed" and self.conclusion != "action_required"


class JobStep(Payload):
    name: str = ""
    conclusion: str = ""


class WorkflowJob(JobStep):
    status: str = "completed"
    runner_name: str = ""
    started_at: AwareDatetime | None = None
    completed_at: AwareDatetime | None = None
    steps: tuple[JobStep, ...] = ()


class Artifact(Payload):
    id: int
    name: str
    size_in_bytes: int = 0
    expired: bool = False


class MergeGroup(Payload):
    head_sha: Sha
    head_ref: str = ""
    base_sha: Sha
    base_ref: str


class Event(Payload):
    action: str = ""
    repository: Repo = Repo()
    pull_request: Pull | None = None
    issue: Issue | None = None
    comment: Comment | None = None
    changes: dict[str, Any] = {}
    workflow_run: WorkflowRun | None = None
    merge_group: MergeGroup | None = None
    ref: str = ""
    before: Sha | None = None

    def is_about(self, pull: Pull) -> bool:
        """Whether this event is of that pull request at its present head."""
        own = self.pull_request
        return own is not None and (own.number, own.head.sha) == (pull.number, pull.head.sha)


class Nodes(Payload, Generic[T]):
    """A GraphQL connection. A node that the token may not see is null."""

    nodes: tuple[T | None, ...] = ()
    total: int = Field(default=0, alias="totalCount")

    @property
    def visible(self) -> list[T]:
        return [node for node in self.nodes if node is not None]
