"""The REST operations, with the limits and errors that GitHub has and its description does not state."""

import re
from dataclasses import dataclass

from tests.support.fake_github.state import HOME, Refusal, State, Token, by_id, user

ROUTES = []


@dataclass
class Call:
    state: State
    token: Token
    repository: str
    query: dict
    body: dict


@dataclass
class Page:
    """A list that the server pages. `key` wraps it in an object."""

    items: list
    key: str | None = None


@dataclass
class Redirect:
    path: str


def route(verb, path, writes=None):
    template = "/repos/{owner}/{repo}" + path
    pattern = re.compile(re.sub(r"\{\w+\}", "([^/]+)", template))
    return lambda handler: ROUTES.append((verb, pattern, template, writes, handler)) or handler


def _require(condition, message):
    if not condition:
        raise Refusal(422, message)


def _pull(call, number):
    item = call.state.item(number, call.repository)
    if "head" not in item:
        raise Refusal(404, "Not Found")
    return item


@route("GET", "")
def repository(call):
    return HOME


@route("GET", "/branches/{branch}")
def branch(call, name):
    return {"name": name, "protection": {"required_status_checks": call.state.protection or None}}


@route("GET", "/rules/branches/{branch}")
def rules(call, name):
    return Page(call.state.rules)


@route("GET", "/collaborators/{username}/permission")
def permission(call, login):
    if login not in call.state.permissions:
        raise Refusal(404, f"{login} is not a user")
    return {"permission": call.state.permissions[login]}


@route("GET", "/pulls")
def pulls(call):
    def facts(pull):
        head = f"{pull['head']['repo']['full_name'].partition('/')[0]}:{pull['head']['ref']}"
        return {"state": pull["state"], "head": head, "base": pull["base"]["ref"]}

    wanted = [p for p in call.state.pulls if all(call.query.get(key, v) == v for key, v in facts(p).items())]
    return Page(wanted[::-1])


route("GET", "/pulls/{pull_number}")(_pull)


@route("GET", "/issues/{issue_number}")
def issue(call, number):
    item = call.state.item(number, call.repository)
    return {**item, "pull_request": {"merged_at": item["merged_at"]}} if "head" in item else item


@route("GET", "/pulls/{pull_number}/reviews")
def reviews(call, number):
    return Page(_pull(call, number)["_reviews"])


@route("POST", "/pulls/{pull_number}/requested_reviewers", "pull-requests")
def request_reviewers(call, number):
    pull, logins, teams = _pull(call, number), call.body["reviewers"], call.body["team_reviewers"]
    _require(pull["user"]["login"].lower() not in map(str.lower, logins), "Review cannot be requested from the author")
    _require(len({*logins}) + len({*teams}) == len(logins + teams) <= 15, "Validation Failed")
    known = all(login in call.state.permissions for login in logins) and set(teams) <= set(call.state.teams)
    _require(known, "Reviews may only be requested from collaborators")
    pull["requested_reviewers"] += map(user, logins)
    pull["requested_teams"] += [{"slug": slug} for slug in teams]
    call.state.review_requests.append(logins + teams)
    return pull


@route("GET", "/issues/{issue_number}/events")
def events(call, number):
    return Page(call.state.item(number)["_events"])


@route("POST", "/issues/{issue_number}/labels", "pull-requests")
def add_labels(call, number):
    labels = call.state.item(number)["labels"]
    labels += [{"name": name} for name in call.body["labels"] if {"name": name} not in labels]
    return labels


@route("DELETE", "/issues/{issue_number}/labels/{name}", "pull-requests")
def remove_label(call, number, name):
    labels = call.state.item(number)["labels"]
    if {"name": name} not in labels:
        raise Refusal(404, "Label does not exist")
    labels.remove({"name": name})
    return labels


@route("GET", "/issues/{issue_number}/comments")
def comments(call, number):
    return Page([comment for comment in call.state.comments if comment["_number"] == int(number)])


@route("POST", "/issues/{issue_number}/comments", "pull-requests")
def add_comment(call, number):
    _require(len(call.body["body"]) <= 65_536, "Body is too long (maximum is 65536 characters)")
    call.state.comments.append(call.state.new(**call.body, user=user(call.token.login), _number=int(number)))
    return call.state.comments[-1]


@route("PATCH", "/issues/comments/{comment_id}", "pull-requests")
def edit_comment(call, comment_id):
    _require(len(call.body["body"]) <= 65_536, "Body is too long (maximum is 65536 characters)")
    comment = by_id(call.state.comments, comment_id)
    comment.update(call.body, updated_at=call.state.now())
    return comment


@route("DELETE", "/issues/comments/{comment_id}", "pull-requests")
def delete_comment(call, comment_id):
    call.state.comments.remove(by_id(call.state.comments, comment_id))


@route("POST", "/statuses/{sha}", "statuses")
def add_status(call, commit):
    description = call.body.get("description", "")
    _require(len(description) <= 140, "description is too long (maximum is 140 characters)")
    _require(max(description, default="") <= "\uffff", "description doesn't accept 4-byte Unicode")
    _require(len(call.state.statuses_on(commit)) < 1000, "This SHA and context has reached the maximum")
    call.state.statuses.append(call.state.new(**call.body, creator=user(call.token.login), _commit=commit))
    return call.state.statuses[-1]


@route("GET", "/commits/{ref}/statuses")
def statuses(call, commit):
    return Page(call.state.statuses_on(commit))


@route("GET", "/commits/{ref}/status")
def combined_status(call, commit):
    return Page(list({s["context"]: s for s in reversed(call.state.statuses_on(commit))}.values()), "statuses")


def _take_output(run, output):
    for name in ("summary", "text"):
        _require(len(output.get(name, "").encode()) <= 65_535, f"{name} exceeds a maximum bytesize of 65535")
    annotations = output.get("annotations", [])
    for annotation in annotations:
        _require(len(annotation.get("title", "")) <= 255, "title is too long")
        _require(1 <= annotation["start_line"] <= annotation["end_line"], "the lines are out of order")
        _require(all(len(annotation.get(key, "").encode()) <= 65_535 for key in ("message", "raw_details")), "too long")
    run["_annotations"] += annotations
    run["output"] = {key: output.get(key) for key in ("title", "summary", "text")}


@route("POST", "/check-runs", "checks")
def add_check_run(call):
    if not call.token.login.endswith("[bot]"):
        raise Refusal(403, "You must authenticate via a GitHub App.")
    run = call.state.new(**call.body, _annotations=[], _by=call.token.login)
    _take_output(run, call.body["output"])
    call.state.check_runs.append(run)
    return run


@route("PATCH", "/check-runs/{check_run_id}", "checks")
def update_check_run(call, run_id):
    run = by_id(call.state.check_runs, run_id)
    _take_output(run, call.body["output"])
    return run


@route("GET", "/commits/{ref}/check-runs")
def check_runs(call, commit):
    runs = [r for r in call.state.check_runs if (r["head_sha"], r["name"]) == (commit, call.query["check_name"])]
    return Page(runs[::-1] if call.query.get("filter") == "all" else runs[-1:], "check_runs")


@route("GET", "/actions/runs")
def workflow_runs(call):
    keys = {"head_sha": "head_sha", "event": "event", "branch": "head_branch"}
    runs = [r for r in call.state.runs if all(call.query.get(name, r[key]) == r[key] for name, key in keys.items())]
    before = call.query.get("created", "<9999").removeprefix("<")[:19]
    return Page([run for run in reversed(runs) if run["created_at"][:19] < before], "workflow_runs")


@route("GET", "/actions/runs/{run_id}/jobs")
def jobs(call, run_id):
    every = by_id(call.state.runs, run_id)["_jobs"]
    return Page(every if call.query.get("filter") == "all" else list({j["name"]: j for j in every}.values()), "jobs")


@route("GET", "/actions/runs/{run_id}/artifacts")
def artifacts(call, run_id):
    return Page([a for a in reversed(call.state.artifacts) if a["_run"] == int(run_id)], "artifacts")


@route("GET", "/actions/artifacts/{artifact_id}/{archive_format}")
def download(call, artifact_id, archive_format):
    if by_id(call.state.artifacts, artifact_id)["expired"]:
        raise Refusal(410, "Artifact has expired")
    return Redirect(f"/storage/{artifact_id}")
