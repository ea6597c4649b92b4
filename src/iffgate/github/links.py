"""What only GraphQL tells about a pull request, in one request. A server without it leaves all of this unknown."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from pydantic import AliasPath, AwareDatetime, Field, ValidationError

from iffgate.github.api import if_offered
from iffgate.github.host import Host
from iffgate.github.models import Nodes, Payload, Pull, Sha, User

QUERY = """
query($owner: String!, $name: String!, $number: Int!, $context: String!) {
  viewer { login }
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      closingIssuesReferences(first: 50) {
        nodes {
          number title body
          repository { nameWithOwner }
          author { login type: __typename }
          userContentEdits(first: 50) { totalCount nodes { editedAt diff editor { login type: __typename } } }
        }
      }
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
fragment Judged on Commit { oid status { context(name: $context) { createdAt } } }
"""

log = logging.getLogger("iffgate")


class Revision(Payload):
    at: AwareDatetime = Field(alias="editedAt")
    editor: User = User()
    text: str | None = Field(default=None, alias="diff")
    """The whole body after the edit, despite the name. None where someone deleted the revision."""


class LinkedIssue(Payload):
    number: int
    repository: str = Field(default="", validation_alias=AliasPath("repository", "nameWithOwner"))
    title: str = ""
    body: str = ""
    author: User = User()
    revisions: Nodes[Revision] | None = Field(default=None, alias="userContentEdits")


class _Sibling(Payload):
    number: int
    state: str
    head: str = Field(alias="headRefOid")


class _Commit(Payload):
    oid: Sha | None = None
    authored: AwareDatetime | None = Field(default=None, alias="authoredDate")
    judged: AwareDatetime | None = Field(default=None, validation_alias=AliasPath("status", "context", "createdAt"))
    pulls: Nodes[_Sibling] = Field(default=Nodes[_Sibling](), alias="associatedPullRequests")


class _Entry(Payload):
    commit: _Commit = _Commit()


class _Pull(Payload):
    issues: Nodes[LinkedIssue] = Field(alias="closingIssuesReferences")
    first: Nodes[_Entry] = Nodes[_Entry]()
    last: Nodes[_Entry] = Nodes[_Entry]()
    commits: Nodes[_Entry] = Nodes[_Entry]()
    replaced: Nodes[_Entry] = Field(default=Nodes[_Entry](), alias="timelineItems")


class _Answer(Payload):
    viewer: User = User()
    pull: _Pull | None = Field(default=None, validation_alias=AliasPath("repository", "pullRequest"))


@dataclass(frozen=True)
class Links:
    viewer: str = ""
    """The login that our token posts as."""
    issues: tuple[LinkedIssue, ...] | None = None
    """Those that it closes, linked by hand or by keyword. None where GitHub did not say."""
    first_commit_at: datetime | None = None
    judged_heads: tuple[str, ...] = ()
    """Its commits, present or replaced, that have our status: the most recently judged first."""
    twins: tuple[int, ...] = ()
    """Other open pull requests with the same head."""

    def is_ours(self, user: User | None) -> bool:
        """Whether our token could have written something. Without a viewer, any App could be us."""
        if user is None or not self.viewer:
            return user is None or user.is_bot
        return user.login in (self.viewer, f"{self.viewer}[bot]")

    @property
    def has_own_identity(self) -> bool:
        """False for the workflow token, whose identity every workflow of the repository shares."""
        return self.viewer.removesuffix("[bot]") not in ("", "github-actions")


def read_links(host: Host, pull: Pull) -> Links:
    owner, _, name = host.job.repository.partition("/")
    variables = {"owner": owner, "name": name, "number": pull.number, "context": host.job.inputs.name}
    answer = _Answer()
    with suppress(ValidationError):
        answer = _Answer.model_validate(if_offered(lambda: host.api.graphql(QUERY, variables)))
    if not (found := answer.pull):
        log.warning("GraphQL gave no answer, so an issue is the task only if the description names it")
        return Links(answer.viewer.login)
    commits = [entry.commit for entry in (*found.commits.visible, *found.replaced.visible)]
    judged = sorted(((c.judged, index, c.oid) for index, c in enumerate(commits) if c.oid and c.judged), reverse=True)
    siblings = (sibling for entry in found.last.visible for sibling in entry.commit.pulls.visible)
    return Links(
        answer.viewer.login,
        tuple(found.issues.visible),
        next((entry.commit.authored for entry in found.first.visible), None),
        tuple(dict.fromkeys(oid for *_, oid in judged)),
        tuple(s.number for s in siblings if (s.state, s.head) == ("OPEN", pull.head.sha) and s.number != pull.number),
    )
