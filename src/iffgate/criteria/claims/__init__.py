"""Does the evidence back what the description says?"""

from iffgate.criteria import Criterion, Outcome
from iffgate.criteria.claims.imports import import_findings
from iffgate.criteria.claims.orders import order_findings
from iffgate.criteria.claims.rules import RULES
from iffgate.evidence import Evidence
from iffgate.text import count


def judge(evidence: Evidence) -> Outcome:
    findings = [*order_findings(evidence), *import_findings(evidence)]
    if not evidence.intent.description.strip():
        return Outcome("no description", findings, applies=False)
    from iffgate.criteria.claims.contradictions import contradiction
    from iffgate.criteria.claims.statements import claims_in

    claims = claims_in(evidence.intent.description, evidence.change.target_tree) if evidence.change.files else []
    contradicted = {finding.key: finding for claim in claims if (finding := contradiction(claim, evidence))}
    summary = (
        f"{count(len(claims), 'claim')}, {len(contradicted) or 'none'} contradicted" if claims else "no checkable claim"
    )
    return Outcome(summary, [*findings, *contradicted.values()])


CRITERION = Criterion("claims", "Does the evidence back what the description says?", RULES, judge)
