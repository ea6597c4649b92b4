"""What only GraphQL tells about a pull request, in one request. A server without it leaves all of this unknown."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import AliasPath, AwareDatetime, Field, ValidationError

from iffgate.github.client.api import ApiError
from iffgate.github.client.context import Context
from iffgate.github.client.models import CommitStatus, Nodes, Payload, Pull, Sha, User
from iffgate.util.log import log

QUERY = """
query($owner: String!, $name: String!, $number: Int!, $context: String!) {
  viewer { login }
  repository(owner: $owner, name: $name) {
    pullRequests(states: OPEN, first: 1) { totalCount }
    pullRequest(number: $number) {
      closingIssuesReferences(first: 50) {
        nodes {
          number title body
          repository { nameWithOwner }
          author { login type: __typename }
          userContentEdits(first: 50) { totalCount nodes { editedAt diff editor { login type: __typename } } }
        }
      }
      reviews(first: 1) { totalCount }
      first: commits(first: 1) { nodes { commit { authoredDate } } }
      last: commits(last: 1) {
        nodes { commit { associatedPullRequests(first: 20) { nodes { number state headRefOid } } } }
      }
      commits(last: 100) { nodes { commit { ...Judged } } }
      timelineItems(last: 50, itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT]) {
        nodes { ... on HeadRefForcePushedEvent { commit: beforeCommit { ...Judged } } }
      }
    }
  }
}
fragment Judged on Commit {
  oid
  status {
    context(name: $context) {
      state description target_url: targetUrl created_at: createdAt creator { login type: __typename }
    }
  }
}
"""


class Revision(Payload):
    at: AwareDatetime = Field(alias="editedAt")
    editor: User = User()
    text: str | None = Field(default=None, alias="diff")
    """The whole body after the edit, despite the name. None where someone deleted the revision."""


class LinkedIssue(Payload):
    number: int
    repository: str = Field(default="", validation_alias=AliasPath("repository", "nameWithOwner"))
    title: str = ""
    body: str
    author: User = User()
    revisions: Nodes[Revision] | None = Field(default=None, alias="userContentEdits")


class _Sibling(Payload):
    number: int
    state: str
    head: str = Field(alias="headRefOid")


class _Commit(Payload):
    oid: Sha | None = None
    authored: AwareDatetime | None = Field(default=None, alias="authoredDate")
    status: CommitStatus | None = Field(default=None, validation_alias=AliasPath("status", "context"))
    pulls: Nodes[_Sibling] = Field(default=Nodes[_Sibling](), alias="associatedPullRequests")


class _Entry(Payload):
    commit: _Commit = _Commit()


class _Pull(Payload):
    issues: Nodes[LinkedIssue] = Field(alias="closingIssuesReferences")
    reviews: int | None = Field(default=None, validation_alias=AliasPath("reviews", "totalCount"))
    first: Nodes[_Entry] = Nodes[_Entry]()
    last: Nodes[_Entry] = Nodes[_Entry]()
    commits: Nodes[_Entry] = Nodes[_Entry]()
    replaced: Nodes[_Entry] = Field(default=Nodes[_Entry](), alias="timelineItems")


class _Answer(Payload):
    viewer: User = User()
    open_pulls: int | None = Field(default=None, validation_alias=AliasPath("repository", "pullRequests", "totalCount"))
    pull: _Pull | None = Field(default=None, validation_alias=AliasPath("repository", "pullRequest"))


@dataclass(frozen=True)
class GraphFacts:
    """What GraphQL says about one pull request."""

    viewer: str = ""
    """The login that our token posts as."""
    issues: tuple[LinkedIssue, ...] = ()
    """Those that it closes, linked by hand or by keyword."""
    hidden_issues: int = 0
    """Those that the token may not see."""
    first_commit_at: datetime | None = None
    statuses: Mapping[str, CommitStatus] = field(default_factory=dict)
    """The newest status of our name on each of its commits, present or replaced: the most recent first."""
    same_head_pulls: tuple[int, ...] = ()
    """Other open pull requests with the same head."""
    unreviewed: bool = False
    """Whether it is known to have no review."""
    refusal: ApiError | None = None

    def is_ours(self, user: User | None) -> bool:
        """Whether our token could have written something. Without a viewer, any App could be us."""
        if user is None:
            return not self.has_own_identity
        if not self.viewer:
            return user.is_bot
        return user.login == self.viewer or (user.is_bot and user.is_same(User(login=self.viewer, type="Bot")))

    @property
    def has_own_identity(self) -> bool:
        """False for the workflow token, whose identity every workflow of the repository shares."""
        return self.viewer.removesuffix("[bot]") not in ("", "github-actions")


def read_graph_facts(context: Context, pull: Pull) -> GraphFacts:
    owner, _, name = context.job.repository.partition("/")
    variables = {"owner": owner, "name": name, "number": pull.number, "context": context.job.inputs.name}
    answer, refusal = _Answer(), None
    try:
        reply = context.api.graphql(QUERY, variables)
        if "FORBIDDEN" in str(reply.get("errors")):  # GraphQL refuses with status 200
            refusal = ApiError("POST graphql", 403, "the token may not read the pull request's links")
        with suppress(ValidationError):
            answer = _Answer.model_validate(reply.get("data"))
    except ApiError as error:
        if error.transient:
            raise
        refusal = error if error.refused else None
    if not (found := answer.pull):
        log.warning("GraphQL gave no answer, so an issue is the task only if the description names it")
        return GraphFacts(answer.viewer.login, refusal=refusal)
    context.open_pulls = answer.open_pulls
    commits = [entry.commit for entry in (*found.replaced.visible, *found.commits.visible)]
    statuses = [(commit.oid, commit.status) for commit in reversed(commits) if commit.oid and commit.status]
    siblings = (sibling for entry in found.last.visible for sibling in entry.commit.pulls.visible)
    return GraphFacts(
        answer.viewer.login,
        tuple(found.issues.visible),
        found.issues.nodes.count(None),
        next((entry.commit.authored for entry in found.first.visible), None),
        dict(sorted(statuses, key=lambda pair: str(pair[1].created_at), reverse=True)),
        tuple(s.number for s in siblings if (s.state, s.head) == ("OPEN", pull.head.sha) and s.number != pull.number),
        unreviewed=found.reviews == 0,
    )
