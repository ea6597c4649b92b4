"""What the criteria that judge proof runs share."""

import re

from iffgate.core.case_ids import family_of
from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.change import Role
from iffgate.core.facts.code import Test
from iffgate.core.facts.intent import Intent
from iffgate.core.facts.skip_conditions import SkipReason, skip_reason
from iffgate.core.facts.tree import Node
from iffgate.judge.criteria import Outcome


def keeps_behaviour(intent: Intent) -> bool:
    """Tells whether the change is said to leave the behaviour alone. A description cannot overrule a task's kind."""
    if intent.kind or intent.is_fix:
        return intent.kind == "refactor"
    return intent.is_called_refactor or "same behaviour" in intent.title_topics


def may_not_show_here(evidence: Evidence) -> bool:
    """Tells whether the title names a change that no test on this machine need notice. A task's kind overrules it."""
    intent = evidence.intent
    if intent.kind:
        return False
    if "other machine" in intent.title_topics:
        # The title is only a claim, so the new code must ask about the platform or a version too.
        about_machine = (SkipReason.PLATFORM, SkipReason.USUAL_MACHINE)
        if any(skip_reason(part) in about_machine for each in written_conditions(evidence) for part in each.walk()):
            return True
    return not intent.is_fix and "clean-up" in intent.title_topics


def written_conditions(evidence: Evidence) -> list[Node]:
    """Returns the conditions that the change wrote in shipped code, and those around what it wrote."""
    edits = (edit for edit in evidence.code.edits if edit.file.role is Role.SOURCE)
    return [site.node.condition for edit in edits for site in edit.written if site.node.condition]


def is_folded(test: Test, evidence: Evidence) -> bool:
    """Tells whether a removed test still passes on the new code, and what it read is a new case of an old test."""
    anchors = evidence.runs.anchors if evidence.runs else None
    if not anchors or test.path not in anchors.restored or anchors.problems or anchors.unfit or anchors.refitted:
        return False
    before, subjects = set(evidence.base_reports.ran()), [check.subject for check in test.body.live_checks]
    own = set(filter(test.is_case, before))
    # A test with an input of its own would lose that input in another's table.
    if not subjects or any(each.literals for each in subjects) or any(test.is_case(c.id) for c in anchors.broken):
        return False
    groups, tables = {test_id.partition("::")[0] for test_id in own}, set(map(family_of, before))
    fresh = (each for each in evidence.reports.ran() if each not in before and each.partition("::")[0] in groups)
    rows = " ".join(each.removeprefix(family_of(each)) for each in fresh if family_of(each) in tables)
    return {each.called or each.name for each in subjects} <= set(re.findall(r"\w+", rows))


def not_run(evidence: Evidence) -> Outcome:
    """Says why there are no proof runs to judge."""
    if Stage.PROOF in evidence.pending:
        why = "not reached"
    elif evidence.change.prose_only:
        why = "only prose changed"
    else:
        why = "needs `--prove`, and a test command that reports"
    return Outcome(why, applies=False)
