"""Which statuses a repository really requires."""

from urllib.parse import quote

from pydantic import AliasPath, Field

from iffgate.github.client.api import Api, ApiError, if_offered
from iffgate.github.client.models import Payload, Repo
from iffgate.util.errors import UsageError


class _Check(Payload):
    context: str


class _Rule(Payload):
    checks: tuple[_Check, ...] = Field(default=(), validation_alias=AliasPath("parameters", "required_status_checks"))


class _Required(Payload):
    enforcement_level: str = ""
    contexts: tuple[str, ...] = ()
    checks: tuple[_Check, ...] = ()


class _Branch(Payload):
    required: _Required | None = Field(default=None, validation_alias=AliasPath("protection", "required_status_checks"))


def required_contexts(token: str, repository: str, api_url: str) -> frozenset[str]:
    """The checks and statuses that rulesets or branch protection require on the default branch."""
    api = Api(api_url, token, repository)
    try:
        branch = quote(api.get(Repo, "").default_branch, safe="")
        # Unlike the protection's own address, this one needs no admin rights.
        classic = api.get(_Branch, f"branches/{branch}").required or _Required()
        by_rules = {check.context for rule in _rules(api, branch) for check in rule.checks}
    except ApiError as error:
        raise UsageError(f"cannot read the settings of {repository}: {error}") from None
    protected = {*classic.contexts, *(check.context for check in classic.checks)}
    return frozenset(by_rules if classic.enforcement_level == "off" else by_rules | protected)


def _rules(api: Api, branch: str) -> list[_Rule]:
    """A plan without rulesets answers 403, and an older server 404."""
    return if_offered(lambda: list(api.each(_Rule, f"rules/branches/{branch}"))) or []
