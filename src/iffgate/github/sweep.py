"""Looks again at open pull requests, after something changed that sends them no event."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from pydantic import AliasPath, Field, ValidationError

from iffgate.github.client.api import ApiError
from iffgate.github.client.clone import HistoryMissing
from iffgate.github.client.context import Host
from iffgate.github.client.graphql import Links
from iffgate.github.client.models import Nodes, Payload, Pull, Status
from iffgate.github.flow import guarded, take_turn
from iffgate.github.publish.posting import Ending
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
    status: Status | None = Field(default=None, validation_alias=AliasPath(*_HEAD, "status", "context"))


class _Page(Nodes[_Head]):
    has_next: bool = Field(validation_alias=AliasPath("pageInfo", "hasNextPage"))
    cursor: str | None = Field(default=None, validation_alias=AliasPath("pageInfo", "endCursor"))


def sweep(host: Host, target: str | None = None) -> Ending:
    """`target` keeps it to the pull requests for one branch. A NO is that pull request's failure, not this run's."""
    only = {"base": target} if target else {}
    pulls = list(host.api.each(Pull, "pulls", state="open", sort="updated", direction="desc", **only))
    statuses = dict(_statuses(host)) if pulls else {}
    lines, exit_code = [], 0
    for rank, pull in enumerate(pulls):
        if pull.head.sha not in statuses:
            statuses[pull.head.sha] = next(iter(our_statuses(host, Links(), pull.head.sha)), None)
        if not _is_due(host, pull, statuses[pull.head.sha], rank):
            continue
        ending = guarded(host, pull.head.sha, pull.base.ref, partial(take_turn, host, pull, only_news=True))
        if ending.result:
            lines.append(f"- #{pull.number}: **{ending.result.verdict}**: {inline(ending.result.reason)}")
        elif ending.summary:
            lines.append(f"- #{pull.number}: {ending.summary}")
            exit_code = max(exit_code, ending.exit_code)
    if host.job.event_name == "push":  # this may be the branch's own test job
        exit_code = 0
    return Ending(exit_code, summary="\n".join([f"Swept {count(len(pulls), 'open pull request')}.", "", *lines]))


def _is_due(host: Host, pull: Pull, status: Status | None, rank: int) -> bool:
    """A token has a thousand requests an hour, so a sweep opens only what its cause could have changed."""
    event = host.job.event_name
    routine = event in ("schedule", "workflow_dispatch") and rank < MAX_ROUTINE
    if status is None:  # older than the gate, unless no workflow ever ran to wake it
        return routine and host.is_separate and not read_ci(host, pull.head, PULL_EVENTS).started
    seal = Seal.on(status)
    if routine or not seal or status.description.startswith(WAITING):
        return routine or status.state == "success"
    if seal.waits or (event == "issues" and seal.promises):
        return True
    try:
        return seal.setting != basis_of(pull, host.policy(pull.base.ref, pull.base.sha), "").setting
    except (UsageError, HistoryMissing):  # its turn will say so
        return True


def _statuses(host: Host) -> Iterator[tuple[str, Status | None]]:
    """Our status on each open pull request's head, a hundred to a request."""
    owner, _, name = host.job.repository.partition("/")
    variables = {"owner": owner, "name": name, "context": host.job.inputs.name}
    cursor = None
    with suppress(ApiError, ValidationError, LookupError, TypeError):  # REST then answers, one at a time
        while True:
            data = host.api.graphql(QUERY, {**variables, "after": cursor})["data"]
            page = _Page.model_validate(data["repository"]["pullRequests"])
            yield from ((head.commit, head.status) for head in page.visible)
            if not page.has_next or page.cursor == cursor:
                return
            cursor = page.cursor
