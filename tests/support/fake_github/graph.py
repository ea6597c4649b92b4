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
            [_pull(state, pull) for pull in state.pulls if pull["state"].upper() in states], **paging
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


def _pull(state, pull):
    pushes = [{"__typename": "HeadRefForcePushedEvent", "beforeCommit": _commit(state, c)} for c in pull["_replaced"]]
    return {
        "closingIssuesReferences": _listed(lambda: (_issue(state.item(n)) for n in _closed_by(state, pull))),
        "commits": _listed(lambda: ({"commit": _commit(state, commit)} for commit in pull["_commits"])),
        "reviews": _listed(lambda: pull["_reviews"]),
        "timelineItems": _listed(lambda: pushes),
    }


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
    return {
        "oid": sha,
        "authoredDate": authored,
        "status": {"context": context},
        "associatedPullRequests": _listed(lambda: siblings),
    }
