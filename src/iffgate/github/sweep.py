"""Looks again at open pull requests, after something changed that sends them no event."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from pydantic import AliasPath, Field, ValidationError

from iffgate.github.client.api import ApiError
from iffgate.github.client.clone import HistoryMissing
from iffgate.github.client.context import Context
from iffgate.github.client.graphql import GraphFacts
from iffgate.github.client.models import CommitStatus, Nodes, Payload, Pull
from iffgate.github.flow import guarded, update_pull
from iffgate.github.publish.posting import JobResult
from iffgate.github.pull.details import basis_of
from iffgate.github.reports.ci import PULL_EVENTS, read_ci
from iffgate.github.state.statuses import WAITING, Seal, our_statuses
from iffgate.render.markdown import inline
from iffgate.util.errors import UsageError
from iffgate.util.text import count

MAX_ROUTINE = 40
"""On a schedule, this many of the most recently updated are checked though nothing points to them."""

QUERY = """
query($owner: String!, $name: String!, $context: String!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequests(states: OPEN, first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes {
        commits(last: 1) {
          nodes { commit { oid status { context(name: $context) { state description target_url: targetUrl } } } }
        }
      }
    }
  }
}
"""
_HEAD = ("commits", "nodes", 0, "commit")


class _Head(Payload):
    commit: str = Field(default="", validation_alias=AliasPath(*_HEAD, "oid"))
    status: CommitStatus | None = Field(default=None, validation_alias=AliasPath(*_HEAD, "status", "context"))


class _Page(Nodes[_Head]):
    has_next: bool = Field(validation_alias=AliasPath("pageInfo", "hasNextPage"))
    cursor: str | None = Field(default=None, validation_alias=AliasPath("pageInfo", "endCursor"))


def sweep(context: Context, target: str | None = None) -> JobResult:
    """`target` keeps it to the pull requests for one branch. A NO is that pull request's failure, not this run's."""
    only = {"base": target} if target else {}
    pulls = list(context.api.each(Pull, "pulls", state="open", sort="updated", direction="desc", **only))
    statuses = dict(_statuses(context)) if pulls else {}
    lines, exit_code = [], 0
    for rank, pull in enumerate(pulls):
        if pull.head.sha not in statuses:
            statuses[pull.head.sha] = next(iter(our_statuses(context, GraphFacts(), pull.head.sha)), None)
        if not _is_due(context, pull, statuses[pull.head.sha], rank):
            continue
        outcome = guarded(context, pull.head.sha, pull.base.ref, partial(update_pull, context, pull, only_news=True))
        if outcome.result:
            lines.append(f"- #{pull.number}: **{outcome.result.verdict}**: {inline(outcome.result.reason)}")
        elif outcome.summary:
            lines.append(f"- #{pull.number}: {outcome.summary}")
            exit_code = max(exit_code, outcome.exit_code)
    if context.job.event_name == "push":  # this may be the branch's own test job
        exit_code = 0
    return JobResult(exit_code, summary="\n".join([f"Swept {count(len(pulls), 'open pull request')}.", "", *lines]))


def _is_due(context: Context, pull: Pull, status: CommitStatus | None, rank: int) -> bool:
    """A token has a thousand requests an hour, so a sweep opens only what its cause could have changed."""
    event = context.job.event_name
    routine = event in ("schedule", "workflow_dispatch") and rank < MAX_ROUTINE
    if status is None:  # older than the gate, unless no workflow ever ran to wake it
        return routine and context.is_separate and not read_ci(context, pull.head, PULL_EVENTS).started
    seal = Seal.on(status)
    if routine or not seal or status.description.startswith(WAITING):
        return routine or status.state == "success"
    if seal.waits or (event == "issues" and seal.promises):
        return True
    try:
        return seal.setting != basis_of(pull, context.policy(pull.base.ref, pull.base.sha), "").setting
    except (UsageError, HistoryMissing):  # its turn will say so
        return True


def _statuses(context: Context) -> Iterator[tuple[str, CommitStatus | None]]:
    """Our status on each open pull request's head, a hundred to a request."""
    owner, _, name = context.job.repository.partition("/")
    variables = {"owner": owner, "name": name, "context": context.job.inputs.name}
    cursor = None
    with suppress(ApiError, ValidationError, LookupError, TypeError):  # REST then answers, one at a time
        while True:
            data = context.api.graphql(QUERY, {**variables, "after": cursor})["data"]
            page = _Page.model_validate(data["repository"]["pullRequests"])
            yield from ((head.commit, head.status) for head in page.visible)
            if not page.has_next or page.cursor == cursor:
                return
            cursor = page.cursor
