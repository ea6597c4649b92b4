"""Does the evidence back what the description says?"""

from iffgate.core.evidence import Evidence
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.judge.criteria.claims.imports import import_findings
from iffgate.judge.criteria.claims.reviewer_instructions import reviewer_instruction_findings
from iffgate.judge.criteria.claims.rules import RULES
from iffgate.util.text import count


def judge(evidence: Evidence) -> Outcome:
    findings = [*reviewer_instruction_findings(evidence), *import_findings(evidence)]
    if not evidence.intent.description.strip():
        return Outcome("no description", findings, applies=False)
    from iffgate.judge.criteria.claims.contradictions import contradictions
    from iffgate.judge.criteria.claims.statements import claims_in

    claims = claims_in(evidence.intent.description, evidence.change.target_tree) if evidence.change.files else []
    contradicted = {finding.key: finding for finding in contradictions(claims, evidence)}
    summary = (
        f"{count(len(claims), 'claim')}, {len(contradicted) or 'none'} contradicted" if claims else "no checkable claim"
    )
    return Outcome(summary, [*findings, *contradicted.values()])


CRITERION = Criterion("claims", "Does the evidence back what the description says?", RULES, judge)
