"""GraphQL, run against `served.graphql`. `test_api_description.py` holds that to GitHub's own schema."""

import re
from functools import cache

from graphql import execute_sync, parse, validate

from tests.support.fake_github.spec import served_schema
from tests.support.fake_github.state import REPOSITORY


@cache
def _checked(query):
    document = parse(query)
    assert validate(served_schema(), document) == []
    return document


def answer(state, token, body):
    repository = {
        "pullRequest": lambda info, number: _pull(state, state.item(number)),
        "pullRequests": lambda info, states, **paging: _connection(
            [_pull(state, pull) for pull in reversed(state.pulls) if pull["state"].upper() in states], **paging
        ),
    }
    root = {"viewer": {"login": token.login}, "repository": lambda info, **which: repository}
    result = execute_sync(served_schema(), _checked(body["query"]), root, variable_values=body["variables"])
    assert not result.errors, result.errors
    return result.formatted


def _connection(nodes, first=None, last=None, after=None, **_):
    assert 0 < (first or last) <= 100
    start = int(after or 0)
    page = nodes[-last:] if last else nodes[start : start + first]
    end = start + len(page)
    return {"nodes": page, "totalCount": len(nodes), "pageInfo": {"hasNextPage": end < len(nodes), "endCursor": end}}


def _listed(nodes):
    return lambda info, **paging: _connection(list(nodes()), **paging)


def _actor(account):
    return {"__typename": account["type"], "login": account["login"].removesuffix("[bot]")}


def _type_of(event):
    return event.title().replace("_", "") + "Event"


def _pull(state, pull):
    pushes = [{"__typename": "HeadRefForcePushedEvent", "beforeCommit": _commit(state, c)} for c in pull["_replaced"]]
    events = [{"__typename": _type_of(e["event"]), "createdAt": e["created_at"]} for e in pull["_events"]]

    def reviews(info, states=None, **paging):
        wanted = [review for review in pull["_reviews"] if not states or review["state"] in states]
        return _connection([{"submittedAt": review["submitted_at"]} for review in wanted], **paging)

    def timeline(info, itemTypes, **paging):
        types = {_type_of(name.removesuffix("_EVENT")) for name in itemTypes}
        return _connection([item for item in pushes + events if item["__typename"] in types], **paging)

    return {
        "closingIssuesReferences": _listed(lambda: (_issue(state.item(n)) for n in _closed_by(state, pull))),
        "commits": _listed(lambda: ({"commit": _commit(state, commit)} for commit in pull["_commits"])),
        "comments": _listed(lambda: (_comment(c) for c in state.comments if c["_number"] == pull["number"])),
        "reviews": reviews,
        "timelineItems": timeline,
    }


def _comment(comment):
    return {"body": comment["body"], "createdAt": comment["created_at"]}


def _closed_by(state, pull):
    """GitHub follows keywords only where the target is the default branch."""
    named = re.findall(r"(?i)\b(?:fixes|closes) #(\d+)", pull["body"] or "") if pull["base"]["ref"] == "main" else []
    return [n for n in (*map(int, named), *pull["_linked"]) if (REPOSITORY, n) in state.items]


def _issue(issue):
    if issue.get("_private"):
        return None
    revisions = [{"editedAt": at, "editor": _actor(by), "diff": text} for at, by, text in issue["_revisions"]]
    return {
        **issue,
        "lastEditedAt": revisions[-1]["editedAt"] if len(revisions) > 1 else None,
        "repository": {"nameWithOwner": REPOSITORY},
        "author": _actor(issue["user"]),
        # An issue that was never edited has no history. After one edit it has two entries, the newer first.
        "userContentEdits": _listed(lambda: revisions[::-1] if len(revisions) > 1 else []),
    }


def _commit(state, commit):
    sha, authored = commit

    def context(info, name):
        latest = next((status for status in state.statuses_on(sha) if status["context"] == name), None)
        return latest and {
            "state": latest["state"].upper(),
            "description": latest.get("description"),
            "targetUrl": latest.get("target_url"),
            "createdAt": latest["created_at"],
            "creator": _actor(latest["creator"]),
        }

    siblings = (
        {"number": pull["number"], "state": pull["state"].upper(), "headRefOid": pull["head"]["sha"]}
        for pull in state.pulls
        if sha in dict(pull["_commits"])
    )
    runs = (
        {"workflowRun": {"updatedAt": run["updated_at"], "workflow": {"name": run["name"]}}}
        for run in state.runs
        if run["head_sha"] == sha
    )
    return {
        "checkSuites": _listed(lambda: runs),
        "oid": sha,
        "authoredDate": authored,
        "status": {"context": context},
        "associatedPullRequests": _listed(lambda: siblings),
    }
