"""What the stop rules know of one round: plain data, the same whoever made the attempt and whoever judged it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from iffgate.agent_text import Verification
from iffgate.core.verdict import Finding, Result, Verdict
from iffgate.util.text import one_line

# A finding of these that needs a person is a destructive fix, not merely a question.
_GUARDS = ("inventory", "integrity", "guardrails", "anchors")
_MOST_LISTED = 30
_VOLATILE = r"0x[0-9a-f]+|\b(?=\d*[a-f])[0-9a-f]{7,}\b|[\d.]+ ?m?s\b|\S*/(?:tmp|iffgate-|pytest-)\S*|\d\d:\d\d:\d\d\S*"


class Route(StrEnum):
    """Who can act on a finding."""

    MAKER = "maker"
    PERSON = "person"
    """A question for a person, once the maker has fixed what it can."""
    HALT = "halt"
    """A person must look before any more work is done."""
    WAIT = "wait"


@dataclass(frozen=True)
class Failure:
    criterion: str
    rule: str
    observed: str
    route: Route
    key: str
    """Equal for the same failure in another round. A test that fails with another value is another failure."""


@dataclass(frozen=True)
class Spend:
    tokens: int = 0
    usd: float = 0.0
    seconds: float = 0.0

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(self.tokens + other.tokens, self.usd + other.usd, self.seconds + other.seconds)


@dataclass(frozen=True)
class Round:
    verdict: Verdict
    reason: str
    failures: tuple[Failure, ...] = ()
    spend: Spend = Spend()
    changed: bool = True
    maker_problem: str = ""
    """Why the maker did not end well."""
    cut_short: str = ""
    """What was ended because the budget ran out."""
    denied_tools: tuple[str, ...] = ()
    """The tools that the maker asked for and was not allowed to use."""

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(failure.key for failure in self.failures)

    def routed(self, route: Route) -> list[Failure]:
        return [failure for failure in self.failures if failure.route is route]


def round_of_result(result: Result) -> Round:
    failures = (
        _failure(criterion.id, finding, _route(criterion.id, finding))
        for criterion in result.criteria
        for finding in _blocking(criterion.findings)
    )
    calls = [call for call in result.model_calls if not call.cached]
    spend = Spend(sum(call.tokens_in + call.tokens_out for call in calls), sum(call.cost_usd or 0.0 for call in calls))
    return Round(result.verdict, result.reason, tuple(failures), spend)


def round_of_verification(verification: Verification) -> Round:
    """Only a NO goes back: nothing here can tell which doubts in words another try would settle."""
    gate = round_of_result(verification.result).failures if verification.result else ()
    from_gate = set(verification.result.findings) if verification.result else set()
    routes = {Verdict.NO: Route.MAKER, Verdict.MAYBE: Route.PERSON, Verdict.IFF: Route.WAIT}
    own = [_failure(f.rule, f, routes[f.verdict]) for f in _blocking(verification.findings) if f not in from_gate]
    if verification.verdict is not Verdict.NO:
        gate = tuple(replace(f, route=Route.PERSON) if f.route is Route.MAKER else f for f in gate)
    return Round(verification.verdict, verification.reason, (*gate, *own))


def listed(failures: Sequence[Failure]) -> list[str]:
    """A line for each, for a person."""
    lines = [f"- [{failure.rule}] {one_line(failure.observed)}" for failure in failures[:_MOST_LISTED]]
    return lines + ([f"- and {len(failures) - len(lines):,} more"] if len(failures) > len(lines) else [])


def _blocking(findings: Iterable[Finding]) -> Iterable[Finding]:
    return (finding for finding in findings if finding.verdict is not Verdict.YES)


def _failure(criterion: str, finding: Finding, route: Route) -> Failure:
    steady = re.sub(_VOLATILE, "", finding.observed)
    key = replace(finding, subject=f"{finding.subject}\0{steady}").key
    return Failure(criterion, finding.rule, finding.observed, route, key)


def _route(criterion: str, finding: Finding) -> Route:
    from iffgate.judge.gate import all_rules

    if finding.verdict is Verdict.IFF:
        return Route.WAIT
    rule = all_rules().get(finding.rule)
    if rule and not rule.needs_person:
        return Route.MAKER
    return Route.HALT if finding.verdict is Verdict.NO or criterion in _GUARDS else Route.PERSON
