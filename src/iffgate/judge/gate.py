"""The two pure steps: `judge` turns evidence into a result, and `resolve` applies what happened since."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache

from iffgate.core.evidence import Evidence
from iffgate.core.policy import Policy
from iffgate.core.verdict import BriefItem, CriterionResult, Finding, Result, Rule, Topic, Verdict, worst
from iffgate.judge.criteria import Criterion, Outcome, all_criteria, criterion_rules
from iffgate.judge.criteria.dependencies import DEPENDENCY_FAILED, DEPENDENCY_UNCONFIRMED
from iffgate.util.text import count, one_line

NOT_JUDGED = Rule(
    id="not-judged",
    default=Verdict.MAYBE,
    one="check could not be made",
    many="checks could not be made",
    means="A part of the change was not judged: it is past a limit, iffgate itself failed, "
    "or a stage was skipped after a NO that has since been accepted.",
    matters="A check that did not run is no evidence, so it cannot count towards a YES.",
    fix="Review the change yourself; no policy turns this rule down. If iffgate itself failed, please report it.",
    needs_person=True,
)


@cache
def all_rules() -> Mapping[str, Rule]:
    return {**criterion_rules(), NOT_JUDGED.id: NOT_JUDGED}


def judge(evidence: Evidence) -> Result:
    criteria = []
    unchecked: list[str] = []
    brief: list[BriefItem] = []
    for criterion in all_criteria():
        outcome = _outcome(criterion, evidence)
        met = Verdict.YES if outcome.applies else None
        blank = CriterionResult(criterion.id, met, outcome.summary, (), outcome.assurance, outcome.not_checked)
        brief += outcome.brief
        if outcome.not_checked:
            brief.append(BriefItem(Topic.NOT_CHECKED, outcome.not_checked, subject=criterion.id))
        criteria.append(_holding(blank, outcome.findings))
        unchecked += outcome.unchecked
    task = evidence.intent.task
    result = Result(
        verdict=Verdict.YES,
        reason="",
        base=evidence.change.base,
        head=evidence.change.head,
        criteria=tuple(criteria),
        unchecked=tuple(unchecked),
        task=task.source if task else None,
        skipped_stages=tuple(stage.value for stage in evidence.pending),
        model_calls=evidence.model_calls,
        brief=tuple(sorted(brief, key=lambda item: list(Topic).index(item.topic))),
    )
    causes = filter(None, (evidence.change.unread, *evidence.crashes))
    crashes = [NOT_JUDGED.finding(cause, "every check runs to its end") for cause in causes]
    return with_findings(result, "scope", crashes)


def _outcome(criterion: Criterion, evidence: Evidence) -> Outcome:
    if evidence.change.unread:
        return Outcome("the change is past a limit", applies=False)
    try:
        outcome = criterion.judge(evidence)
        by_agent = evidence.ci.agent is not None
        return replace(outcome, findings=with_levels(outcome.findings, evidence.policy, by_agent))
    except Exception as error:
        cause = fault(f"the {criterion.id} criterion", error)
        return Outcome("could not be judged", [NOT_JUDGED.finding(cause, "every check runs to its end")])


def fault(what: str, error: Exception) -> str:
    """Words for a failure of iffgate itself. Its traceback goes to the debug log."""
    logging.getLogger("iffgate").debug("%s failed", what, exc_info=error)
    return f"{what} failed with {type(error).__name__}: {one_line(str(error))}"


def with_levels(findings: Iterable[Finding], policy: Policy, by_agent: bool = False) -> tuple[Finding, ...]:
    """The findings at the levels that the policy sets, without those that are off."""
    levelled = []
    for finding in findings:
        verdict = policy.verdict_for(all_rules()[finding.rule], finding.path, finding.verdict)
        if by_agent and (strict := policy.agents.rules.get(finding.rule)) and strict.verdict:
            verdict = worst([verdict or Verdict.YES, strict.verdict])
        if verdict:
            levelled.append(finding if verdict is finding.verdict else replace(finding, verdict=verdict))
    return tuple(levelled)


def _in_order(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    def order(finding: Finding) -> tuple[object, ...]:
        place = finding.path or "", finding.line or 0
        return -finding.verdict.severity, *place, finding.rule, finding.observed, finding.detail

    return tuple(sorted(findings, key=order))


def with_findings(result: Result, criterion_id: str, findings: Sequence[Finding]) -> Result:
    """The result with more findings under one criterion, and its verdict and reason brought up to date."""
    criteria = (
        _holding(criterion, [*criterion.findings, *findings]) if criterion.id == criterion_id else criterion
        for criterion in result.criteria
    )
    return _concluded(replace(result, criteria=tuple(criteria)))


def _holding(criterion: CriterionResult, findings: Sequence[Finding]) -> CriterionResult:
    verdict = worst(finding.verdict for finding in findings) if findings or criterion.verdict else None
    if verdict is Verdict.YES and criterion.not_checked:
        verdict = None
    return replace(criterion, verdict=verdict, findings=_in_order(findings))


def _concluded(result: Result) -> Result:
    verdict = worst(criterion.verdict for criterion in result.criteria if criterion.verdict)
    findings = [finding for criterion in result.criteria for finding in criterion.findings]
    if verdict is Verdict.YES:
        parts = [c.assurance for c in result.criteria if c.assurance]
        parts += sorted({finding.lifted for finding in findings if finding.lifted})
        if result.unchecked:
            parts.append(count(len(result.unchecked), "criterion", "criteria") + " of the task unchecked")
        if result.task is None:
            parts.append("no task to check against")
        reason = "; ".join(parts) or "every checked criterion is met"
    else:
        reason = headlines(Counter(finding.rule for finding in findings if finding.verdict is verdict))
    return replace(result, verdict=verdict, reason=reason)


def headlines(tally: Mapping[str, int], adjective: str = "", most: int = 3) -> str:
    """Numbers of findings by rule, in words: "2 tests fail; 1 new lint error"."""
    said = [_headline(rule, number, adjective) for rule, number in list(tally.items())[:most]]
    rest = sum(list(tally.values())[most:])
    return "; ".join([*said, count(rest, "other finding")] if rest else said)


def _headline(rule_id: str, number: int, adjective: str) -> str:
    rule = all_rules().get(rule_id)  # a stored result may come from another release
    if rule is None:
        return count(number, f"{adjective}finding")
    return count(number, adjective + rule.one, adjective + rule.many) if rule.many else rule.one


@dataclass(frozen=True)
class Approval:
    by: str
    seen: frozenset[str]
    """The keys of the findings that had been shown when it was given."""


@dataclass(frozen=True)
class Accept:
    by: str
    rule: str
    reason: str


class Standing(StrEnum):
    HOLDS = "holds"
    WAITING = "waiting"
    NEVER = "never"
    NEEDS_PERSON = "needs-person"


@dataclass(frozen=True)
class Dependency:
    standing: Standing
    observed: str
    """A whole clause, such as "#12 was closed without being merged"."""


def resolve(
    result: Result,
    approvals: Sequence[Approval] = (),
    accepts: Sequence[Accept] = (),
    dependencies: Mapping[str, Dependency] | None = None,
    policy: Policy | None = None,
) -> Result:
    """Always start from what `judge` gave. `dependencies` is keyed by the subject of each IFF finding."""
    criteria = []
    for criterion in result.criteria:
        looked_up = (
            settled
            for finding in criterion.findings
            for settled in _looked_up(finding, dependencies or {}, policy or Policy())
        )
        criteria.append(_holding(criterion, [_lifted(finding, approvals, accepts) for finding in looked_up]))
    resolved = _concluded(replace(result, criteria=tuple(criteria)))
    if result.skipped_stages and resolved.verdict is not Verdict.NO:
        observed = f"the gate stopped at a NO, before this stage: {', '.join(result.skipped_stages)}"
        skipped = NOT_JUDGED.finding(observed, "every stage runs, or a person approves without it")
        return with_findings(resolved, "scope", [_lifted(skipped, approvals, accepts)])
    return resolved


def _looked_up(finding: Finding, dependencies: Mapping[str, Dependency], policy: Policy) -> Sequence[Finding]:
    dependency = dependencies.get(finding.subject) if finding.verdict is Verdict.IFF else None
    if dependency is None:
        return [finding]
    finding = replace(finding, observed=dependency.observed)
    if dependency.standing is Standing.WAITING:
        return [finding]
    if dependency.standing is Standing.HOLDS:
        return [replace(finding, verdict=Verdict.YES, lifted=dependency.observed)]
    rule = DEPENDENCY_FAILED if dependency.standing is Standing.NEVER else DEPENDENCY_UNCONFIRMED
    return with_levels([rule.finding(finding.observed, finding.expected, subject=finding.subject)], policy)


def _lifted(finding: Finding, approvals: Sequence[Approval], accepts: Sequence[Accept]) -> Finding:
    if finding.verdict is Verdict.YES:
        return finding
    for accept in accepts:
        if accept.rule == finding.rule:
            lifted = f"{accept.by} accepted {accept.rule}: {accept.reason}"
            return replace(finding, verdict=Verdict.YES, lifted=lifted)
    for approval in approvals:
        if finding.verdict is Verdict.MAYBE and finding.key in approval.seen:
            return replace(finding, verdict=Verdict.YES, lifted=f"approved by {approval.by}")
    return finding
