"""What the criteria that judge proof runs share."""

from iffgate.core.evidence import Evidence, Stage
from iffgate.judge.criteria import Outcome


def not_run(evidence: Evidence) -> Outcome:
    """Says why there are no proof runs to judge."""
    if Stage.PROOF in evidence.pending:
        why = "not reached"
    elif evidence.change.prose_only:
        why = "only prose changed"
    else:
        why = "needs `--prove`, and a test command that reports"
    return Outcome(why, applies=False)
