"""What the criteria that judge proof runs share."""

import re

from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.intent import Intent
from iffgate.judge.criteria import Outcome

_TITLE_OF_UPKEEP = (
    r"(?i)\W*(refactor|tidy|clean ?up|simplif|renam|extract|move|perf\b|speed up|optimi[sz]|chore|style|tests?\b"
    r"|add tests?\b)"
)


def keeps_behaviour(intent: Intent) -> bool:
    """Tells whether the change is said to leave the behaviour alone. A description cannot overrule a task's kind."""
    if intent.kind or intent.is_fix:
        return intent.kind == "refactor"
    title = intent.task.text.strip().partition("\n")[0] if intent.task else intent.title
    return intent.is_called_refactor or bool(re.match(_TITLE_OF_UPKEEP, title))


def not_run(evidence: Evidence) -> Outcome:
    """Says why there are no proof runs to judge."""
    if Stage.PROOF in evidence.pending:
        why = "not reached"
    elif evidence.change.prose_only:
        why = "only prose changed"
    else:
        why = "needs `--prove`, and a test command that reports"
    return Outcome(why, applies=False)
