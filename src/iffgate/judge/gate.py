"""The two pure steps: `judge` turns evidence into a result, and `resolve` applies what happened since."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import cache

from iffgate.core.evidence import Evidence
from iffgate.core.policy import Policy
from iffgate.core.verdict import CriterionResult, Finding, Result, Rule, Verdict, worst
from iffgate.judge.brief import build_brief, with_notes
from iffgate.judge.criteria import Outcome, RuleIndex, criterion_ids, load_criterion
from iffgate.judge.criteria.dependencies import DEPENDENCY_FAILED, DEPENDENCY_UNCONFIRMED
from iffgate.util.log import log
from iffgate.util.records import record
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

_MOST_HEADLINES = 3
_NEEDS_LATER_STAGE = {
    "commands": "--run",
    "anchors": "--prove",
    "proof": "--prove",
    "challenge": "--challenge",
    "review": "--model",
}
"""A plain check has nothing for these criteria to judge, and starts sooner without loading them."""


@cache
def all_rules() -> Mapping[str, Rule]:
    """Returns every rule by its id."""
    return RuleIndex(NOT_JUDGED)


def judge(evidence: Evidence) -> Result:
    """Asks every criterion, and returns the worst verdict with its reason and the review brief."""
    outcomes = {criterion_id: _outcome(criterion_id, evidence) for criterion_id in criterion_ids()}
    criteria = tuple(_criterion_result(criterion_id, outcome) for criterion_id, outcome in outcomes.items())
    given = [item for outcome in outcomes.values() for item in outcome.brief]
    crashes = [cause for cause in (evidence.change.unread, *evidence.crashes) if cause]
    try:
        brief = build_brief(evidence, criteria, given, all_rules())
    except Exception as error:
        brief = ()
        crashes.append(fault("writing the review brief", error))
    task = evidence.intent.task
    result = Result(
        verdict=Verdict.YES,
        reason="",
        base=evidence.change.base,
        head=evidence.change.head,
        criteria=criteria,
        unchecked=tuple(item for outcome in outcomes.values() for item in outcome.unchecked),
        task=task.source if task else None,
        skipped_stages=tuple(stage.value for stage in evidence.pending),
        model_calls=evidence.model_calls,
        brief=brief,
    )
    return with_findings(
        result, "scope", [NOT_JUDGED.finding(cause, "every check runs to its end") for cause in crashes]
    )


def _criterion_result(criterion_id: str, outcome: Outcome) -> CriterionResult:
    met = Verdict.YES if outcome.applies else None
    blank = CriterionResult(criterion_id, met, outcome.summary, (), outcome.assurance, outcome.not_checked)
    return _with_verdict(blank, outcome.findings)


def _outcome(criterion_id: str, evidence: Evidence) -> Outcome:
    if evidence.change.unread:
        return Outcome("the change is past a limit", applies=False)
    if criterion_id in _NEEDS_LATER_STAGE and _is_plain_check(evidence):
        return Outcome(f"needs `{_NEEDS_LATER_STAGE[criterion_id]}`", applies=False)
    try:
        outcome = load_criterion(criterion_id).judge(evidence)
        by_agent = evidence.ci.agent is not None
        return replace(outcome, findings=with_levels(outcome.findings, evidence.policy, by_agent))
    except Exception as error:
        cause = fault(f"the {criterion_id} criterion", error)
        finding = NOT_JUDGED.finding(cause, "every check runs to its end")
        return Outcome("could not be judged", [finding], not_checked=f"{criterion_id} (iffgate failed)")


def _is_plain_check(evidence: Evidence) -> bool:
    """Tells whether nothing asks for more than the diff and the reports. Reading a policy loads every rule anyway."""
    has_later_stage = evidence.runs or evidence.answers or evidence.pending or evidence.wants_challenge
    return not has_later_stage and evidence.policy == Policy()


def fault(what: str, error: Exception) -> str:
    """Describes a failure of iffgate itself, and writes its traceback to the debug log."""
    log.debug("%s failed", what, exc_info=error)
    return f"{what} failed with {type(error).__name__}: {one_line(str(error))}"


def with_levels(findings: Iterable[Finding], policy: Policy, by_agent: bool = False) -> tuple[Finding, ...]:
    """Returns the findings at the levels that the policy sets, without those that are off."""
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
    """Returns the result with more findings under one criterion, and its verdict and reason brought up to date."""
    criteria = (
        _with_verdict(criterion, [*criterion.findings, *findings]) if criterion.id == criterion_id else criterion
        for criterion in result.criteria
    )
    return _concluded(replace(result, criteria=tuple(criteria), brief=with_notes(result.brief, findings, all_rules())))


def _with_verdict(criterion: CriterionResult, findings: Sequence[Finding]) -> CriterionResult:
    """Returns the criterion with these findings. Notes alone give no YES to one that checked nothing."""
    verdict: Verdict | None = worst(finding.verdict for finding in findings)
    if verdict is Verdict.YES and (criterion.verdict is None or criterion.not_checked):
        verdict = None
    return replace(criterion, verdict=verdict, findings=_in_order(findings))


def _concluded(result: Result) -> Result:
    """Returns the result with the verdict and the reason that follow from its criteria."""
    verdict = worst(criterion.verdict for criterion in result.criteria if criterion.verdict)
    findings = [finding for criterion in result.criteria for finding in criterion.findings]
    if verdict is not Verdict.YES:
        tally = Counter(finding.rule for finding in findings if finding.verdict is verdict)
        return replace(result, verdict=verdict, reason=headlines(tally))
    parts = [criterion.assurance for criterion in result.criteria if criterion.assurance]
    parts += sorted({finding.lifted for finding in findings if finding.lifted})
    # These come early, since a commit status shows only the start of the reason.
    if result.task is None:
        parts.append("no task to check against")
    elif any(criterion.id == "done" and criterion.not_checked for criterion in result.criteria):
        parts.insert(1, "the task was not checked")
    elif result.unchecked:
        parts.insert(1, count(len(result.unchecked), "criterion", "criteria") + " of the task not checked")
    return replace(result, verdict=verdict, reason="; ".join(parts) or "every checked criterion is met")


def headlines(tally: Mapping[str, int], adjective: str = "") -> str:
    """Puts numbers of findings by rule into words: "2 tests fail; 1 new lint error"."""
    said = [_headline(rule, number, adjective) for rule, number in list(tally.items())[:_MOST_HEADLINES]]
    rest = sum(list(tally.values())[_MOST_HEADLINES:])
    return "; ".join([*said, count(rest, "other finding")] if rest else said)


def _headline(rule_id: str, number: int, adjective: str) -> str:
    rule = all_rules().get(rule_id)  # a stored result may come from another release
    if rule is None:
        return count(number, f"{adjective}finding")
    return count(number, adjective + rule.one, adjective + rule.many) if rule.many else rule.one


@record
class Approval:
    """A maintainer's approval. It lifts the MAYBE findings that they had been shown."""

    by: str
    seen: frozenset[str]
    """The keys of the findings that had been shown when it was given."""


@record
class Accept:
    """A maintainer's `/iffgate accept`. It lifts every finding of one rule."""

    by: str
    rule: str
    reason: str


class Standing(StrEnum):
    """Whether what a change waits for is done."""

    HOLDS = "holds"
    WAITING = "waiting"
    NEVER = "never"
    NEEDS_PERSON = "needs-person"


@record
class Dependency:
    """What a look-up found out about something that a change waits for."""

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
    """Returns the result of `judge` after approvals, accepts and look-ups. Never pass it a result that it returned.

    `dependencies` is keyed by the subject of each IFF finding.
    """
    criteria = []
    for criterion in result.criteria:
        looked_up = (
            settled
            for finding in criterion.findings
            for settled in _looked_up(finding, dependencies or {}, policy or Policy())
        )
        criteria.append(_with_verdict(criterion, [_lifted(finding, approvals, accepts) for finding in looked_up]))
    known = set(result.findings)
    new = [finding for criterion in criteria for finding in criterion.findings if finding not in known]
    resolved = _concluded(replace(result, criteria=tuple(criteria), brief=with_notes(result.brief, new, all_rules())))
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
