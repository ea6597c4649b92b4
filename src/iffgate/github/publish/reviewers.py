"""Asks people for a review: the policy's reviewers, or else the code owners. Never the author."""

from collections.abc import Iterable, Sequence

from iffgate.core.verdict import Verdict
from iffgate.github.client.api import ApiError
from iffgate.github.client.context import Context
from iffgate.github.client.models import Pull, User
from iffgate.github.final_verdict import FinalVerdict
from iffgate.github.pull.codeowners import CodeOwners
from iffgate.github.pull.details import PullDetails

MAX_REVIEWERS = 15
"""GitHub's limit."""
_NOT_ACCEPTABLE = 422


def reviewers_for(context: Context, details: PullDetails, final: FinalVerdict) -> list[str]:
    """Logins, and teams as `org/slug`."""
    if details.policy.reviewers:
        return _cleaned(details.policy.reviewers, details)
    owners = CodeOwners.read(context.tree(details.pull.base.ref, details.pull.base.sha))
    open_paths = dict.fromkeys(f.path for f in final.result.findings if f.path and f.verdict is not Verdict.YES)
    for paths in (open_paths, final.judgement.paths):
        if names := _cleaned((owner for path in paths for owner in owners.of(path)), details):
            return names
    return []


def request_review(context: Context, pull: Pull, names: Sequence[str]) -> list[str]:
    """Returns those whom GitHub would not ask."""
    waiting = {user.login.lower() for user in pull.requested_reviewers}
    waiting |= {f"/{team.slug.lower()}" for team in pull.requested_teams}
    names = [name for name in names if _identity(name) not in waiting]
    if not names or _is_taken(context, pull, names):
        return []
    # One name that is not acceptable sinks the whole request.
    return [name for name in names if len(names) == 1 or not _is_taken(context, pull, [name])]


def _is_taken(context: Context, pull: Pull, names: Sequence[str]) -> bool:
    body = {
        "reviewers": [name for name in names if "/" not in name],
        "team_reviewers": [name.partition("/")[2] for name in names if "/" in name],
    }
    try:
        context.api.send("POST", f"pulls/{pull.number}/requested_reviewers", body)
    except ApiError as error:
        if error.status != _NOT_ACCEPTABLE:
            raise
        return False
    return True


def _cleaned(names: Iterable[str], details: PullDetails) -> list[str]:
    """Without repeats, the author, or e-mail addresses, which the API does not take."""
    plain = (name.strip().removeprefix("@") for name in names)
    distinct = {_identity(name): name for name in plain if name and "@" not in name}
    distinct.pop(details.pull.user.login.lower(), None)
    return [name for name in distinct.values() if not details.asked_the_agent(User(login=name))][:MAX_REVIEWERS]


def _identity(name: str) -> str:
    """Returns a login, or `/slug` for a team, in lower case."""
    _, slash, slug = name.partition("/")
    return (slash + slug or name).lower()
