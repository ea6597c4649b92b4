"""Our status on every open pull request, and when something last happened that could change it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from pydantic import AliasPath, AwareDatetime, Field, ValidationError

from iffgate.github.client.api import ApiError
from iffgate.github.client.context import Context
from iffgate.github.client.models import CommitStatus, Nodes, Payload
from iffgate.github.pull.approvals import COMMAND
from iffgate.github.reports.ci import is_watched

PAGE_SIZE = 50
QUERY = """
query($owner: String!, $name: String!, $context: String!, $withCi: Boolean!, $first: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequests(states: OPEN, first: $first, after: $after, orderBy: {field: UPDATED_AT, direction: DESC}) {
      pageInfo { hasNextPage endCursor }
      nodes {
        issues: closingIssuesReferences(first: 10) { nodes { at: lastEditedAt } }
        comments(last: 5) { nodes { at: createdAt body } }
        reviews(last: 1, states: [APPROVED, CHANGES_REQUESTED, DISMISSED]) { nodes { at: submittedAt } }
        events: timelineItems(last: 1, itemTypes: [CONNECTED_EVENT, DISCONNECTED_EVENT, LABELED_EVENT,
            UNLABELED_EVENT, READY_FOR_REVIEW_EVENT, REVIEW_DISMISSED_EVENT]) {
          nodes {
            ... on ConnectedEvent { at: createdAt }
            ... on DisconnectedEvent { at: createdAt }
            ... on LabeledEvent { at: createdAt }
            ... on UnlabeledEvent { at: createdAt }
            ... on ReadyForReviewEvent { at: createdAt }
            ... on ReviewDismissedEvent { at: createdAt }
          }
        }
        commits(last: 1) {
          nodes {
            commit {
              oid
              status { context(name: $context) { state description target_url: targetUrl created_at: createdAt } }
              checkSuites(last: 30) @include(if: $withCi) { nodes { workflowRun { updatedAt workflow { name } } } }
            }
          }
        }
      }
    }
  }
}
"""
_HEAD = ("commits", "nodes", 0, "commit")


class _Dated(Payload):
    at: AwareDatetime | None = None
    body: str = ""


class _Suite(Payload):
    at: AwareDatetime | None = Field(default=None, validation_alias=AliasPath("workflowRun", "updatedAt"))
    workflow: str = Field(default="", validation_alias=AliasPath("workflowRun", "workflow", "name"))


class _Pull(Payload):
    head: str = Field(default="", validation_alias=AliasPath(*_HEAD, "oid"))
    status: CommitStatus | None = Field(default=None, validation_alias=AliasPath(*_HEAD, "status", "context"))
    suites: Nodes[_Suite] | None = Field(default=None, validation_alias=AliasPath(*_HEAD, "checkSuites"))
    issues: Nodes[_Dated] = Nodes[_Dated]()
    comments: Nodes[_Dated] = Nodes[_Dated]()
    reviews: Nodes[_Dated] = Nodes[_Dated]()
    events: Nodes[_Dated] = Nodes[_Dated]()


class _Page(Nodes[_Pull]):
    has_next: bool = Field(validation_alias=AliasPath("pageInfo", "hasNextPage"))
    cursor: str | None = Field(default=None, validation_alias=AliasPath("pageInfo", "endCursor"))


@dataclass(frozen=True)
class Activity:
    status: CommitStatus | None
    """Our newest status on the head."""
    last_at: datetime | None = None
    """The last review, command, label, linked or edited issue, or change in CI."""
    is_known: bool = False
    """False where GraphQL did not tell all of that."""

    @property
    def is_after_status(self) -> bool:
        posted_at = self.status.created_at if self.status else None
        return self.last_at is not None and posted_at is not None and self.last_at > posted_at


def read_activity(context: Context, pages: int) -> dict[str, Activity]:
    """Returns the activity by head commit, of the most recently updated first. It leaves out what GraphQL fails on."""
    found = {}
    with suppress(ApiError, ValidationError, LookupError, TypeError):
        for pull, is_whole in _pulls(context, pages):
            commands = [comment for comment in pull.comments.visible if comment.body.lstrip().startswith(COMMAND)]
            suites = pull.suites.visible if pull.suites else []
            times = [item.at for item in (*commands, *pull.issues.visible, *pull.reviews.visible, *pull.events.visible)]
            times += [suite.at for suite in suites if is_watched(context, suite.workflow)]
            is_known = is_whole and (pull.suites is not None or not context.is_separate)
            found[pull.head] = Activity(pull.status, max(filter(None, times), default=None), is_known)
    return found


def _pulls(context: Context, pages: int) -> Iterator[tuple[_Pull, bool]]:
    """Yields each pull request, and whether its page came without errors."""
    owner, name = context.job.repository.split("/", 1)
    variables = {"owner": owner, "name": name, "context": context.job.inputs.name, "withCi": context.is_separate}
    cursor = None
    for _ in range(pages):
        answer = context.api.graphql(QUERY, {**variables, "first": PAGE_SIZE, "after": cursor})
        page = _Page.model_validate(answer["data"]["repository"]["pullRequests"])
        for pull in page.visible:
            yield pull, not answer.get("errors")
        if not page.has_next:
            return
        cursor = page.cursor
